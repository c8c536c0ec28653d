"""A simulated year of one user's team, with a cycle every night and nobody to review anything but retention.

The facts are about a fixed set of people and services, so that there is a level for live notes to settle at. The
baselines get the same notes and the same recall, so they differ from memtend in upkeep alone.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from common import NOW, agent_with, arguments, cosine_rule, print_rows
from made_up import CITIES, PASTIMES, SYLLABLES

from memtend import MemAgent

TOP = 5
ROUNDS = 3  # of approval, since one can free another change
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


def measure(agent: MemAgent, world: World, stated: dict[str, tuple[int, object]]) -> dict[str, int]:
    """Each fact counts once, however many of its notes are found."""
    first = current = outdated = 0
    for number, fact in enumerate(world.facts):
        hits = [stated.get(hit.id) for hit in agent.recall(FORMS[fact.form][0].format(fact.subject), k=TOP)]
        first += hits[0] == (number, fact.value)
        current += (number, fact.value) in hits
        outdated += len({hit for hit in hits if hit and hit[0] == number and hit[1] != fact.value})
    live = agent.notes(status="live")
    kept = {stated.get(note.id) for note in live}
    return {
        f"Of {len(world.facts)} questions: the first hit is current": first,
        f"the current value is in the top {TOP}": current,
        f"Outdated values in the top {TOP}": outdated,
        "Current values that no live note holds": sum(
            (n, fact.value) not in kept for n, fact in enumerate(world.facts)
        ),
        "Live notes": len(live),
        "Changes that wait": sum(len(plan.changes) for plan in agent.pending()),
    }


def main() -> None:
    arguments(__doc__, data=False)
    world, clock, written, stated, sizes = World(), [NOW], [], {}, {}
    with agent_with([], clock=lambda: clock[0], refine_cycle=True) as agent:
        for day in range(1, DAYS + 1):
            for hour, (entry, fact) in enumerate(world.day(), 9):
                clock[0] = NOW + timedelta(days=day, hours=hour)
                written.append(entry | {"id": f"n{len(written)}", "at": clock[0]})
                stated[agent.remember(**written[-1]).id] = fact
            clock[0] = NOW + timedelta(days=day, hours=23)
            if errors := [error for job in agent.refine().jobs for error in job.errors]:
                raise RuntimeError(errors[0].message)
            if day % MONTH == 0:
                for plan in (plan for plan in agent.pending() if plan.kind == "retention"):
                    agent.approve(plan.plan_id, approved_by="the benchmark")
                sizes[day] = len(agent.notes(status="live"))
        columns = {"memtend": measure(agent, world, stated)}
        for _ in range(ROUNDS):
            for plan in agent.pending():
                agent.approve(plan.plan_id, approved_by="the benchmark")
            agent.refine()
        columns["After approving all, unread"] = measure(agent, world, stated)
    for name, rows in (("No upkeep", written), ("Cosine rule", cosine_rule(written))):
        with agent_with(rows, clock[0]) as baseline:
            columns[name] = measure(baseline, world, stated)
    print_rows(
        ("The last day", *columns),
        ([name, *(f"{column[name]:,}" for column in columns.values())] for name in columns["memtend"]),
    )
    print(f"\nLive notes grew by {sizes[DAYS] / sizes[DAYS * 3 // 4] - 1:.0%} in the last quarter.")


if __name__ == "__main__":
    main()
