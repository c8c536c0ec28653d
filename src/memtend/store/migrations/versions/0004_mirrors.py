"""Mirrors of other stores."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

Key = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "mirrors",
        sa.Column("key", Key, primary_key=True),
        sa.Column("agent_id", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("address", sa.Text),
        sa.Column("planned_on", sa.Text),
        sa.Column("planned_by", sa.Text),
        sa.UniqueConstraint("agent_id", "name", name="mirrors_name"),
    )
    op.create_table(
        "mirror_memories",
        sa.Column("memory_key", Key, sa.ForeignKey("memories.key"), primary_key=True, autoincrement=False),
        sa.Column("mirror_key", Key, sa.ForeignKey("mirrors.key"), nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
    )
    op.create_table(
        "mirror_records",
        sa.Column(
            "note_key", Key, sa.ForeignKey("notes.key", ondelete="CASCADE"), primary_key=True, autoincrement=False
        ),
        sa.Column("record_id", sa.Text, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("saved", sa.Text),
    )
    op.create_table(
        "mirror_gaps",
        sa.Column("mirror_key", Key, sa.ForeignKey("mirrors.key"), primary_key=True),
        sa.Column("file", sa.Text, primary_key=True),
        sa.Column("layouts", sa.Text, nullable=False),
    )
