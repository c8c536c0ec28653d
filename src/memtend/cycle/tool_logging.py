"""Fills the tool log from conversations."""

from memtend.records.conversation import Conversation
from memtend.store.store import Transaction


def log_tools(transaction: Transaction, grown: Conversation) -> None:
    """`grown` holds only the messages that were just stored."""
