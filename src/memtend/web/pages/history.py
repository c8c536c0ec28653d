"""History: what cycles and people have changed, the latest first."""

from dataclasses import replace

from fastapi import APIRouter, Response

from memtend.records.browsing import Which
from memtend.records.operations import ON_VECTORS, UNDO
from memtend.web.cards import cards
from memtend.web.pages.review import PAGE_SIZE
from memtend.web.visit import Here, PageNumber

router = APIRouter()
_DECIDED = ("applied", "unwritten", "rejected", "undone", "skipped")


@router.get("/review/history")
def history(here: Here, state: str = "", memory: str = "", page: PageNumber = 1) -> Response:
    which = Which((state,) if state in _DECIDED else _DECIDED, memory_id=memory or None, but_not=(*ON_VECTORS, UNDO))
    changes = here.agent.browse.changes(which, page, PAGE_SIZE, latest_first=True)
    shown = cards(here.agent, changes.items)
    # Few people ever have a change that its source has not taken.
    unwritten = state == "unwritten" or here.agent.browse.tallies(replace(which, states=("unwritten",)))
    states = [name for name in _DECIDED if name != "unwritten" or unwritten]
    return here.page("history.html", changes=changes, cards=shown, state=state, states=states)
