"""Pairs a second, against the judge of another checkout, on each note of some whole memories and its nearest."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from common import embedder, parser, print_rows

ROOT = Path(__file__).parent.parent
MEMORIES, NEIGHBOURS, ROUNDS = 2, 3, 3
# In a process of its own, so that either checkout can be imported. CPU time on one thread.
TIMING = """
import importlib, json, sys, time
judge = importlib.import_module(sys.argv[2]).OnnxJudge("cross-encoder/nli-deberta-v3-xsmall")
pairs = [tuple(pair) for pair in json.load(sys.stdin)]
ask = getattr(judge, sys.argv[1])
ask(pairs[:8])
start = time.process_time()
for first in range(0, len(pairs), 64):
    ask(pairs[first : first + 64])
print(len(pairs) / (time.process_time() - start))
"""


def neighbouring_pairs() -> list[tuple[str, str]]:
    pairs = set()
    for line in (ROOT / "training/whole_memories.jsonl").read_text("utf-8").splitlines()[::10][:MEMORIES]:
        texts = [note["text"] for note in json.loads(line)["notes"]]
        vectors = embedder().embed(texts)
        for one, others in enumerate(np.argsort(-vectors @ vectors.T)[:, 1 : NEIGHBOURS + 1]):
            pairs |= {tuple(sorted((texts[one], texts[other]), key=len, reverse=True)) for other in others}
    return sorted(pairs)


def rate(checkout: Path, method: str, pairs: list[tuple[str, str]]) -> float:
    environment = os.environ | {"PYTHONPATH": str(checkout / "src"), "MEMTEND_THREADS": "1"}
    package = next(checkout.glob("src/memtend/*/judge.py")).parent.name
    command = [sys.executable, "-c", TIMING, method, f"memtend.{package}.judge"]
    return float(subprocess.check_output(command, input=json.dumps(pairs), text=True, env=environment))


def main() -> None:
    options = parser(__doc__, data=False)
    options.add_argument("earlier", type=Path, help="a checkout of the release to compare with")
    earlier, pairs = options.parse_args().earlier, neighbouring_pairs()
    sides = {
        "The earlier judge": (earlier, "compare"),
        "One reading": (ROOT, "compare"),
        "A verdict, with a second reading where it may be related": (ROOT, "weigh"),
    }
    rates = np.median([[rate(*side, pairs) for side in sides.values()] for _ in range(ROUNDS)], axis=0)
    rows = [[name, f"{own:.0f}", f"{own / rates[0]:.1f}×"] for name, own in zip(sides, rates, strict=True)]
    print_rows((f"{len(pairs)} pairs", "Pairs a second", "Ratio"), rows)


if __name__ == "__main__":
    main()
