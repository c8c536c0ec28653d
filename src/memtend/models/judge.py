"""The judge: a small local model that says whether one text follows from another."""

import gzip
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from memtend.models.model_files import ModelFiles
from memtend.models.runtime import Session, batches

_MAX_TOKENS = 512
_GRAPH = Path(__file__).with_name("judge_graph.onnx.gz")  # made by scripts/export_judge_graph.py
_WORDS = "deberta.embeddings.word_embeddings.weight"
_NOT_IN_GRAPH = (_WORDS, "deberta.embeddings.position_ids")


class Verdict(NamedTuple):
    """Probabilities that the second text follows from, or contradicts, the first."""

    entails: float
    contradicts: float


class Judge(Protocol):
    @property
    def name(self) -> str: ...

    def compare(self, pairs: list[tuple[str, str]]) -> Sequence[tuple[float, float]]:
        """(entails, contradicts) for each (premise, hypothesis)."""


def _open(path: Path) -> Any:
    return safe_open(path, "np")


def _graph_weights(path: Path) -> dict[str, NDArray[Any]]:
    """From a memory map of their own, so that its pages are given back once they are copied."""
    with _open(path) as stored:
        return {name: stored.get_tensor(name) for name in stored.keys() if name not in _NOT_IN_GRAPH}  # noqa: SIM118


class _Model:
    def __init__(self, files: ModelFiles) -> None:
        labels = {str(name).lower(): int(column) for column, name in files.config.get("id2label", {}).items()}
        if not {"entailment", "contradiction"} <= labels.keys():
            raise ValueError("its config.json must have entailment and contradiction in id2label")
        self._columns = [labels["entailment"], labels["contradiction"]]
        self._pad_id = files.config.get("pad_token_id", 0)
        tokenizer, path = files.path("tokenizer.json"), files.weights()
        self._words: Any = None
        if path.suffix == ".onnx":
            self._session = Session(path)
        elif (files.config.get("model_type"), files.config.get("hidden_size")) == ("deberta-v2", 384):
            self._session = Session(gzip.decompress(_GRAPH.read_bytes()), _graph_weights(path))
            self._words = _open(path).get_slice(_WORDS)
        else:
            raise ValueError("a judge other than DeBERTa-v3-xsmall needs an ONNX export, onnx/model.onnx")
        # Last, so that it reuses the memory that building the session has freed: 200 MB less at the peak.
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()

    def compare(self, pairs: list[tuple[str, str]]) -> list[Verdict]:
        encodings = self._tokenizer.encode_batch(pairs, padding=None, truncation=None, encode_special_tokens=True)
        # A text that is cut off could hide the very difference, so a pair that does not fit gets no verdict.
        fitting = [i for i, encoding in enumerate(encodings) if len(encoding) <= _MAX_TOKENS]
        verdicts = [Verdict(0.0, 0.0)] * len(pairs)
        for positions, inputs in batches([encodings[i] for i in fitting], self._pad_id):
            if self._words is not None:
                inputs["inputs_embeds"] = self._look_up(inputs["input_ids"])
            logits = self._session.run(inputs)
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            shares = (odds / odds.sum(axis=1, keepdims=True))[:, self._columns]
            for position, row in zip(positions, shares.tolist(), strict=True):
                verdicts[fitting[position]] = Verdict(*row)
        return verdicts

    def _look_up(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        distinct, places = np.unique(ids, return_inverse=True)
        rows: NDArray[np.float32] = np.concatenate([self._words[i : i + 1] for i in distinct.tolist()])
        return rows[places]


class OnnxJudge:
    """A natural-language-inference cross-encoder, loaded on first use."""

    def __init__(self, location: str) -> None:
        self._files = ModelFiles("judge", location)
        self._model: _Model | None = None
        self._lock = threading.Lock()

    @property
    def name(self) -> str:
        return self._files.name

    def compare(self, pairs: list[tuple[str, str]]) -> list[Verdict]:
        with self._files.clear_errors():
            with self._lock:
                self._model = self._model or _Model(self._files)
            return self._model.compare(pairs)
