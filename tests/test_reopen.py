"""A rejection can be taken back."""

from datetime import timedelta

import pytest
from helpers import live, waiting

from memtend import InputError, Job, retire
from memtend.cli import run

KEYS = "Locker 7 holds the spare keys."


@pytest.fixture
def rejected(agent):
    agent.configure(memory_consolidation={"auto_apply": False})
    for _ in range(2):
        agent.remember(KEYS)
    agent.refine()
    [change] = agent.reject(waiting(agent)[0].plan_id, "ana").done
    return change


def test_a_reopened_change_waits_once_and_can_be_approved(agent, rejected):
    agent.refine()
    assert [change.state for change in agent.reopen(rejected.plan_id, "bo").done] == ["waiting"]
    assert agent.reopen(rejected.plan_id, "bo").done == []
    agent.refine()
    assert [(change.change_id, change.approver) for change in waiting(agent)] == [(rejected.change_id, None)]
    agent.approve(rejected.change_id, "cy")
    assert live(agent) == [KEYS]
    assert not agent.undo(rejected.change_id).skipped and live(agent) == [KEYS] * 2


def test_the_journal_keeps_who_rejected_and_who_reopened(agent, rejected):
    agent.reopen(rejected.change_id, "bo")
    entry = agent.history(rejected.targets[0])[-1]
    assert (entry.operation, entry.approver, entry.reason) == ("reopen", "bo", "it takes back a rejection by ana")
    with pytest.raises(InputError, match="reject the change again"):
        agent.undo(entry.change_id)
    agent.erase("default")
    assert KEYS not in "".join(agent.export())


def test_one_that_no_longer_fits_is_planned_afresh(agent, rejected):
    for note_id in rejected.targets:
        agent.pin(note_id)
        agent.unpin(note_id)
    agent.refine()
    assert waiting(agent) == []
    agent.reopen(rejected.change_id)
    agent.refine()
    [fresh] = waiting(agent)
    assert fresh.change_id != rejected.change_id and set(fresh.targets) == set(rejected.targets)


def test_another_rejection_of_the_same_note_stands(agent):
    note = agent.remember(KEYS)

    def plan(view, settings, now):
        yield retire("suppress_note", view.memory.get(note.id), "suppressed", "a test", now, waits=True)

    def propose(name):
        agent.add_job(Job(name, plan)).refine(jobs=name)
        return waiting(agent)

    [first] = propose("first")
    agent.reject(first.change_id)
    agent.remember("Locker 8 is empty.")
    assert propose("refused") == []
    with agent._store.write() as transaction:  # as an edit would, which a note's version also shows
        transaction.memory("default").allow(first.refusals)
    agent.reject(propose("second")[0].change_id)
    agent.reopen(first.change_id)
    with agent._store.read() as transaction:
        assert list(transaction.refusals("default")) == first.refusals


@pytest.mark.parametrize("loss", ["erased", "expired"])
def test_one_without_its_text_stays_rejected_and_says_why(agent, rejected, clock, loss):
    if loss == "erased":
        agent.erase(note_id=rejected.targets[0])
    else:
        clock.now += timedelta(days=100)
        agent.refine()
    outcome = agent.reopen(rejected.change_id)
    assert outcome.done == [] and loss in outcome.skipped[0].detail and waiting(agent) == []


def test_what_was_not_rejected_is_refused(agent, rejected):
    agent.reopen(rejected.change_id)
    agent.approve(rejected.change_id)
    with pytest.raises(InputError, match="nothing to reopen"):
        agent.reopen(rejected.change_id)


def test_the_command(agent, rejected, db, capsys):
    command = ["reopen", rejected.change_id, "--db", str(db), "--agent-id", "test"]
    assert run([*command, "--memory-id", "ben"]) and waiting(agent) == []
    assert not run(command) and len(waiting(agent)) == 1
    assert "Reopened 1 change" in capsys.readouterr().out
