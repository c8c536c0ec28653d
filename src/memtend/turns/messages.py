"""How a hit is shown, and whether at all: what has ended comes back through no message, summary or plan."""

import re
from datetime import datetime

from memtend.language.speech.summary import without_quotes
from memtend.records.note import CONVERSATION_SUMMARY, MESSAGE, UNTIL, Note
from memtend.records.snapshot import Snapshot
from memtend.records.times import to_utc

_LOOKS_AHEAD = re.compile(
    r"\b(?:upcoming|coming|next|soon|future|ahead|tomorrow|today|tonight|will|going|plans?|planning|planned|scheduled?"
    r"|booked|calendar|when is|when['’]s|have|has|any)\b",
    re.I,
)
_LOOKS_BACK = re.compile(r"\b(?:did|was|were|had|been|ever|ago|last|past|previous\w*|went|ha(?:s|ve) .* \w+ed)\b", re.I)


def looks_ahead(query: str) -> bool:
    return bool(_LOOKS_AHEAD.search(query)) and not looks_back(query)


def looks_back(query: str) -> bool:
    return bool(_LOOKS_BACK.search(query))


def is_over(note: Note, moment: datetime | None) -> bool:
    """It tells of a plan whose date has passed. Nobody has said whether it took place, so it stays live."""
    return moment is not None and UNTIL in note.data and to_utc(note.data[UNTIL]) <= moment


def shown(memory: Snapshot, note: Note, moment: datetime | None) -> str | None:
    """The text of a hit, or None if there is none to give."""
    if note.form == MESSAGE and any(_holds(memory, other, note) for other in _beside(memory, note)):
        return None
    if note.category == CONVERSATION_SUMMARY and note.sources:
        rows = memory.at(memory.places_said_in(note.sources[0].conversation_id))
        ended = (row for row in rows if _has_ended(memory, row) or is_over(row, moment))
        text = without_quotes(note.text, [row.sources[0].quote for row in ended if row.sources[0].quote])
        return text if "\n" in text or "\n" not in note.text else None
    return (
        f"[Past: said on {note.when:%Y-%m-%d}, and its date is over] {note.text}"
        if is_over(note, moment)
        else note.text
    )


def _beside(memory: Snapshot, message: Note) -> list[Note]:
    rows = (row for source in message.sources[:1] for row in memory.said_in(source.conversation_id, source.message))
    return [row for row in rows if row.form == "note"]


def _holds(memory: Snapshot, note: Note, message: Note) -> bool:
    """The note has the message's words, or shares some and has ended."""
    if not note.sources[0].overlaps(message.sources[0]):
        return False
    return _has_ended(memory, note) or (message.sources[0].quote or "") in note.text


def _has_ended(memory: Snapshot, note: Note) -> bool:
    return (memory.survivor(note) or note).status != "live"
