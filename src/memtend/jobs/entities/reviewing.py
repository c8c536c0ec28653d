"""Leaves each attribute with the value that the source rule gives it, and a bounded history."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from memtend.jobs.claims import give_way
from memtend.jobs.job import View
from memtend.jobs.source_rule import rank
from memtend.records import operations
from memtend.records.change import Change, retire
from memtend.records.entity import Assertion, family
from memtend.records.note import Note
from memtend.records.settings import Consolidation


def review(view: View, entity_id: str, settings: Consolidation, now: datetime) -> Iterator[Change]:
    by_attribute: dict[str, list[tuple[Note, Assertion]]] = defaultdict(list)
    for row in family(entity_id, view.memory.about)[1]:
        if claim := Assertion.of(row):
            by_attribute[claim.attribute].append((row, claim))
    for claims in by_attribute.values():
        yield from _settle(view, [pair for pair in claims if pair[0].status == "live"], now)
        yield from _trim(view, [row for row, _ in claims if row.form == "value"], settings.attribute_history, now)


def _settle(view: View, live: list[tuple[Note, Assertion]], now: datetime) -> Iterator[Change]:
    """Two values can stand side by side after a merge of entities, an approval, or writes at the same moment."""
    standing: list[tuple[Note, Assertion]] = []
    for row, claim in sorted(live, key=lambda pair: rank(view, pair[0]))[::-1]:  # of equals, the later arrival first
        winner = next((other for other, theirs in standing if theirs.excludes(claim)), None)
        if winner and not (view.flagged(winner) or view.flagged(row) or view.waiting(row)):
            tied = rank(view, row) == rank(view, winner) and row.about != winner.about
            yield give_way(view, row, winner, now, waits=tied or not view.policy(row).auto_apply)
        elif not winner:
            standing.append((row, claim))


def _trim(view: View, rows: list[Note], kept: int, now: datetime) -> Iterator[Change]:
    """Earlier values, offered ones and repeats are each kept to the newest few."""
    groups: dict[tuple[str, bool], list[Note]] = defaultdict(list)
    for row in (view.memory.get(row.id) or row for row in rows):
        if row.status in ("superseded", "merged") and not row.pinned:
            groups[row.status, row.valid_until is None].append(row)
    for group in groups.values():
        for row in sorted(group, key=lambda row: row.when)[:-kept]:
            reason = f"an attribute keeps its newest {kept} earlier values"
            yield retire(operations.TRIM_HISTORY, row, "archived", reason, now, waits=not view.policy(row).auto_apply)
