"""A memory's notes in pages of bounded size, each with what resembles them elsewhere."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from memtend.errors import InputError
from memtend.jobs.merge.neighbours import nearest
from memtend.jobs.proposals.notes import id_of
from memtend.language import secrets
from memtend.records.change import Change
from memtend.records.note import CONVERSATION_SUMMARY, TOOL_OUTPUT, Note
from memtend.records.proposal import Excerpt, Question, Work
from memtend.records.snapshot import Snapshot

T = TypeVar("T")
PAGE = 16_000  # characters; with its questions and related notes, a page fits a coding agent's limit on output
MOST_QUESTIONS = 80
LONGEST = 4_000  # characters of one note or line
_RELATED = 0.3  # cosine
_NEAREST = 3
_HEADER = 70  # characters


def in_pages(items: Iterable[T], size_of: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    page: list[T] = []
    size = 0
    for item in items:
        if page and size + size_of(item) > limit:
            yield page
            page, size = [], 0
        page.append(item)
        size += size_of(item)
    if page:
        yield page


def page_at(pages: Sequence[list[T]], number: int) -> list[T]:
    if type(number) is not int or not 1 <= number <= max(1, len(pages)):
        raise InputError(f"there is no page {number!r}; the pages go from 1 to {max(1, len(pages))}")
    return pages[number - 1] if pages else []


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST else text[:LONGEST] + "…"


def worth_reading(memory: Snapshot) -> list[Note]:
    """Machine text and a conversation's summary have rules of their own."""
    return [n for n in memory.at(memory.live_places()) if n.category not in (TOOL_OUTPUT, CONVERSATION_SUMMARY)]


def size_of(note: Note) -> int:
    return min(len(note.text), LONGEST) + _HEADER


def excerpt(note: Note) -> Excerpt:
    facts = (f"{note.when:%Y-%m-%d %H:%M}" if note.dated else "undated", note.kind, note.category)
    standing = "pinned" if note.pinned else f"trust {note.trust}"
    lines = shortened(secrets.masked(note.text)).splitlines()
    return Excerpt(id_of(note), ", ".join(filter(None, (*facts, standing))), tuple(f"| {line}" for line in lines))


def neighbours(memory: Snapshot, notes: Sequence[Note], among: Sequence[Note]) -> Iterator[tuple[float, Note, Note]]:
    """For each of the notes, the few others that are near it in meaning, with their cosines."""
    usable = memory.facts["usable_vector"]
    queries, corpus = (np.array([memory.position[n.id] for n in side], np.intp) for side in (notes, among))
    queries, corpus = queries[usable[queries]], corpus[usable[corpus]]
    if not (len(queries) and len(corpus)):
        return
    found = nearest(memory.vectors, queries, corpus, _NEAREST + 1)
    for own, cosines, places in zip(queries, found.cosines, found.places, strict=True):
        for cosine, place in zip(cosines, places, strict=True):
            if place not in (-1, own) and cosine >= _RELATED:
                yield float(cosine), memory.notes[own], memory.notes[place]


def related(memory: Snapshot, page: Sequence[Note], among: Sequence[Note], limit: int) -> list[Note]:
    """The nearest first, up to `limit` characters."""
    shown = {note.id for note in page}
    near = sorted(neighbours(memory, page, [n for n in among if n.id not in shown]), key=lambda found: -found[0])
    return next(in_pages({other.id: other for _, _, other in near}.values(), size_of, limit), [])


def work(memory: Snapshot, notes: Sequence[Note], waiting: Sequence[Change], number: int) -> Work:
    pages = list(in_pages(notes, size_of, PAGE))
    page = page_at(pages, number)
    asked = list(_questions(memory, waiting)) if number == 1 else []
    return Work(
        number,
        max(1, len(pages)),
        [excerpt(note) for note in page],
        [excerpt(note) for note in related(memory, page, notes, PAGE // 4)],
        asked[:MOST_QUESTIONS],
        len(asked[MOST_QUESTIONS:]),
    )


def _questions(memory: Snapshot, waiting: Sequence[Change]) -> Iterator[Question]:
    flags = (flag for flag in memory.records("flag") if flag.status == "live")
    cases = [(change.operation, change.targets) for change in waiting]
    cases += [(f"flag: {flag.data.get('reason')}", (flag.about or "", *flag.derived_from)) for flag in flags]
    for kind, ids in cases:
        notes = [note for note in map(memory.get, ids) if note and note.form == "note" and note.status == "live"]
        if notes and notes[0].id == ids[0]:
            yield Question(id_of(notes[0]), kind, tuple(map(id_of, notes[1:3])))
