"""Fits the two regressions of compare/confidence.py, and prints how they do on memories left out. See docs/judge.md.

python training/judge/fit_confidence.py
"""

import json
import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from untrained_pairs import Pair, untrained_pairs

from memtend.compare import confidence
from memtend.compare.alike import may_have_several
from memtend.compare.exact import Limit, merge_limit, update_doubt
from memtend.compare.judged import TELLS_ORDER
from memtend.language.reading import Reading
from memtend.models.embedder import OnnxEmbedder
from memtend.models.judge import OnnxJudge
from memtend.models.relation_model import Odds, longer_first
from memtend.records.settings import Settings

SEED, FOLDS, PULL = 7, 10, 2


class Case(NamedTuple):
    pair: Pair
    signs: confidence.Signs
    right: bool


def odds_of(pairs: list[Pair], judge: OnnxJudge) -> list[Odds]:
    asked = [longer_first((pair.newer, pair.older)) for pair in pairs]
    found = zip(pairs, asked, judge.weigh(asked), strict=True)
    return [odds if first == pair.newer else odds.turned() for pair, (first, _), odds in found]


def merges(pair: Pair, odds: Odds, judge: OnnxJudge) -> Iterator[Case]:
    """Those in other words that code would let through."""
    old, new = Reading(pair.older), Reading(pair.newer)
    for survivor, copy, way, right in (
        (new, old, odds, pair.truth.covers),
        (old, new, odds.turned(), pair.truth.covered),
    ):
        reworded = right is not None and copy.stems - survivor.stems
        if reworded and way.covers >= confidence.LEAST_ODDS and merge_limit(survivor, copy) is Limit.APPLY:
            [verdict] = judge.compare([(survivor.for_judge, copy.for_judge)])
            yield Case(pair, confidence.cover_signs(survivor, copy, way, verdict.entails), right)


def updates(pair: Pair, odds: Odds) -> Iterator[Case]:
    old, new, whole = Reading(pair.older), Reading(pair.newer), odds.ends + odds.ended
    found = whole >= confidence.LEAST_ODDS and odds.ended < TELLS_ORDER * whole and old.readable and new.readable
    if found and pair.truth.ends is not None and not (may_have_several(old, new) or update_doubt(old, new)):
        yield Case(pair, confidence.ending_signs(old, new, odds), pair.truth.ends)


def regression(signs: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A weight for each column, and last an offset. By Newton's method, on standardised columns."""
    mean, spread = signs.mean(axis=0), signs.std(axis=0) + 1e-9
    columns = np.c_[(signs - mean) / spread, np.ones(len(signs))]
    weights, pull = np.zeros(columns.shape[1]), np.diag([PULL] * signs.shape[1] + [0])
    for _ in range(25):
        shares = 1 / (1 + np.exp(-columns @ weights))
        curvature = (columns.T * shares * (1 - shares)) @ columns + pull
        weights -= np.linalg.solve(curvature, columns.T @ (shares - right) + pull @ weights)
    return np.r_[weights[:-1] / spread, weights[-1] - weights[:-1] / spread @ mean]


def calibrated(signs: np.ndarray, right: np.ndarray, look_alike: np.ndarray) -> np.ndarray:
    """Look-alikes teach what misleads, but mislead far more often than a memory's pairs. Those set the scale."""
    weights = regression(signs, right)[:-1]
    scale, offset = regression((signs @ weights)[~look_alike, None], right[~look_alike])
    return np.r_[scale * weights, offset]


def fitted(name: str, cases: list[Case]) -> dict[str, float]:
    signs = np.array([list(case.signs.values()) for case in cases], float)
    right, look_alike = np.array([(case.right, case.pair.look_alike) for case in cases]).T
    groups = sorted({case.pair.group for case in cases})
    random.Random(SEED).shuffle(groups)
    folds, left_out = np.array([groups.index(case.pair.group) % FOLDS for case in cases]), np.zeros(len(cases))
    for out in (folds == fold for fold in range(FOLDS)):
        weights = calibrated(signs[~out], right[~out], look_alike[~out])
        left_out[out] = 1 / (1 + np.exp(-signs[out] @ weights[:-1] - weights[-1]))
    print(f"{name}, cross-validated: confidence, then right and wrong in memories, and among look-alikes")
    for least in (0.4, 0.8, 0.9, 0.94, 0.95, 0.96, 0.97, 0.98):
        parts = (kind & (left_out >= least) & truth for kind in (~look_alike, look_alike) for truth in (right, ~right))
        print(f"  ≥ {least:.2f}", *(f"{part.sum():5}" for part in parts))
    return dict(zip([*cases[0].signs, "offset"], calibrated(signs, right, look_alike).round(3).tolist(), strict=True))


def main() -> None:
    defaults = Settings()
    judge, pairs = OnnxJudge(defaults.judge), untrained_pairs(OnnxEmbedder(defaults.embedder))
    weighed = list(zip(pairs, odds_of(pairs, judge), strict=True))
    weights = {
        "cover": fitted("Merges", [case for pair, odds in weighed for case in merges(pair, odds, judge)]),
        "ending": fitted("Updates", [case for pair, odds in weighed for case in updates(pair, odds)]),
    }
    confidence.WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
