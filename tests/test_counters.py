"""With refine_cycle off, counters start parts of the cycle in the background."""

import threading
from dataclasses import replace
from itertools import count

from helpers import between_plan_and_apply, live

CONSOLIDATION = ["entities", "stated_facts", "merge", "propagation"]
_ids = count()


def turns(agent, number):
    pair = [{"role": "user", "content": "Hello?"}, {"role": "assistant", "content": "Hello."}]
    agent.record(f"chat-{next(_ids)}", pair * number)


def counted(agent):
    agent.flush()
    return [[job.name for job in run.jobs] for run in agent.refine_runs() if run.trigger == "counter"][::-1]


def test_every_twentieth_turn_consolidates_across_restarts(make_agent):
    with make_agent() as agent:
        agent.remember("Mia rows."), agent.remember("Mia rows.")
        turns(agent, 19)
        assert counted(agent) == []
    agent = make_agent()
    turns(agent, 1)
    assert counted(agent) == [[*CONSOLIDATION, "persona_learning"]]
    assert live(agent) == ["Mia rows."]
    turns(agent, 19)
    assert len(counted(agent)) == 1
    turns(agent, 1)
    assert len(counted(agent)) == 2


def test_a_day_counts_as_much_as_twenty_turns(make_agent, clock):
    agent = make_agent(memory_consolidation={"persona_every_hours": 48})
    turns(agent, 1)
    clock.advance(hours=24)
    turns(agent, 1)
    assert counted(agent) == [CONSOLIDATION]


def test_runs_with_tools_start_promotion(make_agent):
    agent = make_agent(memory_consolidation={"promotion_every_runs": 3})
    call = {"id": "1", "type": "function", "function": {"name": "search", "arguments": "{}"}}
    for number in range(3):
        assert counted(agent) == []
        for _ in range(2):  # sending it again counts nothing
            agent.record(f"run-{number}", [{"role": "assistant", "content": None, "tool_calls": [call]}])
    assert counted(agent) == [["promotion"]]


def test_refine_cycle_turns_the_counters_off(make_agent):
    agent = make_agent(refine_cycle=True)
    turns(agent, 25)
    assert counted(agent) == []


def test_a_count_that_meets_a_running_cycle_is_kept(make_agent):
    agent, other = make_agent(), make_agent()
    agent.remember("Mia rows.")
    between_plan_and_apply(agent, lambda: (turns(other, 20), other.flush()))
    agent.refine()
    assert counted(other) == []
    turns(other, 1)
    assert len(counted(other)) == 1


def test_neither_record_nor_recall_waits_for_the_cycle(agent):
    started, go_on = threading.Event(), threading.Event()

    def slow(view, settings, now):
        started.set()
        go_on.wait(300)
        return ()

    agent._jobs = tuple(replace(job, plan=slow) if job.name == "merge" else job for job in agent._jobs)
    note = agent.remember("Mia rows.")
    turns(agent, 20)
    assert started.wait(300)
    turns(agent, 20)
    assert agent.recall("Mia")[0].id == note.id
    assert agent.refine_runs()[0].status == "running"
    go_on.set()
    assert len(counted(agent)) == 2
