"""Undo takes a change back, and never a later write."""

from dataclasses import replace

import pytest
from helpers import approve_all, live, statuses, waiting

from memtend import InputError


@pytest.fixture
def agent(make_agent):
    """The notes here cite conversations that are not stored."""
    return make_agent(memory_consolidation={"refine_verify": False})


@pytest.fixture
def moved(agent):
    """A run that merged b into a, and then superseded a by c."""
    for name in "ab":
        agent.remember("Mia lives in Paris.", id=name, at="2026-01-01", source=f"chat-{name}")
    agent.remember("Mia lives in Berlin.", id="c", at="2026-02-01")
    before = agent.notes()
    run = agent.refine()
    assert statuses(agent) == {"a": "superseded", "b": "merged", "c": "live"}
    return run, before


def last_change(agent, note_id):
    return agent.history(note_id)[-1].change_id


def test_undoing_a_run_restores_every_field_and_it_is_not_done_again(agent, moved):
    run, before = moved
    outcome = agent.undo(run.run_id, by="ana")
    assert [change.operation for change in outcome.done] == ["supersede_note", "merge_notes"]
    assert [replace(note, version=1) for note in agent.notes()] == before
    assert [(c.operation, c.state, c.approver) for c in agent.history("b")] == [
        ("merge_notes", "undone", None),
        ("undo", "applied", "ana"),
    ]
    agent.refine()
    assert statuses(agent)["a"] == "live"
    assert statuses(agent)["b"] != "merged"


def test_undoing_twice_equals_undoing_once(agent, moved):
    agent.undo(moved[0].run_id)
    notes = agent.notes()
    assert agent.undo(moved[0].run_id).done == []
    assert agent.notes() == notes


def test_undoing_one_change_leaves_what_it_was_built_on(agent, moved):
    agent.undo(last_change(agent, "c"))
    run = agent.refine()
    assert (run.changed, run.waiting) == (0, 0)
    assert statuses(agent) == {"a": "live", "b": "merged", "c": "live"}


def test_undoing_one_change_takes_its_dependents_with_it(agent, moved):
    assert len(agent.undo(last_change(agent, "b")).done) == 2
    assert set(statuses(agent).values()) == {"live"}


def test_a_waiting_dependent_is_withdrawn(agent):
    for name in "ab":
        agent.remember("### Next steps", id=name)
    run = agent.refine()
    assert (run.changed, run.waiting) == (1, 1)
    agent.undo(run.run_id)
    assert waiting(agent) == []


def test_later_recalls_pins_and_merges_are_kept(agent):
    for name in "ab":
        agent.remember("Mia rows.", id=name, source=f"chat-{name}")
    run = agent.refine()
    agent.remember("Mia rows.", id="c", source="chat-c")
    agent.refine()
    agent.recall("Mia")
    agent.pin("a")
    agent.undo(run.run_id)
    survivor = agent.note("a")
    assert (survivor.pinned, survivor.mentions, survivor.recall_count) == (True, 2, 1)
    assert [source.conversation_id for source in survivor.sources] == ["chat-a", "chat-c"]
    assert statuses(agent) == {"a": "live", "b": "live", "c": "merged"}


def test_a_conflict_is_named_and_holds_what_the_change_was_built_on(agent, moved):
    agent.restore("a")
    agent.correct("a", "Mia lives in Lyon.")
    notes = agent.notes()
    outcome = agent.undo(moved[0].run_id)
    assert (outcome.done, agent.notes()) == ([], notes)
    assert outcome.skipped[0].detail.startswith("a was edited later")
    assert outcome.skipped[1].detail == "a change that builds on it could not be undone"


def test_undoing_a_correction_archives_the_new_text(agent):
    agent.remember("Mia lives in Paris.", id="old")
    new = agent.correct("old", "Mia lives in Lyon.")
    agent.undo(last_change(agent, "old"))
    assert statuses(agent) == {"old": "live", new.id: "archived"}


