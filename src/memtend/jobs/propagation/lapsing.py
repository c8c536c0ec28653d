"""Closes the flags whose cause is gone. It follows `merge`, so a cycle ends with no flag on a retired note."""

from collections.abc import Iterator
from datetime import datetime

from memtend.jobs.flagging import closing, open_flags
from memtend.jobs.job import View
from memtend.jobs.propagation.stale import Replacement
from memtend.jobs.verify.checking import CONFIRMED, Checker
from memtend.jobs.verify.progress import Progress
from memtend.language import leftovers, secrets
from memtend.records.change import Change
from memtend.records.flag import SECRET, STALE, UNANCHORED, UNVERIFIED, is_current
from memtend.records.note import Note


def lapses(view: View, now: datetime) -> Iterator[Change]:
    flags = open_flags(view)
    skills = {skill.id: skill for skill in view.pool.records("skill")} if flags else {}
    fresh = {row.id for form in ("note", "value") for row in view.fresh(form)} if flags else set()
    for flag in flags:
        if why := _lapsed(view, flag, view.memory.get(flag.about) or skills.get(flag.about or ""), fresh):
            yield closing(flag, "lapsed", why, now)
    if not view.urgent:
        yield from _supported_by_a_copy(view, now)
        yield from _of_purged_notes(view, now)


def _lapsed(view: View, flag: Note, note: Note | None, fresh: set[str]) -> str | None:
    if note is None or not is_current(flag, note):
        return f"what it is about is {note.status if note else 'gone'}"
    if flag.data.get("reason") == SECRET:
        return None if secrets.kind_in([note.text, note.data, note.metadata]) else "the credential is gone"
    if flag.data.get("reason") == UNANCHORED:
        return "the note has a date now" if note.dated else None
    if flag.data.get("reason") != STALE or (view.urgent and fresh):
        return None
    if not view.urgent and _as_when_raised(view, flag, note, fresh):
        return None
    replacements = Replacement.all_of(view, filter(None, map(view.memory.get, flag.derived_from[:1])))
    if not replacements:
        return "the old value holds again"
    return None if any(leftovers.mentions(note.text, r.value) for r in replacements) else "its text was fixed"


def _as_when_raised(view: View, flag: Note, note: Note, fresh: set[str]) -> bool:
    """Then the texts need not be read again."""
    old, *new = map(view.memory.get, flag.derived_from or [""])
    if old is None or old.status != "superseded" or note.form == "skill":
        return False
    return new == [view.memory.successor(old, {})] and fresh.isdisjoint((note.id, *flag.derived_from))


def _supported_by_a_copy(view: View, now: datetime) -> Iterator[Change]:
    """A flagged note that has just inherited sources is checked again at once, short of the background model."""
    flags = {flag.about: flag for flag in open_flags(view) if flag.data.get("reason") in UNVERIFIED}
    heirs = [note for note in map(view.memory.get, flags) if note and any(source.via for source in note.sources)]
    asks = view.settings.memory_consolidation.refine_verify_model_checks > 0
    due = Progress(view, Checker(view, asks=asks), heirs).due if heirs else []
    for note, result in zip(due, Checker(view, asks=False).check(due), strict=True):
        if result == CONFIRMED:
            yield closing(flags[note.id], "lapsed", "a source that it has gained supports it", now)


def _of_purged_notes(view: View, now: datetime) -> Iterator[Change]:
    """A person's decision on a note that no longer exists need not be kept."""
    decided = (flag for flag in view.memory.records("flag") if flag.status == "suppressed")
    for flag in decided:
        if view.memory.get(flag.about) is None and all(skill.id != flag.about for skill in view.pool.records("skill")):
            yield closing(flag, "lapsed", "what it is about is gone", now)
