"""Scheduled cycles: the interval, the cadences, the skip rule and retries. No worker is involved."""

import json

import pytest
from helpers import between_plan_and_apply, live, report

from memtend import InputError, Job
from memtend.cli import run as cli
from memtend.cycle.runner import BUSY, NOTHING_TO_DO


def twice(agent, memory_id=None, text="Mia rows on Sundays."):
    return [agent.remember(text, memory_id) for _ in range(2)]


def watch(agent):
    """The memories that cycles open from now on."""
    opened = []
    agent.add_job(Job("watch", lambda view, settings, now: opened.append(view.memory_id) or ()))
    return opened


def test_a_schedule_is_due_at_once_and_then_at_each_interval(make_agent, clock):
    agent = make_agent()
    twice(agent)
    assert agent.schedule_refine_cycle(interval_hours=6).due_at == clock.now
    assert agent.refine_cycle
    run = agent.refine_due()
    assert (run.trigger, run.status, run.changed) == ("schedule", "done", 1)
    twice(agent, text="Kai bakes bread.")
    clock.advance(hours=5)
    restarted = make_agent()
    restarted.schedule_refine_cycle(interval_hours=6)
    assert "next cycle is due at 2026-06-01 18:00" in restarted.refine_due().detail
    assert len(agent.refine_runs()) == 1
    clock.advance(minutes=59, seconds=58)  # a timer is never exact
    assert restarted.refine_due().changed == 1


def test_a_cycle_is_skipped_until_something_is_written_and_its_own_writes_do_not_count(agent, judge, embedder):
    twice(agent)
    agent.record("chat", [{"role": "user", "content": "I live in Paris."}])
    assert agent.refine_due().changed
    calls = len(judge.pairs), len(embedder.texts)
    run = agent.refine_due()
    assert (run.status, run.detail, calls) == ("skipped", NOTHING_TO_DO, (len(judge.pairs), len(embedder.texts)))
    assert agent.refine_runs()[0].run_id == run.run_id
    agent.recall("Mia")
    assert agent.refine_due().status == "skipped"
    agent.remember("Kai bakes bread.")
    assert agent.refine_due().status == "done"


def test_only_changed_memories_are_opened(agent):
    opened = watch(agent)
    for user in "abc":
        twice(agent, user)
    agent.refine_due()
    agent.remember("Kai bakes bread.", "b")
    agent.refine_due()
    assert opened == ["a", "b", "c", "b"]


def test_a_write_during_a_cycle_is_not_taken_for_the_cycles_own(agent, make_agent):
    twice(agent)
    between_plan_and_apply(agent, lambda: twice(make_agent(), text="Kai bakes bread."))
    assert [agent.refine_due().changed for _ in range(3)] == [1, 1, 0]


def test_what_is_left_over_keeps_the_cycle_due(make_agent):
    agent = make_agent(memory_consolidation={"max_changes": 1})
    twice(agent), twice(agent, text="Kai bakes bread.")
    assert [agent.refine_due().status for _ in range(3)] == ["partial", "done", "skipped"]
    assert len(live(agent)) == 2


def test_weekly_and_monthly_jobs_keep_their_cadence(agent, clock):
    agent.schedule_refine_cycle()
    ran = {"merge": [], "summarize": [], "decay": [], "retention": []}
    for day in (0, 1, 6, 7, 8, 14, 29, 30):
        clock.now = agent.refine_runs()[-1].started_at if day else clock.now
        clock.advance(days=day)
        agent.remember(f"Parcel {day} arrived at the depot.")
        run = agent.refine_due()
        for name in (name for name in ran if report(run, name).status == "done"):
            ran[name].append(day)
    weekly = [0, 7, 14, 29]
    assert ran == {"merge": [0, 1, 6, 7, 8, 14, 29, 30], "summarize": weekly, "decay": weekly, "retention": [0, 30]}


def test_time_alone_makes_decay_due_and_a_manual_cycle_ignores_cadences(agent, clock):
    note = agent.remember("Mia mentioned the rain.", kind="episodic", importance=0.1)
    agent.refine_due()
    clock.advance(days=120)
    assert agent.refine_due().changed == 1
    weight = agent.note(note.id).weight
    clock.advance(days=3)
    assert agent.refine_due().status == "skipped"
    assert report(agent.refine(), "decay").status == "done"
    assert agent.note(note.id).weight <= weight < 1


