"""How the cost of upkeep grows. Each case runs in a process of its own, so that its peak memory is its own.

The models are stand-ins that take no time: vectors summed from random word vectors, and a judge that agrees.
`--size` is the largest memory; the other cases shrink with it.
"""

import random
import resource
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from multiprocessing import get_context
from typing import Any

from common import NOW, agent_with, parser, print_rows
from made_up import WordVectors, texts

from memtend import MemAgent

Line = tuple[str, str, str]
ADVERBS = "really truly definitely honestly clearly certainly generally strongly simply plainly firmly".split()
FEW_WORDS = "notes a few words apart"
ALIKE: dict[str, Callable[[int], dict[str, str]]] = {
    "identical notes, each with a source": lambda i: {"text": "The user prefers dark mode.", "source": f"c{i}"},
    "notes one number apart": lambda i: {"text": f"The cache TTL is {100 + i} seconds."},
    FEW_WORDS: lambda i: {"text": f"Ann {' '.join(random.Random(i).sample(ADVERBS, 4))} prefers tea."},
}


class Agreeing:
    name = "agreeing"

    def compare(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, float]]:
        return [(0.99, 0.99)] * len(pairs)


@contextmanager
def filled(rows: Iterable[dict[str, str]]) -> Iterator[MemAgent]:
    dated = (row | {"at": NOW - timedelta(days=400, minutes=-i)} for i, row in enumerate(rows))
    with agent_with(dated, embedder=WordVectors(), judge=Agreeing(), memory_consolidation={}) as agent:
        yield agent


def clean(agent: MemAgent) -> float:
    """Seconds until nothing remains."""
    start = time.perf_counter()
    while (run := agent.refine()).status != "done":
        if errors := [error for job in run.jobs for error in job.errors]:
            raise RuntimeError(errors[0].message)
    return time.perf_counter() - start


def gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def mixed(size: int) -> tuple[float, float, float]:
    """Seconds to clean `size` notes, and then 100 more; and the peak memory."""
    notes = texts(random.Random(1), syllables=5)  # so that both sizes have the same share of changes
    with filled({"text": text} for text in islice(notes, size)) as agent:
        whole = clean(agent)
        agent.refine()  # the cycle after a large one reads what that one wrote
        for text in islice(notes, 100):
            agent.remember(text)
        return whole, clean(agent), gigabytes()


def repeated(case: str, size: int) -> float:
    with filled(map(ALIKE[case], range(size))) as agent:
        return clean(agent)


def talked(size: int) -> float:
    said = islice(texts(random.Random(1)), size)
    messages = [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(said)]
    with filled([{"text": "The user likes long talks."}]) as agent:
        start = time.perf_counter()
        agent.record("long", messages)
        agent.flush()
        return time.perf_counter() - start + clean(agent)


def alone(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def growth(what: str, size: int, measure: Callable[[int], float]) -> Line:
    small, large = measure(size // 5), measure(size)
    return f"{size:,} {what}, against a fifth", "≤ 5.5x", f"{large:.1f} s / {small:.1f} s = {large / small:.1f}x"


def large(size: int) -> Iterator[Line]:
    (small, _, _), (whole, more, peak) = alone(mixed, size // 10), alone(mixed, size)
    ratio = f"{whole:.1f} s / {small:.1f} s = {whole / small:.1f}x"
    yield f"Cleaning {size:,} notes, against {size // 10:,}", "≤ 12x", ratio
    yield "Its peak memory", "≤ 1.5 GB", f"{peak:.2f} GB"
    yield f"100 new notes among {size:,}", "≤ 2 s", f"{more:.2f} s"


def alike(size: int) -> Iterator[Line]:
    for case in ALIKE:
        largest = size // 20 if case == FEW_WORDS else size // 50  # only that one outruns a cycle's judge passes
        yield growth(case, largest, lambda count, case=case: alone(repeated, case, count))
    yield growth("messages of one conversation", size // 50, lambda count: alone(talked, count))


def main() -> None:
    cases = {case.__name__: case for case in (large, alike)}
    options = parser(__doc__, data=False, size=100_000)
    options.add_argument("--only", choices=cases, help="run one group of cases")
    chosen = options.parse_args()
    lines = (line for name, case in cases.items() if chosen.only in (None, name) for line in case(chosen.size))
    print_rows(("Measure", "Target", "memtend"), lines)


if __name__ == "__main__":
    main()
