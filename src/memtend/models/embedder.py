"""Turns text into unit vectors."""

import threading
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from memtend.errors import ModelError
from memtend.models.model_files import ModelFiles
from memtend.models.runtime import Session, batches
from memtend.records.index import Vectors
from memtend.records.progress import Progress, no_progress

_MAX_TOKENS = 256
_DEFAULT_DIMENSIONS = 384
_TEXTS_PER_CALL = 256


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def dimensions(self) -> int: ...

    def embed(self, texts: list[str]) -> NDArray[Any]: ...


class OnnxEmbedder:
    """A sentence encoder with mean pooling, loaded on first use."""

    def __init__(self, location: str) -> None:
        self._files = ModelFiles("embedder", location)
        self._loaded: tuple[CompiledTokenizer, Session] | None = None
        self._lock = threading.Lock()

    @property
    def name(self) -> str:
        return self._files.name

    @property
    def dimensions(self) -> int:
        with self._files.clear_errors():
            return _DEFAULT_DIMENSIONS if self._files.is_pinned_default else int(self._files.config["hidden_size"])

    def embed(self, texts: list[str]) -> Vectors:
        tokenizer, session = self._load()
        encodings = tokenizer.encode_batch(
            texts, padding=None, truncation=Truncation(_MAX_TOKENS), encode_special_tokens=True
        )
        pooled = np.zeros((len(texts), self.dimensions), np.float32)
        with self._files.clear_errors():
            for positions, inputs in batches(encodings, pad_id=0):
                pooled[positions] = (session.run(inputs) * inputs["attention_mask"][..., None]).sum(axis=1)
        return _unit(pooled)

    def _load(self) -> tuple[CompiledTokenizer, Session]:
        with self._lock, self._files.clear_errors():
            if self._loaded is None:
                session = Session(self._files.weights())
                self._loaded = (Tokenizer.from_file(self._files.path("tokenizer.json")).compile(), session)
            return self._loaded


def embed(embedder: Embedder, texts: Sequence[str], progress: Progress = no_progress) -> Vectors:
    """Checked unit vectors from any embedder."""
    result = np.zeros((len(texts), embedder.dimensions), np.float32)
    for start in range(0, len(texts), _TEXTS_PER_CALL):
        progress("Embedding", start, len(texts))
        part = list(texts[start : start + _TEXTS_PER_CALL])
        try:
            vectors = np.asarray(embedder.embed(part), np.float32)
        except ModelError:
            raise
        except Exception as error:
            raise ModelError(f"the embedder {embedder.name} failed: {error}") from error
        expected = (len(part), embedder.dimensions)
        if vectors.shape != expected or not np.isfinite(vectors).all():
            raise ModelError(
                f"the embedder {embedder.name} must return finite numbers in the shape {expected}; "
                f"it returned the shape {vectors.shape}"
            )
        result[start : start + len(part)] = _unit(vectors)
        progress("Embedding", start + len(part), len(texts))
    return result


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.sqrt(np.maximum(np.vecdot(vectors, vectors), 1e-24))[:, None], np.float32)
