"""One memory with a cycle's changes laid over it. A dry run is a draft that is never committed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from memtend.cycle.apply import purge_marker
from memtend.cycle.context import Context
from memtend.cycle.erase import text_marker
from memtend.cycle.judging import Allowance, Judging
from memtend.errors import InputError, ModelError
from memtend.language.judge import Verdict
from memtend.language.terms import query_terms
from memtend.records import operations
from memtend.records.change import CONTENT, Change, Edit
from memtend.records.index import Vectors
from memtend.records.note import Hit, Note
from memtend.records.progress import Progress
from memtend.records.settings import Consolidation, Policy
from memtend.records.snapshot import Stamp
from memtend.store.verdicts import VerdictCache
from memtend.turns.recall import Wanted, pick, positions_of
from memtend.turns.scoring import score


class Draft:
    """The `View` that jobs read."""

    def __init__(
        self, context: Context, memory_id: str, settings: Consolidation, *, dry_run: bool, progress: Progress
    ) -> None:
        self.memory_id = memory_id
        self.models = context.models
        self._context, self._settings, self._progress, self._dry_run = context, settings, progress, dry_run
        with context.cache.open(memory_id) as (snapshot, transaction):
            self.memory = snapshot.fork()
            self._refusals = transaction.refusals(memory_id)
            self._markers = transaction.markers(memory_id)
            self._approvers = transaction.standing_approvals()
            stored = transaction.journal.find(memory_id=memory_id, state="waiting")
        self.changes: list[Change] = []
        self.vectors: dict[str, Vectors] = {}
        self.outdated: list[Change] = []
        """Waiting changes whose notes have been edited since."""
        self._held = {change.change_id for change in stored}
        """Changes that wait or were left out, so that nothing may build on them."""
        self._waiting: dict[str, list[Change]] = defaultdict(list)
        for change in stored:
            self._hold(change)
        self._copies: dict[str, list[str]] = defaultdict(list)
        for note in self.memory.notes:
            if note.status == "merged":
                self._copies[note.replaced_by or ""].append(note.id)
        self._edited_by: dict[str, list[str]] = defaultdict(list)
        self._versioned_by: dict[str, str] = {}
        self._new_terms: dict[int, set[str]] = {}
        self._policies: dict[tuple[str, str | None], Policy] = {}
        self._judging: Judging | None = None
        self.start_job("", 0, Allowance(0, 0))

    def start_job(self, name: str, cursor: int, allowance: Allowance) -> None:
        self._job, self._cursor, self._allowance = name, cursor, allowance
        self.remaining = 0
        self._put_off: set[tuple[str, str]] = set()

    @property
    def room(self) -> int:
        return self._allowance.changes

    def notes(self) -> list[Note]:
        return [note for note in self.memory.notes if note.status == "live"]

    def fresh(self) -> list[Note]:
        released = {note_id for change in self.outdated for note_id in change.targets}
        return [
            note
            for note, stamp in zip(self.memory.notes, self.memory.stamps, strict=True)
            if (stamp.touched > self._cursor or note.id in released) and note.status == "live"
        ]

    def copies(self, note: Note) -> list[Note]:
        found = [note]
        for parent in found:
            found += [copy for copy_id in self._copies.get(parent.id, ()) if (copy := self.memory.get(copy_id))]
        return found[1:]

    def waiting(self, note: Note) -> Sequence[Change]:
        return self._waiting.get(note.id, ())

    def refused(self, operation: str, *notes: Note) -> bool:
        return self._refused(operation, [note.id for note in notes])

    def policy(self, note: Note) -> Policy:
        if (key := (note.kind, note.category)) not in self._policies:
            self._policies[key] = self._settings.policy(*key)
        return self._policies[key]

    def search(self, query: str, k: int = 10) -> list[Hit]:
        postings = []
        with self._context.store.read() as transaction:
            for term in query_terms(query):
                stored = positions_of(self.memory, transaction.notes_with(self.memory.key, term))
                drafted = [position for position, terms in self._new_terms.items() if term in terms]
                postings.append(np.union1d(np.setdiff1d(stored, list(self._new_terms)), drafted).astype(np.int64))
        scores = score(self.memory, self._context.embed([query]).get(query), postings)
        return pick(self.memory, scores, Wanted(k), self._rivals)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict | None]:
        if not pairs:
            return []
        if self.models.judge is None:
            raise ModelError("the judge is turned off")
        if self._judging is None:
            cache = VerdictCache(self._context.store.db, self.memory.key, self.memory.epoch, self.models.judge.name)
            self._judging = Judging(self.models.judge, cache, dry_run=self._dry_run, progress=self._progress)
        if not self.room:  # no verdict could be acted on
            self._allowance.judge_passes = 0
        verdicts = self._judging.verdicts(pairs, self._allowance)
        self.defer(verdicts.count(None))
        return verdicts

    def embed(self, notes: Sequence[Note]) -> None:
        self.vectors |= self._context.embed([note.text for note in notes], self._progress)

    def defer(self, count: int) -> None:
        self.remaining += count

    def propose(self, change: Change) -> None:
        """Take a job's change into the draft, unless a person or a limit stands against it."""
        self._held.add(change.change_id)
        if self._refused(change.operation, change.targets) or self._blocked(change):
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
            depends_on=self._dependencies(change),
            waits=change.waits and approver is None,
            approver=approver,
        )
        if change.waits:
            self._hold(change)
        else:
            self._held.remove(change.change_id)
            self._lay_over(change)
        return self.changes.append(change)

    def _refused(self, operation: str, ids: Sequence[str]) -> bool:
        when = max(self._refusals.get((note_id, operation), 0) for note_id in ids)
        stamps = (self.memory.stamps[self.memory.position[i]] for i in ids if i in self.memory.position)
        return bool(when) and all(stamp.edited <= when for stamp in stamps)

    def _objection(self, change: Change) -> str | None:
        return next(filter(None, (edit.objection(self.memory.get(edit.note_id)) for edit in change.edits)), None)

    def _blocked(self, change: Change) -> bool:
        """It adds a note that is there or was erased, waits already, or would build on a change that is held."""
        if not self._held.isdisjoint(change.depends_on) or any(map(self._unwanted, change.edits)):
            return True
        if change.waits and change.rule not in self._approvers:
            first = next(iter(_standing(change)), "")
            return any(
                c.operation == change.operation and _standing(c) == _standing(change)
                for c in self._waiting.get(first, ())
            )
        builds = change.operation not in (operations.RE_EMBED, operations.DROP_VECTOR)
        return builds and any(edit.note_id in self._waiting for edit in change.edits)

    def _unwanted(self, edit: Edit) -> bool:
        if edit.version == 0 and (edit.note_id in self.memory.position or edit.note_id in self._waiting):
            return True
        if "text" not in edit.after:
            return False
        note = edit.applied_to(self.memory.get(edit.note_id))
        return text_marker(note) in self._markers or purge_marker(note) in self._markers

    def _hold(self, change: Change) -> None:
        if problem := self._objection(change):
            self.outdated.append(replace(change, state="skipped", detail=problem))
            return
        for note_id in change.targets:
            self._waiting[note_id].append(change)

    def _rivals(self, ids: Sequence[str]) -> dict[str, str]:
        conflicts = (c for i in ids for c in self._waiting.get(i, ()) if c.operation == operations.SUPERSEDE)
        return {c.targets[0]: c.targets[1] for c in conflicts if c.targets[0] in ids and len(c.targets) > 1}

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
        for edit in (edit for edit in change.edits if edit.after):
            note = edit.applied_to(self.memory.get(edit.note_id))
            self._put(edit, note)
            self._edited_by[note.id].append(change.change_id)
            if edit.makes_version:
                self._versioned_by[note.id] = change.change_id
        if change.operation in (operations.RE_EMBED, operations.DROP_VECTOR):
            vector = self.vectors[change.edits[0].text] if change.operation == operations.RE_EMBED else None
            self.memory.put_vector(self.memory.position[change.targets[0]], vector, stored=vector is not None)

    def _put(self, edit: Edit, note: Note) -> None:
        memory, later = self.memory, self.memory.seq + 1
        old = memory.stamps[memory.position[note.id]] if edit.version else None
        if note.status == "merged" and edit.retires:
            self._copies[note.replaced_by or ""].append(note.id)
        if old and CONTENT.isdisjoint(edit.after):
            memory.put(note, old)
            return
        indexed = self._context.store.indexer(note.text)
        key = old.key if old else 2**62 + len(memory)  # above every stored key
        position = memory.put(note, Stamp(key, later, later, len(indexed.terms), indexed.keys))
        self._new_terms[position] = set(indexed.terms)
        if "text" in edit.after:
            memory.put_vector(position, None, stored=False)


def _standing(change: Change) -> list[str]:
    return [edit.note_id for edit in change.edits if edit.version]
