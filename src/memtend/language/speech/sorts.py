"""What sort of thing a sentence is, by a trained classifier. `training/speech` shows each label by example."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from memtend.models.text_classifier import Chances, TextClassifier
from memtend.records.index import Vectors

SENTENCES_FILE, ANSWERS_FILE = (Path(__file__).with_name(f"{name}.npz") for name in ("sentences", "answers"))
SENTENCES, ANSWERS = TextClassifier(SENTENCES_FILE), TextClassifier(ANSWERS_FILE)
GROUPS = {
    "lasting": ("fact", "change", "event", "plan"),
    "passing": ("request", "smalltalk"),
    "disowning": ("unreal", "slip", "joke", "disclaimer", "fiction", "material", "announcement", "scene"),
    "forgetting": ("forget_last", "forget_topic"),
}

_NAMED = {**GROUPS, "retracting": ("joke", "disclaimer", "fiction", "slip", "unreal")}


@dataclass(frozen=True, slots=True)
class Sort:
    chances: Chances

    def __getitem__(self, name: str) -> float:
        """The probability of a label, or of a group of them."""
        return sum(self.chances.get(label, 0.0) for label in _NAMED.get(name, (name,)))

    def likeliest(self, group: str) -> str:
        return max(GROUPS[group], key=self.__getitem__)


Sorter = Callable[[Sequence[str]], list[Sort]]


def sort_of(sentence: str, vector: Vectors | None = None) -> Sort:
    """The classifier knows English. What is in another script stays findable, and is acted on in no way."""
    letters = [letter for letter in sentence[:200] if letter.isalpha()]
    if 2 * sum(letter > "\u024f" for letter in letters) > len(letters):
        return Sort({"request": 1.0})
    return Sort(SENTENCES.chances(sentence, vector))


def by_text(sentences: Sequence[str]) -> list[Sort]:
    return [sort_of(sentence) for sentence in sentences]


def exchange(question: str, answer: str) -> str:
    """As `ANSWERS` reads it."""
    return f"{question} => {answer}"
