"""Pairs that the network never trained on, each with what is true of it."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from examples import DATA, examples_of, memories
from memtend.jobs.merge.candidates import NEIGHBOURS
from memtend.models.embedder import Embedder, embed
from memtend.models.relation_model import Label

DEVELOPMENT = DATA.parent / "benchmarks/whole_memories/development.jsonl"
LEAST_COSINE = 0.3


class Truth(NamedTuple):
    """None where the labels do not tell."""

    covers: bool | None
    covered: bool | None
    ends: bool | None


class Pair(NamedTuple):
    older: str
    newer: str
    truth: Truth
    group: str
    """Its memory, or the note that it is a look-alike of. A group is never split between fitting and checking."""
    look_alike: bool = False


_MARKS = {
    "=": Truth(True, True, False),
    ">": Truth(True, False, False),
    "<": Truth(False, True, False),
    "-": Truth(False, False, True),
    "&": Truth(False, False, False),
    "!": Truth(False, False, None),
}


def untrained_pairs(embedder: Embedder) -> list[Pair]:
    lines = DEVELOPMENT.read_text("utf-8").splitlines()
    lines += (DATA / "whole_memories.jsonl").read_text("utf-8").splitlines()[::2]
    by_fates = (pair for line in lines for pair in _by_fates(json.loads(line), embedder))
    return [*by_fates, *_by_threads(embedder), *_look_alikes()]


def _look_alikes() -> Iterator[Pair]:
    for path in sorted((DATA / "look_alikes").glob("*.txt")):
        for note, *others in map(str.splitlines, path.read_text("utf-8").split("\n\n")):
            yield from (Pair(note, other[2:], _MARKS[other[0]], note, look_alike=True) for other in others)


def _by_threads(embedder: Embedder) -> Iterator[Pair]:
    for memory in (memory for memory in memories() if memory.held_out and memory.look_alikes):
        for newer, older, (label,), _ in examples_of(memory, embedder):
            covers, covered = (label in (Label.SAME, way) for way in (Label.FIRST_COVERS, Label.SECOND_COVERS))
            yield Pair(older, newer, Truth(covers, covered, label is Label.FIRST_ENDS), memory.name)


def _by_fates(memory: dict, embedder: Embedder) -> Iterator[Pair]:
    """Each note with the one that it gives way to, and with its nearest neighbours."""
    notes = sorted(memory["notes"], key=lambda note: (note["at"], note["id"]))
    places = {note["id"]: place for place, note in enumerate(notes)}
    vectors = embed(embedder, [note["text"] for note in notes])
    cosines = vectors @ vectors.T - 2 * np.eye(len(notes))
    nearest = np.argsort(-cosines)[:, :NEIGHBOURS].tolist()
    near = {(i, j) for i, others in enumerate(nearest) for j in others if cosines[i, j] >= LEAST_COSINE}
    linked = {(places[note["id"]], places[note["by"]]) for note in notes if note["by"]}
    family = list(range(len(notes)))
    for one, other in linked:
        family = [family[one] if own == family[other] else own for own in family]
    for i, j in sorted({tuple(sorted(pair)) for pair in near | linked}):
        # Notes that are related only through a third have no sure label.
        if family[i] != family[j] or not linked.isdisjoint({(i, j), (j, i)}):
            yield Pair(notes[i]["text"], notes[j]["text"], _truth(notes[i], notes[j]), memory["name"])


def _truth(older: dict, newer: dict) -> Truth:
    """A duplicate may or may not say all that its original says."""
    if older["by"] == newer["id"]:
        return Truth(True, None, False) if older["fate"] == "duplicate" else Truth(False, False, True)
    if newer["by"] == older["id"] and newer["fate"] == "duplicate":
        return Truth(None, True, False)
    return Truth(False, False, False if older["fate"] == "true" else None)
