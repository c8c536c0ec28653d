"""Saves the host's tools with the agent."""

from collections.abc import Sequence
from dataclasses import replace

from memtend.context import Context
from memtend.records.change import LIVE, retirement
from memtend.records.note import AGENT_MEMORY, Note
from memtend.records.tools import Tool, registered


def save_tools(context: Context, tools: Sequence[Tool]) -> bool:
    """Make these the agent's tools, and say whether that changed anything. A tool left out is kept as gone."""
    with context.store.read() as transaction:
        if (registered(transaction.notes(AGENT_MEMORY, form="tool")) or []) == sorted(tools, key=lambda t: t.name):
            return False
    now = context.now()
    with context.store.write() as transaction:
        memory = transaction.memory(AGENT_MEMORY)
        stored = memory.load(note.id for note in transaction.notes(AGENT_MEMORY, form="tool"))
        wanted = {tool.id: tool for tool in tools}
        new = [Note(t.id, AGENT_MEMORY, t.name, now, "procedural", trust="host", form="tool") for t in tools]
        memory.add([_holding(note, wanted[note.id]) for note in new if note.id not in stored])
        gone = retirement("archived", "the host no longer registers it", None, now)
        edited = [
            _holding(note, wanted[note.id]) if note.id in wanted else replace(note, **gone)
            for note in stored.values()
            if note.id in wanted or note.status == "live"
        ]
        memory.save([replace(note, version=note.version + 1) for note in edited if note != stored[note.id]])
        memory.stir()
    return True


def _holding(note: Note, tool: Tool) -> Note:
    return replace(
        note, **LIVE, data={"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    )
