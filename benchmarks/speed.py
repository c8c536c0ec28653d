"""Cleaning 10,000 notes with the real models, whose own time is measured and left out."""

import random
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from statistics import median

from common import NOW, Row, agent_with, arguments, cosine_rule, print_table

from memtend import MemAgent
from memtend.models.judge import OnnxJudge
from memtend.records.settings import Settings

NOTES = 10_000
SYLLABLES = "ba do fen gar hil jo ka lum mer nor pa quin ros sel tam ur ven wil yor zan".split()
CITIES = "Oslo Lima Porto Turin Ghent Leeds Kyoto Accra Perth Quito Riga Tunis Cork Graz Pune Denver".split()
PASTIMES = "chess rowing pottery jazz baking climbing poetry astronomy knitting fencing gardening surfing".split()
# A fact, the same in other words, and whether it takes one value at a time.
FORMS = [
    ("{name} lives in {city}.", "{name} resides in {city}.", True),
    ("{name} works at {firm}.", "{name} is employed by {firm}.", True),
    ("{name} enjoys {pastime}.", "{name} is fond of {pastime}.", False),
    ("The {firm} service listens on port {number}.", "The {firm} service uses port {number}.", True),
    ("The budget for project {firm} is ${number}.", "Project {firm} has a budget of ${number}.", True),
    ("{name} visited {city} with a friend from {firm}.", "{name} went to {city} with a friend from {firm}.", False),
]


class TimedJudge:
    def __init__(self) -> None:
        self._model = OnnxJudge(Settings().judge or "")
        self.name, self.seconds = self._model.name, 0.0

    def compare(self, pairs: list[tuple[str, str]]) -> Sequence[tuple[float, float]]:
        start = time.perf_counter()
        verdicts = self._model.compare(pairs)
        self.seconds += time.perf_counter() - start
        return verdicts


def texts(rng: random.Random, syllables: int = 3) -> Iterator[str]:
    """Of 100 facts, 7 are repeated, 4 reworded, and about 4 updated. Short names also meet by chance."""

    def word() -> str:
        return "".join(rng.choices(SYLLABLES, k=syllables)).title()

    def values() -> dict[str, object]:
        return {"city": rng.choice(CITIES), "pastime": rng.choice(PASTIMES), "number": rng.randrange(1000, 9999)}

    while True:
        fact, reworded, single = rng.choice(FORMS)
        slots = values() | {"name": f"{word()} {word()}", "firm": word()}
        yield fact.format(**slots)
        roll = rng.random()
        if roll < 0.11:
            yield (fact if roll < 0.07 else reworded).format(**slots)
        elif roll < 0.17 and single:
            yield fact.format(**slots | values() | ({"firm": word()} if "{name}" in fact else {}))


def make_rows() -> list[Row]:
    written = zip(range(NOTES), texts(random.Random(1)), strict=False)
    return [{"text": text, "at": NOW - timedelta(hours=NOTES - i)} for i, text in written]


def clean(agent: MemAgent, judge: TimedJudge) -> tuple[float, int]:
    """Seconds until nothing remains, less the judge's, and how many changes that took."""
    start, changed = time.perf_counter(), 0
    while True:
        run = agent.refine()
        changed += run.changed
        if not any(job.remaining for job in run.jobs):
            return time.perf_counter() - start - judge.seconds, changed


def idle_cycle(agent: MemAgent) -> float:
    start = time.perf_counter()
    agent.refine()
    return time.perf_counter() - start


def main() -> None:
    arguments(__doc__, data=False)
    rows, judge = make_rows(), TimedJudge()
    with agent_with(rows, judge=judge, memory_consolidation={}) as agent:
        seconds, changed = clean(agent, judge)
        idle = [idle_cycle(agent) for _ in range(9)]
    start = time.perf_counter()
    dropped = len(rows) - len(cosine_rule(rows))
    cosine_seconds = time.perf_counter() - start
    print_table(
        f"{NOTES:,} notes",
        [
            (
                "Cleaning until nothing remains, model time left out",
                "≤ 5 s",
                f"{seconds:.1f} s",
                "-",
                f"{cosine_seconds:.1f} s",
            ),
            ("Changes made", "", f"{changed:,}", "0", f"{dropped:,}"),
            ("The judge's own time", "", f"{judge.seconds:.0f} s", "-", "-"),
            (
                "A cycle with nothing new: the first / median of 9",
                "≤ 0.1 s",
                f"{idle[0]:.3f} s / {median(idle):.3f} s",
                "-",
                "-",
            ),
        ],
    )


if __name__ == "__main__":
    main()
