"""Fits the parts of the ranking. Each raises the probability of the right rows among those of their memory."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from memtend.models.matters import encode
from memtend.models.ranking import ASIDE, FACT, ROLES, UPDATE, Reading
from memtend.turns.clues import asking
from training.classifier import fit
from training.ranking.memories import Memory

_SHARPNESS, _MATTER = 14.0, 5.0  # log odds for a cosine and for the same matter; a map learns what these leave
_MAP_PENALTY, _MAP_STEPS = 0.6, 15
_ROLE_PENALTY = 0.5
_HIDDEN, _LAYER_PENALTY, _LAYER_STEPS = 8, 6.0, 80


class Choices(NamedTuple):
    """Some choices among the rows of one memory."""

    choosers: np.ndarray
    rows: np.ndarray
    odds: np.ndarray
    right: np.ndarray


def reading(memories: Sequence[Memory]) -> Reading:
    answering, succeeding = (_map([choices(memory) for memory in memories]) for choices in (_answers, _updates))
    return Reading(answering, succeeding, *_roles(memories))


def _answers(memory: Memory) -> Choices:
    pairs = [(case, rows) for case in memory.cases if not case.by_name for rows in (case.first, case.update) if rows]
    vectors = np.array([case.question.vector for case, _ in pairs])
    asked = np.sqrt([case.question.matters for case, _ in pairs])
    odds = _SHARPNESS * vectors @ memory.rows.whole.T + _MATTER * asked @ memory.rows.whole_matters.T
    choosers = np.array([asking(case.question) for case, _ in pairs])
    return _choices(memory, choosers, odds, [(rows, case.first + case.update) for case, rows in pairs])


def _updates(memory: Memory) -> Choices:
    rows, cases = memory.rows, [case for case in memory.cases if case.update and not case.by_name]
    old = [case.first[0] for case in cases]
    odds = _SHARPNESS * rows.whole[old] @ rows.whole.T + _MATTER * rows.whole_matters[old] @ rows.whole_matters.T
    return _choices(memory, rows.shaped[old], odds, [(case.update, case.first + case.update) for case in cases])


def _choices(memory: Memory, choosers: np.ndarray, odds: np.ndarray, answers: list[tuple[list, list]]) -> Choices:
    """The other rows of the answers' messages are neither right nor wrong."""
    right = np.zeros(odds.shape, bool)
    for number, (rows, related) in enumerate(answers):
        right[number, rows] = True
        odds[number, memory.rows.together[related].any(axis=0) & ~right[number]] = -np.inf
    return Choices(choosers, memory.rows.shaped, odds, right)


def _map(blocks: list[Choices]) -> np.ndarray:
    choosers = np.vstack([block.choosers for block in blocks])
    ends = np.cumsum([len(block.choosers) for block in blocks])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slopes = 0.0, []
        for block, mapped in zip(blocks, np.split(choosers @ weights, ends[:-1]), strict=True):
            odds = block.odds + mapped @ block.rows.T
            shares = np.exp(odds - odds.max(axis=1, keepdims=True))
            whole, right = (part.sum(axis=1, keepdims=True) for part in (shares, shares * block.right))
            total += float(np.log(whole / right).sum())
            slopes.append((shares / whole - shares * block.right / right) @ block.rows)
        return total, choosers.T @ np.vstack(slopes)

    start = np.zeros((choosers.shape[1], blocks[0].rows.shape[1]))
    return _minimum(loss, start, _MAP_PENALTY, _MAP_STEPS) / _SHARPNESS


def _roles(memories: Sequence[Memory]) -> tuple[list[str], np.ndarray]:
    examples = {}
    for memory in memories:
        rows = memory.rows
        for case in (case for case in memory.cases if not case.by_name):
            roles = dict.fromkeys(np.flatnonzero(rows.together[case.first + case.update].any(axis=0)).tolist(), ASIDE)
            for row, role in (roles | dict.fromkeys(case.first, FACT) | dict.fromkeys(case.update, UPDATE)).items():
                examples[rows.notes[row].text] = rows.words[row].every, rows.vectors[row], role
    terms, vectors, roles = zip(*examples.values(), strict=True)
    known = sorted(term for term, count in Counter(term for own in terms for term in own).items() if count >= 6)
    columns, words = {term: n for n, term in enumerate(known)}, np.zeros((len(terms), len(known)), np.float32)
    for line, own in zip(words, terms, strict=True):
        places, value = encode(own, columns)
        line[places] = value
    dense, ones = np.column_stack([vectors, np.ones(len(terms), np.float32)]), np.ones(len(terms), np.float32)
    head = fit(sparse.csr_array(words), dense, np.eye(len(ROLES), dtype=bool)[list(roles)], ones, _ROLE_PENALTY, 40)
    return known, head.astype(np.float32)


def layers(groups: Sequence[tuple[np.ndarray, np.ndarray]], *, or_none: bool) -> np.ndarray:
    """Each group is some rows' clues, and which are right. With `or_none`, choosing none has the log odds 0."""
    clues, right = (np.concatenate(part) for part in zip(*groups, strict=True))
    sizes = [len(group) for group, _ in groups]
    starts, group_of = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(groups)), sizes)
    mean, spread = clues.mean(axis=0), clues.std(axis=0) + 1e-3
    inputs = np.column_stack([(clues - mean) / spread, np.ones(len(clues), np.float32)])
    none_is_right = np.add.reduceat(right, starts) == 0

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        sums = inputs @ weights[:-1]
        hidden = np.tanh(sums[:, 1:])
        shares = np.exp(sums[:, 0] + hidden @ weights[-1, 1:], dtype=np.float64)
        whole, chosen = (
            np.add.reduceat(shares, starts) + or_none,
            np.add.reduceat(shares * right, starts) + none_is_right,
        )
        errors = (shares / whole[group_of] - shares * right / chosen[group_of]).astype(np.float32)
        slopes = np.column_stack([errors, errors[:, None] * (1 - hidden**2) * weights[-1, 1:]])
        return float(np.log(whole / chosen).sum()), np.vstack([inputs.T @ slopes, [0, *errors @ hidden]])

    start = np.random.default_rng(0).normal(0, 0.1, (inputs.shape[1] + 1, _HIDDEN + 1))
    weights = _minimum(loss, start, _LAYER_PENALTY, _LAYER_STEPS)
    weights[:-2] /= spread[:, None]
    weights[-2] -= mean @ weights[:-2]
    return weights


def _minimum(loss: Callable, start: np.ndarray, penalty: float, steps: int) -> np.ndarray:
    def penalised(flat: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = loss(flat.reshape(start.shape).astype(np.float32))
        return value + penalty / 2 * flat @ flat, slope.ravel() + penalty * flat

    options = {"maxiter": steps, "maxcor": 5}
    found = optimize.minimize(penalised, start.ravel(), jac=True, method="L-BFGS-B", options=options)
    return found.x.reshape(start.shape).astype(np.float32)
