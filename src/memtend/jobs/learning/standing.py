"""The changes that move a skill between shadow, active and deprecated."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from memtend.records.change import LIVE, Change, retirement, update
from memtend.records.note import Note
from memtend.records.plain import new_id
from memtend.records.skills import ACTIVATE_SKILL, DEPRECATE_SKILL, Skill


def activation(note: Note, reason: str, *, waits: bool) -> Change:
    data = replace(Skill.from_dict(note.data), status="active", missing=()).to_data()
    edit = update(note, data=data, **({} if note.status == "live" else LIVE))
    return Change(ACTIVATE_SKILL, reason, (edit,), waits=waits)


def deprecation(note: Note, reason: str, now: datetime, missing: Sequence[str] = ()) -> Change:
    change_id, data = new_id("change"), replace(Skill.from_dict(note.data), missing=tuple(missing)).to_data()
    edit = update(note, data=data, **retirement("suppressed", reason, change_id, now))
    return Change(DEPRECATE_SKILL, reason, (edit,), change_id=change_id)
