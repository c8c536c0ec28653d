"""The tables, as they stand after the last migration. Times are microseconds since 1970, UTC."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    literal_column,
)

from memtend.store.vector_column import VectorData

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
# SQLite only counts up a primary key that is spelled INTEGER.
Key = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData()


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def from_micros(micros: int) -> datetime:
    return _EPOCH + micros * _MICROSECOND


def _required(name: str, type_: Any) -> Column[Any]:
    return Column(name, type_, nullable=False)


def _memory_key(primary_key: bool = False) -> Column[Any]:
    return Column("memory_key", Key, ForeignKey("memories.key"), nullable=False, primary_key=primary_key)


agents = Table("agents", metadata, Column("agent_id", Text, primary_key=True), _required("settings", Text))

memories = Table(
    "memories",
    metadata,
    Column("key", Key, primary_key=True),
    _required("agent_id", Text),
    _required("memory_id", Text),
    _required("seq", BigInteger),  # counts every write, so a cached copy can catch up
    _required("touched", BigInteger),  # the last write that gives the jobs something to look at
    _required("epoch", BigInteger),  # counts deletions, which void a cached copy
    _required("scrub_due", Boolean),  # rows were deleted, and their bytes may still be in the file
    Column("said_at", BigInteger),  # the latest time that the clock gave to a note, a value or a message
    Column("keys_version", Integer, nullable=False, server_default="0"),  # of its notes' keys; 0 if unknown or mixed
    UniqueConstraint("agent_id", "memory_id", name="memories_name"),
)

notes = Table(
    "notes",
    metadata,
    Column("key", Key, primary_key=True),
    _memory_key(),
    _required("id", Text),
    _required("text", Text),
    _required("recorded_at", BigInteger),
    _required("kind", Text),
    Column("category", Text),
    Column("at", BigInteger),
    _required("imported", Boolean),
    Column("sources", Text),
    Column("derived_from", Text),
    _required("importance", Double),
    _required("weight", Double),
    _required("confidence", Double),
    _required("trust", Text),
    _required("pinned", Boolean),
    Column("metadata", Text),
    _required("status", Text),
    Column("replaced_by", Text),
    Column("reason", Text),
    Column("retired_at", BigInteger),
    Column("retired_by", Text),
    Column("valid_until", BigInteger),
    Column("faded_at", BigInteger),
    _required("mentions", BigInteger),
    _required("recall_count", BigInteger),
    Column("recalled_at", BigInteger),
    _required("version", BigInteger),
    _required("seq", BigInteger),
    _required("touched", BigInteger),  # when it last needed a new look
    _required("edited", BigInteger),  # when what it says, or its standing, last changed
    _required("length", Integer),  # in search terms
    _required("match_keys", Text),  # hashes of its wording and of its subject and property
    Column("form", Text, nullable=False, server_default="note"),
    Column("about", Text),
    Column("data", Text),
    UniqueConstraint("id", "memory_key", name="notes_id"),
    Index("notes_seq", "memory_key", "seq"),
    CheckConstraint("kind IN ('episodic', 'semantic', 'procedural')", name="notes_kind"),
    CheckConstraint("trust IN ('host', 'user', 'inferred')", name="notes_trust"),
    CheckConstraint("status IN ('live', 'merged', 'superseded', 'suppressed', 'archived')", name="notes_status"),
    CheckConstraint("(status IN ('merged', 'superseded')) = (replaced_by IS NOT NULL)", name="notes_replaced"),
    sqlite_autoincrement=True,
)

Index(
    "notes_about",
    notes.c.memory_key,
    notes.c.about,
    sqlite_where=notes.c.about.is_not(None),
    postgresql_where=notes.c.about.is_not(None),
)
OTHER_FORMS = notes.c.form != literal_column("'note'")
"""Add it to a query by form, so that the planner takes the index below."""
Index("notes_form", notes.c.form, notes.c.memory_key, sqlite_where=OTHER_FORMS, postgresql_where=OTHER_FORMS)

conversations = Table(
    "conversations",
    metadata,
    Column("key", Key, primary_key=True),
    _memory_key(),
    _required("id", Text),
    _required("recorded_at", BigInteger),
    _required("length", BigInteger),
    Column("success", Boolean),
    _required("sealed", Boolean),
    Column("details", Text),
    _required("touched", BigInteger),
    UniqueConstraint("memory_key", "id", name="conversations_id"),
    Index("conversations_touched", "memory_key", "touched"),
)

messages = Table(
    "messages",
    metadata,
    Column("conversation_key", Key, ForeignKey("conversations.key", ondelete="CASCADE"), primary_key=True),
    Column("position", BigInteger, primary_key=True),
    _required("role", Text),
    _required("text", Text),
    Column("at", BigInteger),
    Column("name", Text),
    Column("tool_calls", Text),
    Column("tool_call_id", Text),
    Column("is_error", Boolean),
    _required("fingerprint", Text),  # of the message as it was sent, so that an erased quote is not sent back in
)

marks = Table(
    "marks",
    metadata,
    _memory_key(primary_key=True),
    Column("job", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    _required("value", Text),
)

replies = Table(
    "replies",
    metadata,
    _memory_key(primary_key=True),
    Column("question", Text, primary_key=True),  # a hash of the model, the task and the prompt
    _required("answer", Text),
    _required("previewed", Boolean),
)

model_usage = Table(
    "model_usage",
    metadata,
    Column("agent_id", Text, primary_key=True),
    Column("day", Text, primary_key=True),
    _required("calls", BigInteger),
    _required("tokens", BigInteger),
    _required("failures", BigInteger),  # in a row, up to the latest call
    Column("failed_at", BigInteger),
)

vectors = Table(
    "vectors",
    metadata,
    Column("note_key", Key, ForeignKey("notes.key", ondelete="CASCADE"), primary_key=True, autoincrement=False),
    _required("embedder", Text),
    _required("data", VectorData),
)

changes = Table(
    "changes",
    metadata,
    Column("key", Key, primary_key=True),
    _required("agent_id", Text),
    Column("memory_id", Text),
    _required("change_id", Text),
    Column("run_id", Text),
    Column("plan_id", Text),
    Column("job", Text),
    _required("operation", Text),
    _required("reason", Text),
    Column("rule", Text),
    _required("trigger", Text),
    _required("outcome", Text),  # what its run did with it; `state` moves on from there
    _required("state", Text),
    Column("detail", Text),
    _required("at", BigInteger),
    Column("approver", Text),
    _required("targets", Text),
    _required("depends_on", Text),
    Column("body", Text),  # evidence and edits: the only memory text in the journal
    Column("undone_by", Text),
    Column("undone_at", BigInteger),
    UniqueConstraint("agent_id", "change_id", name="changes_id"),
    Index("changes_run", "run_id"),
    Index("changes_plan", "plan_id"),
    Index("changes_state", "agent_id", "state", "memory_id"),
)
Index(
    "changes_with_text",
    changes.c.agent_id,
    changes.c.at,
    sqlite_where=changes.c.body.is_not(None),
    postgresql_where=changes.c.body.is_not(None),
)

change_targets = Table(
    "change_targets",
    metadata,
    Column("note_id", Text, primary_key=True),
    Column("change_key", Key, ForeignKey("changes.key", ondelete="CASCADE"), primary_key=True),
    Index("change_targets_change", "change_key"),
)

runs = Table(
    "runs",
    metadata,
    Column("key", Key, primary_key=True),
    _required("agent_id", Text),
    _required("run_id", Text),
    _required("status", Text),
    _required("report", Text),
    UniqueConstraint("agent_id", "run_id", name="runs_id"),
    Index("runs_status", "agent_id", "status"),
)

cursors = Table(
    "cursors",
    metadata,
    _memory_key(primary_key=True),
    Column("job", Text, primary_key=True),
    _required("position", BigInteger),
    _required("setup", Text),
    _required("ran_at", BigInteger),
)

refusals = Table(
    "refusals",
    metadata,
    _memory_key(primary_key=True),
    Column("note_id", Text, primary_key=True),
    Column("operation", Text, primary_key=True),
    _required("seq", BigInteger),
)

markers = Table("markers", metadata, _memory_key(primary_key=True), Column("digest", Text, primary_key=True))

verdicts = Table(
    "verdicts",
    metadata,
    _memory_key(primary_key=True),
    Column("judge", Text, primary_key=True),
    Column("premise", Text, primary_key=True),
    Column("hypothesis", Text, primary_key=True),
    _required("entails", Double),
    _required("contradicts", Double),
    *(Column(name, Double) for name in ("covered", "ended", "ends_part")),  # only from the trained judge
    _required("previewed", Boolean),  # only a dry run has used it so far
)

leases = Table(
    "leases",
    metadata,
    Column("agent_id", Text, primary_key=True),
    Column("memory_id", Text, primary_key=True),  # empty for the agent's own lease
    _required("token", BigInteger),
    _required("holder", Text),
    _required("expires", Double),
)

standing_approvals = Table(
    "standing_approvals",
    metadata,
    Column("agent_id", Text, primary_key=True),
    Column("rule", Text, primary_key=True),
    _required("approver", Text),
)
