"""Trains a `memtend.models.text_classifier.TextClassifier`. It needs SciPy, takes seconds, and uses no randomness."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from memtend.models.embedder import OnnxEmbedder, embed
from memtend.models.text_classifier import Chances, TextClassifier, Weights, encode, features
from memtend.records.settings import Settings

_CACHE = Path(__file__).with_name("vectors.cache.npz")
_VECTOR_SCALE = 0.8  # against the features of the text, which have length 1 together
_STEPS = 120
_GRAIN = 1 / 16  # rounded to this, the weights compress to a fraction


class Example(NamedTuple):
    text: str
    labels: tuple[str, ...]
    """Several, where it is only known to be one of them."""
    weight: float = 1.0
    group: str = ""
    """Examples of one group, such as rewordings of one text, are held out together."""


@cache
def embedder() -> OnnxEmbedder:
    return OnnxEmbedder(Settings().embedder or "")


def vectors_of(texts: Sequence[str]) -> np.ndarray:
    """The default embedder's. They are kept beside this file, since computing them is most of the work."""
    known = {}
    if _CACHE.exists():
        with np.load(_CACHE) as stored:
            known = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))
    keys = [f"{zlib.crc32(f'{embedder().name} {text}'.encode())} {text[:20]}." for text in texts]
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        known |= zip(new, embed(embedder(), list(new.values())), strict=True)
        np.savez(_CACHE, keys=list(known), vectors=np.array(list(known.values())))
    return np.array([known[key] for key in keys])


def train(
    examples: Sequence[Example],
    *,
    penalty: float = 0.02,
    least_count: int = 2,
    vectors_of=vectors_of,
    steps: int = _STEPS,
    grammar: bool = False,
) -> Weights:
    """`penalty` shrinks the weights. A feature counts if `least_count` examples have it."""
    labels = sorted({label for example in examples for label in example.labels})
    counts = Counter(feature for example in examples for feature in features(example.text, grammar=grammar).tolist())
    known = np.array(sorted(feature for feature, count in counts.items() if count >= least_count), np.uint32)
    encoded = [encode(example.text, known, grammar=grammar) for example in examples]
    values = np.concatenate([np.full(len(places), value, np.float32) for places, value in encoded])
    starts = np.cumsum([0, *(len(places) for places, _ in encoded)])
    words = sparse.csr_array((values, np.concatenate([p for p, _ in encoded]), starts), (len(examples), len(known)))
    allowed = np.array([[label in example.labels for label in labels] for example in examples])
    weights = np.array([example.weight for example in examples], np.float32)
    vectors, ones = vectors_of([example.text for example in examples]), np.ones((len(examples), 1), np.float32)
    text_head = fit(words, ones, allowed, weights, penalty, steps)
    vector_head = fit(words, np.hstack([vectors * _VECTOR_SCALE, ones]), allowed, weights, penalty, steps)
    vector_head[len(known) : -1] *= _VECTOR_SCALE
    heads = ((np.round(head / _GRAIN) * _GRAIN + 0.0).astype(np.float16) for head in (text_head, vector_head))
    return Weights(np.array(labels), np.array(embedder().name), known, *heads, grammar=grammar)


def fit(
    words: sparse.csr_array, dense: np.ndarray, allowed: np.ndarray, weights: np.ndarray, penalty: float, steps: int
):
    """Softmax regression that raises the summed probability of each example's labels."""
    split, shape = words.shape[1], (words.shape[1] + dense.shape[1], allowed.shape[1])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        head = flat.reshape(shape).astype(np.float32)
        logs = special.log_softmax(words @ head[:split] + dense @ head[split:], axis=1)
        right = np.where(allowed, logs, -np.inf)
        errors = (np.exp(logs) - special.softmax(right, axis=1)) * weights[:, None]
        slope = np.vstack([words.T @ errors, dense.T @ errors]).ravel() + penalty * flat
        return penalty / 2 * flat @ flat - float(weights @ special.logsumexp(right, axis=1)), slope

    options = {"maxiter": steps, "maxcor": 5}
    return optimize.minimize(loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", options=options).x.reshape(
        shape
    )


def save(weights: Weights, path: Path) -> None:
    np.savez_compressed(path, **asdict(weights))


def held_out(examples: Sequence[Example], share: int = 5, **options) -> list[tuple[Example, Chances, Chances]]:
    """One example in `share`, with what the others teach: the chances with its vector, and from its text alone."""
    apart = [zlib.crc32((example.group or example.text).encode()) % share == 0 for example in examples]
    model = TextClassifier(train([e for e, out in zip(examples, apart, strict=True) if not out], **options))
    tested = [example for example, out in zip(examples, apart, strict=True) if out]
    vectors = options.get("vectors_of", vectors_of)([example.text for example in tested])
    return [(e, model.chances(e.text, v), model.chances(e.text)) for e, v in zip(tested, vectors, strict=True)]
