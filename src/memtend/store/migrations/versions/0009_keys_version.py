"""The version of each memory's search terms and match keys."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("memories", sa.Column("keys_version", sa.Integer(), nullable=False, server_default="0"))
