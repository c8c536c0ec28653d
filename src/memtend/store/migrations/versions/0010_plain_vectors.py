"""PostgreSQL holds vectors as bytes. No search used pgvector, so the server need not have it."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"
_TO_BYTES = """SELECT typsend::text FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
    WHERE attrelid = 'vectors'::regclass AND attname = 'data' AND typname = 'vector'"""


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql" and (send := op.get_bind().scalar(sa.text(_TO_BYTES))):
        op.execute(f"ALTER TABLE vectors ALTER data TYPE bytea USING {send}(data)")
