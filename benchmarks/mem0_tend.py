"""FactConsolidation in a real, local mem0: is the first hit of mem0's own search current, before and after `tend`?"""

import argparse
import json
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from common import embedder, share

from memtend import MemAgent

USER = {"user_id": "benchmark"}
NEVER_CALLED = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:1"}}


class LocalEmbedder:
    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return embedder().embed([text])[0].tolist()


@contextmanager
def local_mem0(folder: str) -> Iterator[Any]:
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder}
    logging.getLogger("mem0").setLevel(logging.ERROR)
    from mem0 import Memory

    store = {"path": f"{folder}/qdrant", "embedding_model_dims": embedder().dimensions}
    config = {"vector_store": {"provider": "qdrant", "config": store}, "history_db_path": f"{folder}/history.db"}
    memory = Memory.from_config(config | {"llm": NEVER_CALLED, "embedder": NEVER_CALLED})
    memory.embedding_model = LocalEmbedder()
    with closing(memory), closing(memory.vector_store.client):
        yield memory


def first_hits(memory: Any, data: dict[str, Any]) -> str:
    hits = (memory.search(question, filters=USER, top_k=1)["results"] for question in data["questions"])
    return share(
        found and any(answer.lower() in found[0]["memory"].lower() for answer in answers)
        for found, answers in zip(hits, data["answers"], strict=True)
    )


def visible(memory: Any, limit: int) -> dict[str, str]:
    return {record["id"]: record["memory"] for record in memory.get_all(filters=USER, top_k=limit + 1)["results"]}


def measure(path: Path) -> list[str]:
    data = json.loads(path.read_text(encoding="utf-8"))
    facts = [line.partition(". ")[2] for line in data["context"].splitlines()[1:] if line]
    embedder().embed(facts)
    with (
        tempfile.TemporaryDirectory() as folder,
        local_mem0(folder) as memory,
        MemAgent(db=Path(folder, "memtend.db"), embedder=embedder()) as agent,
    ):
        for fact in facts:
            memory.add(fact, infer=False, **USER)
        original, before = visible(memory, len(facts)), first_hits(memory, data)
        report = agent.tend(memory, apply=True)
        applied = first_hits(memory, data)
        for plan in report.pending:
            agent.approve(plan.plan_id, "benchmark")
        approved = first_hits(memory, data)
        for id in [*(plan.plan_id for plan in report.pending), *report.undo]:
            agent.undo(id, "benchmark")
        now = visible(memory, len(facts))
        restored = share(now.get(id) == text for id, text in original.items())
    changes = f"{len(report.of(None, 'written'))} / {len(report.of(None, 'review'))}"
    return [path.stem, f"{report.notes:,}", before, applied, approved, changes, restored]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets; see docs/benchmarks.md")
    parser.add_argument("--size", default="*", help="only one set, such as 6k")
    options = parser.parse_args()
    print(
        "| Set | Records | Before | After `--apply` (target ≥ 80%) | After approval | Written / waiting | After undo |"
    )
    print("|---|---|---|---|---|---|---|")
    for path in sorted((options.data / "factconsolidation").glob(f"*_{options.size}.json"), reverse=True):
        print("| " + " | ".join(measure(path)) + " |", flush=True)


if __name__ == "__main__":
    main()
