"""Looking through one memory: its notes, now or as of a date, and its conversations."""

from dataclasses import replace
from datetime import date, datetime, time
from typing import Annotated, Any, Literal, get_args

from fastapi import APIRouter, Form, Query, Response

from memtend.errors import InputError, NotFoundError
from memtend.records.browsing import Page, page_of
from memtend.records.note import DEFAULT_MEMORY, Note, Status
from memtend.records.times import to_utc
from memtend.web.rendering import count, link
from memtend.web.visit import Field, Here, PageNumber, Reviewer

router = APIRouter()
_SUGGESTED_MEMORIES = 200
_MESSAGES_PER_PAGE = 100


def chosen_memory(here: Here, memory: str) -> dict[str, Any]:
    """The values that the heading of every Memory page needs. A misspelled memory is an error, not an empty list."""
    known = here.agent.memories()
    if memory and memory not in (*known, DEFAULT_MEMORY):
        raise NotFoundError(f"there is no memory {memory!r}")
    usual = known[0] if known and DEFAULT_MEMORY not in known else DEFAULT_MEMORY
    return {"memory": memory or usual, "memories": known[:_SUGGESTED_MEMORIES], "memory_count": len(known)}


def end_of(day: str) -> datetime | None:
    """The memory as of a day includes what was said on that day."""
    if not day:
        return None
    try:
        moment = datetime.combine(date.fromisoformat(day.strip()), time.max)
    except ValueError:
        raise InputError(f"{day!r:.40} is not a date; write it as 2026-03-01") from None
    return to_utc(moment)


@router.get("/memory")
def notes(
    here: Here,
    memory: str = "",
    q: str = "",
    as_of: str = "",
    status: Literal[Status, "all"] = "live",
    page: PageNumber = 1,
) -> Response:
    heading = chosen_memory(here, memory)
    memory, q = heading["memory"], q.strip()
    if q or as_of:
        hits = here.agent.browse.search(q, memory, end_of(as_of), page)
        found: Page[Note] = hits.holding([replace(hit.note, text=hit.text) for hit in hits.items])
    else:
        found = here.agent.browse.records("note", memory, None if status == "all" else status, page)
    return here.page("memory.html", **heading, found=found, q=q, as_of=as_of, status=status, statuses=get_args(Status))


@router.get("/memory/conversations")
def conversations(here: Here, memory: str = "", page: PageNumber = 1) -> Response:
    heading = chosen_memory(here, memory)
    return here.page("conversations.html", **heading, found=here.agent.browse.conversations(heading["memory"], page))


@router.get("/memory/conversation")
def conversation(
    here: Here, memory: str, id: str, message: int | None = None, page: Annotated[int | None, Query(ge=1)] = None
) -> Response:
    try:
        found = here.agent.conversation(id, memory)
    except NotFoundError:  # a note may cite a conversation that was never recorded, and the page says so
        found = None
    said = list(found.messages) if found else []
    cited = next((place for place, each in enumerate(said) if each.index == message), 0)
    messages = page_of(said, page or cited // _MESSAGES_PER_PAGE + 1, _MESSAGES_PER_PAGE)
    return here.page("conversation.html", memory=memory, id=id, conversation=found, messages=messages, cited=message)


@router.post("/memory/erase")
def erase(
    here: Here, by: Reviewer, memory: Field, what: Annotated[Literal["note", "conversation"], Form()], id: Field
) -> Response:
    note_id, conversation_id = (id, None) if what == "note" else (None, id)
    erasure = here.agent.erase(memory, note_id=note_id, conversation_id=conversation_id, by=by)
    records = count(len(erasure.erased), "record")
    message = f"Erased {records}." if note_id else f"Erased the conversation and {records} drawn from it."
    return here.done(message, go=link("/memory", memory=memory))
