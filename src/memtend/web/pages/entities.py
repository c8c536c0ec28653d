"""Entities, and how each one's values changed over time."""

from typing import NamedTuple

from fastapi import APIRouter, Response

from memtend.records.browsing import page_of
from memtend.records.entity import USER, Entity, Value
from memtend.web.pages.memory import chosen_memory, end_of
from memtend.web.visit import Here, PageNumber

router = APIRouter()


class Moment(NamedTuple):
    attribute: str
    value: Value
    standing: str


@router.get("/memory/entities")
def entities(here: Here, memory: str = "", q: str = "", as_of: str = "", page: PageNumber = 1) -> Response:
    heading, words = chosen_memory(here, memory), q.strip().casefold()
    found = [e for e in here.agent.entities(heading["memory"], as_of=end_of(as_of)) if words in e.text.casefold()]
    return here.page("entities.html", **heading, found=page_of(found, page, 50), q=q, as_of=as_of)


@router.get("/memory/entity")
def entity(here: Here, memory: str, id: str, as_of: str = "", page: PageNumber = 1) -> Response:
    now = here.agent.entity(id, memory)
    then = here.agent.entity(id, memory, as_of=end_of(as_of)) if as_of else now
    return here.page("entity.html", entity=then, as_of=as_of, USER=USER, timeline=page_of(timeline(now), page, 50))


def timeline(entity: Entity) -> list[Moment]:
    """Every value that it has, had or was offered, the latest first."""
    groups = {"current": entity.values, "earlier": entity.history, "offered": entity.offered}
    moments = [
        Moment(attribute, value, standing)
        for standing, group in groups.items()
        for attribute, values in group.items()
        for value in values
    ]
    return sorted(moments, key=lambda moment: moment.value.at, reverse=True)
