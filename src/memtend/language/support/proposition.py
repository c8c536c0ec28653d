"""A note as something to be proved: whom it is about, and how much each of its words says."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

from memtend.language.lexicon import grammar
from memtend.language.reading import VERB_STEMS, Reading, is_past
from memtend.language.support import wording
from memtend.language.words import USER, Kind, Word, stems

Subject = Literal["user", "speaker", "assistant", "other"]
_ASKING = stems(
    """ask inquire request wonder want need seek look interest curious prefer like dislike wish discuss talk learn
    research explore try plan consider suggest advise encourage recommend invite offer remind instruct tell"""
)
_RECOUNTING = stems("ask request share paste send forward quote upload provide joke")
_ASSISTANT = grammar.words("assistant ai bot chatbot agent")
_SHORT = 3  # words that say something


@dataclass(frozen=True)
class Proposition:
    reading: Reading
    subject: Subject
    """`speaker` is one of the conversation's named speakers; `other` is a thing, or someone who is only spoken of."""
    name: str = ""
    """The subject's name as the note has it."""
    listeners: frozenset[str] = frozenset()
    """The words that name the other speakers."""
    names: frozenset[str] = frozenset()
    """The words that name the subject."""
    attribute: str = ""
    """For an entity's value, the attribute's name, which is the host's word and need not have been said."""

    @classmethod
    def of(
        cls, text: str, speakers: Collection[str] = (), spoken: Collection[str] = (), attribute: str = ""
    ) -> "Proposition":
        """`speakers` are the names on the conversation's messages, and `spoken` the keys of what its users said."""
        return replace(cls._about_whom(text, speakers, spoken), attribute=attribute)

    @classmethod
    def _about_whom(cls, text: str, speakers: Collection[str], spoken: Collection[str]) -> "Proposition":
        reading = Reading(text)
        named = {part: speaker for speaker in speakers for part in wording.name_keys(speaker)}
        opening = _opening_name(reading)
        if opening and (first := opening[0].text) not in named:  # Jonathan is Jon
            short = [part for part in named if first[:3] == part[:3] and (first in part or part in first)]
            named |= {first: named[short[0]]} if short else {}
        for i, word in enumerate(reading.words):
            if word.text in named and word.kind is Kind.NAME:
                own = frozenset(part for part, name in named.items() if name == named[word.text])
                return cls(reading, "speaker", named[word.text], frozenset(named) - own, own)
            if word is USER:
                return cls(reading, "user", listeners=frozenset(named) | _ASSISTANT)
            if i < 2 and word.text in _ASSISTANT and (i == 0 or reading.words[0].text == "the"):
                return cls(reading, "assistant", listeners=frozenset(named), names=_ASSISTANT)
        if opening and not any(wording.key(word) in spoken for word in opening):
            # Nobody spoke of this person, so it can only be the user, who seldom says their own name.
            return cls(reading, "user", opening[0].text.title(), names=frozenset(word.text for word in opening))
        return cls(reading, "other")

    @cached_property
    def said(self) -> list[tuple[Word, bool]]:
        """Its content words, each with whether it concerns the listener, as "studio" in "likes Jon's studio"."""
        found, of_listener = [], False
        unsaid = (
            {word.stem for word in wording.read(f"{self.attribute.replace('_', ' ')} include")}
            if self.attribute
            else ()
        )
        for word in (word for word in self.reading.content if word.stem not in unsaid):
            if word.text in self.listeners or word.text in self.names or word is USER:
                of_listener = word.text in self.listeners or (word is USER and self.subject != "user")
            else:
                found.append((word, of_listener))
        return found

    @cached_property
    def keys(self) -> list[str]:
        return wording.keys([word for word, _ in self.said])

    @cached_property
    def weights(self) -> dict[str, float]:
        return {key: self._weight(word) for word, _ in self.said for key in wording.keys([word])}

    @cached_property
    def of_listener(self) -> frozenset[str]:
        return frozenset(wording.keys([word for word, theirs in self.said if theirs]))

    @cached_property
    def required(self) -> frozenset[str]:
        """The keys that a clause needs if it is to say the same in the same words."""
        return frozenset(wording.keys([word for word, _ in self.said if word.stem not in wording.REPORTING]))

    @cached_property
    def telling(self) -> frozenset[str]:
        return frozenset(key for key, weight in self.weights.items() if weight >= 1)

    @property
    def is_short(self) -> bool:
        """In so few words, one that differs makes another fact."""
        return len(self.required) <= _SHORT + 1 and len(self.telling) <= _SHORT and not self.of_listener

    @cached_property
    def parts(self) -> list[frozenset[str]]:
        """The telling keys of each fact in "has a dog and works as a nurse", if that is all it says."""
        words = self.reading.words
        cuts = [i for i, (word, then) in enumerate(pairwise(words)) if word.text == "and" and _opens_predicate(then)]
        parts = [self.telling.intersection(wording.keys(words[a:b])) for a, b in pairwise([0, *cuts, len(words)])]
        return parts if cuts and all(0 < len(part) <= _SHORT for part in parts) else []

    @cached_property
    def anchors(self) -> list[Word]:
        """The names, numbers and identifiers that cannot come from anywhere but the conversation."""
        first = self.reading.words[:1]
        own = {id(word) for word, _ in self.said}
        return [w for w in self.reading.anchors if id(w) in own and (w.kind is not Kind.NAME or [w] != first)]

    @cached_property
    def dates(self) -> list[Word]:
        return [word for word in self.anchors if word.kind is Kind.DATE or _is_year(word)]

    @cached_property
    def stance(self) -> wording.Stance:
        return wording.stance(self.reading.words)

    @cached_property
    def asks(self) -> bool:
        """It tells of a wish or a question, which a request or a question can show."""
        an_order = self.subject == "user" and not self.name and "user" not in self.reading.for_judge.lower()
        return an_order or "asks" in self.reading.texts or any(w.stem in _ASKING for w in self.reading.content[:4])

    @cached_property
    def recounts(self) -> bool:
        """It tells what someone asked or handed over, not what they hold."""
        verbs = [word for word, _ in self.said[:1] if self.subject != "other"]
        return any(word.stem in _RECOUNTING and is_past(word) for word in verbs)

    @cached_property
    def mentions_others(self) -> bool:
        return any(word.stem in wording.PEOPLE for word, _ in self.said[:3])

    @cached_property
    def as_spoken(self) -> str:
        """Its words without the speakers' names, which would count for more with the embedder than all the rest."""
        pronouns = dict.fromkeys(self.listeners, "you") | dict.fromkeys([*self.names, USER.text], "I")
        text = " ".join(pronouns.get(word.text, word.text) for word in self.reading.words)
        return text.replace("I 's", "my").replace("you 's", "your").replace("the I", "I")

    def _weight(self, word: Word) -> float:
        if word.stem in wording.LIGHT:
            return 0.25
        return 1.5 if word in self.anchors else 1.0


def _opens_predicate(word: Word) -> bool:
    """A verb that states a fact, unlike the "believes" or "values" with which a note sums up."""
    inflected = word.text.endswith("s") and word.stem in VERB_STEMS and word.stem not in wording.LIGHT
    return inflected or word.text in ("is", "has")


def _opening_name(reading: Reading) -> list[Word]:
    """The name in "Noor prefers" or "Noor Haddad's"."""
    words = reading.words
    count = next((i for i, word in enumerate(words) if word.kind is not Kind.NAME), 0)
    if not count or words[0].text in reading.acronyms:
        return []
    then = words[count]
    acts = then.stem in VERB_STEMS or is_past(then) or then.text in grammar.AUXILIARIES or then.text == "'s"
    return words[:count] if acts or then.text.endswith("ly") else []


def _is_year(word: Word) -> bool:
    year = word.kind is Kind.NUMBER and not word.unit and len(word.text) == 4 and word.text[:2] in ("19", "20")
    return year or (word.kind is Kind.DATE and "y" in word.stem and not word.stem.endswith("day"))
