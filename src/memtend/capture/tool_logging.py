"""Fills the tool log from conversations."""

from collections.abc import Sequence
from dataclasses import replace

from memtend.language.tracing import NEARBY, gave_up, opening, read_calls, request_digest
from memtend.records.conversation import Conversation, Message
from memtend.records.note import AGENT_MEMORY
from memtend.records.skills import skills_among
from memtend.records.tool_schemas import declared_names
from memtend.records.tools import Tool, registered
from memtend.records.traces import Exposure, Trace, trace_ref
from memtend.store.store import Transaction
from memtend.store.tool_log import ToolLog
from memtend.turns.skill_matching import by_cues

_MAX_CALLS = 1_000  # the latest of one conversation


def log_tools(transaction: Transaction, grown: Conversation) -> None:
    """`grown` holds only the messages that were just stored."""
    log, ref = ToolLog(transaction), trace_ref(grown.memory_id, grown.id)
    known, tools = log.get(ref), registered(transaction.notes(AGENT_MEMORY, form="tool")) or []
    called = any(message.tool_calls for message in grown.messages)
    if not (known or tools or called or grown.details.get("tools") or grown.details.get("skills")):
        return
    trace = known or Trace(ref, grown.recorded_at)
    if grown.messages:
        trace = _extended(transaction, trace, grown, tools)
    offered = grown.details.get("tools", trace.offered or [tool.name for tool in tools])
    skills = {**trace.skills, **grown.details.get("skills", {})}
    trace = replace(trace, offered=tuple(offered), skills=skills, success=grown.success)
    if trace != known:
        log.save(transaction.conversations(grown.memory_id).key(grown.id), trace)


def _extended(transaction: Transaction, trace: Trace, grown: Conversation, tools: Sequence[Tool]) -> Trace:
    """Reads only the end of a long conversation: from the calls that still lacked a result."""
    waiting = [call.message for call in trace.calls if call.outcome == "unanswered"]
    start = min([trace.length, *(index for index in waiting if index >= trace.length - NEARBY)])
    messages = _messages(transaction, grown, max(0, start - NEARBY))
    kept = tuple(call for call in trace.calls if call.message < start)
    names = {call.name for message in messages for call in message.tool_calls}
    calls = read_calls(messages, declared_names(tools) | names, start)
    at = next((message.at for message in reversed(messages) if message.at), trace.at)
    extended = replace(
        trace, at=at, calls=(*kept, *calls)[-_MAX_CALLS:], gave_up=gave_up(messages), length=grown.length
    )
    if trace.calls:
        return extended
    said = opening(messages)
    request = request_digest(said)
    return replace(extended, request=request, skills={**_fitting(transaction, extended, said), **trace.skills})


def _messages(transaction: Transaction, grown: Conversation, start: int) -> Sequence[Message]:
    if grown.messages[0].index <= start:
        return grown.messages
    stored = transaction.conversations(grown.memory_id).get(grown.id, start)
    return stored.messages if stored else grown.messages


def _fitting(transaction: Transaction, trace: Trace, said: Sequence[str]) -> dict[str, Exposure]:
    """This is how a shadow skill is observed. A conversation from before a skill says nothing about it."""
    records = transaction.notes(AGENT_MEMORY, "live", form="skill")
    skills = skills_among(note for note in records if note.recorded_at <= trace.at)
    if not skills:
        return {}
    settings = transaction.settings().memory_consolidation
    stages: tuple[Exposure, ...] = ("shadow", "active")
    return {
        skill.id: stage
        for stage in stages
        for text in said
        for skill in by_cues([skill for skill in skills if skill.status == stage], text, settings)
    }
