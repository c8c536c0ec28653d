"""The further probabilities that the trained judge gives for a pair."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    for name in ("covered", "ended", "ends_part"):
        op.add_column("verdicts", sa.Column(name, sa.Double()))
