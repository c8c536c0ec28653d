"""Everyday pairs of notes, model-written and model-labelled: duplicates, updates, and pairs that are both true."""

import json
from pathlib import Path

from common import arguments, print_table, share
from pairs import OLDER, Fate, contenders

MEASURES = [
    ("Duplicates merged automatically", "≥ 75%", "duplicate", lambda fate: fate.merged),
    ("Updates applied automatically", "≥ 70%", "update", lambda fate: fate.retired == OLDER),
    ("Updates applied or proposed", "", "update", lambda fate: fate.retired == OLDER or fate.proposed),
    ("Both true, and one retired", "none", "both_true", lambda fate: fate.retired),
    ("Both true, and a change proposed", "", "both_true", lambda fate: fate.proposed),
]


def loses_a_fact(label: str, fate: Fate) -> bool:
    """For the other two labels: the newer value retired, or a duplicate taken for outdated."""
    return fate.retired not in (None, OLDER) if label == "update" else fate.status == "superseded"


def main() -> None:
    options = arguments(__doc__, data=False)
    for path in sorted(Path(__file__).with_suffix("").glob("*.jsonl"), reverse=True):
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        results = [
            list(zip(rows, fates, strict=True)) for fates in contenders([(r["older"], r["newer"]) for r in rows])
        ]
        table = [
            (
                measure,
                target,
                *(share(counts(fate) for row, fate in result if row["label"] == label) for result in results),
            )
            for measure, target, label, counts in MEASURES
        ]
        others = (
            share(loses_a_fact(r["label"], f) for r, f in result if r["label"] != "both_true") for result in results
        )
        print_table(path.name, [*table, ("Duplicates and updates retired the wrong way", "none", *others)])
        for row, fate in results[0] if options.show else ():
            wrong = fate.retired or fate.proposed if row["label"] == "both_true" else not fate.retired
            if wrong or loses_a_fact(row["label"], fate):
                print(f"{row['label']}, {fate.proposed or fate.status}: {row['older']} || {row['newer']}")


if __name__ == "__main__":
    main()
