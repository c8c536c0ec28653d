"""What a line is in its document: a lasting note, a passing state, finished work or something still open."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memtend.models.text_classifier import TextClassifier
from memtend.records.index import Vectors

WEIGHTS = Path(__file__).with_name("line_roles.npz")  # made by training/line_roles
CLASSIFIER = TextClassifier(WEIGHTS)
_HEADING = 0.7  # the weight of its vector against the line's
_TEMPLATE = 0.8
_BESIDE, _REACH = 0.35, 4  # the weight of the lines beside one, and how many count on each side
_FOREIGN = 0.1  # the share of letters
_READ = 300  # characters of a line
_NUMBERED = re.compile(r"^\d{1,2}[.)] ")
_TO_DO = re.compile(r"(?:TODO|FIXME):? ")

Embed = Callable[[Sequence[str]], Vectors]


class Role(NamedTuple):
    """Probabilities."""

    lasting: float
    passing: float
    done: float
    open: float


_BOXES = {"[ ] ": Role(0, 0, 0, 1), "[x] ": Role(0, 0, 1, 0)}


def placed_vectors(own: Vectors, headings: Sequence[str], embed: Embed) -> Vectors:
    """Lines' vectors with their headings'. The two are embedded apart, since the mirror has the line's already."""
    vectors = own.copy()
    if headed := [number for number, under in enumerate(headings) if under]:
        vectors[headed] += _HEADING * embed([headings[number] for number in headed])
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9), np.float32)


def as_read(under: str, text: str) -> str:
    """The line comes first, since its opening tells most. A word in a heading is another feature than in a line."""
    return " ".join([text[:_READ], "::", *(f"_{word}" for word in re.findall(r"\w+|[^\w\s,]", under))])


def roles(lines: Sequence[tuple[str, str]], vectors: Vectors | None) -> list[Role]:
    """`vectors` are the `placed_vectors` of an embedder that the classifier reads."""
    return [_role(under, text, None if vectors is None else vectors[n]) for n, (under, text) in enumerate(lines)]


def side_by_side(own: Sequence[Role]) -> list[Role]:
    """Each drawn towards the mean of those near it, unless its check box has decided."""
    found = []
    for place, role in enumerate(own):
        near = [*own[max(place - _REACH, 0) : place], *own[place + 1 : place + 1 + _REACH]]
        if near and role not in _BOXES.values():
            role = Role(*((1 - _BESIDE) * np.array(role) + _BESIDE * np.mean(near, axis=0)).tolist())
        found.append(role)
    return found


def _role(under: str, text: str, vector: Vectors | None) -> Role:
    """A check box decides, except in what is plainly a list to go through each time."""
    text = _NUMBERED.sub("", text)
    if _TO_DO.match(text):
        return _BOXES["[ ] "]
    letters = [sign for sign in f"{under} {text[:_READ]}" if sign.isalpha()]
    if sum(not sign.isascii() for sign in letters) > _FOREIGN * len(letters):  # it was trained on English
        return _BOXES.get(text[:4].casefold(), Role(1, 0, 0, 0))
    role = Role(**CLASSIFIER.chances(as_read(under, text), vector))
    return _BOXES.get(text[:4].casefold(), role) if role.lasting < _TEMPLATE else role
