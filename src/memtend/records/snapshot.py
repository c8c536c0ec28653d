"""One memory in RAM: its notes by position, and arrays over them for search."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast, get_args

import numpy as np
from numpy.typing import NDArray

from memtend.records.index import Vectors
from memtend.records.note import CONVERSATION_SUMMARY, RECALLED, Form, Note
from memtend.records.signs import Signs

T = TypeVar("T")
Places = NDArray[np.int64]
Ends = dict[str, Note | None]
"""Where the chains of replacements walked so far end, so that each is walked once."""


class Stamp(NamedTuple):
    """A note's bookkeeping; see the `notes` table."""

    key: int
    touched: int
    edited: int
    length: int
    keys: tuple[str, ...]


_COMMON = 50  # notes that hold a term
FORMS = {form: number for number, form in enumerate(get_args(Form))}
_FACTS = np.dtype(
    [
        ("key", np.int64),
        ("when", np.float64),
        ("weight", np.float32),
        ("length", np.float32),
        ("touched", np.int64),
        ("talk", np.int64),  # numbers the conversation that it cites first, or 0
        ("said", np.int64),  # and that message
        ("size", np.int32),
        ("shelf", np.int32),  # numbers its kind and category
        ("form", np.int8),
        ("archived", np.bool_),
        ("superseded", np.bool_),
        ("cites", np.bool_),  # a conversation or other notes
        ("live", np.bool_),  # and of a form that recall returns
        ("turn", np.bool_),  # an episode or part of a conversation, so its neighbours in time are its context
        ("digest", np.bool_),  # of a conversation
        ("stored_vector", np.bool_),
        ("usable_vector", np.bool_),
    ],
    align=True,
)


def _keys(facts: np.ndarray) -> NDArray[np.int64]:
    return np.ascontiguousarray(facts["key"])


def _said(talk: int, message: int | None) -> int:
    """In the order of a conversation's messages."""
    return 0 if message is None else (talk << 32) + message % 2**32


def _messages(facts: np.ndarray) -> NDArray[np.int64]:
    return np.ascontiguousarray(facts["said"])


