"""The first cycle on varied notes, judge off, against one all-pairs product of their vectors.

The vectors are the default embedder's, and its time is left out. Each figure is the median of three rounds.
"""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from itertools import islice
from statistics import median

import numpy as np
from common import NOW, agent_with, arguments, embedder, print_rows
from made_up import freely_worded, plainly_worded

ROUNDS = 3


class TimedEmbedder:
    def __init__(self) -> None:
        self.name, self.dimensions, self.seconds = embedder().name, embedder().dimensions, 0.0

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        start = time.perf_counter()
        vectors = embedder().embed(texts)
        self.seconds += time.perf_counter() - start
        return vectors


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def one_round(texts: list[str]) -> tuple[float, float, float, int]:
    """The seconds of the first cycle, the product and a cycle with nothing new; and the changes made or proposed."""
    rows = [{"text": text, "at": NOW - timedelta(hours=len(texts) - i)} for i, text in enumerate(texts)]
    vectors = embedder().embed(texts)
    transposed = vectors.T.copy()  # on a view, NumPy computes one half and mirrors it, which takes longer
    with agent_with(rows, embedder=(timed := TimedEmbedder()), judge=None) as agent:
        timed.seconds, start = 0, time.perf_counter()
        run = agent.refine()
        first = time.perf_counter() - start - timed.seconds
        if run.status != "done":
            raise RuntimeError(f"the cycle ended as {run.status}")
        idle = median(seconds(agent.refine) for _ in range(5))
    return first, seconds(lambda: vectors @ transposed), idle, run.changed + run.waiting


def lines(size: int) -> Iterator[tuple[str, ...]]:
    for name, notes in (("in other words", freely_worded), ("word for word, or but for a number", plainly_worded)):
        texts = list(islice(notes(random.Random(1)), size))
        first, product, idle, changes = map(median, zip(*(one_round(texts) for _ in range(ROUNDS)), strict=True))
        yield name, f"{changes:,}", f"{first:.2f} s", f"{product:.2f} s", f"{first / product:.1f}x", f"{idle:.3f} s"


def main() -> None:
    size = arguments(__doc__, data=False, size=10_000).size
    measures = ("Changes", "First cycle", "Product", "Ratio (≤ 8x)", "Nothing new (≤ 0.1 s)")
    print_rows((f"{size:,} notes, a third said again or updated", *measures), lines(size))


if __name__ == "__main__":
    main()
