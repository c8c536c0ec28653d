"""Which notes mirror records of other stores, and how far each has been written back."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import (
    Column,
    Connection,
    ForeignKey,
    Row,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    select,
    update,
)

from memtend.records.note import ERASED_MEMORY, RECALLED, erased_name
from memtend.store.database import Database, chunks
from memtend.store.health import health
from memtend.store.schema import Key, changes, memories, metadata, notes

State = Literal["present", "due", "retired", "gone"]
"""In the source; to be retired there; retired there by memtend; removed or rewritten by its owner."""

mirrors = Table(
    "mirrors",
    metadata,
    Column("key", Key, primary_key=True),
    Column("agent_id", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("address", Text),  # how to open the source again
    Column("planned_on", Text),  # a digest of all that the last preview rested on
    Column("planned_by", Text),  # its run
    UniqueConstraint("agent_id", "name", name="mirrors_name"),
)
mirror_memories = Table(
    "mirror_memories",
    metadata,
    Column("memory_key", Key, ForeignKey("memories.key"), primary_key=True, autoincrement=False),
    Column("mirror_key", Key, ForeignKey("mirrors.key"), nullable=False),
    Column("owner", Text, nullable=False),  # the memory's name in the source
)
mirror_records = Table(
    "mirror_records",
    metadata,
    Column("note_key", Key, ForeignKey("notes.key", ondelete="CASCADE"), primary_key=True, autoincrement=False),
    Column("record_id", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("saved", Text),  # the only memory text in these tables; erasing or purging the note takes it along
)
mirror_gaps = Table(
    "mirror_gaps",
    metadata,
    Column("mirror_key", Key, ForeignKey("mirrors.key"), primary_key=True),
    Column("file", Text, primary_key=True),
    Column("layouts", Text, nullable=False),
)

_OWN = select(notes.c.key).select_from(notes.outerjoin(mirror_records)).correlate(memories)
_OWN = _OWN.where(notes.c.memory_key == memories.c.key, notes.c.form.in_(RECALLED), notes.c.status == "live")
ONLY_MIRRORS = (
    memories.c.key.in_(select(mirror_memories.c.memory_key).correlate(None))
    & ~_OWN.where(mirror_records.c.note_key.is_(None)).exists()
)
"""The memory holds a mirror, and no notes of the agent's own, as one from an earlier release may."""
_MIRRORED = select(mirror_memories.c.mirror_key).join(memories)
_MIRRORED = _MIRRORED.where(memories.c.agent_id == bindparam("agent"), memories.c.memory_id == bindparam("memory"))
_NOT_YET = "its source has yet to get it; `tend` with --apply finishes it"


@dataclass(frozen=True, slots=True)
class Mirror:
    key: int
    name: str
    address: Mapping[str, Any] | None
    planned_on: str | None
    planned_by: str | None

    @property
    def lease(self) -> str:
        return f"memtend:mirror:{self.key}"


@dataclass(frozen=True, slots=True)
class Link:
    """Ties a note to a record."""

    note_id: str
    record_id: str
    fingerprint: str
    state: State = "present"
    saved: str | None = None
    """The record as it was just before it was retired."""


