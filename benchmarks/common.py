"""What the benchmarks share: the data folder, the three ways of keeping a memory, and the table."""

import argparse
import csv
import json
import random
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from memtend import MemAgent
from memtend.models.embedder import OnnxEmbedder
from memtend.records.settings import Settings

Row = Mapping[str, Any]
NOW = datetime(2026, 6, 1, tzinfo=UTC)
COSINE = 0.92
UNLIMITED = {"max_judge_passes": 10**9, "max_changes": 10**9}


class RememberingEmbedder:
    """The default embedder, run once per text, so that every contender gets the same vectors."""

    def __init__(self) -> None:
        self._model = OnnxEmbedder(Settings().embedder or "")
        self.name, self.dimensions = self._model.name, self._model.dimensions
        self._known: dict[str, np.ndarray] = {}

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known |= zip(new, self._model.embed(new), strict=True)
        return np.array([self._known[text] for text in texts])


embedder = cache(RememberingEmbedder)


def parser(description: str | None, *, data: bool = True, size: int | None = None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    if data:
        options.add_argument("data", type=Path, help="the folder of data sets; see docs/benchmarks.md")
    if size:
        options.add_argument("--size", type=int, default=size, help="default: %(default)s")
    options.add_argument("--show", action="store_true", help="also print the cases that went wrong")
    return options


def arguments(description: str | None, *, data: bool = True, size: int | None = None) -> argparse.Namespace:
    return parser(description, data=data, size=size).parse_args()


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def sample(rows: list[dict[str, str]], size: int) -> list[dict[str, str]]:
    return random.Random(0).sample(rows, min(size, len(rows)))


@contextmanager
def agent_with(rows: Iterable[Row], now: datetime = NOW, **options: Any) -> Iterator[MemAgent]:
    """A new agent that has imported `rows`."""
    options = {"embedder": embedder(), "memory_consolidation": UNLIMITED, "clock": lambda: now} | options
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "notes.jsonl")
        path.write_text("".join(json.dumps(row, default=str) + "\n" for row in rows))
        with MemAgent("benchmark", Path(folder, "memory.db"), **options) as agent:
            if path.stat().st_size:
                agent.import_files(path)
            yield agent


def cosine_rule(rows: Sequence[Row], above: float = COSINE) -> list[Row]:
    """The rows that are left by "cosine above 0.92, newest wins". They come oldest first."""
    vectors = embedder().embed([row["text"] for row in rows])
    replaced = np.triu(vectors @ vectors.T > above, k=1).any(axis=1)
    return [row for row, gone in zip(rows, replaced, strict=True) if not gone]


def share(flags: Iterable[object]) -> str:
    flags = [bool(flag) for flag in flags]
    return f"{sum(flags) / len(flags):.1%} ({sum(flags)}/{len(flags)})" if flags else "-"


def print_table(title: str, rows: Iterable[Sequence[str]]) -> None:
    print_rows((title, "Target", "memtend", "No upkeep", "Cosine rule"), rows)


def print_rows(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)
