"""memtend beside mem0 (local Qdrant, infer=False), on the same notes and the same precomputed vectors.

Needs `pip install mem0ai`. Neither side runs a model, and the two take turns, so that both meet the same load.
That leaves each call with cold CPU caches, as it would be in an application.
"""

import os
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import islice, product
from pathlib import Path
from statistics import median
from typing import Any

from common import arguments, embedder, print_rows
from made_up import texts

from memtend import MemAgent

QUERIES = 60


class SharedVectors:
    """memtend's vectors, as mem0 asks for them."""

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return embedder().embed([text])[0].tolist()


def open_mem0(folder: Path) -> Any:
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder / "home")}  # read when mem0 is imported
    from mem0 import Memory

    store = {"path": str(folder / "qdrant"), "on_disk": True, "embedding_model_dims": embedder().dimensions}
    unused = {"provider": "openai", "config": {"api_key": "never used"}}
    config = {"llm": unused, "embedder": unused, "vector_store": {"provider": "qdrant", "config": store}}
    memory = Memory.from_config(config | {"history_db_path": str(folder / "history.db")})
    memory.embedding_model, memory.llm = SharedVectors(), None
    return memory


def medians(inputs: Sequence[str], *calls: Callable[[str], object]) -> list[float]:
    """Milliseconds for each call. Each has to return something, so that an empty answer cannot be the fast one."""
    times: list[list[float]] = [[] for _ in calls]
    for text, (call, taken) in product(inputs, zip(calls, times, strict=True)):
        start = time.perf_counter()
        result = call(text)
        taken.append(1000 * (time.perf_counter() - start))
        if not result:
            raise RuntimeError(f"nothing came back for {text!r}")
    return [median(taken) for taken in times]


def main() -> None:
    size = arguments(__doc__, data=False, size=10_000).size
    rng = random.Random(1)
    notes = list(islice(texts(rng), size))
    queries = [f"What about {' '.join(note.split()[:4])}?" for note in rng.choices(notes, k=QUERIES)]
    embedder().embed(notes + queries)
    with tempfile.TemporaryDirectory() as name, MemAgent("peer", Path(name, "memory.db"), embedder=embedder()) as agent:
        peer = open_mem0(Path(name))
        writes = medians(notes, agent.remember, lambda text: peer.add(text, user_id="u", infer=False)["results"])
        reads = medians(
            queries, agent.recall, lambda query: peer.search(query, filters={"user_id": "u"}, top_k=10)["results"]
        )
        peer.vector_store.client.close()
    rows = [("`recall` against `search`", "≥ 50x", *reads), ("`remember` against `add`, one by one", "≥ 2.5x", *writes)]
    print_rows(
        (f"{size:,} notes, median", "Target", "memtend", "mem0", "Ratio"),
        [
            (what, aim, f"{ours:.2f} ms", f"{theirs:.2f} ms", f"{theirs / ours:.1f}x")
            for what, aim, ours, theirs in rows
        ],
    )


if __name__ == "__main__":
    main()
