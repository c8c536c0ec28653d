"""What the store keeps beside a note so that it can be found."""

import hashlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
KEYS_VERSION = 3
"""Raise it whenever a text would get other terms or keys. Those that are stored are then computed again."""


class Indexed(NamedTuple):
    terms: list[str]
    """Its words, for keyword search."""
    keys: tuple[str, ...]
    """What the merge job finds and rules out pairs by. The first key stands for the exact wording."""


UNINDEXED = Indexed([], ("-",))  # in the place of the wording
Indexer = Callable[[str], Indexed]


def digest(*parts: object) -> str:
    return hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=10).hexdigest()
