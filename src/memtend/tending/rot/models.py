"""The judge behind the mirror's cache and one job's budget, and the embedder behind the mirror's vectors."""

from collections.abc import Sequence

import numpy as np

from memtend.compare.relation import Relation, Said
from memtend.drafts.allowance import Allowance, Spending
from memtend.drafts.draft import Draft
from memtend.errors import ModelError
from memtend.jobs.job import Job
from memtend.models.line_roles import CLASSIFIER
from memtend.records.index import Vectors
from memtend.records.note import Note
from memtend.records.reach import UNDER
from memtend.records.run import JobReport
from memtend.tending.session import Session

_JOB = Job("documents", lambda *_: ())


class MirrorModels(Draft):
    def __init__(self, session: Session, memory_id: str, *, dry_run: bool) -> None:
        with session.read() as (transaction, _):
            settings = transaction.settings()
        super().__init__(session.context, memory_id, settings, dry_run=dry_run, progress=session.progress)
        self._start_job(0, Allowance.of(_JOB, settings.memory_consolidation, Spending()))
        self.reads = CLASSIFIER.reads(self.models.embedder.name if self.models.embedder else None)
        self.errors: list[str] = []

    @property
    def report(self) -> JobReport:
        return self._allowance.report

    def share_budget(self, other: "MirrorModels") -> None:
        self._allowance = other._allowance

    def relate_lines(self, pairs: Sequence[tuple[Said, Said]]) -> Sequence[Relation | None]:
        """A judge that fails is reported, and what needs no judge is still found."""
        now = self._context.now()
        notes = [
            [Note("", self.memory_id, said.text, now, data={UNDER: said.under}) for said in pair] for pair in pairs
        ]
        try:
            return self.relate([(older, newer) for older, newer in notes])
        except ModelError as error:
            self.errors = [f"{_JOB.name} failed in {self.memory_id}: {error}"]
            return [None] * len(pairs)

    def vectors_of(self, texts: Sequence[str]) -> Vectors:
        usable = np.flatnonzero(self.memory.facts["usable_vector"])
        known = {self.memory.notes[place].text: self.memory.vectors[place] for place in usable}
        known |= self._context.embed([text for text in texts if text not in known], self._progress)
        return np.array([known[text] for text in texts], np.float32)
