"""A cycle's figures, from counts of its journal entries, so that no page has to read them all."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from memtend.records.browsing import Tally
from memtend.records.change import IN_EFFECT
from memtend.records.operations import ON_VECTORS
from memtend.records.run import JobReport, RefineRun, Since


@dataclass(frozen=True)
class Report:
    run: RefineRun
    tallies: list[Tally]

    @property
    def changed(self) -> int:
        """By itself or on approval; for a dry run, what it would change by itself."""
        unasked = self._total(
            lambda tally: tally.outcome in ("applied", "would_apply") and tally.state not in ("unwritten", "skipped")
        )
        return unasked if self.run.dry_run else unasked + self.since.approved

    @property
    def held(self) -> int:
        """What it left for a person, decided since or not."""
        return self._total(lambda tally: tally.outcome in ("waiting", "would_wait"))

    @property
    def since(self) -> Since:
        since = Since()
        for tally in self.tallies:
            since.count(tally.outcome, tally.state, tally.undone_by, tally.undone_at, tally.number)
        return since

    @property
    def standing(self) -> int:
        """What an undo would take back."""
        return self._total(lambda tally: tally.state in IN_EFFECT and tally.operation not in ON_VECTORS)

    def operations(self, job: str) -> Counter[str]:
        counts: Counter[str] = Counter()
        for tally in self.tallies:
            if tally.job == job:
                counts[tally.operation] += tally.number
        return counts

    def jobs(self) -> tuple[list[JobReport], list[JobReport]]:
        """Those with something to report, and the rest."""
        busy = [
            job
            for job in self.run.jobs
            if self.operations(job.name) or job.tokens or job.remaining or job.errors or job.remarks or job.counts
        ]
        return busy, [job for job in self.run.jobs if job not in busy]

    def _total(self, counts: Callable[[Tally], bool]) -> int:
        return sum(tally.number for tally in self.tallies if counts(tally))
