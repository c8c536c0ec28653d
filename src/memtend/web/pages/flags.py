"""Open flags: things for a person to read, and to close."""

from typing import Literal

from fastapi import APIRouter, Response

from memtend.errors import InputError
from memtend.records.flag import Flag
from memtend.records.note import AGENT_MEMORY
from memtend.web.cards import look_up
from memtend.web.pages.review import PAGE_SIZE, Ids
from memtend.web.rendering import count
from memtend.web.visit import Here, PageNumber, Reviewer

router = APIRouter()


@router.get("/review/flags")
def flags(here: Here, page: PageNumber = 1) -> Response:
    rows = here.agent.browse.open_flags(page, PAGE_SIZE)
    stored = look_up(here.agent, ((m, row.about or "") for row in rows.items for m in (row.memory_id, AGENT_MEMORY)))
    subjects = [(stored[AGENT_MEMORY] | stored[row.memory_id]).get(row.about or "") for row in rows.items]
    pairs = [(Flag.of(row, subject), subject) for row, subject in zip(rows.items, subjects, strict=True) if subject]
    return here.page("flags.html", flags=rows.holding(pairs))


@router.post("/flags/{verb}")
def close(here: Here, by: Reviewer, verb: Literal["resolve", "dismiss"], id: Ids) -> Response:
    if not id:
        raise InputError("select at least one flag")
    for flag_id in id:
        (here.agent.resolve_unverified_note if verb == "resolve" else here.agent.dismiss_flag)(flag_id, by)
    return here.done(f"{'Resolved' if verb == 'resolve' else 'Dismissed'} {count(len(id), 'flag')}.")
