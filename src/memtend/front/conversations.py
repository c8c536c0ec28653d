"""Recording conversations, and what follows each turn."""

from collections.abc import Iterable
from typing import Any

from memtend.cycle import recording
from memtend.errors import InputError, NotFoundError
from memtend.front.tools import ToolMethods
from memtend.records.conversation import Conversation
from memtend.records.entry import check_memory, check_name
from memtend.records.messages import read_messages


class ConversationMethods(ToolMethods):
    def record(
        self,
        conversation_id: str,
        messages: Iterable[Any],
        memory_id: str | None = None,
        success: bool | None = None,
        *,
        tools: Iterable[Any] | None = None,
        skills: Iterable[Any] | None = None,
    ) -> Conversation:
        """Append OpenAI-style messages; sending the whole history again is safe. The result holds the new ones."""
        if success not in (None, True, False):
            raise InputError(f"success must be True, False or None, not {success!r:.40}")
        memory_id, conversation_id = check_memory(memory_id), check_name("conversation_id", conversation_id)
        said, details = read_messages(messages), self._details(memory_id, conversation_id, tools, skills)
        outcome = None if success is None else bool(success)
        grown = recording.record(self._context, memory_id, conversation_id, said, outcome, details)
        self._recorded(grown)
        return grown

    def conversations(self, memory_id: str | None = None) -> list[Conversation]:
        """One memory's conversations in the order of recording, without their messages."""
        with self._store.read() as transaction:
            return transaction.conversations(check_memory(memory_id)).find()

    def conversation(self, conversation_id: str, memory_id: str | None = None) -> Conversation:
        with self._store.read() as transaction:
            found = transaction.conversations(check_memory(memory_id)).get(
                check_name("conversation_id", conversation_id)
            )
        if found is None:
            raise NotFoundError(f"memory {check_memory(memory_id)!r} has no conversation {conversation_id!r}")
        return found

    def seal(self, conversation_id: str, memory_id: str | None = None, *, by: str | None = None) -> None:
        """Keep a conversation's summary and drop its transcript. This is final."""
        self.flush()
        recording.seal(self._context, check_memory(memory_id), check_name("conversation_id", conversation_id), by)
