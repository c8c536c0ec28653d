"""The retention job plans what to forget, and forgets nothing without a named person."""

import json

import pytest
from helpers import approve_all, between_plan_and_apply, found, statuses, waiting

from memtend import InputError


def proposals(agent):
    agent.refine()
    return {change.targets[0]: (change.operation, change.rule) for change in waiting(agent)}


def old_output(agent, **options):
    return agent.remember(
        "The build took 41 s.", **{"id": "out", "category": "tool_output", "at": "2026-01-01"} | options
    )


def test_fragments_are_proposed_for_a_suppression_that_can_be_reversed(agent):
    texts = ["tar -xzf bundle.tgz && cd bundle", "### Next steps", "(rank 0.91, hits 0)", "Imke wants invoices as PDF."]
    for number, text in enumerate(texts, 1):
        agent.remember(text, id=f"m{number}")
    assert proposals(agent) == dict.fromkeys(["m1", "m2", "m3"], ("suppress_note", "fragment"))
    assert set(statuses(agent).values()) == {"live"}
    approve_all(agent)
    assert found(agent, "bundle steps rank invoices") == ["m4"]
    agent.restore("m1")
    assert (found(agent, "bundle", k=1), proposals(agent)) == (["m1"], {})


def test_a_passing_state_expires_and_a_lasting_one_stays(agent):
    agent.remember("The upload is 40% done right now.", id="m1", at="2026-02-01")
    agent.remember("Oskar is left-handed.", id="m2", at="2026-02-01")
    agent.remember("Imke is on hold right now.", id="recent")
    assert proposals(agent) == {"m1": ("suppress_note", "passing_state")}


def test_tool_output_is_proposed_after_thirty_days(agent, clock):
    old_output(agent, at=clock.now)
    clock.advance(days=30)
    assert proposals(agent) == {}
    clock.advance(hours=1)
    assert proposals(agent) == {"out": ("archive_note", "tool_output")}


def test_a_faded_note_is_proposed_after_sixty_days_in_the_store(agent, clock):
    agent.remember("Kai lost a glove.", id="e", kind="episodic", at="2020-01-01")
    clock.advance(days=60)
    assert proposals(agent) == {}
    clock.advance(days=1)
    assert proposals(agent) == {"e": ("archive_note", "faded")}


def test_pinned_notes_and_the_sources_of_live_summaries_are_spared(agent, tmp_path):
    old_output(agent, id="pinned", pinned=True)
    agent.remember("The tests took 9 s.", id="cited", category="tool_output", at="2026-01-01")
    (tmp_path / "in.jsonl").write_text(
        json.dumps({"text": "Builds are quick.", "id": "sum", "derived_from": ["cited"]})
    )
    agent.import_files(tmp_path / "in.jsonl")
    assert proposals(agent) == {}
    agent.erase(note_id="sum")
    assert list(proposals(agent)) == ["cited"]


def test_a_plan_needs_a_named_person(agent):
    old_output(agent)
    [entry] = agent.refine().pending
    for name in (None, " "):
        with pytest.raises(InputError, match="person"):
            agent.approve(entry.plan_id, name)
    assert statuses(agent) == {"out": "live"}


@pytest.mark.parametrize("save", [lambda agent: agent.recall("build"), lambda agent: agent.pin("out")])
def test_a_recall_or_a_pin_since_planning_stops_the_deletion(agent, save):
    old_output(agent)
    agent.refine()
    save(agent)
    assert (approve_all(agent), statuses(agent)) == ([], {"out": "live"})


def test_a_deleted_note_is_archived_for_thirty_days_and_then_purged_with_its_copies(agent, clock, tmp_path):
    old_output(agent)
    old_output(agent, id="copy")
    (tmp_path / "backup.jsonl").write_text("".join(agent.export()))
    agent.refine()
    [change] = approve_all(agent)
    assert "purged for good" in change.reason
    clock.advance(days=30)
    agent.refine()
    assert (statuses(agent), found(agent, "build")) == ({"out": "archived", "copy": "merged"}, [])
    clock.advance(days=1)
    run = agent.refine()
    assert agent.notes() == []
    assert "41 s" not in "".join(agent.export())
    with pytest.raises(InputError, match="purging is final"):
        agent.undo(run.run_id)
    assert agent.import_files(tmp_path / "backup.jsonl").added == 0


def test_a_note_restored_while_its_purge_is_planned_stays(agent, clock):
    old_output(agent)
    agent.refine()
    approve_all(agent)
    clock.advance(days=31)
    between_plan_and_apply(agent, lambda: agent.restore("out"))
    agent.refine()
    assert (statuses(agent), proposals(agent)) == ({"out": "live"}, {})


def test_an_advance_approval_covers_one_rule_and_is_journalled_under_its_giver(agent):
    old_output(agent)
    agent.remember("### Next steps", id="junk")
    agent.approve_rule("tool_output", "ana")
    assert list(proposals(agent)) == ["junk"]
    assert [(entry.state, entry.approver) for entry in agent.history("out")] == [("applied", "ana")]
    assert agent.approved_rules() == {"tool_output": "ana"}


def test_an_advance_approval_that_is_revoked_during_the_cycle_does_not_count(agent):
    old_output(agent)
    agent.approve_rule("tool_output", "ana")
    between_plan_and_apply(agent, lambda: agent.revoke_rule("tool_output", "ana"))
    assert list(proposals(agent)) == ["out"]
    assert (statuses(agent), agent.approved_rules()) == ({"out": "live"}, {})


def test_an_advance_approval_spares_a_note_recalled_during_the_cycle(agent):
    old_output(agent)
    agent.approve_rule("tool_output", "ana")
    between_plan_and_apply(agent, lambda: agent.recall("build"))
    agent.refine()
    assert statuses(agent) == {"out": "live"}
