"""Labelled pairs from whole memories: every pair of a thread, and each note with its nearest neighbours."""

import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memtend.models.embedder import Embedder, embed
from memtend.models.relation_model import Label

DATA = Path(__file__).parent.parent
PAIRS = DATA / "pairs.jsonl"
NEIGHBOURS, LEAST_COSINE = 3, 0.3
BASE, HARD, LOOSE = "base", "hard", "loose"
"""The last two were written for the kinds of pair that a model trained on the first misread."""
Labels = tuple[Label, ...]
_LINE = re.compile(r"([a-z])((?:,? (?:same|covers|within|ends|part)(?: [a-z]\b)+)*) \| (\S.*)")
_RELATIONS = {
    "same": Label.SAME,
    "covers": Label.FIRST_COVERS,
    "within": Label.SECOND_COVERS,
    "ends": Label.FIRST_ENDS,
    "part": Label.ENDS_PART,
}
_FATES = {"duplicate": (Label.SAME, Label.FIRST_COVERS), "outdated": (Label.FIRST_ENDS,)}
_PAIR_LABELS = {"duplicate": (Label.SAME, Label.FIRST_COVERS, Label.SECOND_COVERS), "update": (Label.FIRST_ENDS,)}


class Example(NamedTuple):
    first: str
    second: str
    labels: Labels
    """One of these is right."""
    by_chance: bool = False
    """Neighbours that were not written to look alike. Most are easy."""


@dataclass
class Memory:
    name: str
    held_out: bool
    texts: list[str] = field(default_factory=list)
    related: dict[tuple[int, int], Labels] = field(default_factory=dict)
    look_alikes: list[tuple[int, int]] = field(default_factory=list)

    @property
    def part(self) -> str:
        return next((part for part in (HARD, LOOSE) if self.name.startswith(f"{part}-")), BASE)


def memories() -> Iterator[Memory]:
    yield from map(_from_threads, sorted((DATA / "memories").glob("*.txt")))
    for number, line in enumerate((DATA / "whole_memories.jsonl").read_text("utf-8").splitlines()):
        yield _from_fates(json.loads(line), held_out=number % 2 == 0)


def _from_threads(path: Path) -> Memory:
    memory = Memory(path.stem, held_out=zlib.crc32(path.stem.encode()) % 14 == 0)
    for thread in path.read_text("utf-8").split("\n\n"):
        places: dict[str, int] = {}
        for line in thread.strip().splitlines():
            if not (match := _LINE.fullmatch(line)):
                raise ValueError(f"{path.name}: cannot read {line!r}")
            place = places[match[1]] = len(memory.texts)
            memory.texts.append(match[3])
            for relation, *letters in map(str.split, re.findall(r"[a-z]{4,}(?: [a-z]\b)+", match[2])):
                memory.related |= {(place, places[letter]): (_RELATIONS[relation],) for letter in letters}
        memory.look_alikes += combinations(places.values(), 2)
    return memory


def _from_fates(record: dict, held_out: bool) -> Memory:
    places = {note["id"]: place for place, note in enumerate(record["notes"])}
    related = {(places[n["by"]], places[n["id"]]): _FATES[n["fate"]] for n in record["notes"] if n["by"]}
    return Memory(record["name"], held_out, [note["text"] for note in record["notes"]], related)


def examples_of(memory: Memory, embedder: Embedder) -> Iterator[Example]:
    texts = memory.texts
    yield from (Example(texts[one], texts[other], labels) for (one, other), labels in memory.related.items())
    family = list(range(len(texts)))
    for one, other in memory.related:
        family = [family[one] if own == family[other] else own for own in family]
    vectors = embed(embedder, texts)
    cosines = vectors @ vectors.T - 2 * np.eye(len(texts))
    near = {
        (min(one, other), max(one, other))
        for one, others in enumerate(np.argsort(-cosines)[:, :NEIGHBOURS].tolist())
        for other in others
        if cosines[one, other] >= LEAST_COSINE
    }
    # Notes that are related only through a third have no sure label.
    alike = set(memory.look_alikes)
    for older, newer in sorted(near | alike):
        if family[older] != family[newer]:
            yield Example(texts[newer], texts[older], (Label.BOTH_HOLD,), bool(alike) and (older, newer) not in alike)


def training_examples(embedder: Embedder, part: str) -> list[Example]:
    chosen = (m for m in memories() if not m.held_out and m.part == part)
    examples = [example for memory in chosen for example in examples_of(memory, embedder)]
    return [*examples, *_pairs()] if part == BASE else examples


def held_out_examples(embedder: Embedder) -> list[Example]:
    return [example for memory in memories() if memory.held_out for example in examples_of(memory, embedder)]


def _pairs() -> Iterator[Example]:
    for pair in map(json.loads, PAIRS.read_text("utf-8").splitlines()):
        yield Example(pair["newer"], pair["older"], _PAIR_LABELS.get(pair["label"], (Label.BOTH_HOLD,)))
