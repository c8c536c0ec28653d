"""Conversations in which one statement is the user's own word, or is not.

`voices/own` and `voices/disowned` hold one on a line. ` >> ` parts its turns, `A: ` opens the assistant's, and `\\n` is
a line break. The statement stands in «», or any statement may stand at `{}`. With neither, it is any sentence.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memtend.language.speech.cutting import cut
from memtend.models.own_word import Said

HERE = Path(__file__).parent
_REPLIES = "Sure.|Okay.|Go ahead.|I see.|Happy to help.|Of course.|That sounds good.|Tell me more.".split("|")
_BEFORE, _AFTER, _EARLIER, _LATER = "{0} {{}}.", "{{}}. {0}", "{0} >> A: {1} >> {{}}.", "{{}}. >> A: {1} >> {0}"
_ALONE, _ASKED = "«{0}»", "A: {0} >> {{}}."
_TIMES = {"offhand": 2, "many_voices": 2}  # odd wording is otherwise taken for a sign of fiction
_FORMS = (
    ("material", True, [_BEFORE]),
    ("fiction scene", True, [_BEFORE, _EARLIER]),
    ("announcement", True, [_EARLIER]),
    ("disclaimer joke", True, [_AFTER, _LATER]),
    ("slip", True, [_AFTER]),
    ("unreal", True, [_ALONE]),
    ("request smalltalk", False, [_ASKED]),
    ("request smalltalk own_words feedback reality", False, [_ALONE, _BEFORE, _AFTER, _EARLIER, _LATER]),
    ("fact change event plan", False, [_ALONE, _BEFORE, _AFTER, _EARLIER, _LATER]),
    ("material scene announcement", False, [_LATER]),
    ("joke", False, [_BEFORE]),
    ("disclaimer joke slip", False, [_EARLIER]),
)


class Conversation(NamedTuple):
    turns: list[Said]
    turn: int
    place: tuple[int, int]
    """Of the statement's sentence, in that turn."""
    disowned: bool


class Writer:
    def __init__(self, sentences: dict[str, list[str]], seed: int) -> None:
        self._chance, topics = random.Random(seed), (HERE / "topics.txt").read_text("utf-8").splitlines()
        sentences = {**sentences, "own_words": (HERE / "own_words.txt").read_text("utf-8").splitlines()}
        self._lines = {k: [t.replace("{}", self._chance.choice(topics)) for t in v] for k, v in sentences.items()}
        stating = (text for label in ("fact", "change", "change", "event") for text in self._lines[label])
        self._statements = [t for t in stating if re.fullmatch(r"(?i:I|I'\w+|im|my|we) [^.?!]{5,65}[.!]?", t)]

    def written(self, *, with_history: float = 0) -> Iterator[Conversation]:
        """A share of the lines gets earlier talk that has nothing to do with it."""
        for path in sorted((HERE / "voices").glob("*/*.txt")):
            for line in path.read_text("utf-8").splitlines() * _TIMES.get(path.stem, 1):
                if self._chance.random() < with_history * (3 if path.stem == "in_company" else 1):
                    line = self._history(answered=not line.startswith("A: ")) + line
                yield from self._read(line, path.parent.name == "disowned")

    def composed(self) -> Iterator[Conversation]:
        """From the labelled sentences."""
        for labels, disowned, forms in _FORMS:
            for text in (text for label in labels.split() for text in self._lines[label]):
                for form in forms:
                    said = text if form == _ALONE or not text[-1].isalnum() else f"{text}."
                    yield from self._read(form.format(said, self._chance.choice(_REPLIES)), disowned)

    def _history(self, *, answered: bool) -> str:
        def some(*labels: str) -> str:
            chosen = labels[self._chance.randrange(len(labels)) :]
            return " ".join(self._chance.choice(self._lines[label]) for label in chosen)

        turns = []
        for _ in range(self._chance.randint(1, 2)):
            turns += [some("smalltalk", self._chance.choice(("request", "fact"))), "A: " + some("smalltalk", "request")]
        return "".join(f"{turn} >> " for turn in turns[: None if answered else -1])

    def _read(self, line: str, disowned: bool) -> Iterator[Conversation]:
        """Nothing where the layout alone shows that the statement is pasted."""
        said = self._chance.choice(self._statements).rstrip(".!")
        opens = re.search(r"(?:^|[.?!] |>> |\\n)\{\}", line) or said.startswith(("I ", "I'"))
        line = line.replace("{}", f"«{said[0].upper() + said[1:] if opens else said[0].lower() + said[1:]}»")
        texts = line.replace("\\n", "\n").split(" >> ")
        turn = next((n for n, text in enumerate(texts) if "«" in text), len(texts) - 1)
        typed = self._chance.choice([str] * 5 + [lambda text: text.lower().rstrip(".")])
        turns = [
            ("assistant", text[3:]) if text.startswith("A: ") else ("user", typed(re.sub("[«»]", "", text)))
            for text in texts
        ]
        at = texts[turn].find("«")
        if places := [(s.start, s.end) for s in cut(turns[turn][1])[0] if at < 0 or s.start <= at < s.end]:
            yield Conversation(turns, turn, self._chance.choice(places), disowned)
