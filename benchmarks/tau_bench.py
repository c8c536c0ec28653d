"""Tool revisions and skills from 200 recorded runs of an airline agent, with no background model."""

import json
import random
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from common import NOW, Row, arguments, embedder, share

from memtend import MemAgent

JOBS = ["toolbox", "skill_staleness", "promotion", "skill_review"]
SPLITS = 5
PERSONAL = re.compile(r"name|user_id|address\d|city|zip|email|dob|^id$|payment_id|reservation_id|last_four")


@contextmanager
def trained(runs: Sequence[Row], **tuning: Any) -> Iterator[MemAgent]:
    """Each customer has a memory, named by their id."""
    options = {"embedder": embedder(), "judge": None, "clock": lambda: NOW, "memory_consolidation": tuning}
    with tempfile.TemporaryDirectory() as folder, MemAgent("airline", Path(folder, "memory.db"), **options) as agent:
        path = Path(folder, "runs.jsonl")
        path.write_text("".join(json.dumps(conversation(run)) + "\n" for run in runs))
        agent.import_files(path)
        agent.refine(jobs=JOBS)
        yield agent


def conversation(run: Row) -> Row:
    place = {"conversation_id": f"{run['task_id']}-{run['trial']}", "memory_id": run["info"]["task"]["user_id"]}
    return place | {"messages": run["traj"], "success": run["reward"] == 1}


def errors(runs: Sequence[Row]) -> list[tuple[str, str]]:
    results = (message for run in runs for message in run["traj"] if message["role"] == "tool")
    return [(m["name"], m["content"].removeprefix("Error: ")) for m in results if m["content"].startswith("Error")]


def cause(tool: str, error: str) -> tuple[str, str]:
    return tool, re.sub(r" \S*\d\S*", "", error)


def covered(agent: MemAgent, tool: str, error: str) -> bool:
    """A note on this tool quotes the whole error, with placeholders for its values."""
    quotes = [q for r in agent.tool_revisions() if r.tool == tool for q in re.findall(r'fail with "(.*?)"', r.text)]
    patterns = ("(?: \\S+)?".join(map(re.escape, re.split(r" <\w+>", quote))) for quote in quotes)
    return any(re.fullmatch(pattern, error) for pattern in patterns)


def personal_values(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from personal_values(inner, name)
    elif isinstance(value, list):
        for item in value:
            yield from personal_values(item, key)
    elif isinstance(value, str) and PERSONAL.search(key):
        yield value


def leaks(agent: MemAgent, runs: Sequence[Row]) -> str:
    messages = [message for run in runs for message in run["traj"]]
    texts = [m["content"] for m in messages if m["role"] == "tool" and m["content"].startswith("{")]
    texts += [call["function"]["arguments"] for m in messages for call in m.get("tool_calls") or ()]
    values = {value.lower() for text in texts for value in personal_values(json.loads(text))}
    made = [*agent.skills(), *agent.tool_revisions(), *agent.pending(), *agent.refine_runs()]
    made += [trace for memory in agent.memories() for trace in agent.tool_log(memory)]
    everything = json.dumps([item.to_dict() for item in made]).lower()
    found = [v for v in values if v in everything and re.search(rf"(?<![\w-]){re.escape(v)}(?![\w-])", everything)]
    return f"{len(found)} of {len(values)} {found or ''}"


def takes_steps(run: Row, steps: Sequence[str]) -> bool:
    called = iter(message["name"] for message in run["traj"] if message["role"] == "tool")
    return all(step in called for step in steps)


def whole(runs: Sequence[Row], show: bool) -> Iterator[tuple[str, str]]:
    with trained(runs) as agent:
        failing, revisions = Counter(tool for tool, _ in errors(runs)), agent.tool_revisions()
        yield "Tools with a usage note", ", ".join(f"{r.tool} ({len(r.calls)} calls cited)" for r in revisions)
        yield "Notes on tools that never fail", str(sum(not failing[revision.tool] for revision in revisions))
        yield "Errors that a note quotes", share(covered(agent, *error) for error in errors(runs))
        yield "Shadow skills", ", ".join(f"{' > '.join(s.tools)} ({s.successes}/{s.runs})" for s in agent.skills())
        yield "Customers' values in what was learned or logged", leaks(agent, runs)
        again = agent.refine(jobs=JOBS)
        yield "Second cycle: changed, waiting", f"{again.changed}, {again.waiting}"
        for item in (*revisions, *agent.skills()) if show else ():
            print(f"{item.text}\n")


def halves(runs: Sequence[Row], **tuning: Any) -> Iterator[tuple[str, str]]:
    """Learns from half of the tasks, in both directions of each seeded split."""
    tasks, results, skills = sorted({run["task_id"] for run in runs}), defaultdict(list), []
    for split in range(SPLITS):
        half = set(random.Random(split).sample(tasks, len(tasks) // 2))
        for side in (True, False):
            unseen = [run for run in runs if (run["task_id"] in half) != side]
            with trained([run for run in runs if (run["task_id"] in half) == side], **tuning) as agent:
                seen = {cause(*error) for error in errors([run for run in runs if run not in unseen])}
                results["Unseen errors whose cause is in the first half at all"] += [
                    cause(*error) in seen for error in errors(unseen)
                ]
                skills.append(len(agent.skills()))
                for measure, result in held_out(agent, unseen):
                    results[measure].append(result)
    yield "Skills learned from each half", " ".join(map(str, skills))
    yield from ((measure, share(flags)) for measure, flags in results.items())


def held_out(agent: MemAgent, unseen: Sequence[Row]) -> Iterator[tuple[str, bool]]:
    yield from (("Unseen errors that a note covers", covered(agent, *error)) for error in errors(unseen))
    skills = agent.skills()
    for run in unseen:
        request = next(message["content"] for message in run["traj"] if message["role"] == "user")
        matched = agent.match_skills(request, among=skills)
        yield "Unseen requests that match a skill", bool(matched)
        if good := [other for other in unseen if other["task_id"] == run["task_id"] and other["reward"] == 1]:
            for skill in skills:
                taken = any(takes_steps(other, skill.tools) for other in good)
                yield "Any skill's steps are those of a successful run of the task (chance)", taken
                if skill in matched[:1]:
                    yield "The matched skill's steps are those of a successful run of the task", taken


def main() -> None:
    options = arguments(__doc__)
    runs = json.loads((options.data / "tau-bench/gpt-4o-airline.json").read_text(encoding="utf-8"))
    for title, rows in (
        ("All runs", whole(runs, options.show)),
        ("Half of the tasks", halves(runs)),
        ("Half of the tasks, skill_min_success=0.5", halves(runs, skill_min_success=0.5)),
    ):
        lines = [f"| {measure} | {result} |" for measure, result in rows]
        print(f"\n| {title} | memtend |\n|---|---|", *lines, sep="\n", flush=True)


if __name__ == "__main__":
    main()
