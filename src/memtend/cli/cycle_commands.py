"""Commands that run a cycle, and that review, approve and undo its work."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from memtend.cli.diff import show_changes, show_outcome
from memtend.cli.due import refine_due
from memtend.cli.options import DEFAULTS, By, Shared
from memtend.cli.output import count, print_json, progress_bar, say
from memtend.cli.report import show_next_steps, show_run
from memtend.errors import InputError
from memtend.records.browsing import Which

if TYPE_CHECKING:
    from memtend.agent import MemAgent
    from memtend.records.change import Change
    from memtend.records.run import Outcome, RefineRun

_SHOWN_PER_OPERATION = 10
Positive = Parameter(validator=validators.Number(gte=1))
Only = Annotated[
    list[str] | None, Parameter(consume_multiple=True, help="Just these changes, by their ids or their notes'.")
]
PlanId = Annotated[str | None, Parameter(help="A plan's or a change's id, as `memtend review` lists it.")]
Rule = Annotated[str | None, Parameter(help="A retention rule, such as tool_output, fragment or passing_state.")]


def refine(
    *,
    dry_run: Annotated[bool, Parameter(help="Show what would happen, and change nothing.")] = False,
    job: Annotated[list[str] | None, Parameter(help="Run only this job; may be repeated.")] = None,
    due: Annotated[bool, Parameter(help="For cron: only what is due. Exits with 75 if a cycle is running.")] = False,
    all_agents: Annotated[bool, Parameter(help="With --due: every agent that has a schedule.")] = False,
    shared: Shared = DEFAULTS,
) -> int:
    """Run one cycle of upkeep."""
    if due and (job or shared.memory_id):
        raise InputError("--due chooses the jobs and memories itself; leave out --job and --memory-id")
    if all_agents and not due:
        raise InputError("--all-agents goes with --due")
    if due:
        return refine_due(shared, dry_run=dry_run, all_agents=all_agents)
    with shared.open() as agent:
        with progress_bar() as progress:
            run = agent.refine(dry_run, job, shared.memory_id, progress=progress)
        if shared.json:
            print_json(run)
        else:
            _show_some_changes(run, agent.changes(run.run_id), shared)
            show_run(run)
            show_next_steps(run, sum(len(plan.changes) for plan in agent.pending()), shared)
    return int(run.status == "failed" or any(report.errors for report in run.jobs))


def _show_some_changes(run: "RefineRun", changes: Sequence["Change"], shared: Shared) -> None:
    shown = [change for group in _by_operation(changes) for change in group[:_SHOWN_PER_OPERATION]]
    show_changes(shown)
    if len(shown) < len(changes):
        say(f"… and {len(changes) - len(shown):,} more: ", (shared.command(f"review --run {run.run_id}"), "cyan"))
        say()


def refine_runs(
    *, limit: Annotated[int, Positive, Parameter(help="How many to list.")] = 20, shared: Shared = DEFAULTS
) -> None:
    """List past cycles, newest first."""
    with shared.open() as agent:
        runs = agent.refine_runs(limit)
    if shared.json:
        return print_json(runs)
    for run in runs:
        show_run(run)
        say()
    return None if runs else say("No cycle has run yet. Try ", (shared.command("refine --dry-run"), "cyan"))


def review(
    *,
    run: Annotated[
        str | None, Parameter(help="Show this run's changes, a dry run's too, instead of what waits.")
    ] = None,
    sample: Annotated[
        int | None,
        Positive,
        Parameter(help="This many random changes per operation; of the last run if nothing waits."),
    ] = None,
    shared: Shared = DEFAULTS,
) -> None:
    """Show what waits for you, or what a run did."""
    with shared.open() as agent:
        shared.require_memory(agent)
        plans = [] if run else agent.pending(shared.memory_id)
        if sample and not (run or plans):
            run = next((latest.run_id for latest in agent.refine_runs(1)), None)
        changes = [c for c in agent.changes(run) if shared.memory_id in (None, c.memory_id)] if run else []
    if run:
        changes = _sampled(changes, sample)
        if shared.json:
            return print_json(changes)
        say(
            (run, "bold"),
            f"  {count(len(changes), 'change')}{' at random' * bool(sample)}" if changes else " changed nothing.",
        )
        say()
        return show_changes(changes)
    chosen = {change.change_id for change in _sampled([c for plan in plans for c in plan.changes], sample)}
    for plan in plans:
        plan.changes = [change for change in plan.changes if change.change_id in chosen]
    if shared.json:
        return print_json(plans)
    for plan in (plan for plan in plans if plan.changes):
        say((plan.plan_id, "bold"), f"  {plan.kind} in memory {plan.memory_id}: {plan.summary}")
        say()
        show_changes(plan.changes)
        say(
            "Apply it: ",
            (shared.command(f"approve {plan.plan_id} --by NAME"), "cyan"),
            "  (or reject; a change's id works too)",
        )
        say()
    return None if plans else say("Nothing waits for review.")


def approve(
    id: PlanId = None, /, *, by: By = None, only: Only = None, rule: Rule = None, shared: Shared = DEFAULTS
) -> int:
    """Apply a waiting plan or change, or approve a retention rule in advance."""
    with shared.open() as agent:
        if id and not rule:
            return _finish(agent.approve(id, by, _selection(agent, id, only, shared)), "Applied", shared)
        agent.approve_rule(*_rule_and_name(id, rule, by, only, shared))
        return _show_rules(agent.approved_rules(), shared)


def reject(
    id: PlanId = None, /, *, by: By = None, only: Only = None, rule: Rule = None, shared: Shared = DEFAULTS
) -> int:
    """Turn down a waiting plan or change, or revoke a rule's approval."""
    with shared.open() as agent:
        if id and not rule:
            return _finish(agent.reject(id, by, _selection(agent, id, only, shared)), "Rejected", shared)
        agent.revoke_rule(*_rule_and_name(id, rule, by, only, shared))
        return _show_rules(agent.approved_rules(), shared)


