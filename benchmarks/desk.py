"""How long the review desk takes to answer, over a large memory with many waiting changes."""

import argparse
import random
import re
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from statistics import median

from common import NOW, UNLIMITED, agent_with
from fastapi.testclient import TestClient
from made_up import WordVectors, texts

from memtend import Change, Job, View, retire
from memtend.web.app import create_app

REPEATS = 5


def waiting_job(count: int) -> Job:
    def plan(view: View, settings: object, now: datetime) -> Iterator[Change]:
        for note in islice(view.notes(), count):
            yield retire("suppress_note", note, "suppressed", "for the benchmark", now, waits=True)

    return Job("proposing", plan)


def milliseconds(client: TestClient, path: str) -> float:
    start = time.perf_counter()
    client.get(path).raise_for_status()
    return 1000 * (time.perf_counter() - start)


def measure(client: TestClient, first_note: str) -> None:
    last = 10**6  # a page past the end gives the last
    paths = {
        "Cycles": "/cycles",
        "Review, first page": "/review",
        "Review, last page": f"/review?page={last}",
        "Notes, first page": "/memory",
        "Notes, last page": f"/memory?page={last}",
        "One note": f"/memory/note?memory=default&id={first_note}",
        "Search": "/memory?q=who+lives+in+Oslo",
        "As of a date": f"/memory?as_of={NOW - timedelta(days=2):%Y-%m-%d}",
        "Health": "/health",
    }
    print(f"| Page | First, ms | Median of the next {REPEATS}, ms |\n|---|---|---|")
    for name, path in paths.items():
        first, *rest = (milliseconds(client, path) for _ in range(1 + REPEATS))
        print(f"| {name} | {first:,.0f} | {median(rest):,.0f} |")
    page = client.get("/review").text
    key, change = (re.findall(pattern, page)[0] for pattern in ('page-key" content="(.*?)"', r"change-\w{12}"))
    for name, path, form in (
        ("Approve one", "approve", {"id": change}),
        ("Approve all", "approve/all", {"up_to": 2**62}),
    ):
        start = time.perf_counter()
        client.post(f"/review/{path}", data=form | {"by": "benchmark"}, headers={"X-Page-Key": key}).raise_for_status()
        print(f"| {name} | {1000 * (time.perf_counter() - start):,.0f} | |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=100_000)
    parser.add_argument("--waiting", type=int, default=5_000)
    options = parser.parse_args()
    written = enumerate(islice(texts(random.Random(1)), options.notes))
    rows = [{"id": f"n{i}", "text": text, "at": NOW - timedelta(hours=options.notes - i)} for i, text in written]
    with agent_with(rows, embedder=WordVectors(), judge=None, memory_consolidation=UNLIMITED) as agent:
        run = agent.add_job(waiting_job(options.waiting)).refine(jobs="proposing")
        print(f"{options.notes:,} notes, {run.waiting:,} waiting changes\n")
        with TestClient(create_app(agent, "token"), base_url="http://127.0.0.1") as client:
            client.get("/?token=token")
            measure(client, "n0")


if __name__ == "__main__":
    main()