class Snapshot:
    def __init__(self, dimensions: int, *, key: int = 0, epoch: int = 0) -> None:
        self.key = key
        self._signs: Signs | None = None
        self._talks: dict[str, int] = {}
        self.epoch = epoch
        self.seq = 0
        self.notes: list[Note] = []
        self.stamps: list[Stamp] = []
        self.position: dict[str, int] = {}
        self._links: dict[tuple[str, str], dict[str, None]] = {}
        self._own_links: set[tuple[str, str]] = set()
        self._shelves: dict[tuple[str, str | None], int] = {}
        self._failed: dict[str, NDArray[np.int64]] = {}
        self._facts = np.zeros(0, _FACTS)
        self._vectors: Vectors = np.zeros((0, dimensions), np.float32)
        self._borrowed_vectors = False
        self._derived: dict[object, Any] = {}
        self._common_terms: dict[str, Places] = {}
        self.relations: dict[object, Any] = {}
        """What the cycles that work off a backlog have found, by policy. All forks share it."""

    def __len__(self) -> int:
        return len(self.notes)

    @property
    def facts(self) -> np.ndarray:
        return self._facts[: len(self)]

    @property
    def vectors(self) -> Vectors:
        """Unit vectors; a row is zero where there is no usable one."""
        return self._vectors[: len(self)]

    @property
    def size(self) -> int:
        """About how many bytes its text and vectors take."""
        vectors = int(self.facts["stored_vector"].sum()) * self._vectors.shape[1] * self._vectors.itemsize
        return int(self.facts["size"].sum(dtype=np.int64) + vectors)

    def derived(self, compute: Callable[[np.ndarray], T]) -> T:
        """What `compute` makes of the facts, kept until they change."""
        if compute not in self._derived:
            self._derived[compute] = compute(self.facts)
        return cast(T, self._derived[compute])

    def places_of(self, keys: NDArray[np.int64]) -> Places:
        """Where the notes with these database keys are; keys that the snapshot lacks are left out."""
        known = self.derived(_keys) if len(keys) else keys
        if not len(known):
            return np.zeros(0, np.int64)
        places = np.minimum(np.searchsorted(known, keys), len(known) - 1)
        return np.asarray(places[known[places] == keys], np.int64)

    def holding(self, term: str, look_up: Callable[[int, str], NDArray[np.int64]]) -> Places:
        """Where the stored notes with this term are. Long lists take long to read, so they are kept until a write."""
        if (places := self._common_terms.get(term)) is None:
            places = self.places_of(look_up(self.key, term))
            if len(places) >= _COMMON:
                self._common_terms[term] = places
        return places

    def of_form(self, form: Form) -> NDArray[np.bool_]:
        return np.asarray(self.facts["form"] == FORMS[form])

    def get(self, note_id: str | None) -> Note | None:
        position = self.position.get(note_id or "")
        return None if position is None else self.notes[position]

    def records(self, form: Form, touched_after: int = -1) -> list[Note]:
        """The records of one form, whatever their status."""
        chosen = self.of_form(form) & (self.facts["touched"] > touched_after)
        return self.at(np.flatnonzero(chosen))

    def at(self, places: Places) -> list[Note]:
        return list(map(self.notes.__getitem__, places.tolist()))

    def live_places(self) -> Places:
        """Where the live notes are."""
        return np.flatnonzero(self.of_form("note") & self.facts["live"])

    def shelves(self) -> list[Places]:
        """The places of the live notes, for each kind and category."""
        places = self.live_places()
        shelf = self.facts["shelf"][places]
        order = np.argsort(shelf, kind="stable")
        return np.split(places[order], np.flatnonzero(np.diff(shelf[order])) + 1) if len(places) else []

    def sift(self, name: str, places: Places, test: Callable[[str], object]) -> Places:
        """The places whose text passes `test`. All forks remember which failed, so each text is read once."""
        failed_at = np.full(len(self), -1, np.int64)
        known = self._failed.get(name, failed_at)[: len(self)]
        failed_at[: len(known)] = known
        touched = self.facts["touched"]
        unknown = places[failed_at[places] != touched[places]]
        passes = np.array([bool(test(note.text)) for note in self.at(unknown)], np.bool_)
        stored = unknown[~passes & (touched[unknown] <= self.seq)]  # a drafted text may never be written
        failed_at[stored] = touched[stored]
        self._failed[name] = failed_at
        return np.asarray(unknown[passes], np.int64)

    def about(self, note_id: str) -> list[Note]:
        return [note for note in self._linked("about", note_id) if note.about == note_id]

    def merged_into(self, note_id: str) -> list[Note]:
        return [n for n in self._linked("merged", note_id) if n.status == "merged" and n.replaced_by == note_id]

    def derived_from(self, note_id: str) -> list[Note]:
        return [note for note in self._linked("derived", note_id) if note_id in note.derived_from]

    def said_in(self, conversation_id: str, message: int | None) -> list[Note]:
        """The rows, of any status, that were made from this message."""
        if message is None or conversation_id not in self._talks:
            return []
        return self.at(np.flatnonzero(self.derived(_messages) == _said(self._talks[conversation_id], message)))

    def places_said_in(self, conversation_id: str) -> Places:
        """Where the rows are that cite this conversation first."""
        return np.flatnonzero(self.facts["talk"] == self._talks.get(conversation_id, -1))

    def _origin(self, note: Note) -> tuple[int, int]:
        if not note.sources or (first := note.sources[0]).via:
            return 0, 0
        talk = self._talks.setdefault(first.conversation_id, len(self._talks) + 1)
        return talk, _said(talk, first.message)

    def _linked(self, how: str, note_id: str) -> list[Note]:
        """Links are only ever added, so the caller checks that each still holds."""
        return [self.notes[self.position[linked]] for linked in self._links.get((how, note_id), ())]

    def _link(self, how: str, target: str, note_id: str) -> None:
        if (key := (how, target)) not in self._own_links:  # a fork shares them until either writes
            self._links[key] = dict(self._links.get(key, {}))
            self._own_links.add(key)
        self._links[key][note_id] = None

    def survivor(self, note: Note, ends: Ends | None = None) -> Note | None:
        """The note that `note` was merged into, through any number of merges; else `note` itself."""
        return self._follow(note, ("merged",), {} if ends is None else ends)

    def successor(self, note: Note, ends: Ends) -> Note | None:
        """The note that stands for `note` today, through merges and updates."""
        return self._follow(note, ("merged", "superseded"), ends)

    def _follow(self, start: Note, statuses: tuple[str, ...], ends: Ends) -> Note | None:
        note: Note | None = start
        path = []
        while note and note.status in statuses and note.id not in ends:
            ends[note.id] = None  # stops the walk, should imported notes replace each other in a circle
            path.append(note.id)
            note = self.get(note.replaced_by)
        end = note and ends.get(note.id, note)
        ends.update(dict.fromkeys(path, end))
        return end

    def reserve(self, extra: int) -> None:
        needed = len(self) + extra
        if needed > len(self._facts):
            room = needed + needed // 8 + 8
            facts, vectors = np.zeros(room, _FACTS), np.zeros((room, self._vectors.shape[1]), np.float32)
            facts[: len(self)], vectors[: len(self)] = self.facts, self.vectors
            self._facts, self._vectors, self._borrowed_vectors = facts, vectors, False

    def put(self, note: Note, stamp: Stamp) -> int:
        """Add or replace a note. New notes must come in the order of their keys."""
        position = self.position.get(note.id, len(self))
        has_vector, self._derived = (False, False), {}
        if position == len(self) or (self.notes[position].text, self.stamps[position]) != (note.text, stamp):
            self._common_terms = {}
        if position == len(self):
            self.reserve(1)
            self.position[note.id] = position
            self.notes.append(note)
            self.stamps.append(stamp)
        else:
            self.notes[position], self.stamps[position] = note, stamp
            has_vector = self._facts[position].item()[-2:]
        shelf = self._shelves.setdefault((note.kind, note.category), len(self._shelves))
        turn = note.kind == "episodic" or bool(note.sources)
        digest = note.category == CONVERSATION_SUMMARY
        live = note.status == "live" and note.form in RECALLED
        facts = (
            stamp.key,
            note.when.timestamp(),
            note.weight,
            stamp.length,
            stamp.touched,
            *self._origin(note),
            len(note.text),
        )
        marks = (note.status == "archived", note.status == "superseded", bool(note.sources or note.derived_from))
        self._facts[position] = (*facts, shelf, FORMS[note.form], *marks, live, turn, digest, *has_vector)
        if note.about:
            self._link("about", note.about, note.id)
        if note.status == "merged":
            self._link("merged", note.replaced_by or "", note.id)
        for source in note.derived_from:
            self._link("derived", source, note.id)
        return position

    def put_vector(self, position: int, vector: Vectors | None, *, stored: bool) -> None:
        if self._borrowed_vectors:
            self._vectors, self._borrowed_vectors = self._vectors.copy(), False
        self._vectors[position] = 0 if vector is None else vector
        self._facts["stored_vector"][position] = stored
        self._facts["usable_vector"][position] = vector is not None
        self._derived = {}
        if self._signs:
            self._signs.changed.add(position)

    def rough_cosines(self, vector: Vectors) -> Vectors:
        self._signs = self._signs or Signs(self.vectors)
        return self._signs.likeness(self.vectors, vector)

    def fork(self) -> "Snapshot":
        """A copy to plan on. The vectors are shared until the copy writes one."""
        twin = copy.copy(self)
        twin.notes, twin.stamps, twin.position = list(self.notes), list(self.stamps), dict(self.position)
        twin._facts, twin._borrowed_vectors = self._facts.copy(), True
        twin._shelves, twin._talks, twin._signs = dict(self._shelves), dict(self._talks), None
        twin._links, twin._own_links, self._own_links = dict(self._links), set(), set()
        return twin
