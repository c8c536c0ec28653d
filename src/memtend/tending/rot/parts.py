"""A document as a tree: sections, lists under their lead-ins, tables and lines; or a graph's entities."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal

from memtend.compare.paragraph import Paragraph
from memtend.compare.relation import Said
from memtend.language.reading import Reading
from memtend.language.terms import query_terms
from memtend.tending.source import Record

Shape = Literal["file", "section", "group", "table", "entity", "item", "paragraph", "code", "row", "observation"]

_CONTEXT = 90  # characters
_MARKUP = re.compile(r"\[([^\]]*)\]\([^)]*\)|\*\*+|(?<![\w*])\*(?=\w)|(?<=[\w.:])\*(?![\w*/.])")
_ONLY_A_LABEL = re.compile(r".*:[*_]*|\W*\*\*[^*]+\*\*(?: \([^)]*\))?\W*")


def plain(text: str) -> str:
    return " ".join(_MARKUP.sub(r"\1", text).split())


@dataclass(eq=False)
class Part:
    shape: Shape
    file: str
    start: int
    end: int
    """The lines that go with it, counted from 0, with the blank ones after it."""
    written: str = ""
    """Its own words, without those of its children: for a section, the heading."""
    at: datetime | None = None
    """The date that it carries, or else that of the nearest part above it."""
    parent: "Part | None" = field(default=None, repr=False)
    children: "list[Part]" = field(default_factory=list, repr=False)
    record: Record | None = field(default=None, repr=False)
    """The record that holds its words, if one does."""
    numbered: bool = False
    is_source: bool = False
    """True for code whose fence names a language: it was written, and is no output."""

    def add(self, child: "Part") -> "Part":
        child.parent, child.at = self, child.at or self.at
        self.children.append(child)
        return child

    @cached_property
    def text(self) -> str:
        return self.written if self.shape == "code" else plain(self.written)

    @cached_property
    def states(self) -> bool:
        """Whether its own words say something, unlike a heading or a label over a list."""
        if self.shape in ("file", "section", "table", "entity") or not any(map(str.isalnum, self.text)):
            return False
        return not (self.children and _ONLY_A_LABEL.fullmatch(self.written))

    @cached_property
    def statements(self) -> "list[Part]":
        return [part for part in self.walk() if part.states]

    @cached_property
    def above(self) -> "list[Part]":
        """Nearest first."""
        return [self.parent, *self.parent.above] if self.parent else []

    @cached_property
    def under(self) -> str:
        """The nearest two headings or lead-ins. A file's title counts only if there is no other."""
        titled = [part for part in self.above if part.text and part.shape not in ("table", "file")]
        nearest = [part for part in titled if not part.is_title][:2] or titled
        return ", ".join(part.text.removesuffix(":")[:_CONTEXT] for part in reversed(nearest))

    @cached_property
    def said(self) -> Said:
        """As the judge was trained to read it: under its nearest heading or lead-in alone."""
        above = next((part.text for part in self.above if part.text and part.shape not in ("table", "file")), "")
        return Said(self.text, above.removesuffix(":")[:_CONTEXT])

    @cached_property
    def reading(self) -> Reading:
        return Paragraph(self.text).reading

    @cached_property
    def is_title(self) -> bool:
        """Whether it is the one heading over all of its file."""
        top = self.parent
        if self.shape != "section" or not top or top.shape != "file":
            return False
        return sum(part.shape == "section" for part in top.children) == 1

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(query_terms(self.text))

    @cached_property
    def terms_in_place(self) -> frozenset[str]:
        return self.terms | frozenset(query_terms(self.under))

    @cached_property
    def all_terms(self) -> frozenset[str]:
        """Of every line in it."""
        return frozenset(term for line in self.statements for term in line.terms)

    @cached_property
    def all_terms_in_place(self) -> frozenset[str]:
        return frozenset(term for line in self.statements for term in line.terms_in_place)

    def walk(self) -> "Iterator[Part]":
        yield self
        for child in self.children:
            yield from child.walk()

    def holds(self, other: "Part") -> bool:
        return self is other or self in other.above


def is_later(one: Part, other: Part) -> bool | None:
    """Whether `one` was probably written after `other`: by their dates, or else further down in one file."""
    if one.at and other.at and one.at != other.at:
        return one.at > other.at
    if one.file != other.file:
        return None
    if one.start == other.start and one.parent and one.parent is other.parent:
        return one.parent.children.index(one) > one.parent.children.index(other)
    return one.start > other.start
