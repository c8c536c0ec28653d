"""A cycle that is killed at any point leaves whole changes only, and the next carries on at once."""

import json
import os
import signal
import subprocess
import sys

import pytest
from databases import is_postgres
from fakes import open_agent
from helpers import live, sql

from memtend.changes import apply, commit
from memtend.cycle import runner
from memtend.drafts import draft

pytestmark = pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")

BATCH = apply.CHANGES_PER_TRANSACTION
FACTS, COPIES = 10, BATCH + 20
# Where the child dies: after which call of which function, and how many merges are committed by then.
POINTS = {
    "planning": (draft.Draft, "propose", 5, 0),
    "inside the first transaction": (apply.Applier, "finish", 1, 0),
    "between transactions": (None, "progress", 2, BATCH),
    "inside the second transaction": (apply.Applier, "finish", 2, BATCH),
    "before the cursors are saved": (commit, "save_cursors", 1, COPIES),
    "before the report is closed": (runner.Cycle, "_status", 1, COPIES),
}


def die_in_a_cycle(db, point):
    owner, name, nth, _ = POINTS[point]
    calls = []

    def count():
        calls.append(None)
        if len(calls) == nth:
            os.kill(os.getpid(), signal.SIGKILL)

    if owner is None:
        open_agent(db).refine(progress=lambda task, *_: task == "Applying" and count())
    else:
        original = getattr(owner, name)
        setattr(owner, name, lambda *args, **options: (original(*args, **options), count())[0])
        open_agent(db).refine()


@pytest.mark.parametrize("point", POINTS)
def test_nothing_is_lost_or_half_applied(make_agent, db, tmp_path, point):
    texts = [f"Locker {number % FACTS} was opened." for number in range(FACTS + COPIES)]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    with make_agent() as agent:
        agent.import_files(tmp_path / "in.jsonl")

    assert subprocess.run([sys.executable, __file__, db, point], timeout=300).returncode == -signal.SIGKILL

    agent, committed = make_agent(), POINTS[point][3]
    assert is_postgres(db) or sql(db, "PRAGMA integrity_check") == [("ok",)]
    assert [note.text for note in agent.notes()] == texts
    [killed] = agent.refine_runs()
    journalled = {(c.change_id, *c.targets) for c in agent.changes(killed.run_id)}
    assert journalled == {(note.retired_by, note.id, note.replaced_by) for note in agent.notes(status="merged")}
    assert len(journalled) == committed
    assert sum(note.mentions for note in agent.notes(status="live")) == len(texts)

    agent.refine()
    assert [(run.status, run.changed) for run in agent.refine_runs()] == [
        ("done", COPIES - committed),
        ("failed", committed),
    ]
    assert live(agent) == texts[:FACTS]
    assert len(agent.undo(killed.run_id).done) == committed


if __name__ == "__main__":
    die_in_a_cycle(*sys.argv[1:])
