"""The judge's trained half: how two notes of one memory stand to each other. docs/judge.md is its model card."""

import hashlib
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from memtend.models.deberta import Floats

WEIGHTS = Path(__file__).with_name("relation_weights.safetensors")  # made by training/judge/train.py
MOST_TOKENS = 192
JOINING, LEAST_SHARE = "joining", 1e-4
_SECOND_LOOK = 0.05
"""A pair that is related with at least this probability is read again in the other order."""


class Label(IntEnum):
    """The model's outputs. It is not told which note is the newer."""

    BOTH_HOLD = 0
    SAME = 1
    FIRST_COVERS = 2
    SECOND_COVERS = 3
    FIRST_ENDS = 4
    SECOND_ENDS = 5
    ENDS_PART = 6


TURNED = [0, 1, 3, 2, 5, 4, 6]
"""Each label's counterpart when the two notes change places."""


class Odds(NamedTuple):
    """Probabilities about a newer note and an older one."""

    covers: float = 0
    """The newer says all that the older says."""
    ends: float = 0
    covered: float = 0
    """The older says all that the newer says."""
    ended: float = 0
    """By their words, it is the older that ends the newer. Two bare values split evenly between this and `ends`."""
    ends_part: float = 0

    @property
    def conflict(self) -> float:
        return self.ends + self.ended + self.ends_part

    def turned(self) -> "Odds":
        return Odds(self.covered, self.ended, self.covers, self.ends, self.ends_part)


@runtime_checkable
class RelationJudge(Protocol):
    @property
    def relation_name(self) -> str | None:
        """Names the exact weights behind `weigh`; None if it has none."""

    def weigh(self, pairs: list[tuple[str, str]]) -> Sequence[Odds]:
        """For each (newer, older)."""


@cache
def weights_digest() -> str:
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:12]


def longer_first(pair: tuple[str, str]) -> tuple[str, str]:
    """The model sees a relation best with the note in front that covers or ends the other, mostly the longer."""
    return max(pair, pair[::-1], key=lambda way: (len(way[0]), way[0]))


def weigh(
    shares_of: Callable[[list[tuple[str, str]]], Floats], joining: Floats, pairs: list[tuple[str, str]]
) -> list[Odds]:
    """The two readings of a pair err in different places. `joining` was fitted to say how far to trust each."""
    shares = shares_of(pairs)
    again = np.flatnonzero(shares[:, Label.SAME :].sum(axis=1) >= _SECOND_LOOK)
    readings = shares[again], shares_of([pairs[i][::-1] for i in again])
    one, other = (np.log(reading + LEAST_SHARE) @ joining[:-1] + joining[-1] for reading in readings)
    both = np.exp(one + other[:, TURNED])
    shares[again] = both / both.sum(axis=1, keepdims=True)
    return [
        Odds(min(same + first, 1), ends, min(same + second, 1), ended, part)
        for _, same, first, second, ends, ended, part in shares.tolist()
    ]
