"""Health, run by run."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

NUMBERS = "at seq last_note checks passed wanted found returned relevant live written size probes contradicted"


def upgrade() -> None:
    op.create_table(
        "health",
        sa.Column("key", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("agent_id", "memory_id", "run_id")),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in NUMBERS.split()),
    )
    op.create_index("health_memory", "health", ["agent_id", "memory_id", "key"])
