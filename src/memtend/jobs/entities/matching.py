"""Whether two entities are one, and how surely."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from memtend.language.names import Likeness, Name, likeness
from memtend.records.entity import Entity

# One thing has one of these, and no other thing has it.
_UNIQUE = re.compile(r"(.*_)?(id|uuid|number|no|serial|ssn|passport|vat|isbn|iban|e_?mail|phone|website|url|domain)")
# These never change, so two values mean two things.
_FOR_LIFE = re.compile(r".*(birth|born|dob|founded|founding|established|death|died).*")
# Too many things share these for a common value to count.
_COMMON = re.compile(r"gender|sex|country|nationality|languages?|status|kind|category|time_?zone|currency|species")
_HOME = re.compile(r"city|town|home|home_?town|location|address|region|state")
_PEOPLE = frozenset("person people human user customer employee contact".split())


def identifies(attribute: str) -> bool:
    return bool(_UNIQUE.fullmatch(attribute) or _FOR_LIFE.fullmatch(attribute))


@dataclass(frozen=True)
class Profile:
    entity: Entity

    @cached_property
    def names(self) -> list[Name]:
        return [Name(text) for text in (self.entity.name, *self.entity.aliases)]

    @cached_property
    def values(self) -> dict[str, set[str]]:
        return {
            attribute: {" ".join(str(value.value).casefold().split()) for value in values}
            for attribute, values in self.entity.values.items()
        }

    @cached_property
    def birth_years(self) -> set[str]:
        """However the attribute is spelled."""
        said = (v for name, values in self.values.items() if re.search("birth|born|dob", name) for v in values)
        return {year for value in said for year in re.findall(r"\b\d{4}\b", value)}

    @property
    def is_person(self) -> bool:
        return self.entity.type.casefold() in _PEOPLE if self.entity.type else self.names[0].is_personal

    def keys(self) -> Iterator[str]:
        yield from (key for name in self.names for key in name.keys())  # noqa: SIM118 (no mapping)
        yield from (f"{a}={value}" for a, values in self.values.items() if _UNIQUE.fullmatch(a) for value in values)


@dataclass(frozen=True)
class Match:
    certain: bool
    evidence: str


def are_distinct(one: Profile, other: Profile) -> bool:
    types = {profile.entity.type.casefold() for profile in (one, other) if profile.entity.type}
    numbers = [{name.numbers for name in profile.names} - {()} for profile in (one, other)]
    pairs: list[list[set[Any]]] = [numbers, [one.birth_years, other.birth_years]]
    pairs += [[values, other.values.get(name, set())] for name, values in one.values.items() if identifies(name)]
    return len(types) > 1 or any(mine and theirs and mine.isdisjoint(theirs) for mine, theirs in pairs)


def match(one: Profile, other: Profile) -> Match | None:
    if are_distinct(one, other):
        return None
    both = [name for name in one.values if name in other.values]
    shared = [a for a in both if one.values[a] & other.values[a] and not _COMMON.fullmatch(a)]
    shared = [attribute for attribute in shared if one.values[attribute].isdisjoint(("true", "false"))]
    unique = any(_UNIQUE.fullmatch(attribute) for attribute in shared)
    support = f"both have the same {' and '.join(shared[:3])}".replace("_", " ") if shared else ""
    alike = _likeness(one, other)
    if alike is None:
        same_numbers = one.names[0].numbers == other.names[0].numbers
        return Match(False, support) if unique and same_numbers else None
    differing = sum(one.values[attribute].isdisjoint(other.values[attribute]) for attribute in both)
    # Many people share a first name, and relatives share a surname and a home.
    weak = min(len(p.names[0].core) for p in (one, other)) == 1 or all(map(_HOME.fullmatch, shared))
    needed = 2 if one.is_person and weak else 1
    if alike is Likeness.CLOSE:
        certain = unique
    elif alike is Likeness.NICKNAME and _could_be_another_name(one, other):
        certain = unique or (len(shared) > 1 and not differing)
    else:
        certain = unique or len(shared) >= needed + differing or (not differing and _name_is_enough(one, other, alike))
    return Match(certain, "; ".join(filter(None, (alike.value, support))))


def _likeness(one: Profile, other: Profile) -> Likeness | None:
    found = {(likeness(a, b), bool(i) != bool(j)) for i, a in enumerate(one.names) for j, b in enumerate(other.names)}
    if (Likeness.SAME, True) in found and (Likeness.SAME, False) not in found:
        return Likeness.ALIAS
    return next((kind for kind in Likeness if (kind, True) in found or (kind, False) in found), None)


def _could_be_another_name(one: Profile, other: Profile) -> bool:
    return one.names[0].is_formal and other.names[0].is_formal


def _name_is_enough(one: Profile, other: Profile, alike: Likeness) -> bool:
    """Two entities that were given the very same name were made as two, and people have namesakes."""
    long_enough = max(len(profile.names[0].words) for profile in (one, other)) > 1
    if one.is_person or other.is_person:
        return alike is Likeness.ALIAS and min(len(profile.names[0].core) for profile in (one, other)) > 1
    retyped = one.names[0].spelling == other.names[0].spelling and one.entity.name != other.entity.name
    return alike is Likeness.ALIAS or (retyped and long_enough)
