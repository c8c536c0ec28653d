"""Are two likings about the same thing? "Hepburn's films" are "Katharine Hepburn"; "table tennis" is not "tennis"."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from memtend.language.lexicon import grammar
from memtend.language.terms import stem, terms

_MEDIA = {
    stem(word): medium
    for medium, words in {
        "film": "film movie cinema watching",
        "music": "music song album listening scene",
        "book": "book novel story literature reading writing",
        "food": "food cuisine dish eating drinking",
        "place": "climate weather destination visiting travel travelling traveling trip",
    }.items()
    for word in words.split()
}
_LIGHT = frozenset(
    terms(
        """work style acting performance genre theme topic playing going doing director author actor actress artist
        composer band era decade area region really lot s more like"""
    )
)
_DECADE = re.compile(r"\b(?:19|20)(\d0)'?s\b")
_CIRCUMSTANCE = re.compile(
    r" (?:when|while|for|as an?|because|over|(?:in|on|at) (?:the )?(?=[a-z])|(?:with|after|before) )"
)
_OWNER = re.compile(r"(.+?)['’]s? (?=[a-z])")


@dataclass(frozen=True)
class _Thing:
    core: frozenset[str]
    media: frozenset[str]
    circumstances: frozenset[str]
    owner: frozenset[str]
    """Whose work it is."""
    listed: bool

    @classmethod
    @lru_cache(maxsize=20_000)
    def read(cls, text: str) -> "_Thing":
        text = _DECADE.sub(r"\1s", text)
        head, *rest = _CIRCUMSTANCE.split(text, maxsplit=1)
        every = _stems(text)
        owner = found[1] if (found := _OWNER.match(head)) else ""
        return cls(
            _substance(head) or _substance(text) or every,
            frozenset(_MEDIA[word] for word in every if word in _MEDIA),
            _substance("".join(rest)) - _substance(head) if _substance(head) else frozenset(),
            _substance(owner),
            bool(re.search(r",| and | or ", head)),
        )


class Sure(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


def covers(ended: str, held: str) -> Sure:
    """Whether turning against `ended` ends a liking for `held`. Giving up the wide ends the narrow, not the reverse."""
    new, old = _Thing.read(ended), _Thing.read(held)
    if not new.core or (new.media and old.media and new.media.isdisjoint(old.media)):
        return Sure.NO
    if not new.circumstances <= old.circumstances:
        return Sure.NO
    if new.core == old.core or (old.owner and new.core == old.owner):
        return Sure.YES
    if old.core < new.core and new.listed and _is_an_item(old, ended):
        return Sure.YES
    if new.core < old.core and ((old.listed and _is_an_item(new, held)) or _is_named(ended)):
        return Sure.YES if not old.listed and (_is_surname(ended, held) or _is_a_side_of(ended, held)) else Sure.MAYBE
    if new.core < old.core and new.media & old.media and not old.listed:
        return Sure.YES if re.search(r" (?:about|that|with|on) ", held) else Sure.MAYBE
    if old.core < new.core and _is_surname(held, ended):
        return Sure.YES
    return Sure.MAYBE if new.owner and new.owner in (old.owner, old.core) else Sure.NO


def _stems(text: str) -> frozenset[str]:
    return frozenset(term for term in terms(text) if term not in grammar.GLUE)


def _substance(text: str) -> frozenset[str]:
    return _stems(text) - _LIGHT - _MEDIA.keys()


def _is_an_item(thing: _Thing, listed: str) -> bool:
    return any(_Thing.read(item).core == thing.core for item in re.split(r",? (?:and|or) |, ", listed))


def _is_named(text: str) -> bool:
    return any(word[0].isupper() or word[0].isdigit() for word in text.split())


def _is_a_side_of(ended: str, held: str) -> bool:
    """ "The wildlife of the Amazon" goes with the Amazon."""
    side = re.fullmatch(r"the [a-z ,]+ (?:of|in) (.+)", held)
    return side is not None and _Thing.read(side[1]).core == _Thing.read(ended).core


def _is_surname(ended: str, held: str) -> bool:
    full = re.fullmatch(r"[A-Z]\w+ ([A-Z][\w-]+)(?:['’]s .*)?", held)
    return full is not None and _substance(full[1]) == _substance(ended)
