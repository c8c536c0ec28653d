"""Raising and closing flags, for every job that has some."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from memtend.jobs.job import View
from memtend.language import secrets
from memtend.records.change import LIVE, Change, add, keep, retirement, update
from memtend.records.flag import FlagStatus, status_of
from memtend.records.index import digest
from memtend.records.note import Note
from memtend.records.plain import new_id

FLAG_NOTE = "flag_note"
_CLOSING = {"dismissed": "dismiss_flag", "resolved": "resolve_flag", "lapsed": "close_flag"}


def flags_about(view: View, note: Note) -> list[Note]:
    """Open and closed."""
    return [row for row in view.memory.about(note.id) if row.form == "flag"]


def open_flags(view: View) -> list[Note]:
    return [row for row in view.memory.records("flag") if row.status == "live"]


def raising(
    view: View,
    note: Note,
    reason: str,
    detail: str,
    now: datetime,
    *,
    operation: str = FLAG_NOTE,
    causes: Sequence[str] = (),
) -> Iterator[Change]:
    """Flag a record, unless it has or had this flag. One that lapsed opens again.

    `causes` are the other records whose words are in `detail`, so that it is erased with them.
    """
    flag_id = f"flag-{digest(view.memory_id, note.id, note.text, reason, *causes[:1])[:16]}"
    related = (note, *filter(None, map(view.memory.get, causes)))
    detail = secrets.masked(detail, secrets.values(*(row.text for row in related)))
    data = {"reason": reason, "detail": detail} | ({"outside_a_cycle": True} if view.urgent else {})
    subject = [keep(note)] if view.memory.get(note.id) else []
    if (known := view.memory.get(flag_id)) is None:
        # An erased text is never stored again, so each flag's has to be its own.
        text = f"{reason} {flag_id}"
        row = Note(flag_id, view.memory_id, text, now, form="flag", about=note.id, data=data, derived_from=(*causes,))
        yield Change(operation, reason, (add(row), *subject), evidence=detail)
    elif status_of(known) == "lapsed":
        yield Change(operation, reason, (update(known, **LIVE, data=data), *subject), evidence=detail)


def closing(flag: Note, how: FlagStatus, why: str, now: datetime) -> Change:
    """A person's decision is kept for as long as the note; a lapsed flag is purged like a deleted note."""
    change_id = new_id("change")
    values = retirement("archived" if how == "lapsed" else "suppressed", why, change_id, now)
    edit = update(flag, **values, data={**flag.data, "closed": how})
    return Change(_CLOSING[how], why, (edit,), change_id=change_id, evidence=f"about {flag.about}")
