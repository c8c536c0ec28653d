"""Removes erased notes from the mirrors of other stores."""

from collections.abc import Collection

from memtend.store.store import Transaction


def erase_mirrored(transaction: Transaction, memory_id: str, note_ids: Collection[str]) -> None:
    """Called inside the erasure's transaction."""
