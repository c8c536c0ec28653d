"""A small trained classifier of short texts: linear, over words, letters and the default embedder's vector.

It has two heads. The second reads the text alone, and answers where there is another embedder or none.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memtend.records.index import Vectors

Chances = dict[str, float]
"""The probability of each label."""

_READ = 600  # characters of a text
_TOKEN = re.compile(r"\w+|[^\w\s]")
_LETTERS = 4
_OPENING = 3
_GAP = 3
_WRITER = frozenset("i im ive id ill me my we weve our us".split())
_GRAMMAR = _WRITER | frozenset(
    """you your youre he she they his her their them it its this that thats these those there here heres a an the some
    any all no not never always dont cant am is are was were be been have has had do does did can could would will
    should might lets what how why when where which who if and but or so as of in on at to for from with about by like
    than now just really actually used please""".split()
)


def features(text: str, *, grammar: bool = False) -> NDArray[np.uint32]:
    """The sorted hashes of its words, near pairs of words, opening, ending, shapes and runs of letters."""
    written = _TOKEN.findall(re.sub(r"(?<=\w)['’](?=\w)", "", text[:_READ]))
    words = [re.sub(r"\d+", "0", word.casefold()) for word in written]
    shapes = ["Name" if i and w.istitle() and len(w) > 1 else words[i] for i, w in enumerate(written)]
    found = {f"w {word}" for word in (*words, *shapes)} | {f"n {len(words).bit_length()}"}
    found |= {f"p {a} {b}" for row in (words, shapes) for a, b in pairwise(["^", *row, "$"])}
    found |= {f"g {a} {b}" for i, a in enumerate(words) for b in words[i + 2 : i + 1 + _GAP]}
    found |= {f"o {word}" for word in words[:_OPENING]} | {f"t {' '.join(words[i : i + 3])}" for i in range(len(words))}
    found |= {f"l {w[i : i + _LETTERS]}" for w in (f"<{w}>" for w in words) for i in range(len(w) - _LETTERS + 1)}
    found |= _grammar(words) if grammar else set()
    return np.unique(np.array([zlib.crc32(name.encode(errors="replace")) for name in found], np.uint32))


def _grammar(words: list[str]) -> set[str]:
    """A sentence without its topic: "those are _ _s"."""
    frame = ["^", *(word if word in _GRAMMAR or not word.isalpha() else _ending(word) for word in words), "$"]
    found = {f"f {' '.join(frame[i : i + size])}" for size in (2, 3, 4) for i in range(len(frame) - size + 1)}
    return found | {f"b {word} {words[-1]}" for word in words[:1]} | {f"i {not _WRITER.isdisjoint(words)} {frame[1]}"}


def _ending(word: str) -> str:
    return "_" + next((ending for ending in ("ing", "ed", "ly", "s") if word.endswith(ending)), "")


def encode(text: str, known: NDArray[np.uint32], *, grammar: bool = False) -> tuple[NDArray[np.intp], float]:
    """Where the text's features are among the `known` ones, and the value that each has."""
    hashes = features(text, grammar=grammar)
    places = np.minimum(np.searchsorted(known, hashes), len(known) - 1)
    return places[known[places] == hashes], float(len(hashes) ** -0.5)


@dataclass(frozen=True)
class Weights:
    """A head has a row for each feature, then for each of the vector's numbers if it reads one, then the bias."""

    labels: NDArray[np.str_]
    embedder: NDArray[np.str_]
    features: NDArray[np.uint32]
    text_head: NDArray[np.float16]
    vector_head: NDArray[np.float16]
    grammar: bool = False
    """It also reads how a sentence is built."""


class TextClassifier:
    """Made by `training/classifier`, and loaded on first use."""

    def __init__(self, source: Path | Weights) -> None:
        self._source = source

    @cached_property
    def _weights(self) -> Weights:
        if isinstance(self._source, Weights):
            return self._source
        with np.load(self._source) as stored:
            return Weights(**stored)

    def reads(self, embedder: str | None) -> bool:
        """Whether it was trained on the vectors of the embedder with this name."""
        return embedder == str(self._weights.embedder)

    def chances(self, text: str, vector: Vectors | None = None) -> Chances:
        """Give a vector only from an embedder that it `reads`."""
        weights = self._weights
        head = weights.text_head if vector is None else weights.vector_head
        places, value = encode(text, weights.features, grammar=bool(weights.grammar))
        scores = head[places].sum(axis=0, dtype=np.float32) * value + head[-1]
        if vector is not None:
            scores += vector @ self._vector_rows
        shares = np.exp(scores - scores.max())
        return dict(zip(self.labels, (shares / shares.sum()).tolist(), strict=True))

    @cached_property
    def labels(self) -> Sequence[str]:
        return [str(label) for label in self._weights.labels]

    @cached_property
    def _vector_rows(self) -> Vectors:
        return self._weights.vector_head[len(self._weights.features) : -1].astype(np.float32)
