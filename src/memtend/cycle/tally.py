"""What a cycle, or one worker's share of it, has done so far."""

from collections import Counter
from dataclasses import dataclass, field, fields

from memtend.records.run import JobReport


@dataclass
class Tally:
    reports: dict[str, JobReport]
    succeeded: set[str] = field(default_factory=set)
    stopped: set[str] = field(default_factory=set)
    """Jobs that could not run in some memory, because one they need had failed."""
    epochs: dict[str, int] = field(default_factory=dict)
    """Of the memories that were opened, as they were left."""
    tokens_estimated: bool = False

    def add(self, other: "Tally") -> None:
        self.succeeded |= other.succeeded
        self.stopped |= other.stopped
        self.epochs |= other.epochs
        self.tokens_estimated |= other.tokens_estimated
        for name, theirs in other.reports.items():
            ours = self.reports[name]
            for number in (f.name for f in fields(JobReport) if f.type is int):
                setattr(ours, number, getattr(ours, number) + getattr(theirs, number))
            ours.counts = dict(Counter(ours.counts) + Counter(theirs.counts))
            ours.remarks = list(dict.fromkeys(ours.remarks + theirs.remarks))
            ours.errors += theirs.errors
