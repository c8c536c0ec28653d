"""`memtend refine --due`. Its output ends up in logs and mail, so it shows counts and no change's text."""

import sys
from contextlib import closing
from typing import TYPE_CHECKING

from memtend.cli.options import Shared
from memtend.cli.output import plain, print_json, say
from memtend.cli.report import show_run
from memtend.cli.schedule_commands import open_as_scheduled
from memtend.errors import MemtendError, NotFoundError

if TYPE_CHECKING:
    from memtend.records.run import RefineRun

FAILED, TRY_AGAIN = 1, 75  # the second is EX_TEMPFAIL


def refine_due(shared: Shared, *, dry_run: bool, all_agents: bool) -> int:
    if not all_agents:
        shared.open().close()  # refuses a misspelled database or agent
        run = _run(shared.agent_id, shared, dry_run)
        print_json(run) if shared.json else show_run(run)
        return _exit_code(run)
    runs: dict[str, RefineRun] = {}
    codes = {0}
    for agent_id in _scheduled_agents(shared):
        try:
            run = runs[agent_id] = _run(agent_id, shared, dry_run)
        except MemtendError as error:  # one agent must not keep the others from their cycles
            print(plain(f"memtend: agent {agent_id}: {error}"), file=sys.stderr)
            codes.add(FAILED)
            continue
        codes.add(_exit_code(run))
        if not shared.json:
            say((f"Agent {agent_id}", "bold"))
            show_run(run)
    if shared.json:
        print_json(runs)
    return FAILED if FAILED in codes else max(codes)


def _run(agent_id: str, shared: Shared, dry_run: bool) -> "RefineRun":
    with open_as_scheduled(agent_id, shared.db) as agent:
        return agent.refine_due(dry_run)


def _exit_code(run: "RefineRun") -> int:
    from memtend.cycle.runner import BUSY

    if run.status == "failed" or any(job.errors for job in run.jobs):
        return FAILED
    return TRY_AGAIN if run.detail == BUSY else 0


def _scheduled_agents(shared: Shared) -> list[str]:
    from memtend.store.database import Database
    from memtend.store.schedules import find_schedules

    if shared.is_new:
        raise NotFoundError(f"there is no database at {shared.db}; name one with --db")
    with closing(Database(shared.db)) as db, db.read() as connection:
        found = [schedule.agent_id for schedule in find_schedules(connection)]
    if not found:
        raise NotFoundError("no agent has a schedule; give one with `memtend schedule`")
    return found
