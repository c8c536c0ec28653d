"""One agent's memories, shared out among workers."""

from contextlib import suppress

import pytest
from databases import sql
from helpers import live, report

from memtend import Job
from memtend.cycle import sharding
from memtend.errors import LeaseLostError
from memtend.store.workers import beat

USERS = [f"user-{number}" for number in range(6)]


@pytest.fixture
def pair(make_agent, monkeypatch):
    """A leader and a helper. Each calls `actions[memory_id]`, once, when it plans that memory."""
    monkeypatch.setattr(sharding, "SMALLEST_SHARE", 2)
    actions, opened = {}, {"leader": [], "helper": []}

    def open_as(role):
        def plan(view, settings, now):
            opened[role].append(view.memory_id)
            actions.pop(view.memory_id, lambda: None)()
            return ()

        return make_agent().add_job(Job("meanwhile", plan))

    leader, helper = map(open_as, opened)
    for user in USERS * 2:
        leader.remember("Mia rows.", user)
    beat(leader._store.db, "another-worker", 600)
    return leader, helper, actions, opened


def test_two_workers_fill_one_report_and_open_each_memory_once(pair, db):
    leader, helper, actions, opened = pair
    actions["user-0"] = helper.join_refine_cycle
    run = leader.refine_due()
    assert opened == {"leader": USERS[:2], "helper": USERS[2:]}
    assert (run.status, run.changed, len(leader.refine_runs())) == ("done", 6, 1)
    assert sql(db, "SELECT * FROM shares") == []
    assert (helper.join_refine_cycle(), leader.refine_due().status) == (0, "skipped")
    assert len(leader.undo(run.run_id).done) == 6


def test_all_shares_together_keep_to_the_limits(pair):
    leader, helper, actions, _ = pair
    leader.configure(memory_consolidation={"max_changes": 4})
    actions["user-0"] = helper.join_refine_cycle
    run = leader.refine_due()
    assert (run.status, run.changed, report(run, "merge").remaining) == ("partial", 4, 2)
    assert leader.refine_due().changed == 2


def test_the_share_of_a_helper_that_stopped_is_done_again(pair):
    leader, helper, actions, opened = pair

    def stop():
        raise KeyboardInterrupt

    def help_and_stop():
        with suppress(KeyboardInterrupt):
            helper.join_refine_cycle()

    actions |= {"user-0": help_and_stop, "user-3": stop}
    assert leader.refine_due().changed == 6
    assert opened == {"leader": ["user-0", "user-1", "user-3", "user-4", "user-5"], "helper": ["user-2", "user-3"]}


def test_a_helper_with_other_models_stays_out(pair, make_agent):
    leader, _, actions, opened = pair
    actions["user-0"] = make_agent(judge=None).add_job(Job("meanwhile", lambda *_: ())).join_refine_cycle
    leader.refine_due()
    assert opened["leader"] == USERS


def test_when_the_run_is_taken_over_its_helper_cannot_commit(pair, make_agent, db):
    leader, helper, actions, _ = pair

    def take_over():
        sql(db, "UPDATE leases SET expires = 0 WHERE memory_id = ''")
        make_agent().refine(jobs="decay")

    def help_in_vain():
        with pytest.raises(LeaseLostError):
            helper.join_refine_cycle()
        seen.append("fenced")

    seen = []
    actions |= {"user-0": help_in_vain, "user-2": take_over}
    with pytest.raises(LeaseLostError):
        leader.refine_due()
    assert (seen, [len(live(leader, user)) for user in USERS]) == (["fenced"], [2] * 6)


def test_a_helpers_error_reaches_the_report_without_its_text(pair):
    leader, helper, actions, _ = pair
    actions |= {"user-0": helper.join_refine_cycle, "user-4": lambda: int("Mia rows.")}
    [error] = report(leader.refine_due(), "meanwhile").errors
    assert (error.memory_id, error.message) == ("user-4", "ValueError")
