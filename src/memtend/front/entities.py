"""Entities and their attributes."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, get_args

from memtend.changes.acting import act
from memtend.changes.mirror_names import make_room
from memtend.errors import InputError, NotFoundError, StoreError
from memtend.front.base import Base
from memtend.jobs.entities.setting import THE_USER, Setting, named, user_row
from memtend.jobs.job import Job
from memtend.jobs.propagation import PROPAGATION
from memtend.language.speech.attribute_names import known_attribute
from memtend.records import entry
from memtend.records.entity import USER, Assertion, Entity, attribute_name, family, read_entity
from memtend.records.entry import Entry, check_memory, check_name
from memtend.records.note import Note, Status, Trust
from memtend.records.plain import unknown
from memtend.records.snapshot import Snapshot
from memtend.records.times import TimeLike, to_utc

MAX_VALUE = 2_000
_ATTEMPTS = 5


class EntityMethods(Base):
    def set_attribute(
        self,
        entity: str | Entity,
        attribute: str,
        value: Any,
        memory_id: str | None = None,
        *,
        at: TimeLike | None = None,
        trust: Trust | None = None,
        source: str | None = None,
        type: str | None = None,
        many: bool = False,
    ) -> Entity:
        """Offer a value, under the source rule, to the entity with this name or id; it is made if it is new.

        A list, or `many`, adds to the attribute's values. None ends the present ones.
        """
        if isinstance(entity, Entity):
            memory_id, entity = memory_id or entity.memory_id, entity.id
        setting = _setting(entity, {check_name("attribute", attribute): value}, type, (), at, trust, source)
        setting.many = bool(many)
        return self._set(check_memory(memory_id), setting)

    def add_entity(
        self,
        name: str,
        memory_id: str | None = None,
        *,
        type: str | None = None,
        aliases: Iterable[str] = (),
        attributes: Mapping[str, Any] | None = None,
        at: TimeLike | None = None,
        trust: Trust | None = None,
        source: str | None = None,
    ) -> Entity:
        """Make a new entity, even if another has its name. The cycle merges them if they are one."""
        if not isinstance(attributes, Mapping | None):
            raise InputError("attributes must be a mapping of names to values")
        setting = _setting(name, attributes or {}, type, aliases, at, trust, source)
        setting.always_new = True
        return self._set(check_memory(memory_id), setting)

    def entities(
        self, memory_id: str | None = None, status: Status | None = "live", *, as_of: TimeLike | None = None
    ) -> list[Entity]:
        """One memory's entities with their present values, or with those that held at `as_of`."""
        if status not in (None, *get_args(Status)):
            raise unknown("status", status, get_args(Status))
        memory_id, moment = check_memory(memory_id), None if as_of is None else to_utc(as_of)
        self._await_capture(memory_id)
        with self._context.cache.open(memory_id) as (memory, transaction):
            rows, kept = memory.records("entity"), transaction.settings().memory_consolidation.attribute_history
            if memory.about(USER) and USER not in memory.position:
                rows.insert(0, user_row(memory_id, self._context.now()))
            return [_shown(memory, row, moment, kept) for row in rows if status in (None, row.status)]

    def entity(self, name_or_id: str, memory_id: str | None = None, *, as_of: TimeLike | None = None) -> Entity:
        memory_id, moment = check_memory(memory_id), None if as_of is None else to_utc(as_of)
        self._await_capture(memory_id)
        return self._entity(check_name("the entity's name", name_or_id).strip(), memory_id, moment)

    def _entity(self, name: str, memory_id: str, as_of: datetime | None = None) -> Entity:
        with self._context.cache.open(memory_id) as (memory, transaction):
            rows = named(memory, name, None)
            if not rows and name.casefold() in THE_USER and memory.about(USER):
                rows = [user_row(memory_id, self._context.now())]
            if len(rows) > 1:
                raise InputError(f"{len(rows)} entities are named {name!r}: {', '.join(row.id for row in rows[:5])}")
            if not rows:
                raise NotFoundError(f"memory {memory_id!r} has no entity {name!r}")
            kept = transaction.settings().memory_consolidation.attribute_history
            return _shown(memory, rows[0], as_of, kept)

    def _set(self, memory_id: str, setting: Setting) -> Entity:
        self._await_capture(memory_id)
        make_room(self._context, memory_id)
        for _ in range(_ATTEMPTS):  # another writer can get in between the plan and the commit
            entries = act(self._context, memory_id, Job("entities", setting.plan), PROPAGATION)
            if all(change.state != "skipped" for change in entries if change.job == "entities"):
                return self._entity(setting.entity_id, memory_id)
            if entries[0].state == "applied":
                setting.name, setting.always_new = setting.entity_id, False
        raise StoreError(f"other writers keep changing {setting.name!r}; the value was not set, so try again")


def _shown(memory: Snapshot, row: Note, as_of: datetime | None, kept: int) -> Entity:
    """A stated value that was merged into a plain note holds for as long as that note does."""
    merged, claims = family(row.id, memory.about)
    plain: dict[tuple[str, str, str], Note] = {}
    for said in (said for said in claims if said.status == "merged"):
        if (note := memory.survivor(said)) and not note.about and (claim := Assertion.of(said)):
            standing = replace(said, status=note.status, replaced_by=note.replaced_by, valid_until=note.valid_until)
            plain.setdefault((note.id, claim.attribute, claim.key), standing)
    return read_entity(row, merged, [*claims, *plain.values()], as_of, kept)


def _setting(
    name: str,
    attributes: Mapping[str, Any],
    type: str | None,
    aliases: Iterable[str],
    at: TimeLike | None,
    trust: Trust | None,
    source: str | None,
) -> Setting:
    checked = Entry.read({"text": check_name("the entity's name", name), "at": at, "trust": trust, "source": source})
    values = {attribute_name(check_name("attribute", key)): _value(value) for key, value in attributes.items()}
    if name.strip().casefold() in THE_USER:  # under the names that their own statements get
        known = ((known_attribute(key) or (key, False), value) for key, value in values.items())
        values = {key: [value] if many and isinstance(value, str) else value for (key, many), value in known}
    type = values.pop("type", None) or type
    more = [values.pop(key) for key in ("alias", "aliases") if key in values]
    groups = (group for group in (aliases, *more) if group is not None)
    listed = [alias for g in groups for alias in (g if isinstance(g, Iterable) and not isinstance(g, str) else [g])]
    return Setting(
        " ".join(name.split()),
        values,
        None if type is None else check_name("type", type).strip().casefold(),
        tuple(" ".join(check_name("an alias", alias).split()) for alias in listed),
        checked.at,
        checked.trust or "user",
        checked.source,
    )


def _value(value: Any) -> Any:
    if isinstance(value, list | tuple | set):
        if any(item is None or isinstance(item, list | tuple | set) for item in value):
            raise InputError("a list of values holds text, numbers or dates")
        return [_value(item) for item in (sorted(value, key=str) if isinstance(value, set) else value)]
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if not isinstance(value, str):
        raise InputError(f"a value is text, a number, a date, True or False, or a list of them, not {value!r:.40}")
    return entry.named("the value", lambda text: entry.check_text(text, MAX_VALUE), value).strip()
