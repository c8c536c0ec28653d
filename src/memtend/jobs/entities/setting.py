"""A caller's own writes to an entity, planned as a job so that the source rule and undo hold for them too."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from memtend.errors import InputError, NotFoundError
from memtend.jobs.claims import place
from memtend.jobs.entities.matching import identifies
from memtend.jobs.job import View
from memtend.records import operations
from memtend.records.change import Change, add, update
from memtend.records.entity import USER, Assertion, Entity, family, read_entity
from memtend.records.index import digest
from memtend.records.note import Note, Source, Trust
from memtend.records.plain import new_id
from memtend.records.settings import Consolidation
from memtend.records.snapshot import Snapshot

THE_USER = ("user", "the user", USER)


def user_row(memory_id: str, now: datetime) -> Note:
    return Note(USER, memory_id, "user", now, form="entity", data={"name": "user", "type": "person"})


def named(memory: Snapshot, name: str, type: str | None) -> list[Note]:
    """The live entities with this id, or else this name or alias; spelled just so if there are any."""
    row = memory.get(USER if name.casefold() in THE_USER else name)
    rows = [row] if row and row.form == "entity" else []
    for spelling in (str, str.casefold):
        rows = rows or [
            row
            for row in memory.records("entity")
            if any(spelling(known) == spelling(name) for known in (row.data["name"], *row.data.get("aliases", ())))
            and (not type or row.data.get("type") in (None, type))
            and row.status in ("live", "merged")
        ]
    found = {standing.id: standing for row in rows if (standing := memory.survivor(row))}
    return [row for row in found.values() if row.status == "live"]


@dataclass
class Setting:
    """Values for one entity, which is made if it is new."""

    name: str
    attributes: Mapping[str, Any]
    type: str | None = None
    aliases: tuple[str, ...] = ()
    at: datetime | None = None
    trust: Trust = "user"
    source: str | None = None
    many: bool = False
    always_new: bool = False
    entity_id: str = field(default="", init=False)

    def plan(self, view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
        row = None if self.always_new else self._existing(view.memory)
        data = {"name": self.name, "type": self.type, "aliases": list(self.aliases)}
        if row is None:
            row = self._new_row(view, data, now)
            yield Change(operations.ADD_ENTITY, "it was named for the first time", (add(row),))
        elif (edited := self._edited(row)) != row.data:
            yield Change(operations.EDIT_ENTITY, "its type or aliases were set", (update(row, data=edited),))
        self.entity_id = row.id
        for attribute, value in self.attributes.items():
            for claim in self._claims(_read(view.memory, row), attribute, value):
                yield from place(view, self._value_row(row, claim, now), now)

    def _existing(self, memory: Snapshot) -> Note | None:
        rows = named(memory, self.name, self.type)
        if len(rows) > 1:
            ids = ", ".join(row.id for row in rows[:5])
            raise InputError(f"{len(rows)} entities are named {self.name!r}; pass the type, or one of their ids: {ids}")
        if not rows and self.name.startswith("entity-") and self.name != USER:
            raise NotFoundError(f"this memory has no live entity {self.name!r}")
        return rows[0] if rows and not self._names_another(_read(memory, rows[0])) else None

    def _names_another(self, entity: Entity) -> bool:
        """Another spelling together with, say, another year of birth is no correction."""
        return self.name not in (entity.id, entity.name, *entity.aliases) and any(
            identifies(attribute) and str(entity.attributes.get(attribute, value)) != str(value) and entity.id != USER
            for attribute, value in self.attributes.items()
        )

    def _new_row(self, view: View, data: dict[str, Any], now: datetime) -> Note:
        if self.name.casefold() in THE_USER and USER not in view.memory.position:
            row = user_row(view.memory_id, now)
            return replace(row, data=self._edited(row))
        # From the name, so that two processes that add it at the same moment make one.
        entity_id = f"entity-{digest(self.name, self.type)[:12]}"
        entity_id = new_id("entity") if self.always_new or entity_id in view.memory.position else entity_id
        return Note(entity_id, view.memory_id, self.name, now, form="entity", data=data)

    def _edited(self, row: Note) -> dict[str, Any]:
        aliases = list(dict.fromkeys([*row.data.get("aliases", ()), *self.aliases]))
        return {**row.data, **({"type": self.type} if self.type else {}), **({"aliases": aliases} if aliases else {})}

    def _claims(self, entity: Entity, attribute: str, value: Any) -> list[Assertion]:
        many = self.many or isinstance(value, list) or isinstance(entity.attributes.get(attribute), list)
        if value is None:
            return [Assertion(attribute, held.value, many, denied=True) for held in entity.values.get(attribute, ())]
        return [Assertion(attribute, item, many) for item in (value if isinstance(value, list) else [value])]

    def _value_row(self, entity: Note, claim: Assertion, now: datetime) -> Note:
        owner = "The user" if entity.id == USER else entity.data["name"]
        verb = ("no longer include" if claim.denied else "include") if claim.many else "is"
        verb = "is no longer" if claim.denied and not claim.many else verb
        return Note(
            new_id("value"),
            entity.memory_id,
            f"{owner}'s {claim.attribute.replace('_', ' ')} {verb} {claim.value}",
            now,
            at=self.at or now,
            trust=self.trust,
            sources=(Source(self.source),) if self.source else (),
            form="value",
            about=entity.id,
            data=claim.data,
        )


def _read(memory: Snapshot, row: Note) -> Entity:
    return read_entity(row, *family(row.id, memory.about))
