"""Whole memories in which each note is labelled true, duplicate or outdated. Each is refined until nothing remains."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from common import Row, agent_with, cosine_rule, parser, print_rows

UNSEEN = Path(__file__).with_suffix("") / "unseen.jsonl"
COSINES = 0.92, 0.8, 0.6
Gone = dict[str, str]
"""For each note that goes, the note that it gives way to."""


def by_memtend(rows: list[Row]) -> tuple[Gone, Gone]:
    """What goes by itself, and what is put to a person."""
    with agent_with(rows) as agent:
        while (run := agent.refine(jobs="merge")).changed:
            pass
        if run.status != "done":
            raise RuntimeError(f"the cycle ended as {run.status}: {run.jobs[0].errors}")
        retired = {note.id: note.replaced_by for note in agent.notes() if note.status != "live"}
        return retired, dict(change.targets[:2] for plan in agent.pending() for change in plan.changes)


def by_cosine(rows: list[Row], above: float) -> tuple[Gone, Gone]:
    kept = {row["id"] for row in cosine_rule(rows, above)}
    return {row["id"]: "" for row in rows if row["id"] not in kept}, {}


def fates(notes: dict[str, Row], gone: Gone) -> Iterator[tuple[str, str]]:
    """(id, label) for what goes. A true note that goes in place of its own duplicate counts as that duplicate."""
    for note_id, successor in gone.items():
        copies = [i for i, note in notes.items() if note["fate"] == "duplicate" and str(note["by"]) == note_id]
        staying = next((i for i in copies if i not in gone and successor in (i, "")), None)
        yield (
            (staying, "duplicate")
            if staying and notes[note_id]["fate"] == "true"
            else (note_id, notes[note_id]["fate"])
        )


def score(memory: Row, contender, show: bool) -> Counter:
    notes = {str(note["id"]): note for note in memory["notes"]}
    retired, proposed = contender([{"id": i, "text": note["text"], "at": note["at"]} for i, note in notes.items()])
    applied, either = dict(fates(notes, retired)), dict(fates(notes, proposed | retired))
    for note_id, note in notes.items() if show else ():
        done = "retired" if note_id in applied else "proposed" if note_id in either else "left"
        if done != ("left" if note["fate"] == "true" else "retired"):
            other = notes.get((proposed | retired).get(note_id) or str(note["by"]), {}).get("text")
            print(f"{note['fate']}, {done}: {note['text']} || {other}")
    return Counter(
        [*(note["fate"] for note in notes.values())]
        + [f"{fate} applied" for fate in applied.values()]
        + [f"{fate} proposed" for note_id, fate in either.items() if note_id not in applied]
    )


def main() -> None:
    options = parser(__doc__, data=False)
    options.add_argument("files", type=Path, nargs="*", default=[UNSEEN])
    options = options.parse_args()
    memories = [json.loads(line) for path in options.files for line in path.read_text("utf-8").splitlines()]
    totals = [
        sum((score(memory, contender, options.show and contender is by_memtend) for memory in memories), Counter())
        for contender in (by_memtend, *(partial(by_cosine, above=cosine) for cosine in COSINES))
    ]

    def row(measure: str, target: str, fate: str, *ways: str) -> list[str]:
        counts = [sum(total[f"{fate} {way}"] for way in ways) for total in totals]
        return [measure, target, *(f"{n / totals[0][fate]:.1%} ({n}/{totals[0][fate]})" for n in counts)]

    print_rows(
        (f"{len(memories)} memories", "Target", "memtend", *(f"Cosine above {cosine}" for cosine in COSINES)),
        [
            row("Duplicates merged automatically", "≥ 85%", "duplicate", "applied"),
            row("Duplicates merged or proposed", "≥ 95%", "duplicate", "applied", "proposed"),
            row("Outdated notes retired automatically", "≥ 60%", "outdated", "applied"),
            row("Outdated notes retired or proposed", "≥ 85%", "outdated", "applied", "proposed"),
            row("True notes retired automatically", "≤ 0.2%", "true", "applied"),
            row("True notes put to a person", "≤ 5%", "true", "proposed"),
        ],
    )


if __name__ == "__main__":
    main()
