"""Runs the judge's backbone, DeBERTa-v3-xsmall, from its publisher's weights and a graph that ships without any.

The graph starts after the word embeddings, which are two thirds of the model and are read from a memory map. It takes
its linear layers in 8 bits, and its position terms ready-made: they do not depend on the input.
"""

import gzip
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from memtend.models.runtime import Inputs, Session

Floats = NDArray[np.float32]
LAYERS, HEADS, WIDTH = 12, 6, 384
LINEARS = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
}
NORMS = {"mixed": "attention.output.LayerNorm", "narrowed": "output.LayerNorm"}
WORDS = "deberta.embeddings.word_embeddings.weight"
SCALE = 1 / math.sqrt(3 * WIDTH // HEADS)
_LARGEST = 63  # with more, x86 processors without VNNI overflow as they add two products
_BUCKETS, _FARTHEST = 256, 511
_GRAPH = Path(__file__).with_name("judge_graph.onnx.gz")  # made by scripts/export_judge_graph.py


def stored_name(layer: int, part: str) -> str:
    return f"deberta.encoder.layer.{layer}.{(LINEARS | NORMS)[part]}"


def position_rows(length: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The rows of the position table that keys and queries need, for each offset from 1 - length to length."""
    offsets = np.arange(1 - length, length + 1)
    near = _BUCKETS // 2
    far = np.ceil(np.log(np.maximum(abs(offsets), near) / near) / math.log(_FARTHEST / near) * (near - 1)) + near
    buckets = np.where(abs(offsets) <= near, offsets, far * np.sign(offsets)).astype(np.int64)
    return (_BUCKETS - buckets).clip(0, 2 * _BUCKETS - 1), (_BUCKETS + buckets).clip(0, 2 * _BUCKETS - 1)


def position_table(stored: Any) -> Floats:
    table = stored.get_tensor("deberta.encoder.rel_embeddings.weight")
    table = (table - table.mean(-1, keepdims=True)) / np.sqrt(table.var(-1, keepdims=True) + 1e-7)
    weight, bias = (stored.get_tensor(f"deberta.encoder.LayerNorm.{name}") for name in ("weight", "bias"))
    return np.asarray(table * weight + bias, np.float32)


def open_weights(path: Path) -> Any:
    return safe_open(path, "np")


class Deberta:
    """`trained` holds low-rank additions to the linear layers, and a head in place of the publisher's."""

    def __init__(self, path: Path, trained: Mapping[str, NDArray[Any]] | None = None) -> None:
        own = {name: array.astype(np.float32) for name, array in (trained or {}).items()}
        # From a memory map of their own, so that its pages are given back once they are copied.
        with open_weights(path) as stored:
            self._session = Session(gzip.decompress(_GRAPH.read_bytes()), dict(_graph_weights(stored, own)))
            names = ("pooler.dense.weight", "pooler.dense.bias", "classifier.weight", "classifier.bias")
            self._head = [own[name] if name in own else stored.get_tensor(name) for name in names]
        self._words = open_weights(path).get_slice(WORDS)

    def run(self, inputs: Inputs) -> Floats:
        """The logits."""
        distinct, places = np.unique(inputs["input_ids"], return_inverse=True)
        words = np.concatenate([self._words[i : i + 1] for i in distinct.tolist()])[places]
        key_rows, query_rows = position_rows(words.shape[1])
        padding = np.where(inputs["attention_mask"], 0, -1e9).astype(np.float32)[:, None, None]
        first = self._session.run({"words": words, "padding": padding, "key_rows": key_rows, "query_rows": query_rows})
        pooler, pooler_bias, classifier, classifier_bias = self._head
        pooled = first[:, 0] @ pooler.T + pooler_bias
        pooled = pooled / 2 * (1 + np.tanh(0.7978846 * (pooled + 0.044715 * pooled**3)))  # GELU
        return np.asarray(pooled @ classifier.T + classifier_bias, np.float32)


def _graph_weights(stored: Any, trained: Mapping[str, Floats]) -> Iterator[tuple[str, NDArray[Any]]]:
    table = position_table(stored)
    for kind in ("weight", "bias"):
        yield f"words.{kind}", stored.get_tensor(f"deberta.embeddings.LayerNorm.{kind}")
    for layer in range(LAYERS):
        for part in LINEARS | NORMS:
            name = f"{layer}.{part}"
            weight, bias = (stored.get_tensor(f"{stored_name(layer, part)}.{kind}") for kind in ("weight", "bias"))
            if f"{name}.up" in trained:
                weight = weight + trained[f"{name}.up"] @ trained[f"{name}.down"]
            if part == "query":
                weight, bias = weight * SCALE, bias * SCALE
            if part in ("query", "key"):
                terms = (table @ weight.T + bias).reshape(len(table), HEADS, -1)
                yield f"{name}.positions", np.ascontiguousarray(terms.transpose(1, 0, 2))
            if part in LINEARS:
                weight, scales = _in_8_bits(weight.T)
                yield f"{name}.scales", scales
            yield from ((f"{name}.weight", weight), (f"{name}.bias", bias))


def _in_8_bits(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    scales = np.maximum(abs(weight).max(axis=0), 1e-12) / _LARGEST
    return np.rint(weight / scales).astype(np.int8, order="C"), scales.astype(np.float32)
