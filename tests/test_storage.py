"""Storage levels off: what is kept of cycles and of retired notes has a limit."""

import pytest
from helpers import found, sql

from memtend import InputError

CITIES = ("Ghent", "Turku", "Oslo", "Graz", "Porto", "Leeds")


def rows(db, table):
    return sql(db, f"SELECT count(*) FROM {table}")[0][0]


def move(agent, clock, number):
    note = agent.remember(f"The user lives in {CITIES[number % len(CITIES)]}.", at=clock.now)
    run = agent.refine()
    clock.advance(days=10)
    return note, run


@pytest.mark.parametrize("dry_run", [False, True])
def test_idle_cycles_leave_a_fixed_number_of_reports_and_push_out_none_that_can_be_undone(make_agent, dry_run):
    agent = make_agent(memory_consolidation={"idle_reports": 3})
    agent.remember("Mia rows."), agent.remember("Mia rows.")
    runs = [agent.refine().run_id, *(agent.refine(dry_run).run_id for _ in range(6))]
    assert [run.run_id for run in agent.refine_runs()][::-1] == [runs[0], *runs[-3:]]
    assert len(agent.undo(runs[0]).done) == 1


def test_reports_and_vectors_level_off_and_history_stays(make_agent, clock, db):
    agent = make_agent(memory_consolidation={"idle_reports": 3, "undo_days": 25, "retired_vector_days": 25})
    sizes, (first, _), (_, run) = [], move(agent, clock, 0), move(agent, clock, 1)
    for number in range(2, 14):
        move(agent, clock, number)
        sizes.append((rows(db, "runs"), rows(db, "vectors")))
    assert len(set(sizes[-6:])) == 1 and sizes[-1] <= (4, 4)
    assert [change.operation for change in agent.history(first.id)] == ["supersede_note"]
    assert found(agent, "Where does the user live?", as_of=first.at) == [first.id]
    assert agent.reembed() == 0
    with pytest.raises(InputError, match="more than 25 days old"):
        agent.undo(run.run_id)


def test_a_report_stays_while_its_plan_waits(make_agent, clock):
    agent = make_agent(memory_consolidation={"idle_reports": 1, "auto_apply": False})
    agent.remember("Mia rows."), agent.remember("Mia rows.")
    run = agent.refine()
    clock.advance(days=200)
    agent.refine(), agent.refine()
    assert [change.state for change in agent.changes(run.run_id)] == ["waiting"]
