"""A pair of statements ends alike through `remember` and through `record`, with the real models."""

import random

import pytest
from fakes import FakeClock

from memtend import MemAgent

WORDS = {
    "firm": ["Acme", "Globex", "Initech", "Hooli", "Vandelay"],
    "town": ["Lisbon", "Porto", "Ghent", "Turku", "Leeds"],
    "food": ["peanuts", "sesame", "shellfish", "kiwi"],
}
# The earlier statement, the later one, and what a cycle makes of the earlier.
PAIRS = [
    ("I work at {firm[0]}.", "I switched jobs to {firm[1]}.", "superseded"),
    ("I work at {firm[0]}.", "I now work at {firm[1]}.", "superseded"),
    ("I work at {firm[0]}.", "I no longer work at {firm[0]}.", "superseded"),
    ("I live in {town[0]}.", "I moved to {town[1]}.", "superseded"),
    ("I live in {town[0]}.", "I live in {town[1]} now.", "superseded"),
    ("I live in {town[0]}.", "I live in {town[0]}.", "merged"),
    ("I am allergic to {food[0]}.", "I'm allergic to {food[0]}.", "merged"),
    ("I am allergic to {food[0]}.", "I am allergic to {food[1]}.", "live"),
    ("I live in {town[0]}.", "My sister lives in {town[1]}.", "live"),
    ("I live in {town[0]}.", "I work at {firm[0]}.", "live"),
    ("I work at {firm[0]}.", "My brother switched jobs to {firm[1]}.", "live"),
]


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    clock = FakeClock()
    with MemAgent("test", tmp_path_factory.mktemp("fate") / "memory.db", clock=clock) as agent:
        yield agent, clock


def fate(agent, memory_id):
    agent.refine(memory_id=memory_id)
    first, *later = agent.notes(memory_id)
    retired = [note.status for note in later if note.status != "live"]
    return "waits" if agent.pending(memory_id) else first.status if first.status != "live" else [*retired, "live"][0]


@pytest.mark.parametrize("seed", range(2 * len(PAIRS)))
def test_remember_and_record_give_a_pair_the_same_fate(real, seed):
    (agent, clock), chance = real, random.Random(seed)
    *forms, expected = PAIRS[seed % len(PAIRS)]
    words = {name: chance.sample(choices, 2) for name, choices in WORDS.items()}
    for number, text in enumerate(form.format(**words) for form in forms):
        clock.advance(hours=chance.choice([2, 30, 900]))
        agent.remember(text, f"remembered-{seed}")
        agent.record(f"chat-{number}", [{"role": "user", "content": text}], f"recorded-{seed}")
        agent.flush()
    assert (fate(agent, f"remembered-{seed}"), fate(agent, f"recorded-{seed}")) == (expected, expected)
