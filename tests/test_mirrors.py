"""A mirror stays apart from the agent's own notes, and its history says only what its source really got."""

import json

import pytest
from foreign import tree, write_files
from helpers import approve_all, live, sql, waiting

from memtend.tending import SourceError

BEES, OBOE = "Ana keeps bees.", "Bo plays the oboe."
TWICE = {"a.md": f"- {BEES}\n- {OBOE}\n- {BEES}\n"}


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path / "theirs", TWICE)


def imported(agent, folder):
    (file := folder.parent / "in.jsonl").write_text(json.dumps({"text": BEES}))
    agent.import_files(file)


OWN = {
    "remember": lambda agent, _: agent.remember(BEES),
    "import": imported,
    "record": lambda agent, _: agent.record("chat", [{"role": "user", "content": "I live in Ghent."}]),
    "set_attribute": lambda agent, _: agent.set_attribute("Ana", "hobby", "bees"),
}


def test_a_run_whose_plan_was_approved_can_be_undone(agent, folder):
    before, run_id = tree(folder), agent.tend(folder).run_id
    approve_all(agent)
    assert tree(folder) != before
    assert (len(agent.undo(run_id).done), tree(folder)) == (1, before)


def test_a_previews_plans_can_be_approved_in_any_order(agent, tmp_path):
    lines = ["[2026-01-01] Teo lives in Ghent."] * 2 + ["[2026-03-01] Teo now lives in Turku."]
    agent.tend(folder := write_files(tmp_path / "theirs", {"a.md": "".join(f"- {line}\n" for line in lines)}))
    assert [len(agent.approve(change.change_id).done) for change in reversed(waiting(agent))] == [1, 1]
    assert tree(folder) == {"a.md": f"- {lines[-1]}\n".encode()}


def test_a_plain_cycle_leaves_a_mirror_to_tend(agent, folder):
    agent.reject(agent.tend(write_files(folder, {"b.md": "- (rank 0.91, hits 0)\n"})).pending[-1].plan_id)
    for run in (agent.refine(dry_run=True), agent.refine(), agent.refine_due()):
        assert (run.changed, run.waiting) == (0, 0)
    assert "which only `tend` changes" in agent.refine(memory_id="default").detail
    assert agent.overdue_jobs("default") == []
    assert len(agent.tend(folder, apply=True).of(None, "written")) == 1


@pytest.mark.parametrize("how", OWN)
def test_a_mirror_makes_room_for_the_agents_own_notes(agent, folder, how):
    before, run_id = tree(folder), agent.tend(folder, apply=True).run_id
    agent.erase(note_id=next(note.id for note in agent.notes() if note.text == OBOE))
    OWN[how](agent, folder)
    assert sorted(agent.memories()) == ["default", "default@2"]
    assert not any(note.data.get("reach") or note.status != "live" for note in agent.notes())
    assert len(agent.notes()) <= 1 and agent.refine().changed <= 1
    assert [notice.kind for notice in agent.tend(folder).notices if notice.kind == "erased"] == ["erased"]
    assert live(agent, "default@2") == [BEES]
    assert (agent.undo(run_id).skipped, tree(folder)) == ([], before)


def test_in_a_memory_that_an_earlier_release_shared_neither_side_changes_the_other(agent, folder, monkeypatch):
    agent.tend(folder)
    with monkeypatch.context() as patch:
        patch.setattr("memtend.changes.mirror_names.make_room", lambda *_: None)
        agent.remember(OBOE, pinned=True), agent.remember("Cy rows."), agent.remember("Cy rows.")
    agent.remember("Di sails.")
    assert (agent.memories(), agent.refine().changed) == (["default"], 1)
    agent.tend(folder, apply=True)
    assert sorted(tree(folder)["a.md"].decode().splitlines()) == [f"- {BEES}", f"- {OBOE}"]
    agent.tend(folder)  # withdraws its offer to cut the line that has gone
    assert sorted(live(agent)) == [BEES, OBOE, OBOE, "Cy rows.", "Di sails."]


@pytest.mark.parametrize("approved", [True, False])
def test_a_change_that_its_source_did_not_get_is_not_shown_as_applied(agent, folder, db, monkeypatch, approved):
    def fail(_):
        raise OSError(28, "No space left on device")

    before = tree(folder)
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", fail)
        if approved:
            outcome = agent.approve(agent.tend(folder).pending[0].plan_id)
            assert (outcome.done, [change.state for change in outcome.skipped]) == ([], ["unwritten"])
        else:
            with pytest.raises(SourceError, match="No space"):
                agent.tend(folder, apply=True)
            assert agent.refine_runs()[0].changed == 0
    [change] = agent.changes(agent.refine_runs()[0].run_id)
    assert (change.state, tree(folder)) == ("unwritten", before) and "--apply finishes" in change.detail
    agent.tend(folder, apply=True)
    assert [(c.state, c.detail) for c in agent.changes(change.run_id)] == [("applied", None)]
    assert tree(folder) != before and sql(db, "SELECT 1 FROM changes WHERE state = 'unwritten'") == []


@pytest.mark.parametrize("tended_meanwhile", [False, True])
@pytest.mark.parametrize("again", ["undo", "restore"])
def test_an_undo_that_the_source_refused_can_be_tried_again(agent, tmp_path, again, tended_meanwhile):
    folder = write_files(tmp_path / "theirs", TWICE | {"b.md": "- Cy rows.\n"})
    before, run_id = tree(folder), agent.tend(folder, apply=True).run_id
    [copy] = agent.notes(status="merged")
    (folder / "a.md").rename(tmp_path / "away.md")
    outcome = agent.undo(run_id)
    assert outcome.done == [] and "deleted or renamed" in outcome.skipped[0].detail
    assert (agent.changes(run_id)[0].state, agent.note(copy.id).status) == ("applied", "merged")
    with pytest.raises(SourceError, match="deleted or renamed"):
        agent.restore(copy.id)
    if tended_meanwhile:
        agent.tend(folder)
    (tmp_path / "away.md").rename(folder / "a.md")
    if tended_meanwhile and again == "undo":
        assert "archived by now" in agent.undo(run_id).skipped[0].detail
    agent.undo(run_id) if again == "undo" and not tended_meanwhile else agent.restore(copy.id)
    assert tree(folder) == before


def test_a_note_that_its_owner_removed_cannot_be_restored_from_here(agent, folder):
    agent.tend(folder)
    (folder / "a.md").write_text(f"- {BEES}\n")
    agent.tend(folder)
    with pytest.raises(SourceError, match="removed or rewritten in its source"):
        agent.restore(agent.notes(status="archived")[0].id)


def test_a_bullet_that_only_separates_is_no_certain_repeat(agent, tmp_path):
    folder = write_files(tmp_path / "theirs", {"a.md": f"- {BEES}\n- ***\n- {OBOE}\n- ***\n- Cy rows.\n"})
    before = tree(folder)
    agent.tend(folder, apply=True)
    assert tree(folder) == before
