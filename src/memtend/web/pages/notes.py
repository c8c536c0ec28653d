"""One note: its sources and history, and a person's edits to it."""

from typing import Literal

from fastapi import APIRouter, Response

from memtend.errors import InputError
from memtend.records.browsing import Which
from memtend.records.operations import ON_VECTORS
from memtend.records.reach import REACH
from memtend.web.cards import cards
from memtend.web.rendering import link
from memtend.web.visit import Field, Here, PageNumber, Reviewer

router = APIRouter()
_REAL = ("applied", "unwritten", "waiting", "rejected", "undone", "skipped")
_MOST_LISTED = 50


@router.get("/memory/note")
def note(here: Here, memory: str, id: str, page: PageNumber = 1) -> Response:
    found, browse = here.agent.note(id, memory_id=memory), here.agent.browse
    changes = browse.changes(Which(_REAL, memory_id=memory, about=id, but_not=ON_VECTORS), page, latest_first=True)
    related = [*filter(None, [found.replaced_by, found.about]), *found.derived_from[:_MOST_LISTED]]
    return here.page(
        "note.html",
        note=found,
        mirrored=browse.mirrored(memory) if REACH in found.data else None,
        related=browse.by_ids(memory, related),
        most=_MOST_LISTED,
        changes=changes,
        cards=cards(here.agent, changes.items),
    )


@router.post("/memory/note/correct")
def correct(here: Here, by: Reviewer, memory: Field, id: Field, text: Field = "") -> Response:
    text = _lines(text)
    if text == _lines(here.agent.note(id, memory_id=memory).text):
        raise InputError("the text is unchanged")
    new = here.agent.correct(id, text, memory_id=memory, by=by)
    return here.done("Corrected. The old text stays in the history.", go=link("/memory/note", memory=memory, id=new.id))


@router.post("/memory/note/{edit}")
def set_standing(
    here: Here, by: Reviewer, edit: Literal["pin", "unpin", "restore"], memory: Field, id: Field
) -> Response:
    getattr(here.agent, edit)(id, memory_id=memory, by=by)
    return here.done({"pin": "Pinned.", "unpin": "Unpinned.", "restore": "Restored."}[edit])


def _lines(text: str) -> str:
    """A form may send its line breaks as CR LF."""
    return text.replace("\r\n", "\n").strip()
