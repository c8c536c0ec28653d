"""Recording conversations, and what follows each turn."""

import logging
from collections.abc import Iterable
from typing import Any

from memtend.capture import recording
from memtend.capture.skill_selection import exposures
from memtend.changes.acting import act
from memtend.errors import InputError, NotFoundError, StoreError
from memtend.front.base import Base
from memtend.front.learned import find_skill
from memtend.jobs.conversation_summary import final_summary, summary_id
from memtend.jobs.propagation import PROPAGATION
from memtend.jobs.stated_facts import last_reading
from memtend.records.conversation import Conversation
from memtend.records.entry import check_memory, check_name
from memtend.records.messages import read_messages
from memtend.records.note import Note
from memtend.records.skills import Skill
from memtend.records.tool_schemas import read_tools
from memtend.schedule import counters

_log = logging.getLogger(__name__)


class ConversationMethods(Base):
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
        """Append messages: OpenAI's or Anthropic's, or those of LangChain, pydantic-ai or the OpenAI Agents SDK.

        Sending the whole history again is safe. The result holds the new ones.
        """
        if success not in (None, True, False):
            raise InputError(f"success must be True, False or None, not {success!r:.40}")
        memory_id, conversation_id = check_memory(memory_id), check_name("conversation_id", conversation_id)
        said, details = read_messages(messages), self._details(memory_id, conversation_id, tools, skills)
        outcome = None if success is None else bool(success)
        grown = recording.record(self._context, memory_id, conversation_id, said, outcome, details)
        if grown.messages:
            self._after_turn.submit(self._context, grown)
        try:
            if counters.count(self._context, grown):
                self._counted.start()
        except StoreError as error:  # the messages are stored, so `record` must not fail
            _log.warning("could not count a turn: %s", error)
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
        memory_id, conversation_id = check_memory(memory_id), check_name("conversation_id", conversation_id)
        if by is not None:
            check_name("the person's name", by)
        self.flush()
        if not self.conversation(conversation_id, memory_id).sealed:
            jobs = last_reading(conversation_id), PROPAGATION, final_summary(conversation_id)
            if any(change.state == "skipped" for change in act(self._context, memory_id, *jobs, trigger="seal", by=by)):
                raise StoreError(f"the memory changed while {conversation_id!r} was summarized; seal it again")
            recording.seal(self._context, memory_id, conversation_id, by)

    def conversation_summary(self, conversation_id: str, memory_id: str | None = None) -> Note | None:
        """The note that stands for the first `data["through"]` messages of a long or sealed conversation."""
        memory_id, conversation_id = check_memory(memory_id), check_name("conversation_id", conversation_id)
        self._await_capture(memory_id)
        with self._store.read() as transaction:
            return next(transaction.notes(memory_id, "live", note_id=summary_id(memory_id, conversation_id)), None)

    def _details(
        self, memory_id: str, conversation_id: str, tools: Iterable[Any] | None, skills: Iterable[Any] | None
    ) -> dict[str, Any]:
        """What `record` keeps of the tools and skills that the agent was given."""
        details: dict[str, Any] = {} if tools is None else {"tools": [tool.name for tool in read_tools(tools)[0]]}
        if isinstance(skills, str) or not isinstance(skills, Iterable | None):
            raise InputError("skills must be a list of skills, or of their names")
        if shown := {(s if isinstance(s, Skill) else find_skill(self._store, s)).id: "shown" for s in skills or ()}:
            details["skills"] = {**exposures(self._context, memory_id, conversation_id), **shown}
        return details
