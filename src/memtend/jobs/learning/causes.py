"""The recurring causes of each tool's failures, and what worked afterwards."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from memtend.jobs.learning.paths import is_handoff, is_scratchpad
from memtend.language.failures import cause_key, hides
from memtend.records.traces import Call, Trace

_MAX_COMPARED = 100
_LOOK_AHEAD = 4  # calls after a failure in which a remedy is looked for


@dataclass
class Cause:
    tool: str
    key: str
    failures: list[tuple[Trace, int]] = field(default_factory=list)
    """Each a trace and the place of the call in it."""

    @property
    def calls(self) -> list[Call]:
        return [trace.calls[place] for trace, place in self.failures]

    @property
    def conversations(self) -> int:
        return len({trace.ref for trace, _ in self.failures})

    @property
    def error(self) -> str:
        """Its commonest wording, or the part of that which every wording has, if none is repeated."""
        wording, count = Counter(c.error for c in self.calls if cause_key(c.error) == self.key).most_common(1)[0]
        first = wording.split(". ")[0]
        return first if count == 1 and cause_key(first) == self.key else wording

    def recurs(self, least: int) -> bool:
        """Retries within one conversation are weaker evidence, so it takes one more of those."""
        return self.conversations >= least or len(self.failures) > least

    def instead(self) -> str | None:
        """The tool that worked next, where this one never did."""
        return self._usual(_replacement(trace, place) for trace, place in self.failures)

    def first(self) -> str | None:
        """The tool after which another try worked."""
        return self._usual(_preparation(trace, place) for trace, place in self.failures)

    def _usual(self, remedies: Iterable[str | None]) -> str | None:
        seen = {(trace.ref, tool) for (trace, _), tool in zip(self.failures, remedies, strict=True) if tool}
        counts = Counter(tool for _, tool in sorted(seen)).most_common(1)
        return next((tool for tool, count in counts if count >= max(2, self.conversations / 2)), None)

    def added_parameters(self) -> list[str]:
        """The parameters that every failed call lacked and every later working call had."""
        gained = [
            set(retry.arguments) - set(trace.calls[place].arguments)
            for trace, place in self.failures
            if (retry := _retry(trace, place))
            and isinstance(retry.arguments, dict)
            and isinstance(trace.calls[place].arguments, dict)
        ]
        return sorted(set.intersection(*gained) - {"<key>"}) if len(gained) > 1 else []


def recurring_causes(traces: Iterable[Trace], least: int) -> dict[str, list[Cause]]:
    """By tool, the commonest first."""
    causes: dict[tuple[str, str], Cause] = {}
    for trace in traces:
        for place, call in enumerate(trace.calls):
            if call.outcome == "failed":
                name = (call.tool, cause_key(call.error))
                causes.setdefault(name, Cause(*name)).failures.append((trace, place))
    by_tool: dict[str, list[Cause]] = defaultdict(list)
    for cause in _ranked(_joined(_ranked(causes.values()))):
        if cause.recurs(least):
            by_tool[cause.tool].append(cause)
    return dict(by_tool)


def _ranked(causes: Iterable[Cause]) -> list[Cause]:
    return sorted(causes, key=lambda cause: (-len(cause.failures), cause.tool, cause.key))


def _joined(causes: Sequence[Cause]) -> Iterator[Cause]:
    """A wording that only one conversation gave takes in no other: its extra words may be that user's."""
    fuller: list[tuple[Cause, str]] = []
    for cause in sorted(causes, key=lambda cause: -len(cause.key.split())):
        error = cause.error
        if same := next((c for c, text in fuller if c.tool == cause.tool and hides(error, text)), None):
            same.failures += cause.failures
        else:
            fuller += [(cause, error)] if cause.conversations > 1 and len(fuller) < _MAX_COMPARED else []
            yield cause


def _after(trace: Trace, place: int) -> Sequence[Call]:
    """The next calls that worked. Those made beside the failed one are no answer to it."""
    later = (call for call in trace.calls[place + 1 : place + 50] if call.message > trace.calls[place].message)
    return [call for call in later if call.outcome == "ok" and not is_scratchpad(call.tool)][:_LOOK_AHEAD]


def _retry(trace: Trace, place: int) -> Call | None:
    return next((call for call in _after(trace, place) if call.tool == trace.calls[place].tool), None)


def _replacement(trace: Trace, place: int) -> str | None:
    following = _after(trace, place)
    if not following or _retry(trace, place) or trace.success is False or is_handoff(following[0].tool):
        return None
    return following[0].tool


def _preparation(trace: Trace, place: int) -> str | None:
    following, retry = _after(trace, place), _retry(trace, place)
    return following[0].tool if retry and following[0] is not retry else None
