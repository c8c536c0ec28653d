"""Which of two conflicting notes wins, and when a person has to say."""

import json

import pytest
from helpers import approve_all, live, statuses, waiting

PARIS, BERLIN = "Mia lives in Paris.", "Mia lives in Berlin."


@pytest.mark.parametrize("step", [1, -1], ids=["in order", "newest arrives first"])
def test_the_later_time_wins_whatever_the_order_of_arrival(agent, clock, step):
    for name, text, at in [("old", PARIS, "2025-01-01"), ("new", BERLIN, "2025-06-01")][::step]:
        agent.remember(text, id=name, at=at)
        agent.refine()
    old = agent.note("old")
    assert (old.status, old.replaced_by, old.retired_at) == ("superseded", "new", clock.now)
    assert old.valid_until == agent.note("new").at
    assert live(agent) == [BERLIN]


@pytest.mark.parametrize(
    ("old", "new"),
    [({"trust": "inferred"}, {}), ({}, {"trust": "host"}), ({"pinned": True}, {"trust": "host"})],
)
def test_a_value_gives_way_to_equal_or_higher_trust(agent, old, new):
    agent.remember(PARIS, at="2025-01-01", **old)
    agent.remember(BERLIN, at="2025-06-01", **new)
    agent.refine()
    assert live(agent) == [BERLIN]


@pytest.mark.parametrize(("old", "new"), [({}, {"trust": "inferred"}), ({"trust": "host"}, {}), ({"pinned": True}, {})])
def test_a_value_never_gives_way_to_lower_trust(agent, old, new):
    agent.remember(PARIS, at="2025-01-01", **old)
    agent.remember(BERLIN, at="2025-06-01", **new)
    agent.refine()
    assert PARIS in live(agent)
    approve_all(agent)
    assert live(agent) == [PARIS]


@pytest.mark.parametrize("at", ["2025-01-01", None], ids=["the same time", "remembered together"])
def test_a_tie_waits(agent, at):
    agent.remember(PARIS, id="a", at=at)
    agent.remember(BERLIN, id="b", at=at)
    assert agent.refine().changed == 0
    assert [(change.operation, change.targets) for change in waiting(agent)] == [("supersede_note", ("a", "b"))]


def test_notes_remembered_days_apart_are_dated_by_their_recording(agent, clock):
    agent.remember(PARIS)
    clock.advance(days=3)
    agent.remember(BERLIN)
    agent.refine()
    assert live(agent) == [BERLIN]


def test_undated_imports_wait_however_far_apart_they_arrive(agent, clock, tmp_path):
    for text in (PARIS, BERLIN):
        (tmp_path / "notes.jsonl").write_text(json.dumps({"text": text}))
        agent.import_files(tmp_path / "notes.jsonl")
        clock.advance(days=30)
    run = agent.refine()
    assert (run.changed, run.waiting, live(agent)) == (0, 1, [PARIS, BERLIN])


def test_episodes_at_different_times_are_different_events(agent):
    for name, at in {"a": "2026-05-01T08:00", "b": "2026-05-01T18:00", "c": "2026-05-01T08:00"}.items():
        agent.remember("Mia took her tablet.", id=name, kind="episodic", at=at)
    agent.refine()
    assert statuses(agent) == {"a": "live", "b": "live", "c": "merged"}


def test_a_repeated_system_event_yields_no_fact_and_gains_no_importance(agent):
    notes = [agent.remember("Nightly backup finished.", kind="episodic", at=f"2026-03-0{day}") for day in range(1, 7)]
    agent.refine()
    assert [(n.id, n.kind, n.status, n.importance, n.mentions) for n in agent.notes()] == [
        (note.id, "episodic", "live", 0.5, 1) for note in notes
    ]


def test_a_survivor_inherits_sources_and_counts(agent):
    agent.remember("Mia rows.", id="a", source="chat-1")
    agent.remember("Mia rows.", id="b", source="chat-2", importance=0.9)
    agent.recall("Mia")
    agent.refine()
    survivor = agent.note("a")
    assert [source.conversation_id for source in survivor.sources] == ["chat-1", "chat-2"]
    assert (survivor.mentions, survivor.recall_count, survivor.importance) == (2, 2, 0.9)