class Mirrors:
    def __init__(self, db: Database, connection: Connection, agent_id: str) -> None:
        self._db, self._connection, self._agent_id = db, connection, agent_id

    def named(self, name: str, address: Mapping[str, Any] | None) -> Mirror:
        """Created if it is new. An earlier address stays unless another is given."""
        own = {"agent_id": self._agent_id, "name": name}
        self._connection.execute(self._db.dialect.insert(mirrors).on_conflict_do_nothing(), own)
        if address:
            self._connection.execute(update(mirrors).filter_by(**own), {"address": json.dumps(address)})
        return _mirror(self._connection.execute(select(mirrors).filter_by(**own)).one())

    def of_memory(self, memory_id: str, *conditions: Any) -> Mirror | None:
        query = select(mirrors).select_from(mirrors.join(mirror_memories).join(memories))
        row = self._connection.execute(query.where(*self._is(memory_id), *conditions)).first()
        return _mirror(row) if row else None

    def by_memory(self) -> dict[str, Mirror]:
        query = select(mirrors, memories.c.memory_id).select_from(mirrors.join(mirror_memories).join(memories))
        rows = self._connection.execute(query.where(mirrors.c.agent_id == self._agent_id))
        return {row.memory_id: _mirror(row) for row in rows}

    def alone_in(self, memory_id: str) -> Mirror | None:
        """Every write of a note asks this, so the usual answer takes one prepared statement."""
        mirrored = self._db.dialect.run(self._connection, _MIRRORED, [{"agent": self._agent_id, "memory": memory_id}])
        return self.of_memory(memory_id, ONLY_MIRRORS) if mirrored else None

    def owner(self, memory_id: str) -> str:
        query = select(mirror_memories.c.owner).join(memories).where(*self._is(memory_id))
        return str(self._connection.scalar(query) or memory_id)

    def rename(self, memory_id: str, name: str) -> None:
        self._connection.execute(update(memories).where(*self._is(memory_id)).values(epoch=memories.c.epoch + 1))
        for table in (memories, changes, health):
            its = update(table).filter_by(agent_id=self._agent_id, memory_id=memory_id)
            self._connection.execute(its.values(memory_id=name))

    def memories(self, mirror: Mirror) -> dict[str, str]:
        """Their ids here, by their names in the source."""
        query = select(mirror_memories.c.owner, memories.c.memory_id).select_from(mirror_memories.join(memories))
        found = self._connection.execute(
            query.where(mirror_memories.c.mirror_key == mirror.key).order_by(memories.c.key)
        )
        return {row.owner: row.memory_id for row in found if not row.owner.startswith(ERASED_MEMORY)}

    def erased(self, mirror: Mirror, owner: str) -> str | None:
        """What the memory of this owner is stored under, if it was erased."""
        query = select(memories.c.memory_id).select_from(mirror_memories.join(memories))
        its = (mirror_memories.c.mirror_key == mirror.key, mirror_memories.c.owner == erased_name(owner))
        stored_as: str | None = self._connection.scalar(query.where(*its))
        return stored_as

    def writes(self, mirror: Mirror) -> list[int]:
        """Moves with every write to one of its memories."""
        query = select(memories.c.seq + memories.c.epoch).select_from(mirror_memories.join(memories))
        return list(
            self._connection.scalars(query.where(mirror_memories.c.mirror_key == mirror.key).order_by(memories.c.key))
        )

    def is_free(self, memory_id: str) -> bool:
        held = select(notes.c.key).join(memories).where(*self._is(memory_id), notes.c.form == "note").limit(1)
        claimed = self.of_memory(memory_id) or self.of_memory(erased_name(memory_id))
        return claimed is None and self._connection.scalar(held) is None

    def claim(self, mirror: Mirror, owner: str, memory_key: int) -> None:
        row = {"memory_key": memory_key, "mirror_key": mirror.key, "owner": owner}
        self._db.upsert(self._connection, mirror_memories, [row])

    def links(self, memory_id: str) -> dict[str, Link]:
        query = select(notes.c.id, mirror_records).select_from(mirror_records.join(notes).join(memories))
        rows = self._connection.execute(query.where(*self._is(memory_id)).order_by(notes.c.key))
        return {row.id: Link(row.id, row.record_id, row.fingerprint, row.state, row.saved) for row in rows}

    def out_of_step(self, mirror: Mirror) -> list[str]:
        """The memories with a note that stands otherwise than its record."""
        live, state = notes.c.status == "live", mirror_records.c.state
        joined = mirror_records.join(notes).join(memories).join(mirror_memories)
        query = select(memories.c.memory_id).select_from(joined).where(mirror_memories.c.mirror_key == mirror.key)
        differs = (state == "due") | ((state == "present") & ~live) | ((state == "retired") & live)
        return sorted(self._connection.scalars(query.where(differs).distinct()))

    def mark_unwritten(self, mirror: Mirror) -> None:
        """Make the journal say which of the changes that were agreed to have not reached the source."""
        state, its = mirror_records.c.state, mirror_memories.c.mirror_key == mirror.key
        behind = select(notes.c.retired_by).select_from(mirror_records.join(notes).join(memories).join(mirror_memories))
        behind = behind.where(its, notes.c.retired_by.is_not(None), state.in_(("present", "due")))
        own = changes.c.memory_id.in_(select(memories.c.memory_id).join(mirror_memories).where(its))
        mark = update(changes).where(changes.c.agent_id == self._agent_id, own)
        self._connection.execute(mark.where(changes.c.state == "unwritten").values(state="applied", detail=None))
        agreed = (changes.c.state == "applied", changes.c.run_id.is_not(None), changes.c.change_id.in_(behind))
        self._connection.execute(mark.where(*agreed).values(state="unwritten", detail=_NOT_YET))

    def save(self, memory_id: str, links: Sequence[Link]) -> None:
        """The link of a note that was erased meanwhile is dropped."""
        query = select(notes.c.id, notes.c.key).join(memories).where(*self._is(memory_id))
        for part in chunks(list({link.note_id: link for link in links}.values())):
            found = self._connection.execute(query.where(notes.c.id.in_([link.note_id for link in part])))
            keys = {row.id: row.key for row in found}
            rows = [
                {name: getattr(link, name) for name in Link.__slots__ if name != "note_id"}
                | {"note_key": keys[link.note_id]}
                for link in part
                if link.note_id in keys
            ]
            self._db.upsert(self._connection, mirror_records, rows)

    def gaps(self, mirror: Mirror) -> dict[str, Mapping[str, Any]]:
        rows = self._connection.execute(select(mirror_gaps).filter_by(mirror_key=mirror.key))
        return {row.file: json.loads(row.layouts) for row in rows}

    def save_gaps(self, mirror: Mirror, file: str, layouts: Mapping[str, Any]) -> None:
        row = {"mirror_key": mirror.key, "file": file, "layouts": json.dumps(layouts)}
        self._db.upsert(self._connection, mirror_gaps, [row])

    def offer(self, mirror: Mirror, plans: Mapping[str, str], run_id: str, planned_on: str | None) -> None:
        """Let a preview's changes wait as plans. `plans` gives each change's."""
        this = (changes.c.agent_id == self._agent_id, changes.c.change_id == bindparam("which"))
        rows = [{"which": change_id, "plan_id": plan_id, "state": "waiting"} for change_id, plan_id in plans.items()]
        if rows:
            self._connection.execute(update(changes).where(*this, changes.c.body.is_not(None)), rows)
        planned = {"planned_on": planned_on, "planned_by": run_id}
        self._connection.execute(update(mirrors).filter_by(key=mirror.key), planned)

    def withdraw(self, mirror: Mirror, memory_ids: Collection[str]) -> None:
        """Turn what still waits of earlier previews back into lines of their reports."""
        previewed = changes.c.outcome.in_(("would_apply", "would_wait")) & (changes.c.state == "waiting")
        for part in chunks(list(memory_ids)):
            which = update(changes).where(
                changes.c.agent_id == self._agent_id, changes.c.memory_id.in_(part), previewed
            )
            self._connection.execute(which.values(state=changes.c.outcome, plan_id=None))
        self._connection.execute(update(mirrors).filter_by(key=mirror.key), {"planned_on": None})

    def _is(self, memory_id: str) -> tuple[Any, ...]:
        return memories.c.agent_id == self._agent_id, memories.c.memory_id == memory_id


def _mirror(row: Row[Any]) -> Mirror:
    return Mirror(row.key, row.name, json.loads(row.address or "null"), row.planned_on, row.planned_by)
