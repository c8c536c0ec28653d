"""The source rule: a note gives way only to one of equal or higher trust, and at equal trust to a later one."""

from dataclasses import replace
from datetime import datetime, timedelta

from memtend.jobs.job import View
from memtend.records.note import Note


def sayings(view: View, note: Note) -> list[Note]:
    """Each time that it was said, oldest first. A copy with an open flag does not count."""
    copies = (copy for copy in view.copies(note) if not view.flagged(copy))
    return sorted((note, *copies), key=lambda said: (said.dated, said.when))


def rank(view: View, note: Note) -> tuple[bool, int, datetime]:
    """How strongly it stands. A note with an open flag displaces nothing."""
    return not view.flagged(note), *max((said.authority, said.when) for said in sayings(view, note))


def loses_trust(survivor: Note, copy: Note) -> bool:
    """A pin is inherited, but trust is not."""
    return copy.authority > survivor.authority and replace(copy, pinned=False).authority > survivor.authority


def order_doubt(older: Note, newer: Note, tie: timedelta | None = None, *, told: bool = False) -> str | None:
    """Why it is not known which is later. `told` is true if the newer note's words say that it is."""
    if _in_one_conversation(older, newer):
        return None
    if not (older.dated and newer.dated):
        return "without dates it is not known which is later"
    if tie is None or (told and older.at is None and newer.at is None):
        return None
    if older.when == newer.when or (older.at is None and newer.at is None and newer.when - older.when < tie):
        return "both are from the same time"
    return None


def _in_one_conversation(one: Note, other: Note) -> bool:
    """There the order of the messages is known, even where their time is not."""
    mine, theirs = ({s.conversation_id for s in note.sources if s.message is not None} for note in (one, other))
    return not mine.isdisjoint(theirs)
