"""skill_review: lists the skills that are ignored, do harm, or mention something outdated."""

from collections.abc import Iterator
from datetime import datetime

from memtend.jobs.flagging import raising
from memtend.jobs.job import Job, View
from memtend.jobs.learning.catalogue import SEEN, Catalogue
from memtend.jobs.learning.standing import activation
from memtend.jobs.learning.track_record import track_record
from memtend.records.change import Change
from memtend.records.note import Note
from memtend.records.settings import Consolidation
from memtend.records.skills import FLAG_SKILL, TrackRecord, skill_of


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    records = view.memory.records("skill")
    if not records:
        return
    catalogue = Catalogue(view)
    yield from _revivals(records, catalogue)
    live = {note.id: note for note in records if note.status == "live"}
    for flag in view.pool.flags() if live else ():
        if flag.about in live:
            view.remark(f"skill {live[flag.about].data['name']} has the open flag {flag.id}: {flag.data.get('reason')}")
    if catalogue.unchanged:
        return
    for note in live.values():
        skill = skill_of(note)
        if skill.status == "active":
            record = track_record(skill, view.pool.traces(), infer=settings.skill_infer_success)
            for reason, detail in _concerns(record, settings):
                yield from raising(view, note, reason, detail, now, operation=FLAG_SKILL)
    view.mark(SEEN, None if view.room == 0 else catalogue.state)


def _revivals(records: list[Note], catalogue: Catalogue) -> Iterator[Change]:
    for note in records:
        missing = note.status == "suppressed" and note.data["missing"]
        if missing and set(note.data["tools"]) <= catalogue.tools.keys():
            yield activation(note, f"the agent has {', '.join(missing)} again", waits=True)


def _concerns(record: TrackRecord, settings: Consolidation) -> Iterator[tuple[str, str]]:
    used, shown, withheld = record.followed, record.succeeded_with, record.succeeded_without
    if used.out_of >= settings.deviation_min_uses and used.share < 0.5:
        yield "deviation", f"{used.out_of - used.count} of its {used.out_of} uses took another path"
    enough = min(shown.out_of, withheld.out_of) >= settings.holdout_min_runs
    if enough and withheld.share > shown.share + settings.holdout_margin:
        yield "holdout", f"conversations went well more often without it ({withheld}) than with it ({shown})"


SKILL_REVIEW = Job("skill_review", plan, scope="agent", plan_kind="skill_activation")
