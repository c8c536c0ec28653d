"""What every plug-in does before and after a turn."""

import logging
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from memtend.agent import MemAgent
from memtend.errors import InputError, MemtendError
from memtend.language.secrets import masked
from memtend.records.conversation import Message
from memtend.records.entry import MAX_TEXT, check_memory
from memtend.records.framework_messages import chat_messages
from memtend.records.messages import read_messages
from memtend.records.note import Hit
from memtend.turns.prompt import turn_context

MemoryChoice = str | Callable[[Any], str] | None
"""A memory's id, or a function that finds it in what the application passed to the run."""
_log = logging.getLogger("memtend.plugins")


def chosen_memory(choice: MemoryChoice, given: object) -> str:
    if not callable(choice):
        return check_memory(choice)
    if (memory_id := choice(given)) is None:  # the default memory would be shared by all such users
        raise InputError("the memory_id function returned None; it has to name the user's memory")
    return check_memory(memory_id)


def latest_turn(messages: Sequence[Any]) -> list[Any]:
    """From what the user last said onwards. Earlier turns would be recorded as said today, and end newer facts."""
    start = None
    for place in reversed(range(len(messages))):
        if is_users(messages[place]):
            start = place
        elif start is not None:
            break
    return list(messages[start:])


def is_users(message: object) -> bool:
    return any(isinstance(m, dict) and m.get("role") in ("user", "human") for m in chat_messages(message))


def request_of(turn: Iterable[Any]) -> str:
    return "\n".join(message.text for message in read_messages(filter(is_users, turn)) if message.role == "user")


def recalled(memory: MemAgent, request: str, memory_id: str) -> list[Hit]:
    k = memory.settings.run_recall
    return memory.recall(request[:MAX_TEXT], memory_id, k) if k and request[:MAX_TEXT].strip() else []


def before_turn(memory: MemAgent, request: str, memory_id: str, conversation_id: str) -> str:
    """What `MemAgent.run` would put in the system prompt: the prefix, matching skills and recalled notes."""
    skills = memory.match_skills(request[:MAX_TEXT], memory_id, conversation_id)
    context = turn_context(skills, None, recalled(memory, request, memory_id))
    return masked(joined(memory.prompt_prefix(memory_id), context))


def after_turn(memory: MemAgent, turn: Iterable[Any], memory_id: str, conversation_id: str) -> None:
    """A failure is logged and not raised, since that would cost the user an answer that is already there."""
    try:
        said: list[Message] = [message for message in read_messages(turn) if message.role != "system"]
        if said:
            memory.record(conversation_id, said, memory_id)
    except MemtendError as error:
        _log.error("a turn of the conversation %r was not recorded: %s", conversation_id, error)


def joined(*sections: str | None) -> str:
    return "\n\n".join(filter(None, sections))