def reopen(
    id: Annotated[str, Parameter(help="The id of a plan or a change that was rejected.")],
    /,
    *,
    by: By = None,
    shared: Shared = DEFAULTS,
) -> int:
    """Take back a rejection, so that the changes wait again."""
    with shared.open() as agent:
        _stay_in_memory(id, agent.browse.changes(Which(plan_id=id), size=1).items or agent.browse.entries([id]), shared)
        return _finish(agent.reopen(id, by), "Reopened", shared)


def undo(
    id: Annotated[str, Parameter(help="As `memtend refine-runs` or `memtend history` lists it.")],
    /,
    *,
    by: By = None,
    shared: Shared = DEFAULTS,
) -> int:
    """Take back a run, a plan or one change."""
    with shared.open() as agent:
        if shared.memory_id and any(run.run_id == id for run in agent.refine_runs()):
            _stay_in_memory(id, agent.changes(id), shared)
        return _finish(agent.undo(id, by), "Undid", shared)


def reembed(*, shared: Shared = DEFAULTS) -> None:
    """Refresh every absent or outdated vector, as after a change of embedder."""
    with shared.open() as agent, progress_bar() as progress:
        shared.require_memory(agent)
        done = agent.reembed(shared.memory_id, progress=progress)
    return print_json({"re_embedded": done}) if shared.json else say(f"Embedded {count(done, 'note')}.")


def _selection(agent: "MemAgent", id: str, only: list[str] | None, shared: Shared) -> list[str] | None:
    """A plan's id means what still waits in it, as `review` shows it, and not what was decided earlier."""
    for plan in agent.pending():
        waiting = [change.change_id for change in plan.changes]
        if id == plan.plan_id or id in waiting:
            _stay_in_memory(id, plan.changes, shared)
            return waiting if only is None and id == plan.plan_id else only
    return only


def _stay_in_memory(id: str, changes: Sequence["Change"], shared: Shared) -> None:
    others = {change.memory_id for change in changes} - {None, shared.memory_id}
    if shared.memory_id and others:
        raise InputError(f"{id} has changes in the memory {others.pop()!r}; leave out --memory-id to act on all of it")


def _rule_and_name(
    id: str | None, rule: str | None, by: str | None, only: list[str] | None, shared: Shared
) -> tuple[str, str]:
    if id or not rule:
        raise InputError("name either a plan or change, as `memtend review` lists them, or a --rule")
    if only or shared.memory_id:
        raise InputError("a rule holds for all of the agent's notes; leave out --only and --memory-id")
    if not by:
        raise InputError("a rule's approval is journalled under a name: pass --by NAME")
    return rule, by


def _show_rules(rules: dict[str, str], shared: Shared) -> int:
    listed = ", ".join(f"{rule} (by {name})" for rule, name in rules.items()) or "none"
    print_json(rules) if shared.json else say(f"Retention rules approved in advance: {listed}.")
    return 0


def _finish(outcome: "Outcome", verb: str, shared: Shared) -> int:
    if shared.json:
        print_json(outcome)
    else:
        show_outcome(outcome, verb)
    return int(bool(outcome.skipped))


def _by_operation(changes: Sequence["Change"]) -> list[list["Change"]]:
    groups: dict[tuple[str, bool], list[Change]] = defaultdict(list)
    for change in changes:
        groups[change.operation, change.waits].append(change)
    return list(groups.values())


def _sampled(changes: list["Change"], size: int | None) -> list["Change"]:
    if size is None:
        return changes
    operations = dict.fromkeys(change.operation for change in changes)
    groups = [[change for change in changes if change.operation == operation] for operation in operations]
    return [change for group in groups for change in random.sample(group, min(size, len(group)))]


COMMANDS = (refine, refine_runs, review, approve, reject, reopen, undo, reembed)
