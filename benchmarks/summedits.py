"""SummEdits (SAMSum): how well the check that a summary's claims must pass tells true summaries from edited ones."""

import json
from statistics import mean

from common import arguments, share

from memtend.language.patterns.grounding import grounded
from memtend.language.sentences import sentences
from memtend.models.judge import OnnxJudge
from memtend.records.settings import Settings


def main() -> None:
    rows = json.loads((arguments(__doc__).data / "summedits/summedits_samsum.json").read_text())
    claims = [[(row["doc"], row["summary"][s.start : s.end]) for s in sentences(row["summary"])] for row in rows]
    pairs = list(dict.fromkeys(pair for group in claims for pair in group))
    verdicts = dict(zip(pairs, grounded(pairs, OnnxJudge(Settings().judge or "").compare), strict=True))
    passed = [all(map(verdicts.get, group)) for group in claims]
    true, false = (
        [ok == bool(label) for row, ok in zip(rows, passed, strict=True) if row["label"] == label] for label in (1, 0)
    )
    print("| SummEdits | memtend |\n|---|---|")
    print(f"| Supported summaries that pass | {share(true)} |\n| Unsupported ones that fail | {share(false)} |")
    print(f"| Balanced accuracy | {mean([mean(true), mean(false)]):.1%} |")


if __name__ == "__main__":
    main()
