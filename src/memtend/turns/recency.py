"""Of two things that the user said about the same matter, the later is the likelier answer.

People update in passing ("I'm now on page 220"), in words that no rule can safely take for a replacement. So both
notes stay, and only their order changes.
"""

import re
from dataclasses import dataclass, replace

from memtend.language.lexicon import grammar
from memtend.language.terms import query_terms, stem
from memtend.records.note import Hit
from memtend.records.snapshot import Snapshot

REACH = 10
"""How many hits to look at, even if fewer are wanted."""
_OWN_WORDS = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b")
_SPEAKER = re.compile(r"[^:\n]{1,40}: |")
_LONGEST = 2_000
_LEAST_COSINE = 0.3
_LEAST_SHARE = 0.55
_PARALLEL = 0.5
_WHOSE = frozenset(map(stem, grammar.PEOPLE | grammar.SCOPES))


@dataclass(frozen=True)
class _Said:
    hit: Hit
    terms: frozenset[str]
    speaker: str


def later_first(memory: Snapshot, hits: list[Hit], query: str) -> list[Hit]:
    said = {hit.id: _read(hit) for hit in hits[:REACH] if _in_own_words(hit)}
    if len(said) < 2:
        return hits
    asked = frozenset(query_terms(query))
    ordered = list(hits)
    for later in said.values():
        above = ordered[: next(i for i, hit in enumerate(ordered) if hit.id == later.hit.id)]
        place = next((i for i, hit in enumerate(above) if _updates(memory, later, said.get(hit.id), asked)), None)
        if place is not None:
            ordered.insert(place, replace(ordered.pop(len(above)), score=above[place].score))
    return ordered


def _in_own_words(hit: Hit) -> bool:
    note = hit.note
    return note.form == "note" and note.dated and len(hit.text) <= _LONGEST and bool(_OWN_WORDS.search(hit.text))


def _read(hit: Hit) -> _Said:
    speaker = found[0] if (found := _SPEAKER.match(hit.text)) and len(found[0].split()) <= 3 else ""
    return _Said(hit, frozenset(query_terms(hit.text)), speaker)


def _updates(memory: Snapshot, later: _Said, earlier: _Said | None, asked: frozenset[str]) -> bool:
    if earlier is None or later.speaker != earlier.speaker or later.hit.score < _LEAST_SHARE * earlier.hit.score:
        return False
    new, old = later.hit.note, earlier.hit.note
    if new.when <= old.when or new.authority < old.authority or not asked & later.terms & earlier.terms:
        return False
    one, other = (memory.vectors[memory.position[note.id]] for note in (new, old))
    return float(one @ other) >= _LEAST_COSINE and not _about_something_else(later, earlier, asked)


def _about_something_else(later: _Said, earlier: _Said, asked: frozenset[str]) -> bool:
    """The question names what only the earlier has: "my daughter", "flat 12", or "run" where the later has "swim"."""
    lacking = (asked & earlier.terms) - later.terms
    if any(term in _WHOSE or term.isdigit() for term in lacking):
        return True
    one, other = ({term for term in said.terms if term.isalpha()} for said in (later, earlier))
    return bool(lacking) and bool(one - other) and len(one & other) >= _PARALLEL * max(len(one), len(other))
