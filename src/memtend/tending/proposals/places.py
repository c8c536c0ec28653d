"""What an id names in a memory that is kept in files: lines of Markdown, or a graph's entity or observations."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from memtend.jobs.proposals.checking import Passage
from memtend.language import secrets
from memtend.records.note import DEFAULT_MEMORY
from memtend.records.proposal import Citation, Refused, version_of
from memtend.tending.mirroring import Mirrored
from memtend.tending.proposals.repository_evidence import shown_by
from memtend.tending.rot.offers import Files
from memtend.tending.rot.parts import Part
from memtend.tending.rot.reading import read_graph, read_page
from memtend.tending.rot.repository import Repository
from memtend.tending.stores.markdown import MarkdownFolder
from memtend.tending.stores.markdown_page import Page
from memtend.tending.stores.mcp_file import Entity, Graph
from memtend.tending.withholding import known_secrets

_ID = re.compile(
    r"(?s)(?P<file>.+)@(?P<version>\w+):(?:(?P<entity>\d{1,9})\.)?(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?"
)


class Anchor(NamedTuple):
    """Finds a place again after edits elsewhere. It holds no text."""

    file: str
    shape: str
    """lines, entity or observations."""
    keys: Sequence[str]


@dataclass(frozen=True)
class Place:
    anchor: Anchor
    label: str
    """`path:first-last`."""
    written: str
    parts: Sequence[Part]
    """Those whose own words it touches."""
    whole: Sequence[Part] = ()
    """The largest parts inside it."""
    cut: Part | None = None
    """A part that would be left broken if it went."""

    @property
    def records(self) -> list[str]:
        parts = (*self.parts, *(inner for part in self.whole for inner in part.walk()))
        return list(dict.fromkeys(part.record.id for part in parts if part.record))


class Places:
    """The `Material` of a source, as it was last read."""

    def __init__(self, source: Files, mirrored: Mirrored) -> None:
        self.source = source
        self._mirrored = {record.id for records in mirrored.values() for record in records.values()}
        self._roots: dict[str, Part] = {}

    @cached_property
    def versions(self) -> dict[str, str]:
        """Of the files that may be cited."""
        documents = self.source.documents.items()
        return {
            file: version_of(one.render())
            for file, one in documents
            if not (isinstance(one, Page) and one.is_left_alone)
        }

    def masked(self, text: str) -> str:
        return secrets.masked(text, self._secrets)

    def passage(self, id: str) -> Passage[Place]:
        if not (named := _ID.fullmatch(id)):
            raise Refused(f"{id} is no id: write FILE@VERSION:LINE or FILE@VERSION:FIRST-LAST, as the work gave it")
        if (file := named["file"]) not in self.versions:
            raise Refused(f"this memory has no file {file}")
        if named["version"] != self.versions[file]:
            raise Refused(f"{file} has changed since it was handed out; ask for the work again")
        span = range(int(named["first"]) - 1, int(named["last"] or named["first"]))
        document = self.source.documents[file]
        if isinstance(document, Graph):
            found = self._in_graph(file, document, named["entity"], span)
        else:
            found = None if named["entity"] else self._in_page(document, span)
        if found is None:
            raise Refused(f"{id} names nothing in the body of {file}")
        return found

    def anchored(self, anchor: Anchor) -> Passage[Place]:
        document, found = self.source.documents.get(anchor.file), None
        if isinstance(document, Page) and (span := document.edits.lines_at(anchor.keys)):
            found = self._in_page(document, span)
        elif isinstance(document, Graph):
            for number, entity in enumerate(document.entities):
                if anchor.shape == "entity" and entity.key == anchor.keys[0]:
                    found = self._in_graph(anchor.file, document, None, range(number, number + 1))
                elif set(anchor.keys) <= set(entity.observations):
                    first = entity.observations.index(anchor.keys[0])
                    found = self._in_graph(
                        anchor.file, document, str(number + 1), range(first, first + len(anchor.keys))
                    )
        if found is None or list(found.place.anchor.keys) != list(anchor.keys):
            raise Refused("what it cites was edited or removed")
        return found

    def in_repository(self, citation: Citation, about: str) -> str:
        if self._repository is None:
            raise Refused("this memory has no repository; name one with --repo")
        return shown_by(self._repository, citation, about, self.source)

    def root(self, file: str) -> Part:
        if file not in self._roots:
            document = self.source.documents[file]
            self._roots[file] = read_graph(file, document) if isinstance(document, Graph) else read_page(document)
        return self._roots[file]

    @cached_property
    def _secrets(self) -> set[str]:
        return known_secrets(self.source.texts())

    @cached_property
    def _repository(self) -> Repository | None:
        return Repository(self.source.repo) if self.source.repo else None

    def _in_page(self, page: Page, span: range) -> Passage[Place] | None:
        inside = page.outline.skip <= span.start and span.stop <= len(page.lines)
        if not (written := [number for number in span if page.lines[number].strip()] if inside else []):
            return None
        span, lines = range(written[0], written[-1] + 1), set(written)
        touched = [part for part in self.root(page.file).walk() if not lines.isdisjoint(own_lines(part, page.lines))]
        within = {part for part in touched if lines >= _written(range(part.start, part.end), page.lines)}
        whole = [part for part in touched if part in within and part.parent not in within]
        cut = next((part for part in touched if part not in within), None)
        label = f"{page.file}:{span.start + 1}" + f"-{span.stop}" * (len(span) > 1)
        anchor = Anchor(page.file, "lines", page.edits.address(span))
        place = Place(anchor, label, "\n".join(page.lines[span.start : span.stop]), touched, whole, cut)
        return self._passage(place, page.owner, {(page.file, number) for number in written}) if touched else None

    def _in_graph(self, file: str, graph: Graph, entity: str | None, span: range) -> Passage[Place] | None:
        number = int(entity) - 1 if entity else span.start
        if not (0 <= number < len(graph.entities) and span and span.start >= 0):
            return None
        own, part = graph.entities[number], self.root(file).children[number]
        label = f"{file}:{own.line}"
        if not entity:
            text = "\n".join([title_of(own), *(graph.records[id].text for id in own.observations)])
            place = Place(Anchor(file, "entity", (own.key,)), label, text, [part])
            return self._passage(place, DEFAULT_MEMORY, {own.key}) if len(span) == 1 else None
        ids, parts = own.observations[span.start : span.stop], part.children[span.start : span.stop]
        text = "\n".join(graph.records[id].text for id in ids)
        place = Place(Anchor(file, "observations", tuple(ids)), label, text, parts, parts)
        return self._passage(place, DEFAULT_MEMORY, set(ids)) if len(ids) == len(span) else None

    def _passage(self, place: Place, owner: str, units: set[Hashable]) -> Passage[Place]:
        if not self._mirrored.issuperset(place.records):
            raise Refused(f"{place.label} holds a note that was erased, or that is of another memory")
        return Passage(place.label, self.masked(place.written), owner, units, place)

    def units_of(self, part: Part) -> Iterator[Hashable]:
        """As passages count them."""
        if isinstance(self.source, MarkdownFolder):
            yield from ((part.file, number) for number in own_lines(part, self.source.documents[part.file].lines))
        elif part.record:
            yield part.record.id


def title_of(entity: Entity) -> str:
    stamps = (f", {key} {at}" for key, at in entity.value.items() if key.lower().startswith(("created", "updated")))
    return " ".join(f"{entity.name} ({entity.type}){''.join(stamps)}".split())


def own_lines(part: Part, lines: Sequence[str]) -> set[int]:
    """Without those of its children."""
    end = part.children[0].start if part.children else part.end
    return set() if part.shape == "file" else _written(range(part.start, end), lines)


def _written(span: range, lines: Sequence[str]) -> set[int]:
    """Neither blank nor a rule."""
    return {number for number in span if re.search(r"[^\s*_§-]", lines[number])}
