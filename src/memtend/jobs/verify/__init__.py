"""Tests notes against their sources. It opens and closes flags, and changes nothing else."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np

from memtend.jobs.flagging import FLAG_NOTE, closing, flags_about, open_flags, raising
from memtend.jobs.job import Job, View
from memtend.jobs.verify.checking import CONFIRMED, Checker, Result, is_checkable, is_summary
from memtend.jobs.verify.progress import Progress
from memtend.language import relative_dates, secrets
from memtend.records.change import Change
from memtend.records.flag import SECRET, SOURCE_SEALED, UNANCHORED, UNSUPPORTED, UNVERIFIED, status_of
from memtend.records.note import Note
from memtend.records.settings import Consolidation

_NOTES_PER_BATCH = 64


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    checker = Checker(view, asks=settings.refine_verify_model_checks > 0)
    rows = view.memory.at(np.flatnonzero(view.memory.facts["cites"]))
    citing = [row for row in rows if row.status == "live" and row.form in ("note", "value") and is_checkable(row)]
    view.count("uncheckable", len(view.memory.live_places()) - sum(row.form == "note" for row in citing))
    progress = Progress(view, checker, _candidates(view, citing))
    for start in range(0, len(progress.due), _NOTES_PER_BATCH):
        batch = progress.due[start : start + _NOTES_PER_BATCH]
        if not view.room:
            view.defer(len(batch))
            continue
        for note, result in zip(batch, checker.check(batch), strict=True):
            if result is not None:  # else a budget is spent, and the view has counted it as left over
                left = view.room
                changes = list(_flag(view, note, result, now))
                yield from changes
                if len(changes) <= left:
                    progress.done(note, result)
    for note in view.fresh():
        if not note.dated and (words := relative_dates.find(note.text)) and not checker.has_time(note):
            yield from raising(view, note, UNANCHORED, f"it says {words!r}, and nothing tells when it was said", now)
    for note in (*view.fresh(), *view.fresh("value")):
        if kind := secrets.kind_in([note.text, note.data, note.metadata]):
            yield from raising(view, note, SECRET, f"it holds a credential ({kind}); erase it, and revoke that", now)


def _candidates(view: View, citing: list[Note]) -> list[Note]:
    """The notes that are new or flagged, or whose sources may have changed."""
    changed = {note.id for note in (*view.fresh(), *view.fresh("value"))} | {flag.about for flag in open_flags(view)}
    talks = {conversation.id for conversation in view.fresh_conversations()}
    return [
        note
        for note in citing
        if note.id in changed or is_summary(note) or any(source.conversation_id in talks for source in note.sources)
    ]


def _flag(view: View, note: Note, result: Result, now: datetime) -> Iterator[Change]:
    flags = [flag for flag in flags_about(view, note) if flag.data.get("reason") in UNVERIFIED]
    reasons = {flag.data["reason"] for flag in flags if status_of(flag) != "lapsed"}
    if result.reason == SOURCE_SEALED and UNSUPPORTED in reasons:
        return  # sealing does not undo what the transcript showed
    for flag in flags:
        if flag.status == "live" and flag.data["reason"] != result.reason:
            why = "its source now supports it" if result == CONFIRMED else "its source has changed"
            yield closing(flag, "lapsed", why, now)
    if result.reason in UNVERIFIED and not _overruled(view, note, result.reason):
        operation = FLAG_NOTE if result.reason == UNSUPPORTED else f"flag_{result.reason}"
        yield from raising(view, note, result.reason, result.detail, now, operation=operation)


def _overruled(view: View, note: Note, reason: str) -> bool:
    """A person has closed this flag on a copy that has since been merged into the note."""
    flags = (flag for copy in view.copies(note) for flag in flags_about(view, copy))
    return any(flag.data.get("reason") == reason and status_of(flag) in ("dismissed", "resolved") for flag in flags)


VERIFY = Job(
    "verify",
    plan,
    enabled=lambda settings, models: settings.refine_verify,
    model_calls=lambda settings: settings.refine_verify_model_checks,
)
