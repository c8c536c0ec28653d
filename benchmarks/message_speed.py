"""The processor time of `recall` among notes alone and with five times as many messages, and of `record` itself.

Queries are embedded by the default model. Rows are written straight to the store, with random vectors.
`--notes-only` also runs on a release that keeps no messages.
"""

import random
import tempfile
import time
from datetime import timedelta
from itertools import accumulate
from pathlib import Path
from statistics import median

import numpy as np
from common import NOW, parser, print_rows

from memtend import MemAgent
from memtend.records.note import Note, Source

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


def milliseconds(call, times=60):
    taken = []
    for number in range(times):
        start = time.thread_time()
        call(number)
        taken.append(time.thread_time() - start)
    return f"{median(taken) * 1000:.1f} ms"


def main():
    options = parser(__doc__, data=False, size=10_000)
    options.add_argument("--notes-only", action="store_true")
    options, chance = options.parse_args(), random.Random(0)
    with (
        tempfile.TemporaryDirectory() as folder,
        MemAgent("benchmark", Path(folder, "m.db"), refine_cycle=True) as agent,
    ):

        def recall(number):
            agent.recall(ASKED[number % len(ASKED)].format(sentence(chance, 3)))

        def record(number):
            agent.record("chat", [{"role": "user", "content": f"What is {number} squared?"}], "other")

        fill(agent, "note", options.size, chance)
        rows = [(f"`recall`, {options.size:,} notes", milliseconds(recall))]
        if not options.notes_only:
            fill(agent, "message", 5 * options.size, chance)
            rows.append((f"The same with {5 * options.size:,} messages", milliseconds(recall)))
        rows.append(("`record`, one message", milliseconds(record)))
    print_rows(("Call", "Median"), rows)


if __name__ == "__main__":
    main()
