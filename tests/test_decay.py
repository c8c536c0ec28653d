"""The decay job lowers the weight of old episodes that nobody recalls."""

import pytest
from helpers import between_plan_and_apply, found


def episode(agent, **options):
    return agent.remember("Kai lost a glove.", **{"id": "e", "kind": "episodic"} | options)


@pytest.mark.parametrize(("days", "weight"), [(90, 1.0), (97, 0.5), (104, 0.25), (125, 1 / 32)])
def test_weight_and_confidence_halve_each_week_after_ninety_days(agent, clock, days, weight):
    episode(agent)
    clock.advance(days=days)
    agent.refine()
    note = agent.note("e")
    assert (note.weight, note.confidence, note.version) == (weight, weight, 1)


def test_it_follows_elapsed_time_and_not_the_number_of_runs(agent, clock):
    episode(agent)
    clock.advance(days=90)
    for _ in range(14):
        clock.advance(hours=12)
        agent.refine()
    assert (agent.note("e").weight, agent.note("e").confidence) == pytest.approx((0.5, 0.5))


@pytest.mark.parametrize("options", [{"pinned": True}, {"importance": 0.9}, {"kind": "procedural"}], ids=str)
def test_some_notes_never_fade_by_age(agent, options):
    episode(agent, at="2001-01-01", **options)
    assert agent.refine().changed == 0


def test_a_fact_fades_far_more_slowly(agent, clock):
    episode(agent, kind="semantic")
    clock.advance(days=365)
    assert agent.refine().changed == 0
    clock.advance(days=3650)
    agent.refine()
    assert 0.5**11 < agent.note("e").weight < 1


def test_a_category_can_have_its_own_pace(agent, clock):
    pace = {"decay_after_days": 0, "decay_half_life_days": 14}
    episode(agent.configure(memory_consolidation={"per_category": {"log": pace}}), category="log")
    clock.advance(days=14)
    agent.refine()
    assert agent.note("e").weight == 0.5


def test_weight_lowers_rank_and_a_recall_restores_it_for_good(agent, clock):
    episode(agent, id="important", at="2025-01-01", importance=0.9)
    episode(agent, at="2025-02-01")
    assert found(agent, "glove", as_of=clock.now) == ["e", "important"]
    agent.refine()
    assert found(agent, "glove") == ["important", "e"]
    clock.advance(days=30)
    agent.refine()
    note = agent.note("e")
    assert (note.weight, note.confidence, note.faded_at) == (1.0, pytest.approx(1.0), None)


def test_a_recall_between_plan_and_apply_stops_the_fade(agent):
    episode(agent, at="2025-01-01")
    between_plan_and_apply(agent, lambda: agent.recall("glove"))
    [change] = agent.changes(agent.refine().run_id)
    assert (change.state, change.detail) == ("skipped", "e was recalled since planning")


def test_undo_gives_the_weight_back_and_it_stays(agent, clock):
    before = episode(agent, at="2025-01-01")
    agent.undo(agent.refine().run_id)
    clock.advance(days=7)
    agent.refine()
    assert agent.note("e") == before


def test_undoing_a_fade_does_not_take_back_a_later_recall(agent, clock):
    episode(agent)
    clock.advance(days=97)
    agent.refine()
    clock.advance(days=7)
    run = agent.refine()
    agent.recall("glove")
    agent.undo(run.run_id)
    assert (agent.note("e").weight, agent.note("e").confidence) == (1.0, 1.0)


def test_undoing_a_merge_does_not_fade_a_survivor_that_was_recalled_since(agent):
    agent.remember("Kai collects stamps.", id="old", at="2001-01-01")
    agent.refine()
    assert agent.note("old").weight < 1
    agent.remember("Kai collects stamps.", id="new")
    run = agent.refine()
    assert (agent.note("old").weight, found(agent, "stamps")) == (1.0, ["old"])
    agent.undo(run.run_id)
    assert (agent.note("old").weight, agent.note("new").status) == (1.0, "live")
