"""Reads what the agent has learned, and erases it along with the conversations that taught it."""

from collections.abc import Sequence
from typing import Any

from memtend.changes.acting import act
from memtend.changes.erase import erase
from memtend.context import Context
from memtend.errors import NotFoundError
from memtend.jobs.persona.goals import reference, withdrawal
from memtend.records.note import AGENT_MEMORY, Form, Note
from memtend.records.plain import nearest
from memtend.records.run import Erasure
from memtend.records.skills import Skill, skills_among
from memtend.records.traces import Citation, Trace
from memtend.store.store import Store
from memtend.store.tool_log import ToolLog


def own_records(store: Store, form: Form) -> list[Note]:
    with store.read() as transaction:
        return list(transaction.notes(AGENT_MEMORY, form=form))


def latest_traces(store: Store) -> list[Trace]:
    with store.read() as transaction:
        return ToolLog(transaction).latest(transaction.settings().memory_consolidation.max_traces)


def cited(store: Store, places: Sequence[Sequence[Any]]) -> tuple[Citation, ...]:
    """Each place is a trace's ref, a message and perhaps a call's id."""
    with store.read() as transaction:
        sources = ToolLog(transaction).sources(place[0] for place in places)
    return tuple(Citation(ref, sources[ref][1], *rest) for ref, *rest in places if ref in sources)


def referenced(store: Store) -> dict[str, tuple[str, str]]:
    with store.read() as transaction:
        listed = (c for memory_id in transaction.memory_ids() for c in transaction.conversations(memory_id).find())
        return {reference(conversation): (conversation.memory_id, conversation.id) for conversation in listed}


def find_skill(store: Store, name_or_id: str) -> Skill:
    skills = skills_among(own_records(store, "skill"))
    found = next((skill for skill in skills if name_or_id in (skill.id, skill.name)), None)
    if found is None:
        hint = f"; did you mean {nearest(name_or_id, [skill.name for skill in skills])!r}?" if skills else ""
        raise NotFoundError(f"agent {store.agent_id!r} has no skill {name_or_id!r:.80}{hint}")
    return found


def erase_with_what_was_learned(
    context: Context, memory_id: str | None, conversation_id: str | None, note_id: str | None, by: str | None
) -> Erasure:
    store = context.store
    founded = [note for note in own_records(store, "skill") if cited(store, note.data["evidence"])]
    erasure = erase(context, memory_id, conversation_id, note_id, by)
    if erasure.conversations:
        # A skill's cues are words from requests, so it goes with the last of the runs that it was learned from.
        for note in founded:
            if not cited(store, note.data["evidence"]):
                erasure.erased.extend(erase(context, AGENT_MEMORY, None, note.id, by).erased)
        if any(goal.status == "live" for goal in own_records(store, "persona")):
            act(context, AGENT_MEMORY, withdrawal(referenced(store)), by=by)
    return erasure
