"""Of two things that the user said about the same matter, the later is the likelier answer.

People update in passing ("I'm now on page 220"), in words that no judge can safely take for a replacement. So both
notes stay, and only their order changes.
"""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from memtend.language.lexicon import grammar
from memtend.language.speech.sorts import Sort
from memtend.language.terms import query_terms, stem
from memtend.records.note import CHANGES, MAY_END, MESSAGE, SPEAKER, WARY, Hit, Note
from memtend.records.snapshot import Snapshot
from memtend.turns.messages import looks_back

REACH = 10
"""How many hits to look at, even if fewer are wanted."""
_OWN_WORDS = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b")
_SPEAKER = re.compile(r"[^:\n]{1,40}: |")
_NAME = re.compile(r"(?<=\w )(?!I\b|User)[A-Z]\w+")
_IN_PLACE_OF = re.compile(r"\b(?:instead of|rather than|in place of|no longer \w+|(?:moved|switched) from) (\S+)", re.I)
_LONGEST = 2_000
_LEAST_COSINE = 0.3
_LEAST_SHARE, _LEAST_SHARE_OF_A_CHANGE = 0.55, 0.35  # of the earlier one's score
_PARALLEL = 0.5
_A_CHANGE = 0.7
_WHOSE = frozenset(map(stem, grammar.PEOPLE | grammar.SCOPES))


@dataclass(frozen=True)
class _Said:
    hit: Hit
    order: tuple[float, int]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(query_terms(self.hit.text))

    @cached_property
    def speaker(self) -> str:
        label = found[0] if (found := _SPEAKER.match(self.hit.text)) and len(found[0].split()) <= 3 else ""
        return str(self.hit.note.data.get(SPEAKER, "")) if self.is_captured else label

    @cached_property
    def is_captured(self) -> bool:
        return any(source.quote and not source.via for source in self.hit.note.sources)

    @cached_property
    def in_own_words(self) -> bool:
        return self.hit.note.form == "note" and bool(_OWN_WORDS.search(self.hit.text))

    @cached_property
    def replaces(self) -> set[str]:
        """The terms that it names as outdated."""
        return {term for words in _IN_PLACE_OF.findall(self.hit.text) for term in query_terms(words)}

    def is_like(self, other: "_Said") -> bool:
        return len(self.terms & other.terms) >= _PARALLEL * len(other.terms)


@dataclass(frozen=True)
class _Asked:
    terms: frozenset[str]
    names: frozenset[str]
    of_today: bool
    reranked: bool


def later_first(memory: Snapshot, hits: list[Hit], query: str, *, reranked: bool) -> list[Hit]:
    """If the hits are `reranked`, the judge's doubts have been weighed already."""
    said = {
        hit.id: _Said(hit, _order(memory, hit))
        for hit in hits[:REACH]
        if hit.note.dated and hit.note.form != "entity" and len(hit.text) <= _LONGEST
    }
    names = frozenset(term for name in _NAME.findall(query) for term in query_terms(name))
    asked = _Asked(frozenset(query_terms(query)), names, not looks_back(query), reranked)
    ordered = list(hits)
    for later in said.values():
        above = ordered[: next(i for i, hit in enumerate(ordered) if hit.id == later.hit.id)]
        place = next((i for i, hit in enumerate(above) if _updates(memory, later, said.get(hit.id), asked)), None)
        if place is not None:
            ordered.insert(place, replace(ordered.pop(len(above)), score=above[place].score))
    return ordered


def _order(memory: Snapshot, hit: Hit) -> tuple[float, int]:
    return hit.note.when.timestamp(), memory.position[hit.id]


def _updates(memory: Snapshot, later: _Said, earlier: _Said | None, asked: _Asked) -> bool:
    if earlier is None or later.order <= earlier.order or later.speaker != earlier.speaker:
        return False
    new, old, share = later.hit.note, earlier.hit.note, later.hit.score / earlier.hit.score
    if not may_come_before(new, old) or share < _LEAST_SHARE_OF_A_CHANGE:
        return False
    if asked.of_today and _follows(later, earlier, asked) and not asked.names & earlier.terms - later.terms:
        return True
    if share < _LEAST_SHARE or new.when == old.when or not asked.terms & later.terms & earlier.terms:
        return False
    cosine = float(memory.vectors[memory.position[new.id]] @ memory.vectors[memory.position[old.id]])
    if cosine < _LEAST_COSINE or _about_something_else(later, earlier, asked.terms):
        return False
    if later.in_own_words and earlier.in_own_words:
        return True
    # A remembered update shows only by its place until a cycle has compared it.
    return asked.of_today and not new.sources and later.is_like(earlier) and _tells_of_change(new.text)


@lru_cache(maxsize=1_000)
def _tells_of_change(text: str) -> bool:
    return Sort(text)["change"] >= _A_CHANGE


def may_come_before(new: Note, old: Note) -> bool:
    """A message is trusted less than any note, but one that tells of a change may still come before the user's own."""
    if new.form == MESSAGE and new.data.get(WARY):  # likelier not the user's word
        return False
    return new.authority >= old.authority or bool(new.form == MESSAGE and old.authority == 1 and new.data.get(CHANGES))


def _follows(later: _Said, earlier: _Said, asked: _Asked) -> bool:
    """It names what it replaces, or the judge thought that it might."""
    named = later.replaces and later.replaces & earlier.terms - earlier.replaces
    return bool(named) or (not asked.reranked and earlier.hit.id in later.hit.note.data.get(MAY_END, ()))


def _about_something_else(later: _Said, earlier: _Said, asked: frozenset[str]) -> bool:
    """The question names what only the earlier has: "my daughter", "flat 12", or "run" where the later has "swim"."""
    lacking = (asked & earlier.terms) - later.terms
    if any(term in _WHOSE or term.isdigit() for term in lacking):
        return True
    one, other = ({term for term in said.terms if term.isalpha()} for said in (later, earlier))
    return bool(lacking) and bool(one - other) and len(one & other) >= _PARALLEL * max(len(one), len(other))
