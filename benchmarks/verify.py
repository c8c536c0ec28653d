"""Verify: LoCoMo's observations as they are, citing another conversation, and given to the other speaker."""

import json
import random
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from common import NOW, UNLIMITED, agent_with, arguments, share
from locomo import sessions

Sample = dict[str, Any]
TUNED_ON = 3  # the rules were written on these conversations; of the others, only the totals were seen
VARIANTS = {"true": "≤ 5%", "another session": "≥ 95%", "other people": "≥ 95%", "other speaker": "≥ 75%"}


class Case(NamedTuple):
    variant: str
    text: str
    session: str


def cases(sample: Sample) -> Iterator[Case]:
    """Another session is of the same two people, so names and topics recur."""
    one, other = (sample["conversation"][speaker] for speaker in ("speaker_a", "speaker_b"))
    names, chance = [name for name, _ in sessions(sample)], random.Random(0)
    for name in names:
        for said in sample["observation"].get(f"{name}_observation", {}).values():
            for text, *_ in said:
                swapped = re.sub(rf"\b({one}|{other})\b", lambda found: other if found[0] == one else one, text)
                yield Case("true", text, name)
                yield Case("another session", text, chance.choice([n for n in names if n != name]))
                yield Case("other people", text, "strangers")
                yield Case("other speaker", swapped, name)


def messages(turns: list[Sample], at: datetime) -> list[Sample]:
    return [{"role": "user", "name": turn["speaker"], "content": turn["text"], "at": at} for turn in turns]


def flagged(sample: Sample, strangers: Sample) -> list[tuple[Case, str | None]]:
    """Each case with its flag's detail, if it got one."""
    all_cases = list(cases(sample))
    rows = [{"id": f"n{i}", "text": case.text, "source": case.session} for i, case in enumerate(all_cases)]
    with agent_with(rows, memory_consolidation=UNLIMITED | {"capture": False}, refine_cycle=True) as agent:
        for name, at in sessions(sample):
            agent.record(name, messages(sample["conversation"][name], at))
        agent.record("strangers", messages(strangers["conversation"]["session_1"], NOW))
        assert agent.verify_notes().status == "done"
        details = {flag.note_id: flag.detail for flag in agent.unverified_notes()}
    return [(case, details.get(f"n{i}")) for i, case in enumerate(all_cases)]


def main() -> None:
    options = arguments(__doc__)
    samples = json.loads((options.data / "locomo/first5.json").read_text())
    results = [flagged(sample, samples[place - 1]) for place, sample in enumerate(samples)]
    print("| LoCoMo notes flagged | Target | Tuned on | Held out | All |\n|---|---|---|---|---|")
    for variant, target in VARIANTS.items():
        parts = (results[:TUNED_ON], results[TUNED_ON:], results)
        shares = (share(why for found in part for case, why in found if case.variant == variant) for part in parts)
        print(f"| {variant} | {target} | {' | '.join(shares)} |")
    if options.show:
        for case, why in (entry for found in results for entry in found):
            if (case.variant == "true") == bool(why):
                print(f"{case.variant}: {case.text} ({why or case.session})")


if __name__ == "__main__":
    main()
