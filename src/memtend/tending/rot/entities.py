"""Entities of a graph that are one thing under two records."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtend.language.terms import terms
from memtend.tending.rot.reading import spaced
from memtend.tending.stores.graph_forms import own_fields
from memtend.tending.stores.mcp_file import Entity, Graph

_RELATIVE = re.compile(r"(?:current|recent|next|latest|new|old|test)$")


class Twin(NamedTuple):
    gone: Entity
    kept: Entity
    reason: str
    certain: bool = False


def twins(graph: Graph) -> Iterator[Twin]:
    """The first record of each thing stays."""
    by_spelling: dict[str, list[Entity]] = defaultdict(list)
    for entity in graph.entities:
        by_spelling[_spelling(entity.name)].append(entity)
    related = {frozenset(map(_spelling, (one["from"], one["to"]))) for one in graph.relations.values()}
    firsts = [group[0] for group in by_spelling.values()]
    endings: dict[tuple[str, ...], list[Entity]] = defaultdict(list)
    for entity in firsts:
        for short in _shortened(entity):
            endings[short].append(entity)
    for key, group in by_spelling.items():
        kept, longer = group[0], endings.get(_words(group[0].name), [])
        # With two longer names, it is anybody's guess which one is meant. And nothing is related to itself.
        unrelated = len(longer) == 1 and frozenset((key, _spelling(longer[0].name))) not in related
        if unrelated and _same_type(kept, longer[0]) and not endings.get(_words(longer[0].name)):
            kept = longer[0]
        yield from (_twin(entity, kept, group) for entity in group if entity is not kept and _may_be(entity, kept))


def _twin(gone: Entity, kept: Entity, group: Sequence[Entity]) -> Twin:
    first = next(entity for entity in group if entity.name == gone.name)
    if first is not gone:
        nothing_new = all(said in first.said for said in gone.said) and _same_type(gone, first)
        return Twin(
            gone, first, "it is a second record of the same name", nothing_new and _no_other_fields(gone, first)
        )
    if _spelling(gone.name) == _spelling(kept.name):
        return Twin(gone, kept, f'its name is another spelling of "{kept.name}"')
    return Twin(gone, kept, f'its name is short for "{kept.name}", which has the same type')


def _may_be(one: Entity, other: Entity) -> bool:
    """Mercury the planet is not Mercury the project. A longer name is seldom shared by chance."""
    return _same_type(one, other) or len(_words(one.name)) > 1 or one.name == other.name


def _no_other_fields(gone: Entity, kept: Entity) -> bool:
    own = own_fields(gone.value, "observations")
    return all(value == kept.value.get(key) for key, value in own.items())


def _shortened(entity: Entity) -> Iterator[tuple[str, ...]]:
    """Its name without the first word, as "Data Service" for "Kino Data Service", or without its own type."""
    words, kind = _words(entity.name), _words(entity.type)
    if len(words) > 2 and not any(map(str.isdigit, words[0])) and not _RELATIVE.match(words[0]):
        yield words[1:]
    if kind and len(words) > len(kind) and words[-len(kind) :] == kind:
        yield words[: -len(kind)]


def _same_type(one: Entity, other: Entity) -> bool:
    return _spelling(one.type) == _spelling(other.type)


def _words(name: str) -> tuple[str, ...]:
    return tuple(terms(spaced(name)))


def _spelling(name: str) -> str:
    """Signs such as those of C++ and C# count, and so does what parts two digits."""
    return re.sub(r"(?<!\d)[\s_-]+|[\s_-]+(?!\d)", "", name.casefold())
