"""People's messages over months, and questions at the end: through `record`, and with every message stored as a note.

A question is right if one of the first three hits holds a `want` and no earlier hit holds a `never`, and stale if a
`never` comes first. With an empty `want` it is right unless stale. Only totals are printed unless `--show` is given.
"""

import json
import tempfile
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from common import embedder, parser, print_rows

from memtend import MemAgent

HITS = 3


def outcome(question, hits):
    for hit in hits:
        if any(words.lower() in hit.text.lower() for words in question["want"]):
            return "right"
        if any(words.lower() in hit.text.lower() for words in question["never"]):
            return "stale"
    return "missing" if question["want"] else "right"


def live_through(life, folder, *, as_notes):
    """Each turn is a conversation of its own. With `record`, a cycle runs each month and at the end."""
    now = [datetime.fromisoformat(life["turns"][0]["at"]).replace(tzinfo=UTC)]
    agent = MemAgent(
        "benchmark", Path(folder, "memory.db"), clock=lambda: now[0], embedder=embedder(), refine_cycle=True
    )
    for number, turn in enumerate(life["turns"]):
        at = datetime.fromisoformat(turn["at"]).replace(tzinfo=UTC)
        if at.month != now[0].month and not as_notes:
            agent.refine()
        now[0] = at
        if as_notes:
            agent.remember(" ".join(filter(None, (turn.get("assistant"), turn["user"]))), at=at)
        else:
            roles = (role for role in ("assistant", "user") if turn.get(role))
            agent.record(f"c{number}", [{"role": role, "content": turn[role], "at": at} for role in roles])
            agent.flush()
    if not as_notes:
        agent.refine()
    return agent


def measure(lives, *, as_notes, show):
    counts = Counter()
    for life in lives:
        with tempfile.TemporaryDirectory() as folder, live_through(life, folder, as_notes=as_notes) as agent:
            for question in life["questions"]:
                hits = agent.recall(question["q"], k=HITS)
                counts.update([found := outcome(question, hits), "all"])
                counts["first"] += outcome(question, hits[:1]) == "right"
                if show and found != "right":
                    print(
                        found, question, *(f"    {hit.score:.2f} {hit.note.form} {hit.text}" for hit in hits), sep="\n"
                    )
            counts["waiting"] += sum(len(plan.changes) for plan in agent.pending())
    shares = (
        f"{counts[name] / counts['all']:.0%} ({counts[name]}/{counts['all']})" for name in ("right", "stale", "first")
    )
    return *shares, str(counts["waiting"])


def main():
    options = parser(__doc__, data=False)
    options.add_argument("files", type=Path, nargs="+", help="JSON Lines, one life on each")
    options.add_argument("--no-baseline", action="store_true")
    options = options.parse_args()
    rows = []
    for path in options.files:
        lives = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
        rows.append((path.name, "`record`", *measure(lives, as_notes=False, show=options.show)))
        if not options.no_baseline:
            rows.append((path.name, "Every message a note", *measure(lives, as_notes=True, show=False)))
    print_rows(("Lives", "Stored by", "Right", "Stale", "Right at the first hit", "Changes waiting"), rows)


if __name__ == "__main__":
    main()
