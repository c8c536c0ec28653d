"""Updates at scale: numbered facts, of which a later one overrules an earlier, and questions about them."""

import json
from datetime import timedelta
from typing import Any

from common import NOW, agent_with, arguments, cosine_rule, print_table, share

from memtend import MemAgent


def first_hits(agent: MemAgent, data: dict[str, Any], show: bool = False) -> str:
    right = []
    for question, answers in zip(data["questions"], data["answers"], strict=True):
        text = agent.recall(question, k=1)[0].text
        right.append(any(answer.lower() in text.lower() for answer in answers))
        if show and not right[-1]:
            print(f"{question} {answers}: {text}")
    return share(right)


def main() -> None:
    options = arguments(__doc__)
    for path in sorted((options.data / "factconsolidation").glob("*.json"), reverse=True):
        data = json.loads(path.read_text(encoding="utf-8"))
        facts = [line.partition(". ")[2] for line in data["context"].splitlines()[1:] if line]
        rows = [{"text": text, "at": NOW - timedelta(hours=len(facts) - i)} for i, text in enumerate(facts)]
        with agent_with(cosine_rule(rows)) as agent:
            cosine = first_hits(agent, data)
        with agent_with(rows) as agent:
            untended = first_hits(agent, data)
            run = agent.refine()
            automatic = first_hits(agent, data)
            for plan in agent.pending():
                agent.approve(plan.plan_id, "benchmark")
            approved = first_hits(agent, data, options.show)
        print_table(
            f"FactConsolidation {path.stem}, {len(rows):,} notes",
            [
                ("First hit holds the current answer, automatically", "≥ 80%", automatic, untended, cosine),
                ("The same after approving what waits", "≥ 92%", approved, untended, cosine),
                ("Changes applied / waiting", "", f"{run.changed} / {run.waiting}", "-", "-"),
                (
                    "Judge passes per note",
                    "≤ 0.5",
                    f"{sum(job.judge_passes for job in run.jobs) / len(rows):.2f}",
                    "-",
                    "-",
                ),
            ],
        )


if __name__ == "__main__":
    main()
