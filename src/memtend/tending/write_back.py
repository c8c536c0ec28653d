"""Makes a source's records stand as their notes do. It can be stopped at any point, and started again.

A record is saved in the database before it is touched, and marked as done only afterwards. What lies between is
settled by looking at the source.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby

from pydantic import TypeAdapter

from memtend.changes.apply import writing
from memtend.context import Context
from memtend.records import operations
from memtend.records.change import IN_EFFECT, LIVE, Change, Conflict, update
from memtend.records.note import Note
from memtend.store.mirrors import Link, Mirror
from memtend.tending.opening import clear_errors
from memtend.tending.planning import standing_in
from memtend.tending.session import Session
from memtend.tending.source import PLANNED_FIX, Ending, Record, RecordConflict, Rewritable
from memtend.tending.stores.files import FileSource
from memtend.tending.stores.planned import Planned


@dataclass(frozen=True)
class _Saved:
    old: Record
    new: Record | None = None
    """What took its place, if it was rewritten."""
    new_note: str | None = None


_SAVED, _PLANNED = TypeAdapter(_Saved), TypeAdapter(Planned)
_REVIVING = (operations.UNDO, operations.RESTORE)


@dataclass
class Written:
    retired: list[Change] = field(default_factory=list)
    restored: list[Note] = field(default_factory=list)
    skipped: list[Change] = field(default_factory=list)
    not_restored: list[tuple[Note, str]] = field(default_factory=list)


def backlogs(session: Session) -> Iterator["Backlog"]:
    with session.read() as (_, mirrors):
        memory_ids = mirrors.out_of_step(session.mirror)
    return (Backlog(session, memory_id) for memory_id in memory_ids)


def write_back(session: Session, written: Written) -> None:
    """`written` is filled as the work goes, so that it is right after a failure too."""
    mark_unwritten(session.context, session.mirror)  # first, in case this process is killed
    try:
        for backlog in backlogs(session):
            with clear_errors(session.source):
                written.retired += backlog.settle()
                backlog.restore(written)
                backlog.retire(written)
    finally:
        mark_unwritten(session.context, session.mirror)


def mark_unwritten(context: Context, mirror: Mirror) -> None:
    with context.store.write() as transaction:
        transaction.mirrors.mark_unwritten(mirror)


class Backlog:
    """What one memory still has to write."""

    def __init__(self, session: Session, memory_id: str) -> None:
        self._session, self._source, self._memory_id = session, session.source, memory_id
        with session.read() as (transaction, mirrors):
            self._links = mirrors.links(memory_id)
            self._notes = {note.id: note for note in transaction.notes(memory_id) if note.id in self._links}
            self._checks = {note.id for note in transaction.notes(memory_id, form="check")}
            behind = {note.retired_by or "": note.id for note in self._with("present", "due") if note.status != "live"}
            self._changes = [c for c in transaction.journal.by_ids(behind) if c.state in IN_EFFECT and c.edits]
        planned = (note.data.get(PLANNED_FIX) for note in self._with("present", "due", "retired"))
        self._planned = {one.id: one for one in map(_PLANNED.validate_python, filter(None, planned))}
        if isinstance(self._source, FileSource):
            self._source.planned |= self._planned

    def to_retire(self) -> list[Change]:
        """What `--apply` or a person has agreed to. A rewrite comes last, since it may need the source's embedder."""
        standing = [c for c in self._changes if self._is(c.targets[0], "present", "due")]
        agreed = (c for c in standing if c.plan_id or self._is(c.targets[0], "due"))
        return sorted(agreed, key=lambda c: (self._turn(self._notes[c.targets[0]]), bool(c.added)))

    def to_restore(self) -> list[Note]:
        return [note for note in self._with("retired") if note.status == "live"]

    def settle(self) -> list[Change]:
        """Find out what became of the writes that were under way, and return those that landed. It only reads."""
        done = []
        with self._session.batch():
            for note in self._with("due"):
                link = self._links[note.id]
                if link.saved and not self._is_there(link.record_id, note.text):
                    done += self._as_retired(link)
                elif note.status == "live":
                    done.append(replace(link, state="present", saved=None))
            for note in self.to_restore():
                if self._is_there(self._links[note.id].record_id, note.text):
                    done += self._as_restored(self._links[note.id])
        self._save(done)
        landed = {link.note_id for link in done if link.state == "retired"}
        return [change for change in self._changes if change.targets[0] in landed]

    def take_back_unasked(self) -> None:
        """A plain `refine` knows nothing of the source's layout, so its changes to a mirror are planned again."""
        unasked = [c for c in self._changes if c.run_id and not c.plan_id and self._is(c.targets[0], "present")]
        self._take_back([replace(change, detail="only tend changes a mirror") for change in unasked])

    def restore(self, written: Written) -> None:
        """In the reverse order of the writing: a line comes back only when the block that it stood in has."""
        lost = []
        for _, group in groupby(sorted(self.to_restore(), key=self._turn, reverse=True), self._turn):
            refused = self._restore_all(notes := list(group), written)
            while 0 < len(refused) < len(notes):
                refused = self._restore_all(notes := [note for note, _ in refused], written)
            lost += refused
        written.not_restored += lost
        if lost:
            self._retire_again(lost)

    def _restore_all(self, notes: list[Note], written: Written) -> list[tuple[Note, str]]:
        done, refused = [], []
        with self._session.batch():
            for number, note in enumerate(notes):
                self._session.progress("Restoring", number, len(notes))
                try:
                    self._require_no_copy_gone(note)
                    self._restore(_SAVED.validate_json(self._links[note.id].saved or ""))
                    done.append(note)
                except RecordConflict as conflict:
                    refused.append((note, str(conflict)))
        with self._session.batch():
            self._save([link for note in done for link in self._as_restored(self._links[note.id])])
        written.restored += done
        return refused

    def _require_no_copy_gone(self, note: Note) -> None:
        """A merge's wording is all that is left of the lines that went for it."""
        if (planned := self._planned.get(self._links[note.id].record_id)) and planned.merged:
            made = (self._planned.get(self._links[n.id].record_id) for n in self._with("retired") if n.status != "live")
            if any(other and not planned.merged.isdisjoint(other.needs) for other in made):
                raise RecordConflict("other lines were removed for this wording; undo the whole plan, or those first")

    def _turn(self, note: Note) -> int:
        planned = self._planned.get(self._links[note.id].record_id)
        return 1 + planned.turn if planned else 0

    def retire(self, written: Written) -> None:
        done, skipped = [], []
        with self._session.batch():
            for number, change in enumerate(changes := self.to_retire()):
                self._session.progress("Writing back", number, len(changes))
                try:
                    self._retire(change)
                    done.append(change)
                except RecordConflict as conflict:
                    skipped.append(replace(change, detail=str(conflict)))
        with self._session.batch():
            self._save([link for change in done for link in self._as_retired(self._links[change.targets[0]])])
        written.retired += done
        written.skipped += self._take_back(skipped)

    def _retire(self, change: Change) -> None:
        link, added = self._links[change.targets[0]], change.added
        for edit in standing_in(change, self._checks):
            self._require_standing(edit.note_id)
        record = self._source.get(link.record_id)
        if record is None or record.fingerprint != link.fingerprint:
            raise RecordConflict("it was edited or removed in the source since planning")
        if not added:
            self._save([replace(link, state="due", saved=_SAVED.dump_json(_Saved(record)).decode())])
            if isinstance(self._source, Ending):
                successor = self._notes.get(self._notes[link.note_id].replaced_by or "")
                self._source.end(record, successor.at if successor else None)
            else:
                self._source.retire(record)
            self._links[link.note_id] = replace(self._links[link.note_id], state="retired")
        elif isinstance(self._source, Rewritable):
            saved = _Saved(record, new := self._source.rewritten(record, added[0].text), added[0].id)
            self._save([replace(link, state="due", saved=_SAVED.dump_json(saved).decode())])
            self._source.replace(record, new)
            self._links[link.note_id] = replace(self._links[link.note_id], state="retired")
        else:
            raise RecordConflict("part of it still holds, and this source cannot rewrite a record")

    def _require_standing(self, note_id: str) -> None:
        """The survivor, or whatever has replaced that in turn, must be in the source as it was."""
        while self._is(note_id, "retired") and self._notes[note_id].status != "live":
            if not (successor := self._notes[note_id].replaced_by):
                return  # a person has thrown out what both said
            note_id = successor
        record = self._source.get(self._links[note_id].record_id) if self._is(note_id, "present", "due") else None
        if record is None or record.fingerprint != self._links[note_id].fingerprint:
            raise RecordConflict("the note that stands in for it was edited or removed in the source since planning")

    def _restore(self, saved: _Saved) -> None:
        if saved.new is None:
            return self._source.restore(saved.old)
        current = self._source.get(saved.new.id)
        if current is None or current.text != saved.new.text or not isinstance(self._source, Rewritable):
            raise RecordConflict("it was edited again after memtend rewrote it")
        return self._source.replace(current, saved.old)

    def _as_retired(self, link: Link) -> list[Link]:
        saved, links = _SAVED.validate_json(link.saved or ""), [replace(link, state="retired")]
        if saved.new and saved.new_note:
            links.append(Link(saved.new_note, saved.new.id, (self._source.get(saved.new.id) or saved.new).fingerprint))
        return links

    def _as_restored(self, link: Link) -> list[Link]:
        saved = _SAVED.validate_json(link.saved or "")
        links = [Link(link.note_id, link.record_id, (self._source.get(link.record_id) or saved.old).fingerprint)]
        if saved.new_note in self._links:
            links.append(replace(self._links[saved.new_note or ""], state="gone"))
        return links

    def _take_back(self, changes: list[Change]) -> list[Change]:
        """Unlike an undo this is no refusal: the next cycle looks at the notes again."""
        if not changes:
            return []
        with writing(self._session.context, self._memory_id) as applier:
            applier.reread(changes)
            for change in (c for c in reversed(changes) if applier.notes.keys() >= set(c.targets)):
                try:
                    applier.edit(applier.inverse(change, change.change_id))
                except Conflict:
                    applier.edit([update(applier.notes[change.targets[0]], **LIVE)])
            links = [replace(self._links[change.targets[0]], state="present", saved=None) for change in changes]
            applier.transaction.mirrors.save(self._memory_id, links)
            return [applier.record(replace(change, state="skipped", at=applier.now)) for change in changes]

    def _retire_again(self, lost: list[tuple[Note, str]]) -> None:
        """An undo or a restore that the source refused has not happened, so it can be tried again."""
        with writing(self._session.context, self._memory_id) as applier:
            journal, why = applier.transaction.journal, {note.id: problem for note, problem in lost}
            entries = (entry for note_id in why for entry in journal.about(note_id, self._memory_id))
            reviving = {e.targets[0]: e for e in entries if e.operation in _REVIVING and e.targets[0] in why}
            for entry in reversed(applier.reread(e for e in reviving.values() if e.edits)):
                with suppress(Conflict):
                    applier.edit(applier.inverse(entry, entry.change_id))
                    applier.record(replace(entry, state="skipped", detail=why.pop(entry.targets[0])))
                    for change in applier.reread(journal.by_ids([applier.notes[entry.targets[0]].retired_by or ""])):
                        applier.record(replace(change, state="applied"))
            gone = [replace(self._links[note_id], state="gone", saved=None) for note_id in why]
            applier.transaction.mirrors.save(self._memory_id, gone)

    def _is_there(self, record_id: str, text: str) -> bool:
        record = self._source.get(record_id)
        return record is not None and record.text == text

    def _is(self, note_id: str, *states: str) -> bool:
        return note_id in self._links and self._links[note_id].state in states

    def _with(self, *states: str) -> list[Note]:
        return [note for note in self._notes.values() if self._is(note.id, *states)]

    def _save(self, links: list[Link]) -> None:
        if links:
            with self._session.write(self._memory_id) as (_, mirrors):
                mirrors.save(self._memory_id, links)
            self._links |= {link.note_id: link for link in links if link.note_id in self._notes}
