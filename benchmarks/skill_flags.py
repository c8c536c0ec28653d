"""Simulates an agent with a harmful, a helpful, a useless or an ignored skill, and counts the flags raised."""

import argparse
import json
import random
import tempfile
from pathlib import Path

from common import NOW, Row, share

from memtend import MemAgent

JOBS = ["promotion", "skill_review"]
STEPS = ("find_order", "issue_refund")
WITHOUT = 0.65
# The chance of success with the skill in the prompt, and the chance that the agent follows it.
SKILLS = {"Harmful": (0.35, 0.9), "Helpful": (0.85, 0.9), "Useless": (WITHOUT, 0.9), "Ignored": (WITHOUT, 0.1)}


def talk(request: str, tools: tuple[str, ...]) -> list[Row]:
    messages: list[Row] = [{"role": "user", "content": request}]
    for tool in tools:
        call = {"id": tool, "function": {"name": tool, "arguments": json.dumps({"order_id": "W1"})}}
        messages += [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "name": tool, "content": "done"}]
    return messages


def flags_raised(success: float, following: float, seed: int, conversations: int) -> set[str]:
    """With a cycle after every 50 conversations, and the default holdout of 10%."""
    chance, options = random.Random(seed), {"embedder": None, "judge": None, "clock": lambda: NOW}
    options |= {"refine_cycle": True, "memory_consolidation": {"capture": False}}
    with tempfile.TemporaryDirectory() as folder, MemAgent("shop", Path(folder, "memory.db"), **options) as agent:
        for number in range(5):
            agent.record(f"first-{number}", talk(f"Refund order {number}?", STEPS), success=True)
        agent.approve(agent.refine(jobs=JOBS).pending[0].plan_id or "")
        for number in range(1, conversations + 1):
            name, request = f"{seed}-{number}", f"Can I get a refund for order {number}?"
            shown = agent.match_skills(request, conversation_id=name)
            tools = STEPS if shown and chance.random() < following else ("send_coupon",)
            agent.record(name, talk(request, tools), success=chance.random() < (success if shown else WITHOUT))
            if number % 50 == 0:
                agent.refine(jobs="skill_review")
        return {flag.reason for flag in agent.flags()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used")
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--conversations", type=int, default=300)
    options = parser.parse_args()
    print(f"| Skill (success without it: {WITHOUT:.0%}) | Holdout flag | Deviation flag |\n|---|---|---|")
    for kind, (success, following) in SKILLS.items():
        raised = [flags_raised(success, following, seed, options.conversations) for seed in range(options.trials)]
        shares = (share(reason in reasons for reasons in raised) for reason in ("holdout", "deviation"))
        print(f"| {kind}: success {success:.0%}, followed {following:.0%} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main()
