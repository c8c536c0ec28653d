"""The judge: a small local model that says whether one text follows from another, and how two notes are related."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from safetensors.numpy import load_file
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from memtend.models import own_word, relation_model
from memtend.models.deberta import WIDTH, Deberta, Floats
from memtend.models.model_files import ModelFiles
from memtend.models.relation_model import Label, Odds
from memtend.models.runtime import Session, batches

_MAX_TOKENS = 512


class Verdict(NamedTuple):
    """Probabilities that the second text follows from, or contradicts, the first."""

    entails: float
    contradicts: float


class Judge(Protocol):
    @property
    def name(self) -> str: ...

    def compare(self, pairs: list[tuple[str, str]]) -> Sequence[tuple[float, float]]:
        """(entails, contradicts) for each (premise, hypothesis)."""


class OnnxJudge:
    """A natural-language-inference cross-encoder. Each of its networks is loaded on first use."""

    def __init__(self, location: str) -> None:
        self._files = ModelFiles("judge", location)
        self._lock = threading.Lock()

    @property
    def name(self) -> str:
        return self._files.name

    @property
    def relation_name(self) -> str | None:
        """The trained weights are additions to the default model's, and fit no other."""
        return f"{self.name}+{relation_model.weights_digest()}" if self._files.has_default_weights else None

    def compare(self, pairs: list[tuple[str, str]]) -> list[Verdict]:
        with self._files.clear_errors():
            labels = {str(name).lower(): int(i) for i, name in self._files.config.get("id2label", {}).items()}
            if not {"entailment", "contradiction"} <= labels.keys():
                raise ValueError("its config.json must have entailment and contradiction in id2label")
            with self._lock:
                network = self._inference
            shares = self._shares(network, pairs, len(labels), _MAX_TOKENS)
        return [Verdict(*row) for row in shares[:, [labels["entailment"], labels["contradiction"]]].tolist()]

    def weigh(self, pairs: list[tuple[str, str]]) -> list[Odds]:
        with self._files.clear_errors():
            with self._lock:
                network, joining = self._relation
            return relation_model.weigh(
                lambda part: self._shares(network, part, len(Label), relation_model.MOST_TOKENS), joining, pairs
            )

    def doubt(self, passages: list[str]) -> list[float] | None:
        if not self._files.has_default_weights:
            return None
        with self._files.clear_errors():
            with self._lock:
                network = self._own_word
            encodings = self._tokenizer.encode_batch(
                passages, padding=None, truncation=Truncation(_MAX_TOKENS), encode_special_tokens=True
            )
            odds = np.zeros(len(passages))
            for positions, inputs in batches(encodings, pad_id=0):
                odds[positions] = np.exp(np.diff(network.run(inputs))[:, 0])
        return list(odds.tolist())

    def _shares(self, network: Deberta | Session, pairs: list[tuple[str, str]], labels: int, most: int) -> Floats:
        encodings = self._tokenizer.encode_batch(pairs, padding=None, truncation=None, encode_special_tokens=True)
        # A text that is cut off could hide the very difference, so a pair that does not fit gets no verdict.
        fitting = np.flatnonzero([len(encoding) <= most for encoding in encodings])
        shares = np.zeros((len(pairs), labels), np.float32)
        for positions, inputs in batches([encodings[i] for i in fitting], self._files.config.get("pad_token_id", 0)):
            logits = network.run(inputs)
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            shares[fitting[positions]] = odds / odds.sum(axis=1, keepdims=True)
        return shares

    @cached_property
    def _inference(self) -> Deberta | Session:
        path, config = self._files.weights(), self._files.config
        if path.suffix == ".onnx":
            return Session(path)
        if (config.get("model_type"), config.get("hidden_size")) != ("deberta-v2", WIDTH):
            raise ValueError("a judge other than DeBERTa-v3-xsmall needs an ONNX export, onnx/model.onnx")
        return Deberta(path)

    @cached_property
    def _relation(self) -> tuple[Deberta, Floats]:
        trained = load_file(relation_model.WEIGHTS)
        return Deberta(self._files.path("model.safetensors"), trained), trained[relation_model.JOINING]

    @cached_property
    def _own_word(self) -> Deberta:
        return Deberta(self._files.path("model.safetensors"), load_file(own_word.WEIGHTS))

    @cached_property
    def _tokenizer(self) -> CompiledTokenizer:
        # After the network, so that it reuses the memory that building that has freed: 200 MB less at the peak.
        return Tokenizer.from_file(self._files.path("tokenizer.json")).compile()
