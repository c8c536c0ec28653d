"""Plans that wait for a person: approval and rejection, whole or in part."""

import pytest
from helpers import approve_all, live, statuses, waiting

from memtend import NotFoundError


@pytest.fixture
def agent(make_agent):
    return make_agent(memory_consolidation={"auto_apply": False})


@pytest.fixture
def plan(agent):
    for name, text in {"a1": "Mia rows.", "a2": "Mia rows.", "b1": "Kai bakes.", "b2": "Kai bakes."}.items():
        agent.remember(text, id=name)
    agent.refine()
    [plan] = agent.pending()
    return plan


def test_without_auto_apply_certain_changes_wait_and_are_proposed_once(agent, plan):
    assert (plan.kind, [change.targets for change in plan.changes]) == ("consolidation", [("a2", "a1"), ("b2", "b1")])
    agent.remember("Zoe tunes pianos.")
    agent.configure(memory_consolidation={"max_changes": 50}).refine()
    assert agent.pending() == [plan]
    assert set(statuses(agent).values()) == {"live"}


def test_a_plan_survives_a_restart_and_its_approver_is_journalled(agent, plan, make_agent, clock):
    agent.close()
    clock.advance(days=200)
    restarted = make_agent()
    restarted.refine()
    assert len(restarted.apply_memory_consolidation(plan.plan_id, approved_by="ana").done) == 2
    assert (live(restarted), restarted.pending()) == (["Mia rows.", "Kai bakes."], [])
    [entry] = restarted.history("a2")
    assert (entry.state, entry.approver, entry.at, entry.trigger) == ("applied", "ana", clock.now, "manual")


def test_approving_twice_equals_approving_once(agent, plan):
    agent.approve(plan.plan_id, "ana")
    notes = agent.notes()
    again = agent.approve(plan.plan_id, "bob")
    assert (again.done, again.skipped, agent.notes()) == ([], [], notes)
    assert [entry.approver for entry in agent.history("a1")] == ["ana"]


@pytest.mark.parametrize("name", [lambda c: c, lambda c: c.change_id, lambda c: [c.change_id], lambda c: ["a2"]])
def test_a_partial_approval_leaves_the_rest_waiting(agent, plan, name):
    agent.approve(plan.plan_id, only=name(plan.changes[0]))
    assert statuses(agent) == {"a1": "live", "a2": "merged", "b1": "live", "b2": "live"}
    assert waiting(agent) == plan.changes[1:]


def test_an_empty_or_unknown_selection_approves_nothing(agent, plan):
    assert agent.approve(plan.plan_id, only=[]).done == []
    with pytest.raises(NotFoundError, match="'zz'"):
        agent.approve(plan.plan_id, only=["a2", "zz"])
    assert agent.pending() == [plan]


def test_a_rejected_change_is_neither_applied_later_nor_proposed_again(agent, plan):
    agent.reject(plan.plan_id, by="ana", only="a2")
    outcome = agent.approve(plan.plan_id)
    assert [change.detail for change in outcome.skipped] == ["it is already rejected"]
    run = agent.configure(memory_consolidation={"auto_apply": True}).refine()
    assert (run.changed, run.waiting) == (0, 0)
    assert statuses(agent) == {"a1": "live", "a2": "live", "b1": "live", "b2": "merged"}


def test_a_rejection_does_not_cover_a_later_note(agent, plan):
    agent.reject(plan.plan_id)
    agent.remember("Mia rows.", id="a3")
    agent.refine()
    assert [change.targets for change in waiting(agent)] == [("a3", "a1")]


def test_approval_skips_and_reports_a_change_whose_note_was_edited(agent, plan):
    agent.correct("a1", "Mia sails.")
    outcome = agent.approve(plan.plan_id)
    assert [change.targets for change in outcome.done] == [("b2", "b1")]
    assert [(change.state, change.detail) for change in outcome.skipped] == [
        ("skipped", "a1 was edited since planning")
    ]
    assert agent.note("a2").status == "live"


def test_the_next_cycle_replaces_an_outdated_proposal(agent, plan):
    agent.pin("a2")
    agent.refine()
    assert [change.targets for change in waiting(agent)] == [("b2", "b1"), ("a1", "a2")]


def test_several_copies_are_approved_into_one_survivor_in_any_order(agent):
    for name in "abc":
        agent.remember("Mia rows.", id=name, source=f"chat-{name}")
    plan_id = agent.refine().pending[0].plan_id
    for name in "cb":
        agent.approve(plan_id, only=name)
    survivor = agent.note("a")
    assert (survivor.mentions, [s.conversation_id for s in survivor.sources]) == (3, ["chat-a", "chat-c", "chat-b"])


def test_nothing_builds_on_a_change_that_waits(make_agent):
    agent = make_agent(memory_consolidation={"per_kind": {"episodic": {"auto_apply": False}}})
    for name in "ab":
        agent.remember("Kai lost a glove.", id=name, kind="episodic", at="2025-01-01")
    assert agent.refine().changed == 0
    approve_all(agent)
    assert [(c.operation, c.targets) for c in agent.changes(agent.refine().run_id)] == [("decay_note", ("a",))]
