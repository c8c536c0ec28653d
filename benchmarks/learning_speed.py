"""Times the four jobs on tools and skills with one run in each of many memories: at first, idle, and after one more."""

import argparse
import json
import random
import tempfile
import time
from pathlib import Path

from skill_flags import talk

from memtend import MemAgent

JOBS = ["toolbox", "skill_staleness", "promotion", "skill_review"]
TOOLS = [f"tool_{letter}" for letter in "abcdefghijklmnopqrst"]


def timed_cycle(agent: MemAgent) -> str:
    start = time.perf_counter()
    run = agent.refine(jobs=JOBS)
    return f"{time.perf_counter() - start:.2f} s, {run.changed} changed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used")
    parser.add_argument("--memories", type=int, default=5_000)
    count, chance = parser.parse_args().memories, random.Random(0)
    rows = (
        {"conversation_id": "c", "memory_id": f"user-{n}", "success": chance.random() < 0.8}
        | {"messages": talk(f"Request {n}", tuple(chance.sample(TOOLS, 6)))}
        for n in range(count)
    )
    options = {"embedder": None, "judge": None, "refine_cycle": True}
    with tempfile.TemporaryDirectory() as folder, MemAgent("shop", Path(folder, "memory.db"), **options) as agent:
        (path := Path(folder, "runs.jsonl")).write_text("".join(json.dumps(row) + "\n" for row in rows))
        agent.import_files(path)
        print(f"| {count:,} memories | memtend |\n|---|---|")
        print(f"| First cycle | {timed_cycle(agent)} |\n| No new calls | {timed_cycle(agent)} |")
        agent.record("new", talk("One more", tuple(TOOLS[:2])), success=True)
        print(f"| One new run | {timed_cycle(agent)} |")


if __name__ == "__main__":
    main()
