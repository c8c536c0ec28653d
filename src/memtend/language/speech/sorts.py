"""What trained classifiers say of one sentence. `training/speech` shows each label by example."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from memtend.models.text_classifier import Chances, TextClassifier
from memtend.records.index import Vectors

SENTENCES_FILE, ANSWERS_FILE, CUES_FILE = (
    Path(__file__).with_name(f"{name}.npz") for name in ("sentences", "answers", "cues")
)
SENTENCES, ANSWERS, CUES = map(TextClassifier, (SENTENCES_FILE, ANSWERS_FILE, CUES_FILE))
GROUPS = {
    "lasting": ("fact", "change", "event", "plan"),
    "passing": ("request", "smalltalk"),
    "disowning": ("unreal", "slip", "joke", "disclaimer", "fiction", "material", "announcement", "scene"),
    "forgetting": ("forget_last", "forget_topic"),
}
# The cues catch more, but are less sure of the plain ways of disowning than the sentence's own label is.
_REACHING = {
    "itself": ("disowning",),
    "ahead": ("fiction", "material", "announcement", "scene"),
    "behind": ("slip", "joke", "disclaimer", "fiction"),
    "last_turn": ("joke", "disclaimer"),
}
_PLAIN, _WEIGHT_OF_A_LABEL = 0.3, 3


class Sort:
    def __init__(self, sentence: str, vector: Vectors | None = None) -> None:
        self._read = sentence, vector
        letters = [letter for letter in sentence[:200] if letter.isalpha()]
        # The classifiers know English. What is in another script stays findable, and is acted on in no way.
        self._unknown = 2 * sum(letter > "\u024f" for letter in letters) > len(letters)

    @cached_property
    def chances(self) -> Chances:
        """The two heads err in different places, so with a vector both are asked."""
        if self._unknown:
            return {"request": 1.0}
        sentence, vector = self._read
        words = SENTENCES.chances(sentence)
        meaning = words if vector is None else SENTENCES.chances(sentence, vector)
        return {label: (words[label] + meaning[label]) / 2 for label in words}

    @cached_property
    def _cues(self) -> Chances:
        return CUES.chances(*self._read)

    def __getitem__(self, name: str) -> float:
        """The probability of a label, or of a group of them."""
        return sum(self.chances.get(label, 0.0) for label in GROUPS.get(name, (name,)))

    def likeliest(self, group: str) -> str:
        return max(GROUPS[group], key=self.__getitem__)

    def disowns(self, reach: str) -> float:
        """The odds that it makes a statement someone else's. `reach` says where that statement stands."""
        if self._unknown:
            return 0.0
        named = sum(self[label] for label in _REACHING.get(reach, ()))
        plainly = _WEIGHT_OF_A_LABEL * named / max(1 - named, 0.01) if named >= _PLAIN else 0
        return plainly + self._cues[reach] / max(self._cues["nothing"], 1e-12)


Sorter = Callable[[Sequence[str]], list[Sort]]


def by_text(sentences: Sequence[str]) -> list[Sort]:
    return [Sort(sentence) for sentence in sentences]


def exchange(question: str, answer: str) -> str:
    """As `ANSWERS` reads it."""
    return f"{question} => {answer}"
