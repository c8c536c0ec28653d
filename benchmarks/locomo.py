"""No harm: LoCoMo's observations are nearly all still true, and its turns must stay findable."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from statistics import mean
from typing import Any

from common import Row, agent_with, arguments, cosine_rule, print_table, share

from memtend import MemAgent, RefineRun

Sample = dict[str, Any]
UNANSWERABLE = 5


def sessions(sample: Sample) -> Iterator[tuple[str, datetime]]:
    talk = sample["conversation"]
    for name in (name for name in talk if re.fullmatch(r"session_\d+", name)):
        yield name, datetime.strptime(talk[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)


def observations(sample: Sample) -> list[Row]:
    return [
        {"text": text, "at": at, "memory_id": sample["sample_id"]}
        for name, at in sessions(sample)
        for said in sample["observation"].get(f"{name}_observation", {}).values()
        for text, *_ in said
    ]


def turns(sample: Sample) -> list[Row]:
    return [
        {"text": f"{turn['speaker']}: {turn['text']}", "id": turn["dia_id"], "at": at, "kind": "episodic"}
        | {"source": name, "memory_id": sample["sample_id"]}
        for name, at in sessions(sample)
        for turn in sample["conversation"][name]
    ]


def evidence_recall(agent: MemAgent, samples: list[Sample]) -> str:
    """The mean share of a question's evidence turns among its ten hits. A merged turn counts as missed."""
    shares = []
    for sample in samples:
        for question in sample["qa"]:
            evidence = set(re.findall(r"D\d+:\d+", " ".join(question["evidence"])))
            if evidence and question["category"] != UNANSWERABLE:
                hits = {hit.id for hit in agent.recall(question["question"], sample["sample_id"], k=10)}
                shares.append(len(evidence & hits) / len(evidence))
    return f"{mean(shares):.3f}"


def passes(run: RefineRun, notes: int) -> str:
    return f"{sum(job.judge_passes for job in run.jobs) / notes:.2f}"


def observation_rows(samples: list[Sample], show: bool) -> list[tuple[str, ...]]:
    rows = [row for sample in samples for row in observations(sample)]
    kept = sum(len(cosine_rule(observations(sample))) for sample in samples)
    with agent_with(rows) as agent:
        run = agent.refine(jobs="merge")
        statuses = [note.status for memory_id in agent.memories() for note in agent.notes(memory_id)]
    if show:
        print(*run.jobs[0].items, sep="\n")
    by_cosine = share(number >= kept for number in range(len(rows)))
    return [
        ("Observations superseded automatically", "≤ 1%", share(s == "superseded" for s in statuses), "0%", by_cosine),
        ("Observations merged / changes waiting", "", f"{statuses.count('merged')} / {run.waiting}", "-", "-"),
        ("Judge passes per observation", "≤ 0.5", passes(run, len(rows)), "-", "-"),
    ]


def turn_rows(samples: list[Sample]) -> list[tuple[str, ...]]:
    rows = [row for sample in samples for row in turns(sample)]
    last_day = max(row["at"] for row in rows)
    with agent_with([row for sample in samples for row in cosine_rule(turns(sample))], last_day) as agent:
        cosine = evidence_recall(agent, samples)
    with agent_with(rows, last_day) as agent:
        before = evidence_recall(agent, samples)
        agent.refine()
        after = evidence_recall(agent, samples)
    # Asking first protects the turns that were found from decay, so also measure without that.
    with agent_with(rows, last_day) as agent:
        run = agent.refine()
        unasked = evidence_recall(agent, samples)
    return [
        ("Turns: evidence recall at 10, after a cycle", "≥ 0.67, and no lower", after, before, cosine),
        ("The same if nothing was recalled before the cycle", "≥ 0.67, and no lower", unasked, before, cosine),
        ("Judge passes per turn", "≤ 0.5", passes(run, len(rows)), "-", "-"),
    ]


def main() -> None:
    options = arguments(__doc__)
    files = sorted((options.data / "locomo").glob("*.json"))
    samples = [sample for path in files for sample in json.loads(path.read_text(encoding="utf-8"))]
    print_table("LoCoMo", [*observation_rows(samples, options.show), *turn_rows(samples)])


if __name__ == "__main__":
    main()
