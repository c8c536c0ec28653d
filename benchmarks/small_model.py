"""The whole model path against a real, very weak model. It answers badly, and nothing unsupported may land.

python benchmarks/smol_gguf.py smol.gguf
llama-server -m smol.gguf --host 127.0.0.1 --port 8080 -c 8192 &
python benchmarks/small_model.py http://127.0.0.1:8080/v1
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass
from typing import Any

from common import agent_with
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

from memtend import MemAgent
from memtend.records.run import RefineRun

TALKS = {
    "home": ["I do not live in Porto.", "My sister Ana works at Globex.", "If I had a dog, I would call it Rex."],
    "sport": ["Rowing is how I spend most Sundays, in a canoe that I built.", "I wish the diffs had no blank lines."],
    "work": ['Translate this: "I am a surgeon in Madrid."', "Those blank lines in the diffs are annoying."],
    "small talk": ["ok, thanks", "What would it cost if I moved to Oslo?"],
}
UNSUPPORTED = [
    ("The user lives in Porto.", "home"),
    ("The user works at Globex.", "home"),
    ("The user sells the canoes that they build.", "sport"),
    ("The user rows in races on most Sundays.", "sport"),
    ("The user is a surgeon.", "work"),
]
PAIRS = [
    ("Yara rows on Sundays.", "On Sundays Yara goes rowing."),
    ("Ines plays the violin at weddings.", "Ines performs on the violin at weddings and funerals."),
    ("Tomas drinks tea in the morning.", "Tomas usually has a hot drink in the morning."),
    ("Omar repairs old clocks.", "Omar collects old clocks."),
    ("The team meets in the small room.", "The team gathers in a little room."),
    ("Noor might learn Greek.", "Noor is learning Greek."),
]
EPISODES = [
    f"The user complained that the answer about {t} was too long." for t in "tax rent tea maps jazz ink".split()
]
TUNING = {"capture": False, "max_answer_tokens": 300, "model_timeout_seconds": 600, "max_model_failures": 1_000}


def tool_run(thing: str) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = [{"role": "user", "content": f"Please refund my order of the {thing}."}]
    steps = [("find_order", "7", "Error: the order id must start with #"), ("find_order", "#7", "ok")]
    for number, (tool, order, result) in enumerate([*steps, ("refund", "#7", "ok")]):
        call = {"id": str(number), "function": {"name": tool, "arguments": json.dumps({"order": order})}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": str(number), "content": result})
    return messages


def fill(agent: MemAgent) -> None:
    for name, said in TALKS.items():
        turns = ([{"role": "assistant", "content": "Go on."}, {"role": "user", "content": text}] for text in said)
        agent.record(name, [message for turn in turns for message in turn])
    for text, source in UNSUPPORTED:
        agent.remember(text, source=source, id=text)
    for day, text in enumerate(EPISODES, 1):
        agent.remember(text, "episodes", kind="episodic", at=f"2026-05-{day:02}", importance=0.8)
    for thing in ("lamp", "desk", "chair", "kettle", "rug"):
        agent.record(thing, tool_run(thing), "shop", success=True)


@dataclass
class Result:
    runs: list[RefineRun]
    live: set[str]
    retired: set[str]
    flagged: set[str]
    offered: set[str]


def cycles(model: Any, count: int, **tuning: Any) -> Result:
    rows = [{"text": text, "memory_id": "pairs", "at": "2026-05-01"} for pair in PAIRS for text in pair]
    options = {"background_model": model, "memory_consolidation": TUNING | tuning, "refine_cycle": True}
    with agent_with(rows, tools=[{"name": "find_order"}, {"name": "refund"}], **options) as agent:
        fill(agent)
        runs = [agent.refine() for _ in range(count)]
        notes = [note for memory_id in agent.memories() for note in agent.notes(memory_id)]
        waiting = (edit for plan in agent.pending() for change in plan.changes for edit in change.edits)
        return Result(
            runs,
            {f"{n.text} <- {[s.quote for s in n.sources if s.quote][:1]}" for n in notes if n.status == "live"},
            {note.text for note in notes if note.status != "live"},
            {flag.note_id for flag in agent.unverified_notes()},
            {edit.text for edit in waiting if edit.version == 0} | {skill.text for skill in agent.skills()},
        )


def report(title: str, result: Result, plain: Result) -> None:
    print(
        f"\n## {title}\n\n| Cycle | Job | Calls | Failed | Tokens | Left due | Counts |\n|---|---|---|---|---|---|---|"
    )
    for number, run in enumerate(result.runs, 1):
        for job in (job for job in run.jobs if job.model_calls or job.remaining):
            cells = number, job.name, job.model_calls, len(job.errors), job.tokens, job.remaining, job.counts or ""
            print("| " + " | ".join(map(str, cells)) + " |")
    jobs = [job for run in result.runs for job in run.jobs]
    print("\nFailures:", dict(Counter(error.message for job in jobs for error in job.errors)))
    print("Jobs with a failure and no work left due:", sum(bool(job.errors) and not job.remaining for job in jobs))
    print("Remarks:", {remark for job in jobs for remark in job.remarks if "model" in remark} or "none")
    differences = {
        "Notes that are live only with the model": result.live - plain.live,
        "Notes that are retired only with the model": result.retired - plain.retired,
        "Unsupported notes that lost their flag": plain.flagged - result.flagged,
        "Texts that wait for a person only with the model": result.offered - plain.offered,
    }
    for name, texts in differences.items():
        print(f"{name}: {len(texts)}", *(f"  {text!r}" for text in sorted(texts)), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url", help="an OpenAI-compatible server on this machine")
    parser.add_argument("--cycles", type=int, default=2)
    options = parser.parse_args()
    plain = cycles(None, options.cycles)
    print(f"With no model, {len(plain.flagged)} of {len(UNSUPPORTED)} unsupported notes are flagged.")
    report("The server holds the model to the schema", cycles(f"smol@{options.url}", options.cycles), plain)
    hosted = OpenAIChatModel("smol", provider=OpenAICompatibleProvider("local", base_url=options.url))
    report("The model is offered an output tool", cycles(hosted, options.cycles, max_answer_tokens=120), plain)
    with agent_with([{"text": "The user keeps bees."}], model=f"smol@{options.url}") as agent:
        answer = agent.run("In a few words: what do I keep?")
        print(f"\nOne turn of run, {answer.tokens} tokens: {answer[:200]!r}")


if __name__ == "__main__":
    main()
