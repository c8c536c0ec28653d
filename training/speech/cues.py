"""Trains `cues.npz`: which sentences disown a statement, from conversations that are labelled only as a whole.

Each sentence around a statement gives odds against it, by where it stands, and the odds add up. So one telling sentence
is enough, however long the message.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from memtend.language.speech.cutting import cut
from memtend.language.speech.voice import OPENING, headings
from memtend.models.text_classifier import Weights, encode, features
from training.classifier import embedder, vectors_of
from training.speech.conversations import Conversation

REACHES = ("itself", "ahead", "behind", "next_turn", "reply", "last_turn")
PENALTY, STEPS = 0.05, 80
_GRAIN = 1 / 16


class Case(NamedTuple):
    cues: list[tuple[str, str]]
    """Each text, with the reach that it needs to disown the statement."""
    disowned: bool


def cases(conversations: Iterable[Conversation]) -> list[Case]:
    """A cue reaches over one turn, so a conversation that is disowned from further back teaches nothing here."""
    near = (talk for talk in conversations if len(talk.turns) <= 3 or not talk.disowned)
    return [Case(cues, talk.disowned) for talk in near if (cues := _cues(talk))]


def _cues(talk: Conversation) -> list[tuple[str, str]]:
    if talk.turn < len(talk.turns) - 1:
        return [(text, "last_turn") for text in _sentences(talk.turns[-1][1])[:OPENING]]
    message, (start, end) = talk.turns[-1][1], talk.place
    cues = [(message[start:end], "itself"), *((text, "ahead") for text in headings(message, message[start:end]))]
    cues += [(s.text, "ahead" if s.start < start else "behind") for s in cut(message)[0] if s.start != start]
    for role, said in talk.turns[-3:-1]:
        cues += [(text, "next_turn" if role == "user" else "reply") for text in _sentences(said)]
    return cues


def _sentences(message: str) -> list[str]:
    return [sentence.text for sentence in cut(message)[0]]


def train(examples: Sequence[Case]) -> Weights:
    texts = sorted({text for case in examples for text, _ in case.cues})
    counts = Counter(feature for text in texts for feature in features(text, grammar=True).tolist())
    known = np.array(sorted(feature for feature, count in counts.items() if count >= 3), np.uint32)
    encoded = [encode(text, known, grammar=True) for text in texts]
    values = np.concatenate([np.full(len(places), value, np.float32) for places, value in encoded])
    starts = np.cumsum([0, *(len(places) for places, _ in encoded)])
    words = sparse.csr_array((values, np.concatenate([p for p, _ in encoded]), starts), (len(texts), len(known)))
    rows, ones = {text: row for row, text in enumerate(texts)}, np.ones((len(texts), 1), np.float32)
    cells = [(n, rows[text] * len(REACHES) + REACHES.index(at)) for n, c in enumerate(examples) for text, at in c.cues]
    shape = len(examples), len(texts) * len(REACHES)
    members = sparse.csr_array((np.ones(len(cells)), tuple(zip(*cells, strict=True))), shape)
    text_head = _fit(words, ones, members, examples)
    vector_head = _fit(words, np.hstack([vectors_of(texts), ones]), members, examples)
    # With a label whose score is always 0, the classifier's shares give the odds back.
    heads = (np.pad(np.round(head / _GRAIN) * _GRAIN + 0.0, ((0, 0), (0, 1))) for head in (text_head, vector_head))
    labels = np.array([*REACHES, "nothing"])
    return Weights(labels, np.array(embedder().name), known, *(h.astype(np.float16) for h in heads), grammar=True)


def _fit(words: sparse.csr_array, dense: np.ndarray, members: sparse.csr_array, examples: Sequence[Case]) -> np.ndarray:
    """Logistic regression on the summed odds of each case. All reaches share one more column of weights."""
    disowned = np.array([case.disowned for case in examples])
    mixing = np.vstack([np.eye(len(REACHES)), np.ones(len(REACHES))]).astype(np.float32)
    split, shape = words.shape[1], (words.shape[1] + dense.shape[1], len(mixing))

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        head = flat.reshape(shape).astype(np.float32) @ mixing
        odds = np.exp((words @ head[:split] + dense @ head[split:]).astype(float))
        total = members @ odds.ravel()
        errors = (members.T @ (1 / (1 + total) - disowned / total)).reshape(odds.shape) * odds
        errors = errors.astype(np.float32)
        slope = (np.vstack([words.T @ errors, dense.T @ errors]) @ mixing.T).ravel() + PENALTY * flat
        return PENALTY / 2 * flat @ flat + np.sum(np.log1p(total) - disowned * np.log(total)), slope

    options = {"maxiter": STEPS, "maxcor": 5}
    found = optimize.minimize(loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", options=options)
    return found.x.reshape(shape) @ mixing
