"""What the default models plan for the memories in examples/ and tests/golden/.

`python tests/golden_plans.py` writes the plans again. Read their diff before you commit it.
"""

import json
import re
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from fakes import FakeClock

from memtend import MemAgent

GOLDEN = Path(__file__).parent / "golden"
EXAMPLES = Path(__file__).parent.parent / "examples"
MEMORIES = {path.stem: path for path in (*sorted(GOLDEN.glob("*.jsonl")), *sorted(EXAMPLES.iterdir()))}
_RANDOM_ID = re.compile(r"\b[a-z]+-[0-9a-f]{12,}\b")


def plan_for(path, folder):
    """One line for each change. Ids are random and reasons hold scores, so both are left out."""
    clock = FakeClock(datetime(2026, 10, 1, tzinfo=UTC))
    with MemAgent("golden", db=Path(folder, "golden.db"), refine_cycle=True, clock=clock) as agent:
        if path.is_dir():
            findings = agent.tend(str(path)).findings
            lines = [_line(f"{f.kind} ({f.action})", [q.text for q in (f.note, *f.kept)]) for f in findings]
        elif path.stem.startswith("chat_"):
            for number, row in enumerate(map(json.loads, path.read_text(encoding="utf-8").splitlines())):
                said = [{"role": r, "content": row[r], "at": row["at"]} for r in ("assistant", "user") if r in row]
                agent.record(f"turn-{number}", said)
                agent.flush()
            lines = [_line(f"captured ({note.status})", [note.text]) for note in agent.notes()] + _previewed(agent)
        else:
            agent.import_files(path)
            lines = _previewed(agent)
    return "".join(f"{line}\n" for line in sorted(lines))


def _previewed(agent):
    run = agent.refine(dry_run=True)
    assert run.status == "done", run.to_dict()
    changes = agent.changes(run.run_id)
    return [_line(f"{c.job}: {c.operation} ({c.state})", [edit.text for edit in c.shown]) for c in changes]


def _line(what, texts):
    return _RANDOM_ID.sub("<id>", f"{what}: {json.dumps(texts, ensure_ascii=False)}")


if __name__ == "__main__":
    for name, memory in MEMORIES.items():
        with tempfile.TemporaryDirectory() as scratch:
            (GOLDEN / f"{name}.plan.txt").write_text(plan_for(memory, scratch), encoding="utf-8")
