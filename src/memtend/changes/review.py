"""Plans that wait for a person, and that person's decisions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from memtend.changes.apply import CHANGES_PER_TRANSACTION, writing
from memtend.changes.approving import approve_in
from memtend.changes.follow_up import follow_up
from memtend.context import Context
from memtend.errors import InputError, NotFoundError
from memtend.jobs.retention import RULES
from memtend.records import operations
from memtend.records.change import IN_EFFECT, Change
from memtend.records.entry import check_name
from memtend.records.plain import unknown
from memtend.records.run import Outcome, Plan, plan_kind, summarize
from memtend.store.database import chunks

Selection = str | Change | Iterable[str | Change] | None


def pending(context: Context, memory_id: str | None) -> list[Plan]:
    by_plan: dict[str, list[Change]] = defaultdict(list)
    with context.store.read() as transaction:
        for change in transaction.journal.find(state="waiting", memory_id=memory_id):
            by_plan[change.plan_id or ""].append(change)
    return [
        Plan(
            plan_id,
            plan_kind(first),
            first.job or "",
            first.memory_id or "",
            first.run_id or "",
            summarize(changes),
            changes,
        )
        for plan_id, changes in by_plan.items()
        for first in changes[:1]
    ]


def decide(context: Context, plan_id: str, only: Selection, by: str | None, *, approve: bool) -> Outcome:
    """Approve or reject. A change that is already settled is left as it is, so deciding twice does no more."""
    chosen = selected(context, plan_id, only)
    if by is not None:
        check_name("the person's name", by)
    elif approve and any(plan_kind(change) == "retention" for change in chosen):
        raise InputError("a retention plan needs a named person's approval: pass approved_by, or --by NAME")
    elif approve and any(change.proposed_by for change in chosen):
        raise InputError("a model's proposal needs a named person's approval: pass approved_by, or --by NAME")
    if approve and by and any(change.proposed_by == by for change in chosen):
        raise InputError(f"{by} proposed this, and a proposer never approves")
    memory_id = next((change.memory_id or "" for change in chosen), "")
    outcome, wanted = Outcome(), IN_EFFECT if approve else ("rejected",)
    for batch in chunks(chosen, CHANGES_PER_TRANSACTION):
        with writing(context, memory_id) as applier:
            current = applier.reread(batch)
            waiting = [replace(c, approver=by, at=applier.now) for c in current if c.state == "waiting"]
            if approve:
                approve_in(applier, waiting)
            else:
                rejected = [applier.record(replace(change, state="rejected")) for change in waiting]
                applier.memory.refuse(pair for change in rejected for pair in change.refusals)
        outcome.done += [change for change in applier.entries.values() if change.state in wanted]
        outcome.skipped += [change for change in applier.entries.values() if change.state not in wanted]
        outcome.skipped += [
            replace(change, detail=change.detail or f"it is already {change.state}")
            for change in current
            if change.state not in ("waiting", *wanted)
        ]
    if approve:
        follow_up(context, memory_id, outcome.done, publishes=True)
    return outcome


def selected(context: Context, plan_id: str, only: Selection) -> Sequence[Change]:
    check_name("plan_id", plan_id)
    with context.store.read() as transaction:
        changes = transaction.journal.find(plan_id=plan_id)
        changes = changes or [change for change in transaction.journal.by_ids([plan_id]) if change.plan_id]
    if not changes:
        raise NotFoundError(f"agent {context.store.agent_id!r} has no plan {plan_id!r}")
    if only is None:
        return changes
    ids = {getattr(item, "change_id", item) for item in ([only] if isinstance(only, str | Change) else only)}
    if strangers := ids - {name for change in changes for name in (change.change_id, *change.targets)}:
        raise NotFoundError(f"{plan_id} has no change or note {min(map(str, strangers))!r}")
    return [change for change in changes if not ids.isdisjoint((change.change_id, *change.targets))]


def set_standing_approval(context: Context, rule: str, by: str, *, granted: bool) -> None:
    if rule not in RULES:
        raise unknown("retention rule", rule, RULES)
    check_name("the person's name", by)
    operation = operations.APPROVE_RULE if granted else operations.REVOKE_RULE
    reason = f"the retention rule {rule} is {'approved in advance' if granted else 'no longer approved in advance'}"
    with context.store.write() as transaction:
        transaction.set_standing_approval(rule, by if granted else None)
        transaction.journal.add([Change(operation, reason, rule=rule, state="applied", at=context.now(), approver=by)])
