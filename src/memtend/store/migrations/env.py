"""Runs the migrations inside the transaction that `Database` opened."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
