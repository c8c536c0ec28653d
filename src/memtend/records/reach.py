"""Who reads a note of another store, and for how long."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

REACH = "reach"
"""The key in `Note.data` that every mirrored note has."""
CITES = "cites"
"""The key in `Note.data` of the ids of the records that a model's proposal is about. It is erased with any of them."""
UNDER = "under"
"""The key in `Note.data` of the heading, lead-in or entity that a mirrored note stands under."""
TERSE = "terse"
"""The key in `Note.data` that marks a document's line which does not say whom it is about."""


@dataclass(frozen=True, slots=True)
class Reach:
    """With nothing set, everyone who uses its memory can find it, for good.

    Each entry is a short phrase for a person to read. Two records share an entry if the phrases are equal.
    """

    limits: tuple[str, ...] = ()
    """What keeps it from some readers, such as "only Codex reads it". A survivor may have none that its copy lacks."""
    possible_limits: tuple[str, ...] = ()
    """What may do so. If the survivor has one that the copy lacks, a person decides."""
    routes: tuple[str, ...] = ()
    """How readers come to it and to no other, such as "MEMORY.md cites it". A survivor needs all of its copy's."""
    possible_routes: tuple[str, ...] = ()
    """How readers come to it who might find another too. If the survivor lacks one, a person decides."""
    ties: tuple[str, ...] = ()
    """What it holds beside its words, such as an edge's ends. A survivor needs its copy's; a newer fact does not."""

    @classmethod
    def only(cls, audience: str) -> Self:
        """It is for this audience, which may not see what is meant for everyone."""
        return cls(limits=(audience,), possible_routes=(audience,))

    @classmethod
    def perhaps_only(cls, audience: str) -> Self:
        return cls(possible_limits=(audience,), possible_routes=(audience,))

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> "Reach":
        """From a note's `data`."""
        return cls(**{name: tuple(entries) for name, entries in data[REACH].items()}) if REACH in data else _EVERYONE

    def to_dict(self) -> dict[str, list[str]]:
        return {field.name: list(entries) for field in fields(self) if (entries := getattr(self, field.name))}

    def __or__(self, other: "Reach") -> "Reach":
        return Reach(*(tuple(dict.fromkeys(getattr(self, f.name) + getattr(other, f.name))) for f in fields(self)))


_EVERYONE = Reach()
