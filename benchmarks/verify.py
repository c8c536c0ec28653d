"""Verify: LoCoMo's observations as they are, citing another session, and given to the other speaker."""

import json
import random
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from common import UNLIMITED, agent_with, arguments, share
from locomo import sessions

Sample = dict[str, Any]
TUNED_ON = 3  # the rules were written while reading the first conversations; the others' notes were never looked at
VARIANTS = {"true": "≤ 5%", "another conversation": "≥ 95%", "other speaker": "≥ 75%"}


class Case(NamedTuple):
    variant: str
    text: str
    session: str


def cases(sample: Sample) -> Iterator[Case]:
    """The other conversation is another session of the same two people, so names and topics recur."""
    one, other = (sample["conversation"][speaker] for speaker in ("speaker_a", "speaker_b"))
    names, chance = [name for name, _ in sessions(sample)], random.Random(0)
    for name in names:
        for said in sample["observation"].get(f"{name}_observation", {}).values():
            for text, *_ in said:
                swapped = re.sub(rf"\b({one}|{other})\b", lambda found: other if found[0] == one else one, text)
                yield Case("true", text, name)
                yield Case("another conversation", text, chance.choice([n for n in names if n != name]))
                yield Case("other speaker", swapped, name)


def flagged(sample: Sample) -> list[tuple[Case, str | None]]:
    """Each case with its flag's detail, if it got one."""
    all_cases = list(cases(sample))
    rows = [{"id": f"n{i}", "text": case.text, "source": case.session} for i, case in enumerate(all_cases)]
    with agent_with(rows, memory_consolidation=UNLIMITED | {"capture": False}, refine_cycle=True) as agent:
        for name, at in sessions(sample):
            turns = sample["conversation"][name]
            agent.record(name, [{"role": "user", "name": t["speaker"], "content": t["text"], "at": at} for t in turns])
        assert agent.verify_notes().status == "done"
        details = {flag.note_id: flag.detail for flag in agent.unverified_notes()}
    return [(case, details.get(f"n{i}")) for i, case in enumerate(all_cases)]


def main() -> None:
    options = arguments(__doc__)
    results = [flagged(sample) for sample in json.loads((options.data / "locomo/first5.json").read_text())]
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
