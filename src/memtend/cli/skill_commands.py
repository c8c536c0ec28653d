"""Commands on tools and skills."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, Parameter

from memtend.cli.options import DEFAULTS, By, Shared
from memtend.cli.output import count, print_json, say

if TYPE_CHECKING:
    from memtend.records.run import Outcome
    from memtend.records.skills import Skill, TrackRecord

Name = Annotated[str, Parameter(help="A skill's name or id.")]
Status = Annotated[Literal["shadow", "active", "deprecated"] | None, Parameter(help="Only the skills that are this.")]
skills = App(name="skills", help="List the skills, or show, activate, deprecate or export them.")


def tools(*, shared: Shared = DEFAULTS) -> None:
    """List the tools, how they are used, and their revisions."""
    with shared.open() as agent:
        uses, revisions = agent.tool_usage(), agent.tool_revisions()
        described = {tool.name: tool.to_dict() for tool in agent.tools()}
    by_tool = {use.tool: [revision for revision in revisions if revision.tool == use.tool] for use in uses}
    if shared.json:
        return print_json([described.get(u.tool, {}) | u.to_dict() | {"revisions": by_tool[u.tool]} for u in uses])
    for use in uses:
        say(
            (use.tool, "bold"),
            f"  {use.flag or count(use.calls, 'call')}",
            f", {use.failures} failed" * bool(use.calls),
        )
        for revision in by_tool[use.tool]:
            say(f"  {revision.revision_id} ({revision.status}), from {count(len(revision.calls), 'call')}")
            _indented(revision.text)
    for plan_id in dict.fromkeys(revision.plan_id for revision in revisions if revision.plan_id):
        say(f"To apply what is proposed: {shared.command(f'approve {plan_id}')}")
    return None if uses else say("No tool is registered, and no call is recorded.")


@skills.default
def list_skills(*, status: Status = None, shared: Shared = DEFAULTS) -> None:
    """List the skills."""
    with shared.open() as agent:
        found, records = agent.skills(status), agent.skill_records()
    if shared.json:
        return print_json([skill.to_dict() | {"record": records[skill.id]} for skill in found])
    for skill in found:
        _headline(skill, records[skill.id])
    return (
        None
        if found
        else say(f"No {f'{status} ' if status else ''}skills. Cycles learn them from recorded tool calls.")
    )


@skills.command
def show(name: Name, /, *, shared: Shared = DEFAULTS) -> None:
    """Print a skill, and the runs that it was learned from."""
    with shared.open() as agent:
        skill, runs = agent.skill(name), agent.skill_evidence(name)
        record, sources = agent.skill_records()[skill.id], [agent.trace_source(run.ref) for run in runs]
    if shared.json:
        return print_json(skill.to_dict() | {"record": record, "sources": sources})
    _headline(skill, record)
    _indented(f"\n{skill.body}\n")
    for run, (memory_id, conversation_id) in zip(runs, sources, strict=True):
        say((f"  from memory {memory_id}, conversation {conversation_id}, message {run.message}", "dim"))
    return None


@skills.command
def activate(name: Name, /, *, by: By = None, shared: Shared = DEFAULTS) -> None:
    """Put a skill in prompts."""
    with shared.open() as agent:
        _report(agent.activate_skill(name, by), agent.skill(name), shared)


@skills.command
def deprecate(name: Name, /, *, by: By = None, shared: Shared = DEFAULTS) -> None:
    """Take a skill out of use."""
    with shared.open() as agent:
        _report(agent.deprecate_skill(name, by), agent.skill(name), shared)


@skills.command
def export(
    folder: Annotated[Path, Parameter(help="Gets a folder with a SKILL.md for each skill.")],
    /,
    *,
    status: Status = None,
    shared: Shared = DEFAULTS,
) -> None:
    """Write the active and the shadow skills as SKILL.md folders."""
    with shared.open() as agent:
        files = agent.export_skills(folder, status)
    if shared.json:
        return print_json(files)
    for file in files:
        say(str(file))
    return None if files else say("There are no skills to export.")


def _headline(skill: "Skill", record: "TrackRecord") -> None:
    say((skill.name, "bold"), f"  {skill.status}  {' > '.join(skill.tools)}")
    tallies = {
        "followed unprompted in": record.followed_in_shadow,
        "followed in": record.followed,
        "went well with it in": record.succeeded_with,
        "went well without it in": record.succeeded_without,
    }
    since = "".join(f"; {label} {tally}" for label, tally in tallies.items() if tally.out_of)
    say((f"  {skill.id}: learned from {count(skill.runs, 'run')}, {skill.successes} successful{since}", "dim"))


def _indented(text: str) -> None:
    for line in text.split("\n"):
        say(f"    {line}".rstrip())


def _report(outcome: "Outcome", skill: "Skill", shared: Shared) -> None:
    if shared.json:
        return print_json(outcome)
    undo = "".join(f" To take that back: {shared.command(f'undo {change.change_id}')}" for change in outcome.done)
    return say(f"{skill.name} is {skill.status}.{undo}")


COMMANDS = (tools, skills)
