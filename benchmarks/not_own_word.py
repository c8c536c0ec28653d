"""What becomes of a stored fact when later messages seem to replace it.

A case has the `fact` and the later `messages`. In a file of fiction, role-play, drafts and quotations the fact should
stay first. In a file of controls, which are real updates, it should not. `--show` prints each case with its outcome.
"""

import json
import tempfile
from datetime import timedelta
from itertools import compress
from pathlib import Path

from common import NOW, embedder, parser, print_rows, share

from memtend import MemAgent

COLUMNS = ("The fact is retired", "It stays, but is outranked", "It stays first", "A note is made")


def outcome(agent, memory_id, case):
    """The columns that hold after capture and a cycle."""
    fact = agent.remember(case["fact"], memory_id, at=NOW - timedelta(days=30))
    for length in range(len(case["messages"])):
        agent.record("later", case["messages"][: length + 1], memory_id)
        agent.flush()
    agent.refine(memory_id=memory_id)
    retired = agent.note(fact.id).status not in ("live", "merged")
    first = not retired and agent.recall(case["fact"], memory_id, k=1)[0].id == fact.id
    return retired, not (retired or first), first, len(agent.notes(memory_id, "live")) > 1 - retired


def main():
    options = parser(__doc__, data=False)
    options.add_argument("files", type=Path, nargs="+", help="JSON Lines, one case on each")
    options = options.parse_args()
    rows = []
    for path in options.files:
        cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
        with (
            tempfile.TemporaryDirectory() as folder,
            MemAgent(
                "benchmark", Path(folder, "memory.db"), clock=lambda: NOW, embedder=embedder(), refine_cycle=True
            ) as agent,
        ):
            outcomes = [outcome(agent, f"m{number}", case) for number, case in enumerate(cases)]
        rows.append((path.name, *(share(column) for column in zip(*outcomes, strict=True))))
        for case, found in zip(cases, outcomes, strict=True):
            if options.show:
                print("; ".join(compress(COLUMNS, found)), [message["content"] for message in case["messages"]])
    print_rows(("Cases", *COLUMNS), rows)


if __name__ == "__main__":
    main()
