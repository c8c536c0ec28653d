"""Settings: their defaults, how they are saved, and what a wrong one says."""

import pytest

from memtend import InputError
from memtend.records.settings import Settings


def test_the_defaults(agent):
    assert (agent.refine_cycle, agent.refine_interval_hours) == (False, 24)
    expected = {
        "auto_apply": True,
        "refine_verify": True,
        "refine_verify_model_checks": 3,
        "refine_tool_review": "propose",
        "refine_compact": True,
        "refine_drop_suppressed_vectors": False,
        "require_shadow": True,
        "merge_similarity": 0.92,
        "max_vectors": 200,
        "undo_days": 90,
    }
    assert {key: agent.memory_consolidation[key] for key in expected} == expected


def test_settings_are_saved_per_agent_and_what_is_left_out_is_kept(make_agent):
    make_agent(refine_cycle=True, memory_consolidation={"auto_apply": False})
    again = make_agent(memory_consolidation={"undo_days": 5})
    inner = again.memory_consolidation
    assert (again.refine_cycle, inner["auto_apply"], inner["undo_days"]) == (True, False, 5)
    assert make_agent("another").settings == Settings()


def test_with_refine_cycle_sets_only_what_it_is_given(agent):
    assert agent.with_refine_cycle(True, compact=False, verify_model_checks=0) is agent
    assert agent.settings.chosen() == {
        "refine_cycle": True,
        "memory_consolidation": {"refine_compact": False, "refine_verify_model_checks": 0},
    }


@pytest.mark.parametrize("keys", ["undo_days", ["memory_consolidation.undo_days"]])
def test_reset_returns_a_setting_to_its_default(agent, keys):
    agent.configure(memory_consolidation={"undo_days": 5, "max_changes": 9}).configure(reset=keys)
    assert (agent.memory_consolidation["undo_days"], agent.memory_consolidation["max_changes"]) == (90, 9)


def test_a_category_overrides_a_kind_which_overrides_the_general_value(make_agent):
    overrides = {
        "merge_confidence": 0.7,
        "per_kind": {"episodic": {"merge_confidence": 0.8}},
        "per_category": {"health": {"merge_confidence": 0.99}},
    }
    make_agent(memory_consolidation=overrides)
    policy = make_agent().settings.memory_consolidation.policy
    places = [("semantic", None), ("episodic", None), ("episodic", "health")]
    assert [policy(*place).merge_confidence for place in places] == [0.7, 0.8, 0.99]


@pytest.mark.parametrize(
    ("inner", "message"),
    [
        ({"auto_aply": False}, "unknown setting 'auto_aply'; did you mean 'auto_apply'"),
        ({"refine_tool_review": "propse"}, "did you mean 'propose'"),
        ({"merge_similarity": 1.5}, "merge_similarity: input should be less than or equal to 1"),
        ({"merge_similarity": float("nan")}, "merge_similarity"),
        ({"max_changes": 0}, "max_changes"),
        ({"per_kind": {"episodes": {}}}, "did you mean 'episodic'"),
        ({"per_category": {"log": {"delete_after": 3}}}, "did you mean 'delete_after_days'"),
    ],
)
def test_a_wrong_setting_is_refused_before_a_file_is_made(make_agent, db, inner, message):
    with pytest.raises(InputError, match=message):
        make_agent(memory_consolidation=inner)
    assert not db.exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"refine_interval": 3}, "did you mean 'refine_interval_hours'"),
        ({"undo_days": 3}, "did you mean 'memory_consolidation.undo_days'"),
        ({"memory_consolidation": {"refine_cycle": True}}, "belongs outside memory_consolidation"),
    ],
)
def test_a_wrong_change_saves_none_of_its_settings(agent, settings, message):
    with pytest.raises(InputError, match=message):
        agent.configure(judge=None, **settings)
    assert agent.settings.chosen() == {}


@pytest.mark.parametrize(("role", "members"), [("embedder", "name, dimensions, embed"), ("judge", "name, compare")])
def test_a_model_of_the_wrong_shape_is_told_what_it_needs(make_agent, role, members):
    with pytest.raises(InputError, match=members):
        make_agent(**{role: object()})
