"""A memory in files as pages of numbered lines. No page holds the lines of two owners."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from memtend.jobs.proposals import work
from memtend.records.note import DEFAULT_MEMORY
from memtend.records.proposal import Excerpt, Question, Work
from memtend.tending.mirroring import Mirrored
from memtend.tending.proposals.places import title_of
from memtend.tending.proposals.standing import Standing
from memtend.tending.report import Finding
from memtend.tending.stores.markdown_page import Page
from memtend.tending.stores.mcp_file import Graph

_PLACE = re.compile(r"(?s)(.+?):(\d+)(-\d+)?(?: .*)?")


class Row(NamedTuple):
    owner: str
    file: str
    label: str
    text: str
    section: int
    record: str | None
    under: str = ""


class Pages:
    def __init__(self, standing: Standing, mirrored: Mirrored, size: int) -> None:
        self._standing, self._places, self._mirrored, self._size = standing, standing.places, mirrored, size
        rows = [row for file in self._places.versions for row in self._rows(file)]
        self._all = [row for row in rows if standing.memory_of.get(row.owner) in mirrored]
        self.pages: list[list[Row]] = []
        for _, own in groupby(sorted(self._all, key=lambda row: row.owner), lambda row: row.owner):
            sections = (list(rows) for _, rows in groupby(own, lambda row: (row.file, row.section)))
            pieces = (piece for section in sections for piece in work.in_pages(section, _size_of, size))
            pages = work.in_pages(pieces, lambda piece: sum(map(_size_of, piece)), size)
            self.pages += [[row for piece in page for row in piece] for page in pages]

    def work(self, number: int, related: int, findings: Sequence[Finding] = ()) -> Work:
        """`related` is how many characters of other pages it may quote."""
        rows = work.page_at(self.pages, number)
        excerpts = [self._excerpt(list(own)) for _, own in groupby(rows, lambda row: row.file)]
        asked = [self._question(finding) for finding in sorted(findings, key=lambda finding: -finding.tokens)]
        most = work.MOST_QUESTIONS
        near = list(self._related(rows, related)) if len(self.pages) > 1 else []
        return Work(number, max(1, len(self.pages)), excerpts, near, asked[:most], len(asked[most:]))

    def _rows(self, file: str) -> Iterator[Row]:
        document = self._places.source.documents[file]
        return _of_graph(file, document) if isinstance(document, Graph) else _of_page(document)

    def _excerpt(self, rows: Sequence[Row]) -> Excerpt:
        file, document = rows[0].file, self._places.source.documents[rows[0].file]
        about = [rows[0].under]
        if isinstance(document, Page):
            about = ["loaded at every start"] * document.always_loaded
            about += document.outline.headings_at(int(rows[0].label) - 1)
        lines = (f"{row.label}| {work.shortened(self._places.masked(row.text))}" for row in rows)
        id = f"{file}@{self._places.versions[file]}"
        return Excerpt(id, self._places.masked("; ".join(filter(None, about))), tuple(lines))

    def _related(self, rows: Sequence[Row], limit: int) -> Iterator[Excerpt]:
        memory, records = (
            self._standing.view(rows[0].owner).memory,
            self._mirrored[self._standing.memory_of[rows[0].owner]],
        )
        notes = {
            records[n.id].id: n for n in memory.at(memory.live_places()) if n.id in records and not records[n.id].fix
        }
        shown = [notes[id] for id in dict.fromkeys(row.record for row in rows) if id in notes]
        near = {records[note.id].id for note in work.related(memory, shown, list(notes.values()), limit)}
        for _, own in groupby((row for row in self._all if row.record in near), lambda row: (row.file, row.section)):
            yield self._excerpt(list(own))

    def _question(self, finding: Finding) -> Question:
        kind = finding.kind + f" (proposed by {finding.proposed_by})" * bool(finding.proposed_by)
        return Question(self._id(finding.place), kind, tuple(self._id(quote.place) for quote in finding.kept[:1]))

    def _id(self, place: str) -> str:
        if not (found := _PLACE.fullmatch(place)) or found[1] not in self._places.versions:
            return place
        file, lines, document = found[1], found[2] + (found[3] or ""), self._places.source.documents[found[1]]
        if isinstance(document, Graph):
            lines = next((str(n) for n, one in enumerate(document.entities, 1) if one.line == int(found[2])), lines)
        return f"{file}@{self._places.versions[file]}:{lines}"


def _size_of(row: Row) -> int:
    return min(len(row.text), work.LONGEST) + len(row.label) + 3


def _of_page(page: Page) -> Iterator[Row]:
    starts = {node.map[0] for node in page.outline.nodes if node.type == "heading" and node.map}
    records, section = {number: id for id, span in page.spans.items() for number in span}, 0
    for number, line in enumerate(page.lines):
        section += number in starts
        if line.strip():
            yield Row(page.owner, page.file, str(number + 1), line, section, records.get(number))


def _of_graph(file: str, graph: Graph) -> Iterator[Row]:
    for number, entity in enumerate(graph.entities, 1):
        yield Row(DEFAULT_MEMORY, file, str(number), title_of(entity), number, None)
        for place, id in enumerate(entity.observations, 1):
            text = " ".join(graph.records[id].text.split())
            yield Row(DEFAULT_MEMORY, file, f"{number}.{place}", text, number, id, entity.name)
