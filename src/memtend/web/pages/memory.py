"""Looking through one memory: its notes, now or as of a date, and its conversations."""

from dataclasses import replace
from datetime import date, datetime, time
from typing import Annotated, Any, Literal, get_args

from fastapi import APIRouter, Query, Response

from memtend.errors import InputError, NotFoundError
from memtend.front.looking import Sought
from memtend.records.browsing import Page, page_of
from memtend.records.note import DEFAULT_MEMORY, Note, Status
from memtend.records.times import to_utc
from memtend.web.picking import UnknownMemory, suggestions
from memtend.web.rendering import render
from memtend.web.visit import Here, PageNumber

router = APIRouter()
_MESSAGES_PER_PAGE = 100


def chosen_memory(here: Here, memory: str) -> dict[str, Any]:
    """The value that the heading of every Memory page needs. A misspelled memory is an error, not an empty list."""
    known = here.memories
    if memory and memory not in (*known, DEFAULT_MEMORY):
        raise UnknownMemory(memory)
    return {"memory": memory or (known[0] if known and DEFAULT_MEMORY not in known else DEFAULT_MEMORY)}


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
    status: Literal[Status, "all", ""] = "",
    page: PageNumber = 1,
) -> Response:
    memory, browse = chosen_memory(here, memory)["memory"], here.agent.browse
    shown = status or ("all" if as_of else "live")  # much of what held on a day is no longer live
    sought = Sought(q.strip(), None if shown == "all" else shown, end_of(as_of))
    if sought.words or sought.as_of:
        hits = browse.look_for(memory, sought, page)
        found: Page[Note] = hits.holding([replace(hit.note, text=hit.text) for hit in hits.items])
    else:
        found = browse.records("note", memory, sought.status, page)
    return here.page(
        "memory.html",
        memory=memory,
        mirrored=browse.mirrored(memory),
        found=found,
        q=sought.words,
        as_of=as_of,
        day=sought.as_of,
        status=shown,
        statuses=get_args(Status),
    )


@router.get("/memory/names")
def names(here: Here, memory: str = "") -> Response:
    """What the picker offers while a person types."""
    return render("parts/memory_names.html", memories=suggestions(memory, here.memories))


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
