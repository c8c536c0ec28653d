"""An entity, read from its own row and from the rows that claim a value for one of its attributes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Self

from memtend.records.note import Note, Source, Status, Trust
from memtend.records.plain import to_plain

USER = "entity-user"
"""What the user's own facts are about. It needs no row."""
RESTORED = "restored_at"
"""In the data of an earlier value that a person has made the present one again."""
About = Callable[[str], Iterable[Note]]
"""The records that belong to the one with this id."""
_MAX_TEXT = 4_000


def attribute_name(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().casefold())


@dataclass(frozen=True, slots=True)
class Assertion:
    """A value for an attribute. A `value` row holds one in its data, and so may a stated fact's note."""

    attribute: str
    value: Any
    many: bool = False
    """True if the attribute's values add up, as likes do."""
    denied: bool = False
    """True if it says that the value does not hold."""

    @classmethod
    def of(cls, note: Note) -> Self | None:
        data = note.data
        if note.about is None or note.form not in ("note", "value") or "attribute" not in data:
            return None
        return cls(data["attribute"], data["value"], data.get("many", False), data.get("denied", False))

    @property
    def data(self) -> dict[str, Any]:
        return dict(to_plain(self))

    @property
    def key(self) -> str:
        """The value, whatever its spacing or case."""
        return " ".join(str(self.value).casefold().split())

    def repeats(self, other: "Assertion") -> bool:
        return (self.attribute, self.key, self.denied) == (other.attribute, other.key, other.denied)

    def excludes(self, other: "Assertion") -> bool:
        if self.attribute != other.attribute:
            return False
        if self.key == other.key:
            return self.denied != other.denied
        return not (self.many or other.many or self.denied or other.denied)


@dataclass(frozen=True, slots=True)
class Value:
    id: str
    value: Any
    at: datetime
    trust: Trust
    until: datetime | None = None
    sources: tuple[Source, ...] = ()


@dataclass(frozen=True, slots=True)
class Entity:
    id: str
    memory_id: str
    name: str
    type: str | None = None
    aliases: tuple[str, ...] = ()
    attributes: dict[str, Any] = field(default_factory=dict)
    """The present value of each; a list where values add up."""
    values: dict[str, list[Value]] = field(default_factory=dict)
    """The same, with their times and sources."""
    history: dict[str, list[Value]] = field(default_factory=dict)
    """Earlier values, newest first."""
    offered: dict[str, list[Value]] = field(default_factory=dict)
    """Values that lost under the source rule and never held."""
    status: Status = "live"
    replaced_by: str | None = None

    @property
    def text(self) -> str:
        """What it is embedded from and recalled as. Past values are left out."""
        kind = ", ".join(filter(None, [self.type, *(f"also called {alias}" for alias in self.aliases)]))
        facts = "; ".join(
            f"{name.replace('_', ' ')}: {', '.join(str(v.value) for v in values)}"
            for name, values in self.values.items()
        )
        return (self.name + (f" ({kind})" if kind else "") + (f". {facts}" if facts else ""))[:_MAX_TEXT]

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self))


def family(entity_id: str, about: About) -> tuple[list[Note], list[Note]]:
    """The entities merged into this one, and the rows that hold a claim about any of them."""
    merged: dict[str, Note] = {}
    claims, queue = [], [entity_id]
    for member in queue:
        for row in about(member):
            if row.form == "entity" and row.status == "merged" and row.id not in merged:
                merged[row.id] = row
                queue.append(row.id)
            elif Assertion.of(row):
                claims.append(row)
    return list(merged.values()), claims


def read_entity(
    row: Note, merged: Sequence[Note], claims: Sequence[Note], as_of: datetime | None = None, kept: int = 20
) -> Entity:
    names = [name for member in (row, *merged) for name in (member.data["name"], *member.data.get("aliases", ()))]
    type_ = next(filter(None, (member.data.get("type") for member in (row, *merged))), None)
    name, *aliases = dict.fromkeys(names)
    entity = Entity(row.id, row.memory_id, name, type_, tuple(aliases), status=row.status, replaced_by=row.replaced_by)
    by_attribute: dict[str, list[Note]] = defaultdict(list)
    for note in claims:
        if not note.data.get("denied") and (as_of is None or note.when <= as_of):
            by_attribute[note.data["attribute"]].append(note)
    by_id = {note.id: note for note in claims}
    for attribute, notes in sorted(by_attribute.items()):
        held = _holding(notes, by_id, as_of)
        if held and any(note.data.get("many") for note in held):
            entity.values[attribute] = list({str(n.data["value"]).casefold(): _value(n) for n in held}.values())
            entity.attributes[attribute] = [value.value for value in entity.values[attribute]]
        elif held:
            entity.values[attribute], entity.attributes[attribute] = [_value(held[-1])], held[-1].data["value"]
        past = [note for note in notes if note.status == "superseded" and note not in held]
        if held and RESTORED in (last := held[-1]).data and not last.data.get("many"):
            past += [
                replace(n, valid_until=_last_set(last, None)) for n in held if n.data["value"] != last.data["value"]
            ]
        past.sort(key=lambda note: note.when)
        for listing, offered in ((entity.history, False), (entity.offered, True)):
            if values := [_value(note) for note in reversed(past) if (note.valid_until is None) == offered]:
                listing[attribute] = values[:kept]
    return entity


def _holding(said: Sequence[Note], by_id: dict[str, Note], as_of: datetime | None) -> list[Note]:
    """The values that hold, the strongest last. A repeat counts for the row that it was merged into."""
    held: dict[str, Note] = {}
    for saying in sorted(said, key=lambda note: (note.authority if as_of is None else 0, _last_set(note, as_of))):
        note = by_id.get(saying.replaced_by or "", saying) if saying.status == "merged" else saying
        was_true = as_of and note.status == "superseded" and note.valid_until and as_of < note.valid_until
        if note.status == "live" or was_true:
            held.pop(note.id, None)
            held[note.id] = note
    return list(held.values())


def _last_set(note: Note, as_of: datetime | None) -> datetime:
    restored = datetime.fromisoformat(note.data[RESTORED]) if RESTORED in note.data else note.when
    return note.when if as_of and as_of < restored else max(restored, note.when)


def _value(note: Note) -> Value:
    return Value(note.id, note.data["value"], note.when, note.trust, note.valid_until, note.sources)


def rendered(row: Note, about: About, as_of: datetime | None = None) -> Note:
    """An entity's row with the text that its values give it. A stated fact is recalled as a note of its own."""
    merged, claims = family(row.id, about) if row.status != "merged" else ([], [])
    values = [note for note in claims if note.form == "value"]
    text = read_entity(row, merged, values, as_of).text
    return replace(row, text=text, at=min((n.when for n in values if n.when < row.recorded_at), default=None))


def affected_entities(rows: Iterable[Note], get: Callable[[str], Note | None]) -> list[Note]:
    """The entities whose text follows from these rows."""
    found: dict[str, Note] = {}
    queue = [i for row in rows if row.form in ("entity", "value") for i in (row.id, row.about) if i]
    for record_id in queue:
        if record_id not in found and (row := get(record_id)) and row.form == "entity":
            found[row.id] = row
            queue += filter(None, [row.about])
    return list(found.values())
