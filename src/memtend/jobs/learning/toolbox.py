"""toolbox: proposes usage notes for tools that keep failing, and lists the tools that go unused."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime

from memtend.jobs.job import Job, View
from memtend.jobs.learning.advice import ADVISE, advice_prompt, supported_advice
from memtend.jobs.learning.catalogue import SEEN, Catalogue
from memtend.jobs.learning.causes import Cause, recurring_causes
from memtend.jobs.learning.wording import example_line, failure_line
from memtend.records.change import Change, add
from memtend.records.index import digest
from memtend.records.note import Note
from memtend.records.settings import Consolidation
from memtend.records.tools import REVISE_TOOL, Tool, usage

_MAX_CAUSES = 8  # for one tool, so that its description cannot grow without end
_MAX_CITED = 25  # calls for one cause
_UNUSED = "unused"
_NOTED, _AWAITS_ADVICE = "noted", "awaits advice"


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    catalogue = Catalogue(view)
    if not catalogue.registered and not view.pool.log_version():
        return view.count("skipped")
    if not catalogue.unchanged:
        traces, pending = view.pool.traces(), False
        for name, causes in recurring_causes(traces, settings.tool_min_failures).items():
            if name in catalogue.tools:
                yield from _revise(view, catalogue, catalogue.tools[name], causes[:_MAX_CAUSES], settings, now)
                pending |= any(view.marks([key := _key(cause)]).get(key) != _NOTED for cause in causes[:_MAX_CAUSES])
        unused = {use.tool: use.flag for use in usage(catalogue.registered, traces) if use.flag and traces}
        view.mark(_UNUSED, json.dumps({name: flag for name, flag in unused.items() if name in catalogue.tools}))
        view.mark(SEEN, None if pending else catalogue.state)
    for name, flag in json.loads(view.marks([_UNUSED]).get(_UNUSED, "{}")).items():
        view.remark(f"usage flag: {name} was {flag}")
        view.count(flag.replace(" ", "_"))
    return None


def _key(cause: Cause) -> str:
    return digest(cause.tool, cause.key)


def _revise(
    view: View, catalogue: Catalogue, tool: Tool, causes: Sequence[Cause], settings: Consolidation, now: datetime
) -> Iterator[Change]:
    """One revision for the causes that are new. If the model fails, its advice follows in a later one."""
    known = view.marks([_key(cause) for cause in causes])
    due = [cause for cause in causes if known.get(_key(cause)) != _NOTED]
    if not due or not view.room:
        return view.defer(bool(due))
    example = example_line(tool.name, view.pool.traces())
    advice = _advice(view, catalogue, tool, due, example)
    lines: dict[str, str] = {}
    for cause in due:
        tip = (advice or {}).get(cause.key)
        if _key(cause) not in known:
            lines[cause.key] = " ".join(filter(None, (failure_line(cause), tip)))
        elif tip:
            lines[cause.key] = f'To avoid "{cause.error}": {tip}'
        view.mark(_key(cause), _AWAITS_ADVICE if advice is None else _NOTED)
    if lines:
        text = "\n".join(f"- {line}" for line in [*lines.values(), *([example] if example and not known else [])])
        yield _revision(view, f"Usage notes:\n{text}", [c for c in due if c.key in lines], bool(known), settings, now)
    return None


def _advice(
    view: View, catalogue: Catalogue, tool: Tool, causes: Sequence[Cause], example: str | None
) -> dict[str, str] | None:
    if view.models.background is None:
        return {}
    answer = view.ask(ADVISE, advice_prompt(tool, causes, example, catalogue.tools))
    return None if answer is None else supported_advice(answer, causes, catalogue.declared)


def _revision(
    view: View, text: str, causes: Sequence[Cause], later: bool, settings: Consolidation, now: datetime
) -> Change:
    tool, failures = causes[0].tool, [failure for cause in causes for failure in cause.failures]
    cited = [(trace.ref, trace.calls[place]) for cause in causes for trace, place in cause.failures[-_MAX_CITED:]]
    data = {"tool": tool, "calls": [[ref, call.message, call.call_id] for ref, call in cited]}
    revision_id = f"revision-{digest(tool, later, *sorted(cause.key for cause in causes))[:12]}"
    note = Note(revision_id, view.memory_id, text, now, "procedural", trust="inferred", form="tool_revision", data=data)
    conversations = len({trace.ref for trace, _ in failures})
    reason = f"{tool} failed {len(failures)} times in {conversations} conversation{'s' * (conversations != 1)}"
    evidence = "; ".join(
        f'{len(cause.failures)}× "{cause.error}", last in trace {trace.ref} at message {trace.calls[place].message}'
        for cause in causes
        for trace, place in cause.failures[-1:]
    )
    return Change(REVISE_TOOL, reason, (add(note),), evidence, waits=settings.refine_tool_review != "auto")


TOOLBOX = Job(
    "toolbox",
    plan,
    enabled=lambda settings, models: settings.refine_tool_review != "off",
    scope="agent",
    plan_kind="tool_revision",
)
