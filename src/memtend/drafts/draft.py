"""One memory with a cycle's changes laid over it. A dry run is a draft that is never committed."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import replace
from datetime import datetime
from typing import Any, Self

from memtend.drafts.allowance import Allowance
from memtend.drafts.markers import purge_marker, text_marker
from memtend.drafts.view import MemoryView
from memtend.errors import InputError
from memtend.records import operations
from memtend.records.change import CONTENT, Change, Edit
from memtend.records.entity import affected_entities, rendered
from memtend.records.note import RECALLED, Note
from memtend.records.snapshot import Snapshot, Stamp
from memtend.store.memory import index_record


class Draft(MemoryView):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.changes: list[Change] = []
        self.off_limits: Set[str] = frozenset()
        """Notes that mirror another store, in a memory that an earlier release let it share."""
        self.messages: list[Note] = []
        """New rows of the form `message`."""
        self._edited_by: dict[str, list[str]] = defaultdict(list)
        self._versioned_by: dict[str, str] = {}
        self._unchanged: Snapshot | None = None

    def rewound(self) -> Self:
        """A copy to search, with none of the changes."""
        twin = copy.copy(self)
        twin.memory, twin._new_terms = self._unchanged if self._unchanged is not None else self.memory, {}
        if late := [row for row in self.messages if row.id not in twin.memory.position]:  # changes may edit them
            twin.memory = twin.memory.fork()
            for row in late:
                twin._put(row, None, rewritten=True)
        return twin

    def extended(self, changes: Iterable[Change]) -> Self:
        """A copy to search, with these changes too."""
        twin = copy.copy(self)
        twin.memory, twin._new_terms = self.memory.fork(), dict(self._new_terms)
        twin._edited_by, twin._versioned_by = defaultdict(list), {}
        for change in changes:
            twin._lay_over(change)
        return twin

    def show(self, state: Self) -> None:
        """Take over a copy's records, once the gate has held changes back."""
        self.memory, self._new_terms = state.memory, state._new_terms

    def lift_markers(self) -> None:
        """A person may write again what was erased."""
        self._markers = set()

    def plan(self, allowance: Allowance, now: datetime, cursor: int = 0, *, resumed: bool = False) -> None:
        """Run a job, for which the writes after `cursor` are fresh. If it fails, its changes so far stay."""
        self._start_job(cursor, allowance, resumed=resumed)
        for change in allowance.job.plan(self, self.settings.memory_consolidation, now):
            self.propose(change)
        allowance.report.remaining += self.remaining

    def keep_findable(self, row: Note) -> None:
        if row.id in self.memory.position or text_marker(row) in self._markers:
            return
        self.messages.append(row)
        self._put(row, None, rewritten=True)

    def propose(self, change: Change) -> None:
        """Take a job's change into the draft, unless a person or a limit stands against it."""
        self._held.add(change.change_id)
        if self._refusals.cover(self.memory, change.operation, change.targets) or self._blocked(change):
            return None
        if problem := self._objection(change):
            raise InputError(f"the change {change.operation} does not fit the view: {problem}")
        if not self.room:
            # The view does not show a change that was put off, so a job may find it again another way.
            work = (change.operation, change.targets[0])
            self.defer(work not in self._put_off)
            return self._put_off.add(work)
        self._allowance.changes -= 1
        approver = self._approvers.get(change.rule or "") if change.waits else None
        change = replace(
            change,
            memory_id=self.memory_id,
            job=self._job,
            plan_kind=change.plan_kind or self._allowance.job.plan_kind,
            depends_on=self._dependencies(change),
            waits=change.waits and approver is None,
            approver=approver,
        )
        if change.waits:
            self._hold(change)
        else:
            self._held.remove(change.change_id)
            if self._unchanged is None and not self.urgent:
                self._unchanged = self.memory.fork()
            self._lay_over(change)
            self._release(change)
        return self.changes.append(change)

    def _release(self, change: Change) -> None:
        """What waits on a record is void once that is retired."""
        for edit in (edit for edit in change.edits if edit.retires):
            for stale in list(self._waiting.get(edit.note_id, ())):
                self.outdated.append(replace(stale, state="skipped", detail=f"{edit.note_id} was retired"))
                for note_id in set(stale.targets):
                    self._waiting[note_id].remove(stale)
                    if not self._waiting[note_id]:
                        del self._waiting[note_id]

    def _blocked(self, change: Change) -> bool:
        """It adds a note that is there or was erased, waits already, or would build on a change that is held."""
        if not self._held.isdisjoint(change.depends_on) or any(map(self._unwanted, change.edits)):
            return True
        if not self.off_limits.isdisjoint(change.targets) and self._builds(change):
            return True
        if change.waits and change.rule not in self._approvers:
            first = next(iter(_standing(change)), "")
            return any(
                c.operation == change.operation and _standing(c) == _standing(change)
                for c in self._waiting.get(first, ())
            )
        if change.operation == operations.SUPPRESS and not change.waits:  # the user withdrew it, whatever waits
            return False
        waiting = {c.operation for edit in change.edits for c in self._waiting.get(edit.note_id, ())}
        if change.operation in (operations.MERGE, operations.SUPERSEDE):
            waiting.discard(operations.MERGE)  # or one doubtful duplicate would hold up a fact for good
        return bool(waiting) and self._builds(change)

    def _builds(self, change: Change) -> bool:
        """Flags and vectors leave what waits as it is, and a skill that cannot run is retired whatever waits."""
        forms = {
            note.form if (note := self.memory.get(edit.note_id)) else edit.after.get("form")
            for edit in change.edits
            if edit.after
        }
        retires_skill = forms == {"skill"} and change.edits[0].retires
        return not (change.operation in operations.ON_VECTORS or forms == {"flag"} or retires_skill)

    def _unwanted(self, edit: Edit) -> bool:
        if edit.version == 0 and (edit.note_id in self.memory.position or edit.note_id in self._waiting):
            return True
        if "text" not in edit.after:
            return False
        note = edit.applied_to(self.memory.get(edit.note_id))
        return text_marker(note) in self._markers or purge_marker(note) in self._markers

    def _dependencies(self, change: Change) -> tuple[str, ...]:
        """The changes that made a version it reads, or that edited a note it retires or rewrites."""
        found = list(change.depends_on)
        for edit in change.edits:
            if edit.makes_version:
                found += self._edited_by.get(edit.note_id, ())
            elif edit.note_id in self._versioned_by:
                found.append(self._versioned_by[edit.note_id])
        return tuple(dict.fromkeys(found))

    def _lay_over(self, change: Change) -> None:
        rows: list[Note] = []
        for edit in (edit for edit in change.edits if edit.after):
            old = self.memory.get(edit.note_id)
            note = edit.applied_to(old)
            rows += filter(None, (old, note))
            self._put(note, old, rewritten=not CONTENT.isdisjoint(edit.after))
            self._edited_by[note.id].append(change.change_id)
            if edit.makes_version:
                self._versioned_by[note.id] = change.change_id
        for entity in affected_entities(rows, self.memory.get):
            if (new := rendered(entity, self.memory.about)) != entity:
                self._put(new, entity, rewritten=True)
        if change.operation in operations.ON_VECTORS:
            vector = self.vectors[change.edits[0].text] if change.operation in operations.EMBEDDING else None
            self.memory.put_vector(self.memory.position[change.targets[0]], vector, stored=vector is not None)

    def _put(self, note: Note, old: Note | None, *, rewritten: bool) -> None:
        memory, later = self.memory, self.memory.seq + 1
        stamp = memory.stamps[memory.position[note.id]] if old else None
        if stamp and not rewritten:
            memory.put(note, stamp)
            return
        indexed = index_record(self._context.store.indexer, note)
        key = stamp.key if stamp else 2**62 + len(memory)  # above every stored key
        edited = stamp.edited if stamp and old and old.version == note.version else later
        position = memory.put(note, Stamp(key, later, edited, len(indexed.terms), indexed.keys))
        if note.form in RECALLED:
            self._new_terms[position] = set(indexed.terms)
        vector = None if old else self.vectors.get(note.text)
        if vector is not None or (old and old.text != note.text):
            memory.put_vector(position, vector, stored=vector is not None)


def _standing(change: Change) -> list[str]:
    return [edit.note_id for edit in change.edits if edit.version]