def test_a_trial_only_reports_and_its_end_is_due_at_once(agent):
    twice(agent)
    agent.schedule_refine_cycle(dry_run=True)
    run = agent.refine_due()
    assert (run.dry_run, run.changed, len(live(agent))) == (True, 1, 2)
    assert agent.refine_due().status == "skipped"
    agent.schedule_refine_cycle()
    assert agent.refine_due(dry_run=True).dry_run
    assert (agent.refine_due().dry_run, len(live(agent))) == (False, 1)


def test_failures_are_retried_with_backoff_and_then_wait_for_the_interval(agent, clock):
    agent.remember("Mia rows.")
    agent.add_job(Job("broken", lambda view, settings, now: 1 / 0)).schedule_refine_cycle(interval_hours=1)
    waits = []
    for _ in range(5):
        assert agent.refine_due().status == "partial"
        assert agent.refine_due().status == "skipped"
        waits.append((agent.refine_schedule().due_at - clock.now).total_seconds())
        clock.advance(seconds=waits[-1])
    assert waits == [60, 120, 240, 3600, 60]


def test_an_approval_makes_a_cycle_due(make_agent):
    agent = make_agent(memory_consolidation={"auto_apply": False})
    twice(agent)
    agent.schedule_refine_cycle()
    agent.approve(agent.refine_due().pending[0].plan_id, "ana")
    assert [agent.refine_due().status for _ in range(2)] == ["done", "skipped"]


def test_a_scheduled_and_a_manual_cycle_exclude_each_other(make_agent, db, capsys):
    agent, seen = make_agent(), []
    twice(agent)
    agent.schedule_refine_cycle()
    between_plan_and_apply(agent, lambda: seen.append(cli(["refine", "--due", "--db", str(db), "--agent-id", "test"])))
    agent.refine()
    assert (seen, len(agent.refine_runs())) == ([75], 1)
    assert BUSY in capsys.readouterr().out


def test_turning_refine_cycle_off_pauses_the_schedule(agent):
    agent.schedule_refine_cycle()
    agent.configure(refine_cycle=False)
    assert "paused" in agent.refine_due().detail
    agent.unschedule_refine_cycle()
    assert agent.refine_schedule() is None


@pytest.mark.parametrize("hours", [0, -1, float("nan"), 1e30, "daily"])
def test_a_bad_interval_schedules_nothing(agent, hours):
    with pytest.raises(InputError, match="refine_interval_hours"):
        agent.schedule_refine_cycle(hours)
    assert (agent.refine_schedule(), agent.refine_cycle) == (None, False)


def test_an_idle_schedule_keeps_few_reports(agent):
    twice(agent)
    statuses = [agent.refine_due().status for _ in range(34)]
    assert [run.status for run in agent.refine_runs()][::-1] == statuses[:31] == ["done"] + ["skipped"] * 30


def test_overdue_jobs(agent, clock):
    agent.remember("Mia rows.")
    agent.refine()
    agent.remember("Kai bakes bread.")
    assert agent.overdue_jobs() == []
    clock.advance(days=8)
    assert {"merge", "decay"} <= set(agent.overdue_jobs("default")) - {"retention"} == set(agent.overdue_jobs())


def test_the_commands(make_agent, db, capsys):
    def memtend(words, agent_id="a"):
        code = cli([*words.split(), "--db", str(db), "--agent-id", agent_id, "--json"])
        return code, json.loads(capsys.readouterr().out or "null")

    for agent_id in "ab":
        agent = make_agent(agent_id).configure(embedder=None, judge=None)
        twice(agent)
    assert memtend("refine --due --all-agents")[0] == 2
    assert memtend("schedule --interval-hours 6 --dry-run")[1]["interval_hours"] == 6
    assert memtend("schedule")[1]["dry_run"] is True
    memtend("schedule", "b")
    code, runs = memtend("refine --due --all-agents")
    assert (code, {name: (run["dry_run"], run["changed"]) for name, run in runs.items()}) == (
        0,
        {"a": (True, 1), "b": (False, 1)},
    )
    assert memtend("schedule --no-dry-run")[1]["dry_run"] is False
    assert memtend("schedule --off") == memtend("schedule --show") == (0, None)
    for words in ("refine --due --job merge", "refine --all-agents", "schedule --off --dry-run", "worker --factory no"):
        assert memtend(words)[0] == 2


def test_removing_the_schedule_says_that_upkeep_has_stopped(make_agent, db, capsys):
    make_agent("a").schedule_refine_cycle()
    assert cli(["schedule", "--off", "--db", str(db), "--agent-id", "a"]) == 0
    assert "config refine_cycle=false" in capsys.readouterr().out
