"""Merges duplicate entities and reviews their attributes."""

from collections.abc import Iterator
from datetime import datetime

from memtend.jobs.entities.merging import Merging
from memtend.jobs.entities.reviewing import review
from memtend.jobs.job import Job, View
from memtend.records.change import Change
from memtend.records.entity import Assertion
from memtend.records.settings import Consolidation


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    if fresh := view.fresh("entity"):
        yield from Merging(view, now).changes(fresh)
    claims = [row for row in (*view.fresh("value"), *view.fresh()) if Assertion.of(row)]
    owners = dict.fromkeys([*(row.id for row in fresh), *(row.about or "" for row in claims)])
    for entity_id in dict.fromkeys(_standing(view, owner) for owner in owners):
        yield from review(view, entity_id, settings, now)


def _standing(view: View, entity_id: str) -> str:
    row = view.memory.get(entity_id)
    survivor = row and view.memory.survivor(row)
    return survivor.id if survivor else entity_id


ENTITIES = Job("entities", plan, counter="consolidation", on_mirrors=False)
