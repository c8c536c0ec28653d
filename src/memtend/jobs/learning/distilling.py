"""Turns a workflow into a skill: when to use it, its steps and its known pitfalls."""

import re
from collections.abc import Collection
from dataclasses import replace

from memtend.jobs.job import View
from memtend.jobs.learning import wording
from memtend.jobs.learning.advice import DISTIL, clean_sentence, describes, wording_prompt
from memtend.jobs.learning.catalogue import Catalogue
from memtend.jobs.learning.causes import recurring_causes
from memtend.jobs.learning.paths import follows, runs_in, worked
from memtend.jobs.learning.workflows import Workflow
from memtend.language.cues import learn_cues
from memtend.records.skills import Skill, skill_id
from memtend.records.traces import Trace

_SAMPLE = 50  # runs whose requests are read, and runs that are cited
_MAX_PITFALLS = 5


def distil(view: View, catalogue: Catalogue, workflow: Workflow, names_taken: Collection[str]) -> Skill:
    tools, good, traces = workflow.tools, workflow.good[-_SAMPLE:], view.pool.traces()
    # A run that took another path and failed may be just what the skill is for.
    others = [
        t
        for trace in traces
        for t in runs_in(trace)
        if t.calls and t.success is not False and not follows(worked(t), tools)
    ]
    others = others[:: len(others) // (2 * _SAMPLE) + 1]
    asked = [_from_its_request(run, tools[0]) for run in good]
    own, contrast = (view.pool.requests(runs, catalogue.declared) for runs in (asked, others))
    cues = learn_cues(own, contrast, tools)
    by_tool = recurring_causes(traces, view.settings.memory_consolidation.tool_min_failures)
    causes = sorted((c for tool in dict.fromkeys(tools) for c in by_tool.get(tool, ())), key=lambda c: -c.conversations)
    return Skill(
        id=skill_id(tools),
        name=wording.skill_name(tools, names_taken),
        when=wording.when(tools, cues),
        tools=tools,
        steps=tuple(wording.step(name, catalogue.tools[name], good, tools[:n]) for n, name in enumerate(tools)),
        pitfalls=tuple(f"`{cause.tool}`: {wording.failure_line(cause)}" for cause in causes[:_MAX_PITFALLS]),
        cues=cues,
        runs=len(workflow.runs),
        successes=len(workflow.good),
        evidence=tuple((t.ref, next(c.message for c in t.calls if c.tool == tools[0])) for t in good),
    )


def _from_its_request(run: Trace, first_step: str) -> Trace:
    """In an open-ended conversation, the calls before a workflow may have served another request."""
    place, call = next((place, call) for place, call in enumerate(run.calls) if call.tool == first_step)
    if run.success is None and place and call.prompting:
        return replace(run, start=call.prompting.message, request=call.prompting.request)
    return run


def reworded(view: View, catalogue: Catalogue, skill: Skill, names_taken: Collection[str]) -> Skill | None:
    """In the background model's words, where they pass. It cannot change a tool or their order. None if it failed."""
    answer = view.ask(DISTIL, wording_prompt(skill))
    if answer is None:
        return None
    purposes = [clean_sentence(purpose, catalogue.declared) for purpose in answer.purposes]
    if len(purposes) == len(skill.steps):
        steps = (" ".join(filter(None, pair)) for pair in zip(skill.steps, purposes, strict=True))
        skill = replace(skill, steps=tuple(steps))
    name = wording.slug(answer.name).replace("-", " ")
    if clean_sentence(name, catalogue.declared) and describes(name, skill):
        skill = replace(skill, name=wording.skill_name(skill.tools, names_taken, answer.name))
    when = clean_sentence(answer.when, catalogue.declared) or ""
    return replace(skill, when=when) if re.match(r"Use when \w+ \w", when) else skill
