"""A conversation as evidence: who said which words, about whom, and how they were meant."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Literal

from memtend.language.lexicon import grammar
from memtend.language.speech.pasted import RECALLED
from memtend.language.speech.spans import Mood, Span, spans
from memtend.language.support import wording
from memtend.language.words import POSSESSIVE, USER, Kind, Word
from memtend.records.conversation import Message

About = Literal["self", "listener", "unmarked", "continued"]
"""`continued` is a clause with no pronoun that follows one about the speaker."""

SOMEONE = "someone else"
_CLAUSES_PER_PASSAGE = 14
_PASTED: tuple[Mood, ...] = ("pasted",)
_SHORT_ANSWER = 6  # words
_SELF = grammar.words("we our us mine ours")
_LISTENER = grammar.words("you your yours yourself ya")
_YES = re.compile(r"\W*(?:yes|yeah|yep|yup|correct|exactly|right|that['’]s (?:right|correct)|i do|i am|sure)\b", re.I)
_NO = re.compile(r"\W*(?:no|nope|nah|not|never)\b", re.I)
# Hosts often put recalled notes into the user's own turn.
_LABEL = re.compile(r"([A-Z][a-z]+(?: [A-Z][a-z]+)?): ")


@dataclass(frozen=True)
class Clause:
    text: str
    mood: Mood
    words: Sequence[Word]
    sentence: str
    """The whole sentence, as the judge and a person read it."""
    follows_self: bool = False

    @cached_property
    def ordered(self) -> list[str]:
        return wording.keys(self.words)

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(self.ordered) | frozenset(self._acts)

    @cached_property
    def _acts(self) -> list[str]:
        return wording.acts(self.text)

    @cached_property
    def stance(self) -> wording.Stance:
        stance = wording.stance(self.words)
        return stance._replace(unreal=self.keys) if self.mood == "supposed" else stance

    @cached_property
    def voices(self) -> list[tuple[str, About]]:
        """Each key with the person whose pronoun came last before it, or else first after it."""
        marks = [_person(word) for word in self.words]
        about: About = next(filter(None, marks), "continued" if self.follows_self else "unmarked")
        found: list[tuple[str, About]] = []
        for word, mark in zip(self.words, marks, strict=True):
            about = mark or about
            found += [(key, about) for key in wording.keys([word])]
        return found + [(key, "self") for key in self._acts if key not in self.ordered]

    @cached_property
    def third_party(self) -> frozenset[str]:
        """The keys of its subject if that is someone else, as in "my sister lives in Porto"."""
        words = [word for word in self.words if word.kind is not Kind.MARK and word.text not in grammar.CONJUNCTIONS]
        if words and words[0].text in ("he", "she", "they", "his", "her", "their"):
            return frozenset({SOMEONE})
        opening = words[: next((i for i, word in enumerate(words[:6]) if word.stem in wording.PEOPLE), -1) + 1]
        owned = opening[:2] == [USER, POSSESSIVE] or (opening and opening[0].text in ("a", "our", "the"))
        with_speaker = any(word is USER for word in words[len(opening) : len(opening) + 2])
        if owned and len(opening) <= 4 and not with_speaker:
            return frozenset(wording.keys(opening[-1:]))
        return frozenset()


@dataclass(frozen=True)
class Passage:
    """One message, or part of a long one."""

    message: Message
    clauses: Sequence[Clause]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(key for clause in self.clauses for key in clause.keys)

    @cached_property
    def pairs(self) -> set[frozenset[str]]:
        return wording.neighbours([key for clause in self.clauses for key in clause.ordered], 2)


class Transcript:
    """System text is left out, and so is what a speaker only quoted, reported or said in jest."""

    def __init__(self, messages: Sequence[Message], unmeant: Collection[Mood] = ("pasted", "reported")) -> None:
        self.messages = _with_labels_as_names([message for message in messages if message.role != "system"])
        self.speakers = list(dict.fromkeys(m.name for m in self.messages if m.name and m.role != "tool"))
        self._unmeant = unmeant
        self._people_only = len(self.speakers) > 1 and all(message.role == "user" for message in self.messages)

    @cached_property
    def passages(self) -> list[Passage]:
        return list(_passages(self.messages, self._unmeant, self._people_only))

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """The passages that hold each key."""
        found: dict[str, list[int]] = {}
        for place, passage in enumerate(self.passages):
            for key in passage.keys:
                found.setdefault(key, []).append(place)
        return found

    @cached_property
    def _plain(self) -> list[str]:
        return [wording.plain(message.text) for message in self.messages]

    def holds(self, quote: str, *, any_speaker: bool = False) -> bool:
        """Whether a user has said these `plain` words, and not only pasted them."""
        holders = [message for message, text in zip(self.messages, self._plain, strict=True) if quote in text]
        if any_speaker:
            return bool(holders)
        own = (clause for m in holders if m.role == "user" for clause in _clauses(m, _PASTED))
        return any(quote in wording.plain(clause.sentence) or wording.plain(clause.text) in quote for clause in own)

    @cached_property
    def with_quotations(self) -> "Transcript":
        """For a note that only tells what was asked or handed over."""
        return Transcript(self.messages, unmeant=())

    @cached_property
    def users_keys(self) -> frozenset[str]:
        return frozenset(key for m in self.messages if m.role == "user" for key in wording.keys(wording.read(m.text)))


def _person(word: Word) -> About | None:
    return "self" if word is USER or word.text in _SELF else "listener" if word.text in _LISTENER else None


def _with_labels_as_names(messages: list[Message]) -> list[Message]:
    """Group chats are often recorded as "Ann: hello", with no name on the message."""
    labels = [_LABEL.match(message.text) for message in messages]
    if len(messages) < 2 or any(message.name for message in messages) or not all(labels):
        return messages
    return [
        replace(m, name=label[1], text=m.text[label.end() :])
        for m, label in zip(messages, labels, strict=True)
        if label
    ]


def _passages(messages: Sequence[Message], unmeant: Collection[Mood], to_a_person: bool) -> Iterator[Passage]:
    question: Clause | None = None
    for message in messages:
        clauses = list(_clauses(message, unmeant, to_a_person))
        if question and clauses and (answer := _answer(question, clauses[0], message)):
            clauses.append(answer)
        for start in range(0, len(clauses), _CLAUSES_PER_PASSAGE):
            yield Passage(message, clauses[start : start + _CLAUSES_PER_PASSAGE])
        question = next((clause for clause in reversed(clauses[-3:]) if clause.mood == "asked"), None)


def _clauses(message: Message, unmeant: Collection[Mood], to_a_person: bool = False) -> Iterator[Clause]:
    if message.role == "tool":  # data, in which quotation marks mean nothing
        lines = (line for line in re.split(r"\n|(?<=[.}]),?\s", message.text) if line.strip())
        yield from (Clause(line, "asserted", wording.read(line.replace("_", " ") + " " + line), line) for line in lines)
        return
    follows_self = False
    text = RECALLED.sub("", message.text)
    meant = (span for span in spans(text, to_a_person=to_a_person) if span.mood not in unmeant)
    for _, group in groupby(meant, key=lambda span: span.sentence):
        sentence: list[Span] = list(group)
        whole = text[sentence[0].start : sentence[-1].end]
        for span in sentence:
            clause = Clause(span.text, span.mood, wording.read(span.text), whole, follows_self)
            people = [person for word in clause.words if (person := _person(word))]
            follows_self = "self" in people if people else follows_self
            yield clause


def _answer(question: Clause, first: Clause, message: Message) -> Clause | None:
    """A yes, a no or a few words in reply say what the question said: "Where do you live?" "Porto.\""""
    if first.mood != "asserted" or not any(word.text in _LISTENER for word in question.words):
        return None
    open_question = any(word.text.startswith(("wh", "how")) and word.text != "whether" for word in question.words[:3])
    brief = len(first.sentence.split()) <= _SHORT_ANSWER
    if not (brief if open_question else _YES.match(message.text) or _NO.match(message.text)):
        return None
    asked = [USER if word.text in _LISTENER else word for word in question.words if word.text not in grammar.HEDGES]
    reply = first.words if open_question else wording.read("not") if _NO.match(message.text) else []
    return Clause(first.text, "asserted", [*asked, *reply], f"{question.text} {first.sentence}")
