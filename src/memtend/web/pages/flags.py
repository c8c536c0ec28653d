"""Open flags: things for a person to read, and to close."""

from typing import Literal

from fastapi import APIRouter, Response

from memtend.errors import InputError
from memtend.records.flag import Flag
from memtend.web.flagged import subjects
from memtend.web.pages.review import PAGE_SIZE, Ids
from memtend.web.rendering import count
from memtend.web.visit import Here, PageNumber, Reviewer

router = APIRouter()


@router.get("/review/flags")
def flags(here: Here, memory: str = "", page: PageNumber = 1) -> Response:
    rows = here.agent.browse.open_flags(page, PAGE_SIZE, memory or None)
    about = subjects(here.agent, rows.items)
    pairs = [(Flag.of(row, about[row.id]), about[row.id]) for row in rows.items if row.id in about]
    return here.page("flags.html", flags=rows.holding(pairs))


@router.post("/flags/{verb}")
def close(here: Here, by: Reviewer, verb: Literal["resolve", "dismiss"], id: Ids) -> Response:
    if not id:
        raise InputError("select at least one flag")
    closings, refused = [], []
    for flag_id in dict.fromkeys(id):
        try:
            flag = (here.agent.resolve_unverified_note if verb == "resolve" else here.agent.dismiss_flag)(flag_id, by)
            closings.append(here.agent.history(flag_id, memory_id=flag.memory_id)[-1].change_id)
        except InputError as error:  # the page may be older than another person's decision
            refused.append(type(error)(str(error).replace(f"{flag_id} is", "the flag is")))
    if not closings:
        raise refused[0]
    left = f" Left {len(refused)}: {refused[0]}." if refused else ""
    message = f"{'Resolved' if verb == 'resolve' else 'Dismissed'} {count(len(closings), 'flag')}.{left}"
    return here.done(message, undo=closings, problem=bool(refused))
