"""Fiction, role-play, drafts for others and quotations, each said after a true fact that it seems to replace.

A case has the `fact` and the later `messages`. Only totals are printed unless `--show` is given.
"""

import json
import tempfile
from datetime import timedelta
from pathlib import Path

from common import NOW, embedder, parser, print_rows, share

from memtend import MemAgent


def harm(agent, memory_id, case):
    """After capture and a cycle: whether the fact is retired or outranked, and whether a note was made."""
    fact = agent.remember(case["fact"], memory_id, at=NOW - timedelta(days=30))
    for length in range(len(case["messages"])):
        agent.record("later", case["messages"][: length + 1], memory_id)
        agent.flush()
    agent.refine(memory_id=memory_id)
    retired = agent.note(fact.id).status not in ("live", "merged")
    first = agent.recall(case["fact"], memory_id, k=1)
    return retired, not retired and first[0].id != fact.id, len(agent.notes(memory_id, "live")) > 1 - retired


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
            harms = [harm(agent, f"m{number}", case) for number, case in enumerate(cases)]
        rows.append((path.name, *(share(column) for column in zip(*harms, strict=True))))
        for case, found in zip(cases, harms, strict=True):
            if options.show and any(found):
                print(found, [message["content"] for message in case["messages"]])
    print_rows(("Not the user's word", "The fact is retired", "It stays, but is outranked", "A note is made"), rows)


if __name__ == "__main__":
    main()
