"""The tool log."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "tool_traces",
        sa.Column("conversation_key", KEY, sa.ForeignKey("conversations.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("agent_id", sa.Text(), nullable=False),
        sa.Column("ref", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("checksum", sa.Integer(), nullable=False),
        sa.Column("trace", sa.Text(), nullable=False),
    )
    op.create_index("tool_traces_ref", "tool_traces", ["agent_id", "ref"])
    op.create_index("tool_traces_at", "tool_traces", ["agent_id", "at", "checksum"])
