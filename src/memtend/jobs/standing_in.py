"""Whether one note may take another's place, whatever their words: it must reach its readers, and be in force."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtend.language.marks import marks
from memtend.records.note import WARY, Note
from memtend.records.reach import REACH, Reach

_TRIED = 8  # survivors for one copy; each of thousands of repeats can have a reach of its own


class Objection(NamedTuple):
    reason: str
    final: bool = False
    """True if both notes are left alone. Otherwise the change waits for a person."""


def objection(survivor: Note, retired: Note, *, update: bool = False) -> Objection | None:
    """What speaks against retiring a note for this survivor: as its copy, or with `update` as outdated by it."""
    found = [*_by_marks(survivor, retired, update), *_by_reach(survivor, retired, update)]
    if survivor.data.get(WARY) and (update or not retired.data.get(WARY)):
        found.append(Objection("the other note may not be the user's own word"))
    return max(found, key=lambda one: one.final, default=None)


def standing(note: Note) -> tuple[float, ...]:
    """Of notes that say the same, the highest should stay.

    In a source that is the latest among equals: nothing there remembers that a removed line said it again.
    """
    reach, marked = Reach.of(note.data), marks(note.text)
    return (
        not marked.withdrawn,
        -len(reach.limits),
        len(reach.possible_routes) - len(reach.possible_limits),
        len(reach.routes),
        note.authority,
        note.at.timestamp() if note.at and REACH in note.data else float("-inf"),
    )


def pairings(repeats: Sequence[Note]) -> Iterator[tuple[Note, Note]]:
    """A (survivor, copy) for each of these repeats that may go, the best survivor coming first in `repeats`.

    The pairs that wait come last, because a note that waits takes no copies.
    """
    kept: list[Note] = []
    alike: dict[object, Note] = {}
    for note in repeats:
        key = Reach.of(note.data), marks(note.text)
        choices = [*kept[:_TRIED], *([alike[key]] if key in alike else [])]
        if survivor := next((one for one in choices if not objection(one, note)), None):
            yield survivor, note
        else:
            kept.append(note)
            alike[key] = note
    staying: list[Note] = []
    for note in kept:
        doubts = ((one, objection(one, note)) for one in staying[:_TRIED])
        if survivor := next((one for one, doubt in doubts if not (doubt and doubt.final)), None):
            yield survivor, note
        else:
            staying.append(note)


def _by_marks(survivor: Note, retired: Note, update: bool) -> Iterator[Objection]:
    if survivor.text == retired.text:
        return
    kept, gone = marks(survivor.text), marks(retired.text)
    if kept.withdrawn:
        yield Objection("the other note is marked as no longer true", final=update or not gone.withdrawn)
    elif gone.withdrawn:
        yield Objection("it is marked as no longer true, which the other note is not")
    elif kept.labels != gone.labels:
        yield Objection(
            "the two have different tags or check boxes", not update and "done" in gone.labels - kept.labels
        )


def _by_reach(survivor: Note, retired: Note, update: bool) -> Iterator[Objection]:
    kept, gone = Reach.of(survivor.data), Reach.of(retired.data)
    if kept == gone:
        return
    # An outdated note misleads its readers, so a person hears of it unless each note has an audience of its own.
    final = not update or bool(_beyond(gone.limits, kept.limits) and _beyond(kept.limits, gone.limits))
    for limit in _beyond(kept.limits, gone.limits):
        yield Objection(f"the other note reaches fewer readers: {limit}", final)
    for route in _beyond(gone.routes, kept.routes):
        yield Objection(f"{route}, and not the other", final)
    for tie in () if update else _beyond(gone.ties, kept.ties):
        yield Objection(f"{tie}, unlike the other", final=True)
    for limit in _beyond(kept.possible_limits, gone.possible_limits):
        yield Objection(f"the other note may reach fewer readers: {limit}")
    for route in _beyond(gone.possible_routes, kept.possible_routes):
        yield Objection(f"its readers may not see the other note: {route}")


def _beyond(entries: tuple[str, ...], others: tuple[str, ...]) -> list[str]:
    return [entry for entry in entries if entry not in others]
