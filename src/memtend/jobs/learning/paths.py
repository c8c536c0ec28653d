"""The path that a run took through its tools, and the parts of paths."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from memtend.language.lexicon.grammar import words
from memtend.language.personal import parts
from memtend.records.traces import Trace

Path = tuple[str, ...]
MAX_STEPS = 10
_LONGEST_LOOP = 3
_SCRATCHPADS = words("think thinking thought reason reflect scratchpad sequentialthinking todowrite")
_HANDING_OFF = words("escalate escalation handoff handover giveup abort")
_PEOPLE = words("human humans agent agents operator supervisor representative specialist staff manager support person")
_PASSING = words("transfer hand forward route connect contact ask call request defer delegate talk speak")


@lru_cache(maxsize=4096)
def is_scratchpad(tool: str) -> bool:
    """It only gives the model room to think, so it is no step."""
    return "".join(parts(tool.rsplit("__", 1)[-1])).removesuffix("tool") in _SCRATCHPADS


@lru_cache(maxsize=4096)
def is_handoff(tool: str) -> bool:
    """`transfer_to_human` is one; `transfer_funds` and `create_support_ticket` are not."""
    found = parts(tool.rsplit("__", 1)[-1])
    joined = {*found, *(a + b for a, b in pairwise(found))}
    passes = not _PASSING.isdisjoint(found) and not _PEOPLE.isdisjoint(found)
    return passes or not _HANDING_OFF.isdisjoint(joined)


def runs_in(trace: Trace) -> Iterator[Trace]:
    """A conversation with an outcome is one run. In an open-ended one, a run begins where a request starts over."""
    run, first, used = trace, 0, set[str]()
    for place, call in enumerate(trace.calls if trace.success is None else ()):
        if call.prompting and call.tool in used:
            began = trace.calls[first].prompting
            yield replace(run, calls=trace.calls[first:place], at=(began and began.at) or trace.at, gave_up=False)
            run, first, used = (
                replace(trace, request=call.prompting.request, start=call.prompting.message),
                place,
                set(),
            )
        if call.outcome == "ok" and not is_scratchpad(call.tool):
            used.add(call.tool)
    yield replace(run, calls=trace.calls[first:]) if first else trace


def worked(trace: Trace) -> Path:
    return _collapsed(call.tool for call in trace.calls if call.outcome != "failed")


def attempted(trace: Trace) -> Path:
    return _collapsed(call.tool for call in trace.calls)


def _collapsed(tools: Iterable[str]) -> Path:
    """Without repeats: A A B is A B, and so is A B A B."""
    path: list[str] = []
    for tool in tools:
        if not is_scratchpad(tool):
            path.append(tool)
            size = next((n for n in range(1, _LONGEST_LOOP + 1) if path[-n:] == path[-2 * n : -n]), 0)
            del path[len(path) - size :]
    return tuple(path)


def stretches(path: Path) -> Iterator[Path]:
    """Every part of two or more steps in a row."""
    for start in range(len(path)):
        for end in range(start + 2, min(start + MAX_STEPS, len(path)) + 1):
            yield path[start:end]


def with_detour(path: Path) -> Iterator[Path]:
    """Every part that has one other step in its midst, without that step."""
    for part in stretches(path):
        for skipped in range(1, len(part) - 1):
            if part[skipped - 1] != part[skipped + 1]:
                yield part[:skipped] + part[skipped + 1 :]


def follows(path: Sequence[str], steps: Sequence[str]) -> bool:
    """All the steps, in order, with anything in between."""
    remaining = iter(path)
    return all(step in remaining for step in steps)


def handed_off(trace: Trace) -> bool:
    return trace.gave_up or any(is_handoff(call.tool) for call in trace.calls)


def went_well(trace: Trace, *, infer: bool) -> bool | None:
    """The recorded outcome. Failing that, if allowed: its last call worked, and it neither gave up nor handed off."""
    if trace.success is not None or not infer or not trace.calls:
        return trace.success
    return trace.calls[-1].outcome == "ok" and not handed_off(trace)
