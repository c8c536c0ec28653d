"""How long `remember` takes while a cycle works on the same memory of 100,000 notes."""

import multiprocessing
import random
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import islice

import numpy as np
from fleet import import_rows, on_each_database, open_agent, parser, print_columns
from made_up import texts

from memtend import StoreError


def cycle(db):
    with open_agent("benchmark", db) as agent:
        run = agent.refine()
    return run.status, run.changed


def measure(where, notes, same_process):
    supply, now = texts(random.Random(0)), datetime.now(UTC)
    apart = ThreadPoolExecutor(1) if same_process else ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with open_agent("benchmark", where.db) as agent, apart:
        dated = enumerate(islice(supply, notes))
        import_rows(agent, ({"text": text, "at": now - timedelta(hours=2 * (notes - n))} for n, text in dated))
        running, began, seconds, errors = apart.submit(cycle, where.db), time.perf_counter(), [], 0
        while not running.done():
            text, start = next(supply), time.perf_counter()
            try:
                agent.remember(text)
            except StoreError:
                errors += 1
            seconds.append(time.perf_counter() - start)
            time.sleep(0.02)
        (status, changed), took = running.result(), time.perf_counter() - began
    median, high, worst = 1000 * np.percentile(seconds, [50, 99, 100])
    return {
        "the cycle": f"{status}, {changed:,} changes in {took:.0f} s",
        "calls of remember": f"{len(seconds):,}",
        "median": f"{median:.1f} ms",
        "99th percentile (target: under 250 ms)": f"{high:.0f} ms",
        "slowest": f"{worst:.0f} ms",
        'errors, such as "database is locked"': errors,
    }


def main():
    options = parser(__doc__)
    options.add_argument("--notes", type=int, default=100_000)
    options.add_argument("--same-process", action="store_true", help="run the cycle on a thread, as counters do")
    arguments, columns = on_each_database(options, lambda where, given: measure(where, given.notes, given.same_process))
    print_columns(f"remember during a cycle on {arguments.notes:,} notes", columns)


if __name__ == "__main__":
    main()
