"""Finds duplicate entities. A merged one keeps its row and its values, so an undo parts them again."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import combinations

from memtend.jobs.entities.matching import Match, Profile, are_distinct, match
from memtend.jobs.job import View
from memtend.records import operations
from memtend.records.change import Change, keep, retire
from memtend.records.entity import USER, family, read_entity
from memtend.records.note import Note

_LARGEST_BLOCK = 50  # a key that more entities share tells nothing about any two of them


class Merging:
    def __init__(self, view: View, now: datetime) -> None:
        self._view, self._now = view, now
        self._profiles: dict[str, Profile] = {}

    def changes(self, fresh: list[Note]) -> Iterator[Change]:
        partners = self._partners(fresh)
        pairs = {tuple(sorted((row.id, other))) for row in fresh for other in partners[row.id]}
        # The certain ones first, because an entity that waits is left alone.
        for certain in (True, False):
            for ids in sorted(pairs, key=lambda pair: sorted(map(self._view.memory.position.__getitem__, pair))):
                rows = self._standing(ids[0]), self._standing(ids[1])
                found = self._match(*rows)
                if found and (sure := found.certain and not self._ambiguous(ids, partners)) >= certain:
                    yield self._merge(*rows, replace(found, certain=sure))
                    for row in rows:
                        self._profiles.pop(row.id, None)

    def _partners(self, fresh: list[Note]) -> dict[str, list[str]]:
        """For the fresh entities and those that they match: whom each matches."""
        rows = [row for row in self._view.memory.records("entity") if row.status == "live" and row.id != USER]
        blocks: dict[str, list[Note]] = defaultdict(list)
        keys = {row.id: set(self._profile(row).keys()) for row in rows}
        for row in rows:
            for key in keys[row.id]:
                blocks[key].append(row)

        def matched(row: Note) -> list[str]:
            near = {o.id: o for key in keys.get(row.id, ()) if len(blocks[key]) <= _LARGEST_BLOCK for o in blocks[key]}
            return [o.id for o in near.values() if o.id != row.id and match(self._profile(row), self._profile(o))]

        partners = {row.id: matched(row) for row in fresh}
        others = {other for found in partners.values() for other in found} - partners.keys()
        return partners | {other: matched(self._standing(other)) for other in others}

    def _ambiguous(self, ids: tuple[str, ...], partners: dict[str, list[str]]) -> bool:
        """One of the two matches just as surely a third that the other cannot be."""
        for entity_id in ids:
            own = self._profile(self._standing(entity_id))
            rivals = (self._profile(self._standing(other)) for other in partners[entity_id])
            sure = [rival for rival in rivals if rival is not own and (m := match(own, rival)) and m.certain]
            if any(a is not b and (are_distinct(a, b) or not match(a, b)) for a, b in combinations(sure, 2)):
                return True
        return False

    def _match(self, one: Note, other: Note) -> Match | None:
        view = self._view
        if one.id == other.id or view.waiting(one) or view.waiting(other):
            return None
        refused = view.refused(operations.MERGE_ENTITIES, one, other)
        return None if refused else match(self._profile(one), self._profile(other))

    def _merge(self, one: Note, other: Note, found: Match) -> Change:
        """The fuller name stays, or else the older entity."""
        place = self._view.memory.position
        copy, survivor = sorted((one, other), key=lambda row: (row.pinned, len(row.data["name"]), -place[row.id]))
        change = retire(
            operations.MERGE_ENTITIES,
            copy,
            "merged",
            "they are one entity" if found.certain else "they may be one entity",
            self._now,
            keep(survivor),
            replaced_by=survivor.id,
            waits=not (found.certain and self._view.policy(copy).auto_apply),
            evidence=found.evidence,
        )
        edit = change.edits[0]
        linked = replace(edit, before={**edit.before, "about": None}, after={**edit.after, "about": survivor.id})
        return replace(change, edits=(linked, *change.edits[1:]))

    def _standing(self, entity_id: str) -> Note:
        memory = self._view.memory
        row = memory.notes[memory.position[entity_id]]
        return memory.survivor(row) or row

    def _profile(self, row: Note) -> Profile:
        if row.id not in self._profiles:
            self._profiles[row.id] = Profile(read_entity(row, *family(row.id, self._view.memory.about)))
        return self._profiles[row.id]
