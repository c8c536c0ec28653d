"""The first format."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

from memtend.store.vector_column import VectorData

revision = "0001"
down_revision = None

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "agents",
        sa.Column("agent_id", sa.Text(), nullable=False),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("agent_id"),
    )
    op.create_table(
        "changes",
        sa.Column("key", KEY, nullable=False),
        sa.Column("agent_id", sa.Text(), nullable=False),
        sa.Column("memory_id", sa.Text(), nullable=True),
        sa.Column("change_id", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=True),
        sa.Column("plan_id", sa.Text(), nullable=True),
        sa.Column("job", sa.Text(), nullable=True),
        sa.Column("operation", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("rule", sa.Text(), nullable=True),
        sa.Column("trigger", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("approver", sa.Text(), nullable=True),
        sa.Column("targets", sa.Text(), nullable=False),
        sa.Column("depends_on", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("agent_id", "change_id", name="changes_id"),
    )
    op.create_index("changes_plan", "changes", ["plan_id"], unique=False)
    op.create_index("changes_run", "changes", ["run_id"], unique=False)
    op.create_index("changes_state", "changes", ["agent_id", "state", "memory_id"], unique=False)
    op.create_index(
        "changes_with_text",
        "changes",
        ["agent_id", "at"],
        unique=False,
        sqlite_where=sa.text("body IS NOT NULL"),
        postgresql_where=sa.text("body IS NOT NULL"),
    )
    op.create_table(
        "leases",
        sa.Column("agent_id", sa.Text(), nullable=False),
        sa.Column("memory_id", sa.Text(), nullable=False),
        sa.Column("token", sa.BigInteger(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("expires", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("agent_id", "memory_id"),
    )
    op.create_table(
        "memories",
        sa.Column("key", KEY, nullable=False),
        sa.Column("agent_id", sa.Text(), nullable=False),
        sa.Column("memory_id", sa.Text(), nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("touched", sa.BigInteger(), nullable=False),
        sa.Column("epoch", sa.BigInteger(), nullable=False),
        sa.Column("scrub_due", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("agent_id", "memory_id", name="memories_name"),
    )
    op.create_table(
        "runs",
        sa.Column("key", KEY, nullable=False),
        sa.Column("agent_id", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("report", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("agent_id", "run_id", name="runs_id"),
    )
    op.create_index("runs_status", "runs", ["agent_id", "status"], unique=False)
    op.create_table(
        "standing_approvals",
        sa.Column("agent_id", sa.Text(), nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.Column("approver", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("agent_id", "rule"),
    )
    op.create_table(
        "change_targets",
        sa.Column("note_id", sa.Text(), nullable=False),
        sa.Column("change_key", KEY, nullable=False),
        sa.ForeignKeyConstraint(["change_key"], ["changes.key"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("note_id", "change_key"),
    )
    op.create_index("change_targets_change", "change_targets", ["change_key"], unique=False)
    op.create_table(
        "cursors",
        sa.Column("memory_key", KEY, nullable=False),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("setup", sa.Text(), nullable=False),
        sa.Column("ran_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["memory_key"], ["memories.key"]),
        sa.PrimaryKeyConstraint("memory_key", "job"),
    )
    op.create_table(
        "markers",
        sa.Column("memory_key", KEY, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["memory_key"], ["memories.key"]),
        sa.PrimaryKeyConstraint("memory_key", "digest"),
    )
    op.create_table(
        "notes",
        sa.Column("key", KEY, nullable=False),
        sa.Column("memory_key", KEY, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("recorded_at", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("category", sa.Text(), nullable=True),
        sa.Column("at", sa.BigInteger(), nullable=True),
        sa.Column("imported", sa.Boolean(), nullable=False),
        sa.Column("sources", sa.Text(), nullable=True),
        sa.Column("derived_from", sa.Text(), nullable=True),
        sa.Column("importance", sa.Double(), nullable=False),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("trust", sa.Text(), nullable=False),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("metadata", sa.Text(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("replaced_by", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("retired_at", sa.BigInteger(), nullable=True),
        sa.Column("retired_by", sa.Text(), nullable=True),
        sa.Column("valid_until", sa.BigInteger(), nullable=True),
        sa.Column("faded_at", sa.BigInteger(), nullable=True),
        sa.Column("mentions", sa.BigInteger(), nullable=False),
        sa.Column("recall_count", sa.BigInteger(), nullable=False),
        sa.Column("recalled_at", sa.BigInteger(), nullable=True),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("touched", sa.BigInteger(), nullable=False),
        sa.Column("edited", sa.BigInteger(), nullable=False),
        sa.Column("length", sa.Integer(), nullable=False),
        sa.Column("match_keys", sa.Text(), nullable=False),
        sa.CheckConstraint("(status IN ('merged', 'superseded')) = (replaced_by IS NOT NULL)", name="notes_replaced"),
        sa.CheckConstraint("kind IN ('episodic', 'semantic', 'procedural')", name="notes_kind"),
        sa.CheckConstraint("status IN ('live', 'merged', 'superseded', 'suppressed', 'archived')", name="notes_status"),
        sa.CheckConstraint("trust IN ('host', 'user', 'inferred')", name="notes_trust"),
        sa.ForeignKeyConstraint(["memory_key"], ["memories.key"]),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("id", "memory_key", name="notes_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("notes_seq", "notes", ["memory_key", "seq"], unique=False)
    op.create_table(
        "refusals",
        sa.Column("memory_key", KEY, nullable=False),
        sa.Column("note_id", sa.Text(), nullable=False),
        sa.Column("operation", sa.Text(), nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["memory_key"], ["memories.key"]),
        sa.PrimaryKeyConstraint("memory_key", "note_id", "operation"),
    )
    op.create_table(
        "verdicts",
        sa.Column("memory_key", KEY, nullable=False),
        sa.Column("judge", sa.Text(), nullable=False),
        sa.Column("premise", sa.Text(), nullable=False),
        sa.Column("hypothesis", sa.Text(), nullable=False),
        sa.Column("entails", sa.Double(), nullable=False),
        sa.Column("contradicts", sa.Double(), nullable=False),
        sa.Column("previewed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["memory_key"], ["memories.key"]),
        sa.PrimaryKeyConstraint("memory_key", "judge", "premise", "hypothesis"),
    )
    op.create_table(
        "vectors",
        sa.Column("note_key", KEY, autoincrement=False, nullable=False),
        sa.Column("embedder", sa.Text(), nullable=False),
        sa.Column("data", VectorData, nullable=False),
        sa.ForeignKeyConstraint(["note_key"], ["notes.key"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("note_key"),
    )
    if op.get_bind().dialect.name == "sqlite":
        # memtend splits and stems the words itself; the tokenizer only has to keep them whole.
        op.execute("CREATE VIRTUAL TABLE note_terms USING fts5(terms, tokenize=ascii, detail=none, columnsize=0)")
    else:
        op.create_table(
            "note_terms",
            sa.Column("note_key", KEY, autoincrement=False, primary_key=True),
            sa.Column("terms", TSVECTOR, nullable=False),
        )
        # A pending list would slow every search, and stall the one insert that has to merge it.
        op.execute("CREATE INDEX note_terms_search ON note_terms USING gin (terms) WITH (fastupdate = off)")
