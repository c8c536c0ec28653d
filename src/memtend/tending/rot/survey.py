"""One memory's documents, read: what each line is, which lines resemble it, and what has been said about them."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memtend.compare.relation import Relation, Said
from memtend.jobs.standing_in import Objection, objection
from memtend.models.line_roles import Embed, Role, placed_vectors, roles, side_by_side
from memtend.records.index import Vectors
from memtend.records.note import Note
from memtend.tending.report import Kind
from memtend.tending.rot.parts import Part, is_later
from memtend.tending.source import Record

Relate = Callable[[Sequence[tuple[Said, Said]]], Sequence[Relation | None]]
_NEAREST = 8


@dataclass(frozen=True)
class Spot:
    """A place of rot: parts that follow one another."""

    kind: Kind
    parts: Sequence[Part]
    reason: str
    evidence: Sequence[Part] = ()
    """The lines that it rests on, which have to stay."""
    archive: bool = False
    """True if it is moved, and not removed."""
    certain: bool = False

    @property
    def statements(self) -> list[Part]:
        return [line for part in self.parts for line in part.statements]


class Neighbour(NamedTuple):
    part: Part
    shared: float
    """How much of the line's wording this one has, with rare words counting most."""
    cosine: float


@dataclass
class Survey:
    roots: Sequence[Part]
    now: datetime
    relate: Relate
    embed: Embed | None
    """Only an embedder that the classifier was trained with."""
    loaded: frozenset[str] = frozenset()
    """The files that are loaded at every start."""
    spared: set[Part] = field(default_factory=set)
    """Lines that no spot may hold."""
    pointers: set[Part] = field(default_factory=set)
    """Those of them that are only spared for their link, so that a number in them may change."""
    unread: set[Part] = field(default_factory=set)
    """Lines that no spot may rest on either."""
    spots: list[Spot] = field(default_factory=list)
    taken: dict[Part, Spot] = field(default_factory=dict)
    needed: set[Part] = field(default_factory=set)
    """Lines that a spot rests on."""
    _neighbours: dict[Part, list[Neighbour]] = field(default_factory=dict)
    _relations: dict[tuple[Part, Part], Relation | None] = field(default_factory=dict)

    @cached_property
    def lines(self) -> list[Part]:
        return [line for root in self.roots for line in root.statements]

    @cached_property
    def own_role(self) -> Mapping[Part, Role]:
        """By its words and its headings alone."""
        found = dict(zip(self.lines, roles([(p.under, p.text) for p in self.lines], self._vectors), strict=True))
        for code in (line for line in self.lines if line.shape == "code"):  # the classifier knows little of it
            passing = 0 if code.is_source else found[code].passing
            found[code] = Role(1 - passing, passing, 0, 0)
        return found

    @cached_property
    def role(self) -> Mapping[Part, Role]:
        """With the lines beside it, which are of one sort as a rule."""
        found = dict(self.own_role)
        for parent in dict.fromkeys(line.parent for line in self.lines if line.parent):
            lines = [line for line in parent.children if line.states and line.shape != "code"]
            found |= zip(lines, side_by_side([self.own_role[line] for line in lines]), strict=True)
        return found

    def claim(self, spot: Spot) -> None:
        self.spots.append(spot)
        self.taken |= dict.fromkeys(spot.statements, spot)
        self.needed.update(spot.evidence)

    def is_free(self, line: Part) -> bool:
        return line not in self.taken and line not in self.spared and line not in self.unread

    def may_go(self, line: Part) -> bool:
        return self.is_free(line) and line not in self.needed

    def stays(self, line: Part) -> bool:
        """It can still be read after every fix, if only in the archive."""
        return line not in self.unread and (line not in self.taken or self.taken[line].archive)

    def neighbours(self, line: Part) -> list[Neighbour]:
        """The lines most like it in words or in meaning."""
        if line not in self._neighbours:
            self._neighbours[line] = self._nearest(line)
        return self._neighbours[line]

    def _nearest(self, line: Part) -> list[Neighbour]:
        own, shared = self._places[line], np.zeros(len(self.lines), np.float32)
        for term in line.terms:
            shared[self._holders[term]] += self.rarity(term)
        shared /= max(shared[own], 1e-9)
        cosines = shared if self._vectors is None else self._vectors @ self._vectors[own]
        likeness = shared + cosines
        nearest = (int(n) for n in np.argsort(-likeness, kind="stable")[: _NEAREST + 1])
        found = (Neighbour(self.lines[n], float(shared[n]), float(cosines[n])) for n in nearest)
        return [near for near in found if not (line.holds(near.part) or near.part.holds(line))]

    def cosine(self, one: Part, other: Part) -> float:
        if self._vectors is None:
            return self.share(one.terms, other.terms)
        return float(self._vectors[self._places[one]] @ self._vectors[self._places[other]])

    def own_cosine(self, one: Part, other: Part) -> float:
        """Without their headings, if that is higher: news of a line seldom stands under the same one."""
        if self._own_vectors is None:
            return self.cosine(one, other)
        own = self._own_vectors[self._places[one]] @ self._own_vectors[self._places[other]]
        return max(float(own), self.cosine(one, other))

    def block_cosine(self, one: Part, other: Part) -> float:
        if self._vectors is None:
            return self.share(one.all_terms, other.all_terms)
        sums = [self._vectors[[self._places[line] for line in part.statements]].sum(axis=0) for part in (one, other)]
        return float(sums[0] @ sums[1] / max(float(np.linalg.norm(sums[0]) * np.linalg.norm(sums[1])), 1e-9))

    def share(self, terms: Set[str], among: Set[str]) -> float:
        """How much of some lines' wording is among other terms, with rare words counting most."""
        return sum(map(self.rarity, sorted(terms & among))) / max(sum(map(self.rarity, sorted(terms))), 1e-9)

    def rarity(self, term: str) -> float:
        return math.log(1 + len(self.lines) / len(self._holders[term]))

    def ask(self, pairs: Iterable[tuple[Part, Part]]) -> None:
        """Has the judge read these pairs, each in its likely order."""
        new = [pair for pair in dict.fromkeys(map(_in_order, pairs)) if pair not in self._relations]
        self._relations |= zip(new, self.relate([(old.said, later.said) for old, later in new]), strict=True)

    def relation(self, one: Part, other: Part) -> tuple[Part, Relation]:
        """Which of the two was read as the older, and what the judge said."""
        pair = _in_order((one, other))
        return pair[0], self._relations.get(pair) or Relation()

    def objection(self, survivor: Part, gone: Part, *, update: bool = False) -> Objection | None:
        return objection(self._as_note(survivor), self._as_note(gone), update=update)

    def _as_note(self, line: Part) -> Note:
        """Code and table rows are no records, and reach whom the rest of their file reaches."""
        record = line.record or self._first_records.get(line.file)
        return Note("", "", line.text, self.now, data=record.note_data if record else {})

    @cached_property
    def _first_records(self) -> dict[str, Record]:
        return {line.file: line.record for line in reversed(self.lines) if line.record}

    @cached_property
    def _places(self) -> dict[Part, int]:
        return {line: number for number, line in enumerate(self.lines)}

    @cached_property
    def _holders(self) -> dict[str, NDArray[np.intp]]:
        holders = defaultdict(list)
        for number, line in enumerate(self.lines):
            for term in line.terms:
                holders[term].append(number)
        return {term: np.array(numbers) for term, numbers in holders.items()}

    @cached_property
    def _own_vectors(self) -> Vectors | None:
        # Code is compared by its words alone, so its first line will do.
        texts = [line.text.partition("\n")[0] if line.shape == "code" else line.written for line in self.lines]
        return self.embed(texts) if self.embed and texts else None

    @cached_property
    def _vectors(self) -> Vectors | None:
        if self._own_vectors is None or self.embed is None:
            return None
        return placed_vectors(self._own_vectors, [line.under for line in self.lines], self.embed)


def _in_order(pair: tuple[Part, Part]) -> tuple[Part, Part]:
    """(older, newer), and by their files' names where nothing tells."""
    one, other = pair
    later = is_later(one, other)
    return (other, one) if (one.file > other.file if later is None else later) else (one, other)


def runs(root: Part, chosen: Callable[[Part], bool]) -> Iterator[list[Part]]:
    """The largest parts below `root` that are `chosen`, those that follow one another together."""
    run: list[Part] = []
    for part in root.children:
        if part.statements and not part.is_title and chosen(part):
            run.append(part)
            continue
        if run:
            yield run
        run = []
        yield from runs(part, chosen)
    if run:
        yield run
