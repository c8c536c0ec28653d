"""Who undid a change, and when. Until now only the undo's own entry said so."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"
_UNDOS = """SELECT agent_id, reason, approver, at FROM changes
    WHERE operation = 'undo' AND state = 'applied' ORDER BY key"""
_NAME = """UPDATE changes SET undone_by = :approver, undone_at = :at
    WHERE agent_id = :agent_id AND change_id = :undone AND state = 'undone'"""


def upgrade() -> None:
    op.add_column("changes", sa.Column("undone_by", sa.Text()))
    op.add_column("changes", sa.Column("undone_at", sa.BigInteger()))
    undos = op.get_bind().execute(sa.text(_UNDOS)).mappings()
    if rows := [{**undo, "undone": undo["reason"].rpartition(" ")[2]} for undo in undos]:
        op.get_bind().execute(sa.text(_NAME), rows)
