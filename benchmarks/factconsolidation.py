"""Updates at scale: numbered facts, of which a later one overrules an earlier, and questions about them."""

import json
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from common import NOW, agent_with, arguments, cosine_rule, embedder, print_rows, share

from memtend import MemAgent

CLOSE = 0.6
"""The cosine from which the baseline takes two hits for the same fact: the best of 0, 0.5, 0.6 and 0.7 on this data."""


def first_hit(agent: MemAgent, question: str) -> str:
    return agent.recall(question, k=1)[0].text


def newer_of_two(agent: MemAgent, question: str) -> str:
    hits = agent.recall(question, k=2)
    one, other = embedder().embed([hit.text for hit in hits])
    return (max(hits, key=lambda hit: hit.note.when) if one @ other >= CLOSE else hits[0]).text


def current(
    agent: MemAgent, data: dict[str, Any], answer: Callable[[MemAgent, str], str] = first_hit, show: bool = False
) -> str:
    right = []
    for question, answers in zip(data["questions"], data["answers"], strict=True):
        text = answer(agent, question)
        right.append(any(wanted.lower() in text.lower() for wanted in answers))
        if show and not right[-1]:
            print(f"{question} {answers}: {text}")
    return share(right)


def measure(data: dict[str, Any], show: bool) -> dict[str, str]:
    facts = [line.partition(". ")[2] for line in data["context"].splitlines()[1:] if line]
    rows = [{"text": text, "at": NOW - timedelta(hours=len(facts) - i)} for i, text in enumerate(facts)]
    found = {"Notes": f"{len(rows):,}"}
    with agent_with(cosine_rule(rows)) as agent:
        found["Cosine rule"] = current(agent, data)
    with agent_with(rows) as agent:
        found["No upkeep"] = current(agent, data)
        found["No upkeep, and the newer of two close hits"] = current(agent, data, newer_of_two)
        run = agent.refine()
        live = [{"text": note.text, "at": note.when} for note in agent.notes(status="live")]
        with agent_with(live) as without_plans:
            found["memtend: applied changes alone"] = current(without_plans, data)
        found["with recall's order for waiting conflicts (target 92%)"] = current(agent, data)
        for plan in agent.pending():
            agent.approve(plan.plan_id, "benchmark")
        found["after approving what waits"] = current(agent, data, show=show)
    found["Changes applied / waiting"] = f"{run.changed} / {run.waiting}"
    found["Judge passes per note"] = f"{sum(job.judge_passes for job in run.jobs) / len(rows):.1f}"
    return found


def main() -> None:
    options = arguments(__doc__)
    paths = sorted((options.data / "factconsolidation").glob("*.json"), reverse=True)
    columns = [measure(json.loads(path.read_text(encoding="utf-8")), options.show) for path in paths]
    print_rows(
        ("The first hit is current", *(path.stem for path in paths)),
        ([name, *(column[name] for column in columns)] for name in columns[0]),
    )


if __name__ == "__main__":
    main()
