"""Review: what waits, the decisions on it, and taking them back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from memtend.errors import InputError
from memtend.language.secrets import masked_data
from memtend.records.browsing import Which
from memtend.records.description import in_words
from memtend.records.run import Outcome
from memtend.web.cards import can_reopen, can_undo, cards
from memtend.web.rendering import count
from memtend.web.visit import Field, Here, PageNumber, Reviewer
from memtend.web.words import added_up

router = APIRouter()
Verdict = Literal["approve", "reject"]
Ids = Annotated[list[str], Form(default_factory=list)]
Newest = Annotated[int, Form(ge=0, lt=2**63)]
PAGE_SIZE = 25
_MOST_IN_A_TOAST = 200
_RECORDED = ("unwritten", "undone")
_PAST = {"approve": "Approved", "reject": "Rejected", "reopen": "Reopened", "apply": "Applied", "undo": "Undid"}


def _waiting(memory: str, run: str, plan: str, operation: str) -> Which:
    return Which(("waiting",), run or None, plan or None, memory or None, operation=operation or None)


@router.get("/review")
def review(
    here: Here, memory: str = "", run: str = "", plan: str = "", operation: str = "", page: PageNumber = 1
) -> Response:
    browse, which = here.agent.browse, _waiting(memory, run, plan, operation)
    tallies = browse.tallies(replace(which, operation=None))
    up_to = max((tally.newest for tally in tallies), default=0)
    changes = browse.changes(replace(which, up_to=up_to), page, PAGE_SIZE)
    operations: Counter[str] = Counter()
    for tally in tallies:
        operations[tally.operation] += tally.number
    return here.page(
        "review.html",
        changes=changes,
        cards=cards(here.agent, changes.items),
        operations=operations,
        chosen={"memory": memory, "run": run, "plan": plan, "operation": operation, "up_to": up_to},
    )


@router.post("/review/{verdict}")
def decide_some(here: Here, by: Reviewer, verdict: Verdict, id: Ids) -> Response:
    if not id:
        raise InputError("select at least one change")
    # In the order of the page, which is the order of planning: a change comes after those that it builds on.
    return decide(here, verdict, by, {change_id: [change_id] for change_id in id})


@router.post("/review/{verdict}/all")
def decide_all(
    here: Here,
    by: Reviewer,
    verdict: Verdict,
    up_to: Newest,
    memory: Field = "",
    run: Field = "",
    plan: Field = "",
    operation: Field = "",
) -> Response:
    """All that the page counted. What a cycle proposed after the page was drawn waits on."""
    plans = here.agent.browse.plans(replace(_waiting(memory, run, plan, operation), up_to=up_to))
    return decide(here, verdict, by, plans)


def decide(here: Here, verdict: Verdict, by: str, plans: Mapping[str, Sequence[str]]) -> Response:
    settle = here.agent.approve if verdict == "approve" else here.agent.reject
    return tell(here, verdict, [settle(plan_id, by, ids) for plan_id, ids in here.agent.browse.in_turn(plans)])


@router.post("/reopen")
def reopen(here: Here, by: Reviewer, id: Ids) -> Response:
    return tell(here, "reopen", [here.agent.reopen(change_id, by) for change_id in id])


@router.post("/undo")
def undo(here: Here, by: Reviewer, id: Ids) -> Response:
    return tell(here, "undo", [here.agent.undo(target, by) for target in reversed(id)])


def tell(here: Here, verb: str, outcomes: list[Outcome]) -> Response:
    done = [change for outcome in outcomes for change in outcome.done]
    skipped = [change for outcome in outcomes for change in outcome.skipped]
    if failed := any(outcome.failures for outcome in outcomes):  # the decision stands, and a remark tells the rest
        done += [change for change in skipped if change.state in _RECORDED]
        skipped = [change for change in skipped if change.state not in _RECORDED]
    remarks = added_up(remark for outcome in outcomes for remark in outcome.remarks)
    message = f"{_PAST[verb]} {count(len(done), 'change')}." if done else "" if remarks else "Nothing was changed."
    if skipped:
        first = masked_data(skipped[0])
        why = in_words(first.detail or "", first)
        message += f" Skipped {len(skipped):,}{', the first' * (len(skipped) > 1)} because {why}."
    message = " ".join([message, *remarks]).strip()
    undoable = [change.change_id for change in done if verb != "undo" and (can_undo(change) or can_reopen(change))]
    return here.done(
        message,
        undo=undoable if len(undoable) <= _MOST_IN_A_TOAST else (),
        undo_at="/reopen" if verb == "reject" else "/undo",
        problem=failed or bool(skipped),
    )
