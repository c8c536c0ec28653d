"""How the conversations that a skill matched have gone."""

from collections.abc import Sequence

from memtend.jobs.learning.paths import attempted, follows, went_well
from memtend.records.skills import Skill, Tally, TrackRecord
from memtend.records.traces import Trace


def track_record(skill: Skill, traces: Sequence[Trace], *, infer: bool) -> TrackRecord:
    def met(*exposures: str) -> list[Trace]:
        return [trace for trace in traces if trace.exposure(skill.id) in exposures and not _under_way(skill, trace)]

    def followed(runs: Sequence[Trace]) -> Tally:
        return Tally(sum(_follows(skill, trace) for trace in runs), len(runs))

    def succeeded(runs: Sequence[Trace]) -> Tally:
        outcomes = [outcome for trace in runs if (outcome := went_well(trace, infer=infer)) is not None]
        return Tally(sum(outcomes), len(outcomes))

    return TrackRecord(
        followed(met("shadow")), followed(met("shown", "active")), succeeded(met("shown")), succeeded(met("withheld"))
    )


def _follows(skill: Skill, trace: Trace) -> bool:
    return follows([call.tool for call in trace.calls], skill.tools)


def _under_way(skill: Skill, trace: Trace) -> bool:
    """It has taken the skill's first steps, and has no outcome yet."""
    path = attempted(trace)
    return trace.success is None and 0 < len(path) < len(skill.tools) and path == skill.tools[: len(path)]
