"""Finds the parts of runs that pass the gates, and ranks them."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from memtend.jobs.learning.paths import (
    Path,
    attempted,
    follows,
    handed_off,
    is_handoff,
    stretches,
    went_well,
    with_detour,
    worked,
)
from memtend.records.settings.skills import SkillTuning
from memtend.records.traces import Trace

_MAX_PATH = 200  # steps of one run that are searched
_SAME_RUNS = 0.7


@dataclass(frozen=True)
class Workflow:
    tools: Path
    good: tuple[Trace, ...]
    bad: tuple[Trace, ...]
    detours: bool
    """Whether it passes only if runs with one other step in its midst are counted."""

    @property
    def runs(self) -> tuple[Trace, ...]:
        return self.good + self.bad

    @property
    def requests(self) -> int:
        return len({trace.request for trace in self.runs})

    def passes(self, settings: SkillTuning) -> bool:
        return (
            len(self.runs) >= settings.skill_min_runs
            and self.requests >= settings.skill_min_requests
            and len(self.good) / len(self.runs) >= settings.skill_min_success
            # What mostly ends with someone else taking over is only the way to a hand-off.
            and 2 * sum(map(handed_off, self.good)) < len(self.good)
        )

    def score(self, now: datetime, window_days: float) -> float:
        age = (now - max(trace.at for trace in self.runs)).total_seconds() / 86_400
        recency: float = 0.5 ** (max(age, 0) / max(window_days, 1))
        return len(self.good) / len(self.runs) * math.log(1 + len(self.runs)) * recency

    def explained_by(self, others: Iterable[Path]) -> bool:
        """Most of its runs are runs of workflows that share its tools."""
        related = [other for other in others if 2 * len(set(other) & set(self.tools)) > len(set(self.tools))]
        paths = Counter(map(worked, self.good if related else ()))
        covered = sum(count for path, count in paths.items() if any(follows(path, other) for other in related))
        return bool(related) and covered >= _SAME_RUNS * len(self.good)


def passing_workflows(
    traces: Sequence[Trace], settings: SkillTuning, now: datetime, available: Collection[str]
) -> Iterator[Workflow]:
    """The best first. A part is left out where whole workflows account for it."""
    exact, loose = _runs_by_part(traces, settings)
    found = []
    for tools, runs in exact.items():  # so a workflow has been run just so at least once
        usable = all(tool in available and not is_handoff(tool) for tool in tools)
        if usable and len(loose[tools]) >= settings.skill_min_runs:
            tries = (_workflow(tools, runs, detours=False), _workflow(tools, loose[tools], detours=True))
            found += [workflow for workflow in tries if workflow.passes(settings)][:1]
    longer = _containing(workflow.tools for workflow in found)
    ranked = sorted(found, key=lambda w: (-w.score(now, settings.skill_window_days), -len(w.tools), w.tools))
    return (workflow for workflow in ranked if not workflow.explained_by(longer[workflow.tools]))


def _containing(paths: Iterable[Path]) -> dict[Path, list[Path]]:
    found: dict[Path, list[Path]] = defaultdict(list)
    for path in paths:
        for part in {*stretches(path), *with_detour(path)} - {path}:
            found[part].append(path)
    return found


_Runs = dict[Path, list[tuple[Trace, bool]]]


def _runs_by_part(traces: Sequence[Trace], settings: SkillTuning) -> tuple[_Runs, _Runs]:
    by_paths: dict[frozenset[Path], list[tuple[Trace, bool]]] = defaultdict(list)
    for trace in traces:
        good = went_well(trace, infer=settings.skill_infer_success)
        if good is not None:
            # A step that failed is no part of what worked, but a bad run counts against all that it tried.
            paths = [worked(trace)] if good else [worked(trace), attempted(trace)]
            by_paths[frozenset(path[:_MAX_PATH] for path in paths)].append((trace, good))
    exact: _Runs = defaultdict(list)
    loose: _Runs = defaultdict(list)
    for same, runs in by_paths.items():
        for part in {part for path in same for part in stretches(path)}:
            exact[part] += runs
    for same, runs in by_paths.items():
        for part in {part for path in same for part in (*stretches(path), *with_detour(path)) if part in exact}:
            loose[part] += runs
    return exact, loose


def _workflow(tools: Path, runs: Iterable[tuple[Trace, bool]], *, detours: bool) -> Workflow:
    ordered = sorted(runs, key=lambda run: (run[0].at, run[0].ref, run[0].start))
    return Workflow(
        tools, tuple(t for t, good in ordered if good), tuple(t for t, good in ordered if not good), detours
    )
