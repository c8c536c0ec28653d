"""A simulated year of one user's team: facts that are repeated, reworded and updated, events, and tool output.

The facts are about a fixed set of people and services, so that there is a level for live notes to settle at.
"""

import random
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from common import NOW, embedder
from long_run_counts import Label, Series, count_all, row_of
from made_up import CITIES, PASTIMES, SYLLABLES

from memtend import MemAgent

DAYS, MONTH = 360, 30
FIRMS = "Acme Globex Initech Hooli Umbrella Vandelay Wonka Stark Cyberdyne Soylent".split()
# A question, its possible values, ways to say the fact, and a way to tell of a change.
FORMS = [
    ("Where does {} live?", CITIES, ["{} lives in {}.", "{} resides in {}."], "{} moved to {}."),
    ("Where does {} work?", FIRMS, ["{} works at {}.", "{} is employed by {}."], "{} started a new job at {}."),
    (
        "Which port does the {} service use?",
        range(2000, 9000),
        ["The {} service listens on port {}.", "The {} service runs on port {}."],
        "The {} service now listens on port {}.",
    ),
    (
        "What is the budget for project {}?",
        range(1000, 90_000, 500),
        ["The budget for project {} is ${}.", "Project {} has a budget of ${}."],
        "The budget for project {} was changed to ${}.",
    ),
]


@dataclass
class Fact:
    form: int
    subject: str
    value: object = None


class World:
    def __init__(self) -> None:
        self._rng = rng = random.Random(1)
        self._names = ["".join(rng.choices(SYLLABLES, k=3)).title() for _ in range(90)]
        people, things = self._names[:30], self._names[30:]
        subjects = (people, people, things[:30], things[30:])
        self.facts = [Fact(form, subject) for form, group in enumerate(subjects) for subject in group]

    def day(self) -> Iterator[tuple[dict[str, Any], tuple[int, object] | None]]:
        """Four facts, of which one in six has changed; an event; and three results of tools."""
        rng = self._rng
        for number in rng.sample(range(len(self.facts)), 4):
            fact = self.facts[number]
            _, values, ways, change = FORMS[fact.form]
            if fact.value is None or rng.random() < 1 / 6:
                ways = ways if fact.value is None else [*ways, change]
                fact.value = rng.choice([value for value in values if value != fact.value])
            yield {"text": rng.choice(ways).format(fact.subject, fact.value)}, (number, fact.value)
        event = f"Had lunch with a visitor and talked about {rng.choice(PASTIMES)} and {rng.choice(PASTIMES)}."
        yield {"text": event, "kind": "episodic"}, None
        for _ in range(3):
            text = f'{{"job": {rng.randrange(10**5)}, "exit_code": 0, "seconds": {rng.randrange(600)}}}'
            yield {"text": text, "kind": "episodic", "category": "tool_output"}, None

    def questions(self) -> list[str]:
        return [FORMS[fact.form][0].format(fact.subject) for fact in self.facts if fact.value is not None]


def simulate(*, show: bool) -> Series:
    world, series, clock, written, stated = World(), {}, [NOW], [], {}
    with (
        tempfile.TemporaryDirectory() as folder,
        MemAgent("year", Path(folder, "m.db"), embedder=embedder(), refine_cycle=True, clock=lambda: clock[0]) as agent,
    ):
        for day in range(1, DAYS + 1):
            for hour, (entry, fact) in enumerate(world.day(), 9):
                clock[0] = NOW + timedelta(days=day, hours=hour)
                written.append(row_of(note := agent.remember(**entry, at=clock[0])))
                stated |= {note.id: fact} if fact else {}
            clock[0] = NOW + timedelta(days=day, hours=23)
            if errors := [error for job in agent.refine().jobs for error in job.errors]:
                raise RuntimeError(errors[0].message)
            if day % MONTH == 0:
                for plan in (plan for plan in agent.pending() if plan.kind == "retention"):
                    agent.approve(plan.plan_id, approved_by="the benchmark")
                labels = {i: [Label(fact, world.facts[fact[0]].value == fact[1])] for i, fact in stated.items()}
                series[day] = count_all(agent, written, world.questions(), labels, clock[0], show=show and day == DAYS)
    return series
