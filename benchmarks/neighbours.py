"""The approximate neighbour search of large memories against the exact one, on real vectors.

All sentences of SICK and PAWS, and Memora's messages, go into one corpus. The duplicate pairs are those that SICK
labels as entailed both ways and PAWS as paraphrases.
"""

import json
from pathlib import Path

import numpy as np
from common import arguments, embedder, print_rows, read_tsv, share

from memtend.jobs.merge.candidates import NEIGHBOURS
from memtend.jobs.merge.neighbours import approximately, exactly


def corpus(data: Path, size: int) -> tuple[list[str], dict[str, list[tuple[str, str]]]]:
    sick, paws = read_tsv(data / "sick/train.tsv"), read_tsv(data / "paws/dev.tsv")
    both_ways = (r for r in sick if (r["entailment_AB"], r["entailment_BA"]) == ("A_entails_B", "B_entails_A"))
    pairs = {
        "SICK": [(r["sentence_A"], r["sentence_B"]) for r in both_ways],
        "PAWS": [(r["sentence1"], r["sentence2"]) for r in paws if r["label"] == "1"],
    }
    texts = [r[side] for r in sick for side in ("sentence_A", "sentence_B")]
    texts += [r[side] for r in paws for side in ("sentence1", "sentence2")]
    for path in sorted(data.glob("memora/*.sessions.jsonl")):
        sessions = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        texts += [turn["message"] for session in sessions for turn in session["conversation"]]
    return list(dict.fromkeys(texts))[:size], pairs


def main() -> None:
    options = arguments(__doc__, size=30_000)
    texts, labelled = corpus(options.data, options.size)
    place, vectors = {text: i for i, text in enumerate(texts)}, embedder().embed(texts)
    everything = np.arange(len(texts))
    exact, approximate = (
        search(vectors, everything, everything, NEIGHBOURS + 1).places for search in (exactly, approximately)
    )

    def found(rows: np.ndarray, pair: tuple[str, str]) -> bool:
        one, other = map(place.__getitem__, pair)
        return one in rows[other] or other in rows[one]

    table = []
    for name, pairs in labelled.items():
        wanted = [pair for pair in pairs if len(place.keys() & pair) == 2 and found(exact, pair)]
        measure = f"{name}: of the duplicate pairs that exact search finds"
        table.append((measure, "≥ 98%", share(found(approximate, pair) for pair in wanted)))
    print_rows((f"{len(texts):,} texts", "Target", "Also found"), table)


if __name__ == "__main__":
    main()
