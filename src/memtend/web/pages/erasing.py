"""Erasing a note, a conversation or a whole memory. None of it can be taken back."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from memtend.errors import InputError
from memtend.web.picking import UnknownMemory
from memtend.web.rendering import count, link
from memtend.web.visit import Field, Here, Reviewer

router = APIRouter()


@router.get("/memory/erase")
def ask(here: Here, memory: str) -> Response:
    if memory not in here.memories:
        raise UnknownMemory(memory)
    browse = here.agent.browse
    held = {
        "Notes": browse.records("note", memory, None, size=1).total,
        "Entities": len(here.agent.entities(memory)),
        "Conversations": browse.conversations(memory, size=1).total,
        "Waiting changes": browse.review_counts(memory).changes,
    }
    totals = [(name, total) for name, total in held.items() if total or name == "Notes"]
    return here.page("erase.html", memory=memory, held=totals, mirrored=browse.mirrored(memory))


@router.post("/memory/erase")
def erase(
    here: Here,
    by: Reviewer,
    memory: Field,
    what: Annotated[Literal["note", "conversation", "memory"], Form()],
    id: Field,
) -> Response:
    """For a whole memory, `id` is its name as the person has typed it."""
    if what == "memory":
        return _erase_memory(here, by, memory, typed=id)
    note_id, conversation_id = (id, None) if what == "note" else (None, id)
    erasure = here.agent.erase(memory, note_id=note_id, conversation_id=conversation_id, by=by)
    records = count(len(erasure.erased), "record")
    message = f"Erased {records}." if note_id else f"Erased the conversation and {records} drawn from it."
    return here.done(message, go=link("/memory", memory=memory))


def _erase_memory(here: Here, by: str, memory: str, typed: str) -> Response:
    if memory not in here.memories:
        raise UnknownMemory(memory)
    if "".join(typed.split()) != "".join(memory.split()):  # a field cannot hold a line break
        raise InputError("that is not this memory's name, so nothing was erased")
    erasure = here.agent.erase(memory, by=by)
    held = f"{count(len(erasure.erased), 'record')} and {count(len(erasure.conversations), 'conversation')}"
    return here.done(f"Erased the whole memory: {held}.", go="/memory")
