"""What jobs read: one memory in RAM, its conversations, and the models behind their budgets."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from memtend.compare.relation import Relation
from memtend.context import Context
from memtend.drafts.allowance import Allowance, Spending
from memtend.drafts.asking import Asking
from memtend.drafts.pool import StoredPool
from memtend.drafts.refusals import Refusals
from memtend.drafts.relating import Relating
from memtend.drafts.searching import Searching
from memtend.jobs.job import Job
from memtend.jobs.pool import Pool
from memtend.models.judge import Verdict
from memtend.models.tasks import T, Task
from memtend.records import operations
from memtend.records.change import Change
from memtend.records.conversation import Conversation
from memtend.records.note import Form, Note
from memtend.records.progress import Progress, no_progress
from memtend.records.run import JobReport
from memtend.records.settings import Policy, Settings
from memtend.store.verdicts import VerdictCache

_MAX_REMARKS = 200
_CARRIED = "memtend:carried"  # the mark that lists the notes a job has yet to finish
_CONFLICTS = (operations.SUPERSEDE, operations.RETIRE_ATTRIBUTE)


class MemoryView(Searching):
    """The reading half of a draft; `memtend.jobs.job.View` documents it."""

    def __init__(
        self,
        context: Context,
        memory_id: str,
        settings: Settings,
        *,
        dry_run: bool = False,
        urgent: bool = False,
        progress: Progress = no_progress,
        pool: Pool | None = None,
    ) -> None:
        self.memory_id, self.models, self.settings, self.urgent = memory_id, context.models, settings, urgent
        self.propagates = context.propagates
        self.pool = pool or StoredPool(context)
        self._dry_run = dry_run
        with context.cache.open(memory_id) as (snapshot, transaction):
            super().__init__(context, snapshot.fork(), progress)
            self._refusals = Refusals({} if urgent else transaction.refusals(memory_id), self.memory)
            self._markers = transaction.markers(memory_id)
            self._approvers = transaction.standing_approvals()
            stored = [] if urgent else transaction.journal.find(memory_id=memory_id, state="waiting")
        self.new_marks: dict[str, dict[str, str | None]] = defaultdict(dict)
        self.outdated: list[Change] = []
        """Waiting changes whose notes have been edited since."""
        self._held = {change.change_id for change in stored}
        """Changes that wait or were left out, so that nothing may build on them."""
        self._waiting: dict[str, list[Change]] = defaultdict(list)
        for change in stored:
            self._hold(change)
        self._policies: dict[tuple[str, str | None], Policy] = {}
        self._asking = Asking(context, memory_id, self.memory, settings.memory_consolidation, dry_run=dry_run)
        self._start_job(0, Allowance(Job("", lambda *_: ()), JobReport(""), Spending()))

    def _start_job(self, cursor: int, allowance: Allowance, *, resumed: bool = False) -> None:
        self._job, self._cursor, self._allowance = allowance.report.name, cursor, allowance
        self.remaining = 0
        self.can_resume = False
        self._carried = self.marks([_CARRIED]).get(_CARRIED, "").split() if resumed else []
        self._put_off: set[tuple[str, str]] = set()

    @property
    def room(self) -> int:
        return self._allowance.changes

    def notes(self) -> list[Note]:
        return self.memory.at(self.memory.live_places())

    def fresh(self, form: Form = "note") -> list[Note]:
        memory = self.memory
        cleared = (flag.about for flag in memory.records("flag", self._cursor) if flag.status != "live")
        released = (*cleared, *(i for change in self.outdated for i in change.targets))
        chosen = memory.facts["touched"] > self._cursor
        chosen[[memory.position[i] for i in released if i in memory.position]] = True
        chosen[memory.places_of(np.array(self._carried, np.int64))] = True
        return [note for note in memory.at(np.flatnonzero(chosen & memory.of_form(form))) if note.status == "live"]

    def resume_with(self, notes: Iterable[Note]) -> None:
        stamps, position = self.memory.stamps, self.memory.position
        keys = {stamps[position[note.id]].key for note in notes if note.status == "live"} if self.remaining else ()
        if keys or self._carried:
            self.mark(_CARRIED, " ".join(map(str, sorted(keys))))
        if not keys:
            self.memory.relations.clear()
        self.can_resume = True

    def copies(self, note: Note) -> list[Note]:
        found = [note]
        for parent in found:
            found += self.memory.merged_into(parent.id)
        return found[1:]

    def flagged(self, note: Note) -> bool:
        return any(row.form == "flag" and row.status == "live" for row in self.memory.about(note.id))

    def waiting(self, note: Note) -> Sequence[Change]:
        return self._waiting.get(note.id, ())

    def plans(self) -> list[Change]:
        return list({change.change_id: change for group in self._waiting.values() for change in group}.values())

    def refused(self, operation: str, *notes: Note) -> bool:
        return self._refusals.cover(self.memory, operation, [note.id for note in notes])

    def policy(self, note: Note) -> Policy:
        if (key := (note.kind, note.category)) not in self._policies:
            self._policies[key] = self.settings.memory_consolidation.policy(*key)
        return self._policies[key]

    def conversation(self, conversation_id: str, start: int | None = 0) -> Conversation | None:
        with self._context.store.read() as transaction:
            return transaction.conversations(self.memory_id).get(conversation_id, start)

    def fresh_conversations(self, *, every: bool = False) -> list[Conversation]:
        with self._context.store.read() as transaction:
            return transaction.conversations(self.memory_id).find(touched_after=-1 if every else self._cursor)

    def marks(self, keys: Sequence[str] | None = None, job: str | None = None) -> dict[str, str]:
        with self._context.store.read() as transaction:
            stored = {key: value for _, key, value in transaction.marks(self.memory_id, job or self._job, keys)}
        found = {**stored, **self.new_marks.get(job or self._job, {})}
        return {key: value for key in (found if keys is None else keys) if (value := found.get(key))}

    def mark(self, key: str, value: str | None) -> None:
        self.new_marks[self._job][key] = value

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict | None]:
        found = self._relating.judge(pairs) if pairs else []
        self.defer(found.count(None))
        return found

    def relate(self, pairs: Sequence[tuple[Note, Note]]) -> list[Relation | None]:
        if not pairs:
            return []
        policy = self.policy(pairs[0][0])
        # A note that is carried over meets the same neighbours in each cycle.
        known = self.memory.relations.setdefault(policy, {}) if self._carried and not self._dry_run else None
        found = self._relating.relate(pairs, policy, known)
        self.defer(found.count(None))
        return found

    @cached_property
    def _relating(self) -> Relating:
        return Relating(self.models, self._cache, self._passes, self._cosine, self._dry_run, self._progress)

    def _passes(self) -> Allowance:
        if not self.room:  # no verdict could be acted on
            self._allowance.judge_passes = 0
        return self._allowance

    def _cache(self, judge: str) -> VerdictCache:
        return VerdictCache(self._context.store.db, self.memory.key, self.memory.epoch, judge)

    def _cosine(self, one: str, other: str) -> float:
        self.vectors |= self._context.embed([text for text in (one, other) if text not in self.vectors])
        return float(self.vectors[one] @ self.vectors[other]) if one in self.vectors else 0

    def ask(self, task: Task[T], prompt: str) -> T | None:
        answer = self._asking.ask(task, prompt, self._allowance)
        self.defer(answer is None)
        return answer

    def defer(self, count: int) -> None:
        self.remaining += count

    def count(self, name: str, number: int = 1) -> None:
        if number:
            counts = self._allowance.report.counts
            counts[name] = counts.get(name, 0) + number

    def remark(self, line: str) -> None:
        if len(self._allowance.report.remarks) < _MAX_REMARKS:
            self._allowance.report.remarks.append(line)
        else:
            self.count("lines_left_out")

    def _objection(self, change: Change) -> str | None:
        return next(filter(None, (edit.objection(self.memory.get(edit.note_id)) for edit in change.edits)), None)

    def _hold(self, change: Change) -> None:
        if problem := self._objection(change):
            self.outdated.append(replace(change, state="skipped", detail=problem))
            return
        for note_id in change.targets:
            self._waiting[note_id].append(change)

    def rivals(self, ids: Sequence[str]) -> dict[str, str]:
        """For those of the notes that a waiting change would supersede: by which note."""
        conflicts = (c for i in ids for c in self._waiting.get(i, ()) if c.operation in _CONFLICTS)
        return {c.targets[0]: c.targets[1] for c in conflicts if c.targets[0] in ids and len(c.targets) > 1}
