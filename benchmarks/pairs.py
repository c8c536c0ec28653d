"""Runs a real cycle on pairs of notes, each pair in a memory of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

from common import COSINE, agent_with, embedder

OLDER, NEWER = "older", "newer"


@dataclass
class Fate:
    retired: str | None = None
    """Which of the two was retired without a person."""
    status: str = "live"
    proposed: str | None = None
    """The operation that waits, if one does."""

    @property
    def merged(self) -> bool:
        return self.status == "merged"


def by_memtend(pairs: Sequence[tuple[str, str]]) -> list[Fate]:
    rows = [
        {"text": text, "memory_id": str(number), "id": name, "at": at}
        for number, pair in enumerate(pairs)
        for text, name, at in zip(pair, (OLDER, NEWER), ("2026-01-10", "2026-04-10"), strict=True)
    ]
    fates = [Fate() for _ in pairs]
    with agent_with(rows) as agent:
        run = agent.refine(jobs="merge")
        if run.status != "done":
            raise RuntimeError(f"the cycle ended as {run.status}: {[job.errors[:1] for job in run.jobs]}")
        for change in agent.changes(run.run_id):
            fate = fates[int(change.memory_id or "")]
            if change.waits:
                fate.proposed = change.operation
            else:
                fate.retired, fate.status = change.targets[0], change.edits[0].after["status"]
    return fates


def by_cosine(pairs: Sequence[tuple[str, str]]) -> list[Fate]:
    older, newer = (embedder().embed(texts) for texts in zip(*pairs, strict=True))
    return [Fate(OLDER, "merged") if cosine > COSINE else Fate() for cosine in (older * newer).sum(axis=1)]


def contenders(pairs: Sequence[tuple[str, str]]) -> list[list[Fate]]:
    """memtend, no upkeep, and the cosine rule."""
    return [by_memtend(pairs), [Fate() for _ in pairs], by_cosine(pairs)]
