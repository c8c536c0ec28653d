"""The latest time that the clock has given to something said in each memory."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("memories", sa.Column("said_at", sa.BigInteger()))
