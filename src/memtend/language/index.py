"""What is stored beside a note so that recall and the merge job can find it."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from memtend.language.claims import Claim, claims
from memtend.language.endings import has_ending
from memtend.language.facts import Fact
from memtend.language.terms import terms
from memtend.language.values import CLASS_OF
from memtend.language.vetoes import Sketch
from memtend.language.wording import wording as wording
from memtend.language.words import Kind, stems
from memtend.records.index import Indexed, digest

TURNING = "!"
"""The key of a note that denies, ends or changes something, and so may outdate a note on another topic."""
_CLAIM = "+"
_ADDING_UP = stems("like dislike know speak visit collect")


def index(text: str) -> Indexed:
    told = claims(text)
    keys = {key for claim in told for key in claim_topics(claim)}
    sketch = [reduce(or_, part) for part in zip(*map(_sketch, told), strict=True)]
    parts = {claim_key(claim.wording) for claim in told} if len(told) > 1 else ()
    return Indexed(
        terms(text), (wording(text), ".".join(f"{part:x}" for part in sketch), *sorted(keys), *sorted(parts))
    )


def claim_topics(claim: Claim) -> set[str]:
    stated = [fact for turned in claim.facts for fact in (turned, turned.unturned) if fact and fact.clause.verb]
    keys = {digest(*topic)[:10] for fact in stated for topic in _topics(fact)}
    return keys | {TURNING} if has_ending(claim.reading) or any(fact.turns for fact in stated) else keys


def claim_key(worded: str) -> str:
    """The key that a note of several claims has for the one with this `wording`."""
    return _CLAIM + worded[:10]


def has_claim_keys(keys: tuple[str, ...]) -> bool:
    return keys[-1].startswith(_CLAIM)


def _sketch(claim: Claim) -> Sketch:
    return Sketch.of(claim.reading, next((fact.clause.subject for fact in claim.facts if fact.clause.verb), ()))


def read_sketch(keys: tuple[str, ...]) -> Sketch:
    return Sketch(*(int(part, 16) for part in keys[1].split(".")))


def read_topics(keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(key for key in keys[2:] if key[0] != _CLAIM) if has_claim_keys(keys) else keys[2:]


def _topics(fact: Fact) -> Iterator[tuple[str, ...]]:
    """What a note that outdates this one, or is outdated by it, would have in common with it."""
    if fact.clause.past and not (fact.property or fact.clause.passive or fact.ends):
        return  # events add up
    if fact.clause.verb in _ADDING_UP:  # only another note about the same thing can end a liking
        yield *fact.subject, "~", *(word.stem for word in fact.value[-1:])
        return
    yield from (fact.head, fact.frame)
    if not fact.about_a_person:
        yield fact.subject
    for word in [*fact.value[:4], *fact.clause.markers.former[:4]]:
        if word.kind is Kind.NAME or word.stem in CLASS_OF:
            yield *fact.subject, "=", CLASS_OF.get(word.stem, word.stem)
