"""`recall` among notes alone and with five times as many messages, and `record` itself, with the default models.

Rows are written straight to the store, with random vectors. With an earlier release first on PYTHONPATH, `--notes-only`
gives that release's times.
"""

import argparse
import random
import tempfile
import time
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

import numpy as np

from memtend import MemAgent
from memtend.records.note import Note, Source

NOW = datetime.now(UTC)
WORDS = [f"word{number}" for number in range(8_000)]
FREQUENCIES = list(accumulate(1 / (rank + 50) for rank in range(len(WORDS))))
ASKED = "Where does the user keep {}?", "What did I say about {}?", "Which bank is {} with?"


def sentence(chance, length):
    return " ".join(chance.choices(WORDS, cum_weights=FREQUENCIES, k=length))


def fill(agent, form, count, chance):
    rows = []
    for number in range(count):
        text, at = sentence(chance, 8), NOW - timedelta(minutes=number)
        said = {"kind": "episodic", "form": form, "sources": (Source(f"c{number // 20}", number % 20, text),)}
        rows.append(Note(f"{form}-{number}", "default", text, NOW, at=at, **said if form == "message" else {}))
    vectors = np.random.default_rng(count).standard_normal((count, 384), np.float32) / 384**0.5
    with agent._store.write("default") as transaction:
        memory = transaction.memory("default")
        memory.add(rows)
        agent._context.put_vectors(memory, rows, dict(zip((row.text for row in rows), vectors, strict=True)))


def show(name, call, between=lambda: None, times=60):
    taken = []
    for number in range(times):
        start = np.array([time.perf_counter(), time.thread_time()])
        call(number)
        taken.append([time.perf_counter(), time.thread_time()] - start)
        between()
    print("| {} | {:.2f} ms | {:.2f} ms |".format(name, *1000 * np.median(taken, axis=0)), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="default: %(default)s")
    parser.add_argument("--notes-only", action="store_true")
    options, chance = parser.parse_args(), random.Random(0)
    with (
        tempfile.TemporaryDirectory() as folder,
        MemAgent("benchmark", Path(folder, "m.db"), refine_cycle=True) as agent,
    ):

        def recall(number):
            agent.recall(ASKED[number % len(ASKED)].format(sentence(chance, 3)))

        def record(number):
            agent.record("chat", [{"role": "user", "content": f"What is {chance.random()} squared?"}], "other")

        print("| Median | By the clock | Processor time of its thread |\n|---|---|---|")
        show("`record`, one message", record, between=agent.flush)
        show("The same while earlier messages are being read", record)
        agent.flush()
        fill(agent, "note", options.size, chance)
        show(f"`recall`, {options.size:,} notes", recall)
        if not options.notes_only:
            fill(agent, "message", 5 * options.size, chance)
            show(f"The same with {5 * options.size:,} messages", recall)


if __name__ == "__main__":
    main()
