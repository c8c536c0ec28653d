"""Conversations, records of other forms than notes, jobs' marks, and the background model's cache."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("notes", sa.Column("form", sa.Text(), nullable=False, server_default="note"))
    op.add_column("notes", sa.Column("about", sa.Text()))
    op.add_column("notes", sa.Column("data", sa.Text()))
    for name, columns, where in (
        ("notes_about", ["memory_key", "about"], sa.text("about IS NOT NULL")),
        ("notes_form", ["form", "memory_key"], sa.text("form != 'note'")),
    ):
        op.create_index(name, "notes", columns, sqlite_where=where, postgresql_where=where)
    op.create_table(
        "conversations",
        sa.Column("key", KEY, primary_key=True),
        sa.Column("memory_key", KEY, sa.ForeignKey("memories.key"), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("recorded_at", sa.BigInteger(), nullable=False),
        sa.Column("length", sa.BigInteger(), nullable=False),
        sa.Column("success", sa.Boolean()),
        sa.Column("sealed", sa.Boolean(), nullable=False),
        sa.Column("details", sa.Text()),
        sa.Column("touched", sa.BigInteger(), nullable=False),
        sa.UniqueConstraint("memory_key", "id", name="conversations_id"),
    )
    op.create_index("conversations_touched", "conversations", ["memory_key", "touched"])
    op.create_table(
        "messages",
        sa.Column("conversation_key", KEY, sa.ForeignKey("conversations.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("position", sa.BigInteger(), primary_key=True),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger()),
        sa.Column("name", sa.Text()),
        sa.Column("tool_calls", sa.Text()),
        sa.Column("tool_call_id", sa.Text()),
        sa.Column("is_error", sa.Boolean()),
        sa.Column("fingerprint", sa.Text(), nullable=False),
    )
    op.create_table(
        "marks",
        sa.Column("memory_key", KEY, sa.ForeignKey("memories.key"), primary_key=True),
        sa.Column("job", sa.Text(), primary_key=True),
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("value", sa.Text(), nullable=False),
    )
    op.create_table(
        "replies",
        sa.Column("memory_key", KEY, sa.ForeignKey("memories.key"), primary_key=True),
        sa.Column("question", sa.Text(), primary_key=True),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("previewed", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "model_usage",
        sa.Column("agent_id", sa.Text(), primary_key=True),
        sa.Column("day", sa.Text(), primary_key=True),
        sa.Column("calls", sa.BigInteger(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.Column("failures", sa.BigInteger(), nullable=False),
        sa.Column("failed_at", sa.BigInteger()),
    )
