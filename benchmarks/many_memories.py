"""A scheduled cycle over 10,000 memories of which 1% changed, against the first; and the costs of one memory."""

import random
import time
from datetime import timedelta
from itertools import islice

from common import NOW, UNLIMITED
from fleet import import_rows, on_each_database, open_agent, parser, print_columns
from made_up import texts


def timed(action):
    start = time.perf_counter()
    return action(), time.perf_counter() - start


def recall_is_complete(agent, memory_id):
    """Even a query that is nearest to other users' notes has to find all of this user's, and only those."""
    live = {note.id for note in agent.notes(memory_id, "live")}
    return {hit.id for hit in agent.recall("Who lives in Oslo?", memory_id, k=len(live) + 10)} == live


def measure(where, memories, notes):
    rng, clock = random.Random(0), [NOW]
    supply, users = texts(rng), [f"user-{number}" for number in range(memories)]
    with open_agent("benchmark", where.db, clock=lambda: clock[0], memory_consolidation=UNLIMITED) as agent:
        agent.schedule_refine_cycle(interval_hours=24)
    empty = where.bytes_used()
    with open_agent("benchmark", where.db, clock=lambda: clock[0]) as agent:
        rows = (
            {"text": text, "memory_id": user, "at": NOW - timedelta(days=notes - age)}
            for user in users
            for age, text in enumerate(islice(supply, notes))
        )
        import_rows(agent, rows)
        first, first_seconds = timed(agent.refine_due)
        clock[0] += timedelta(days=1)
        changed = rng.sample(users, max(1, memories // 100))
        for user in changed:
            agent.remember(agent.notes(user, "live")[0].text, user)
        second, second_seconds = timed(agent.refine_due)
        clock[0] += timedelta(days=1)
        idle, idle_seconds = timed(agent.refine_due)
        assert (first.status, second.status, idle.status) == ("done", "done", "skipped")
        assert second.changed >= len(changed)
        sample = changed[:10] + rng.sample(users, min(memories, 90))
        complete = sum(recall_is_complete(agent, user) for user in sample)
    stored = where.bytes_used() - empty
    return {
        "first cycle": f"{first_seconds:.1f} s",
        "cycle after 1% changed": f"{second_seconds:.2f} s",
        "its share of the first (target: at most 3%)": f"{second_seconds / first_seconds:.1%}",
        "cycle after no change": f"{idle_seconds:.2f} s",
        "users whose recall is complete": f"{complete}/{len(sample)}",
        "a memory in its first cycle, all jobs": f"{1000 * first_seconds / memories:.1f} ms",
        "a changed memory in a daily cycle": f"{1000 * (second_seconds - idle_seconds) / len(changed):.1f} ms",
        "an unchanged memory": f"{1000 * idle_seconds / memories:.3f} ms",
        "stored for each note, with its share of all else": f"{stored / memories / notes / 1000:.1f} kB",
    }


def main():
    options = parser(__doc__)
    options.add_argument("--memories", type=int, default=10_000)
    options.add_argument("--notes", type=int, default=5, help="in each memory")
    arguments, columns = on_each_database(options, lambda where, given: measure(where, given.memories, given.notes))
    print_columns(f"{arguments.memories:,} memories of {arguments.notes} notes", columns)


if __name__ == "__main__":
    main()