def test_undoing_a_correction_does_not_bury_a_later_note_that_was_merged_into_it(agent, clock):
    agent.remember("Mia plays chess.", id="old")
    new = agent.correct("old", "Mia plays go.")
    clock.advance(days=1)
    agent.remember("Mia plays go.", id="later")
    agent.refine()
    assert agent.note("later").replaced_by == new.id
    [skipped] = agent.undo(last_change(agent, "old")).skipped
    assert f"merge_notes {last_change(agent, 'later')}" in skipped.detail
    assert live(agent) == ["Mia plays go."]
    agent.undo(last_change(agent, "later"))
    assert len(agent.undo(skipped.change_id).done) == 1


def test_undoing_an_old_pin_does_not_undo_a_newer_one(agent):
    agent.remember("Mia rows.", id="a")
    for edit in (agent.pin, agent.unpin, agent.pin):
        edit("a")
    assert agent.undo(agent.history("a")[0].change_id).done == []
    assert agent.note("a").pinned


def test_undoing_a_restore_cannot_make_two_notes_replace_each_other(agent):
    for name in "ab":
        agent.remember("Mia rows.", id=name)
    agent.refine()
    agent.restore("b")
    restore = last_change(agent, "b")
    agent.correct("a", "Mia sails.")
    assert [change.detail for change in agent.undo(restore).skipped] == ["a, which would replace b, is no longer live"]


def test_an_approved_plan_can_be_undone(agent):
    agent.remember("### Next steps", id="a")
    agent.refine()
    [change] = approve_all(agent)
    agent.undo(change.plan_id)
    assert (statuses(agent), agent.refine().waiting) == ({"a": "live"}, 0)


def test_undo_works_for_ninety_days(agent, moved, clock):
    clock.advance(days=90)
    agent.refine()
    assert len(agent.undo(moved[0].run_id).done) == 2


def test_after_ninety_days_the_journal_keeps_the_entry_without_its_text(agent, moved, clock):
    clock.advance(days=90, seconds=1)
    with pytest.raises(InputError, match="more than 90 days old"):
        agent.undo(moved[0].run_id)
    agent.refine()
    assert [(c.operation, c.targets) for c in agent.history("a")] == [
        ("merge_notes", ("b", "a")),
        ("supersede_note", ("a", "c")),
    ]
    assert "paris" not in repr([agent.history("a"), agent.refine_runs()]).lower()
    assert agent.refine_runs()[-1].changed == 2
    assert agent.restore("a").status == "live"


def test_what_cannot_be_undone_says_why(agent):
    agent.remember("### Next steps", id="a")
    with pytest.raises(InputError, match="was a dry run"):
        agent.undo(agent.refine(dry_run=True).run_id)
    with pytest.raises(InputError, match="never applied"):
        agent.undo(agent.refine().pending[0].plan_id)
    agent.erase(note_id="a")
    with pytest.raises(InputError, match="erasing is final"):
        agent.undo(last_change(agent, "a"))


def test_a_pin_set_after_a_merge_outlives_its_undo(agent):
    survivor = agent.remember("Mia rows and sails.", trust="host")
    agent.remember("Mia rows and sails.", pinned=True)
    run = agent.refine()
    agent.pin(survivor.id)
    agent.undo(run.run_id)
    assert agent.note(survivor.id).pinned


def test_an_undone_update_is_not_redone_on_the_notes_copy(agent):
    for text, at in (
        ("Lives in Paris", "2025-01-01"),
        ("Lives in Paris", "2025-06-01"),
        ("Lives in Rome", "2026-01-01"),
    ):
        agent.remember(text, at=at)
    agent.undo(agent.refine().run_id)
    again = agent.refine()
    assert (again.changed, again.waiting) == (0, 0)


def test_undoing_a_merge_does_not_bring_back_what_was_corrected_since(agent):
    survivor = agent.remember("Likes tea")
    agent.remember("Likes tea")
    run = agent.refine()
    agent.correct(survivor.id, "Prefers coffee")
    (left,) = agent.undo(run.run_id).skipped
    assert survivor.id in left.detail
    assert [note.text for note in agent.notes(status="live")] == ["Prefers coffee"]
