"""What is stored beside a note so that recall and the merge job can find it."""

from memtend.language.claims import Claim, claims, pieces
from memtend.language.frames import frame, gist
from memtend.language.terms import terms
from memtend.language.wording import wording as wording
from memtend.records.index import Indexed, digest

_CLAIM = "+"


def index(text: str) -> Indexed:
    told = claims(text)
    keys = {key for claim in told for key in claim_topics(claim)}
    parts = {claim_key(claim.wording) for claim in told} if len(told) > 1 else ()
    return Indexed(terms(text), (wording(text), *sorted(keys), *sorted(parts)))


def claim_topics(claim: Claim) -> set[str]:
    """What it shares with a claim that is worded alike, and denies it or gives another value."""
    readings = [piece.reading for piece in pieces(claim)]
    topics = [*map(gist, readings), *(found.topic for found in map(frame, readings) if found)]
    return {digest(*topic)[:10] for topic in topics if topic}


def claim_key(worded: str) -> str:
    """The key that a note of several claims has for the one with this `wording`."""
    return _CLAIM + worded[:10]


def read_topics(keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(key for key in keys[1:] if key[0] != _CLAIM)
