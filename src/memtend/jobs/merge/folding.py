"""Duplicates: a note is folded into a survivor that says everything it said."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from memtend.compare.relation import Cover
from memtend.jobs.merge.candidates import Candidates
from memtend.jobs.merge.group import Group, Pair
from memtend.jobs.merge.matching import Match, best_match, covers_earlier_copies, survivor_rank
from memtend.jobs.merge.second_opinion import with_second_opinion
from memtend.jobs.source_rule import loses_trust
from memtend.jobs.standing_in import objection, pairings
from memtend.records import operations
from memtend.records.change import Change, Edit, retire, update
from memtend.records.note import Note

_REPEAT = Cover(True, "")


class Folding:
    def __init__(self, group: Group, now: datetime) -> None:
        self._group, self._view, self._now = group, group.view, now
        self._candidates = Candidates(group)
        self._doubtful: list[Match] = []

    def repeats(self) -> Iterator[Change]:
        """Exact repeats, in any language."""
        for ids in self._candidates.repeats():
            key = self._group.keys(ids[0])[0]
            self._group.unsettled.update(ids)
            free = [note for note in self._group.live(ids) if self._can_survive(note) or self._gives_way(note, key)]
            for occasion in self._by_occasion(free):
                for survivor, copy in pairings(sorted(occasion, key=self._exact_rank, reverse=True)):
                    match = Match(survivor, copy, _REPEAT)
                    doubted = self._view.flagged(survivor) and not self._view.flagged(copy)
                    replaces = (self._gives_way(copy, key) or self._open(match)) and self._can_survive(survivor)
                    if replaces and not (doubted or loses_trust(survivor, copy)):
                        yield self._merge(match, "an exact repeat")

    def rewordings(self) -> Iterator[Change]:
        """The certain merges. A survivor is then compared with what its copies were related to."""
        group, pairs = self._group, self._candidates.pairs()
        while pairs:
            survivors: dict[str, str] = {}
            for match in filter(None, map(self._match, group.compare(pairs))):
                settled = match.cover.certain and not self._in_conflict(match)
                if certain := settled and covers_earlier_copies(group, match):
                    survivors[match.copy.id] = match.survivor.id
                    yield self._merge(match, "the other note says everything it says")
                elif certain is not None:
                    self._doubtful.append(replace(match, cover=replace(match.cover, certain=False)))
            moved = ((survivors.get(one, one), survivors.get(other, other)) for one, other in group.related)
            inherited = {group.pair(one, other) for one, other in moved if one != other}
            pairs = group.closest_first(inherited | self._candidates.neighbours_of(survivors.values())) * bool(
                survivors
            )

    def doubtful(self) -> Iterator[Change]:
        doubtful = list(filter(self._open, self._doubtful))
        for match in filter(self._open, with_second_opinion(self._group, doubtful)):
            yield self._merge(match, "the other note seems to say everything it says")

    def _match(self, pair: Pair) -> Match | None:
        if not any(self._only_wins(self._group.note(note_id), operations.SUPERSEDE) for note_id in pair):
            return None  # neither can be the copy
        match = best_match(self._group, pair)
        refused = match and self._view.refused(operations.MERGE, match.copy, match.survivor)
        return match if match and not refused and self._open(match) else None

    def _exact_rank(self, note: Note) -> tuple[object, ...]:
        standing = self._can_survive(note), bool(self._view.waiting(note)), not self._view.flagged(note)
        return *standing, survivor_rank(self._group, note)

    def _gives_way(self, note: Note, wording: str) -> bool:
        """It waits to be merged into other words. A repeat takes its place, or each would wait by itself."""
        if not self._group.policy.auto_apply or len(waiting := self._view.waiting(note)) != 1:
            return False
        operation, (copy, *others) = waiting[0].operation, waiting[0].targets
        return operation == operations.MERGE and copy == note.id and self._group.keys(others[0])[0] != wording

    def _by_occasion(self, notes: list[Note]) -> list[list[Note]]:
        occasions: list[list[Note]] = []
        for note in sorted(
            notes, key=lambda note: (note.dated, note.at is None and note.kind == "episodic", note.when)
        ):
            if occasions and self._group.same_occasion(occasions[-1][0], note):
                occasions[-1].append(note)
            else:
                occasions.append([note])
        return occasions

    def _can_survive(self, note: Note) -> bool:
        """It is in no open conflict. Several waiting merges may share a survivor."""
        waiting = self._view.waiting(note)
        ends = (*waiting[:1], *waiting[-1:])  # merges are only added to a note that has nothing else waiting
        return all(change.operation == operations.MERGE and change.targets[0] != note.id for change in ends)

    def _open(self, match: Match) -> bool:
        """Both are live, and no waiting change would retire either or merge into the copy."""
        survivor, copy = match.survivor, match.copy
        if len(self._group.live((survivor.id, copy.id))) < 2 or not self._only_wins(copy, operations.SUPERSEDE):
            return False
        return self._can_survive(survivor) or self._only_wins(survivor, operations.SUPERSEDE, operations.MERGE)

    def _only_wins(self, note: Note, *allowed: str) -> bool:
        return all(change.operation in allowed and change.targets[0] != note.id for change in self._view.waiting(note))

    def _in_conflict(self, match: Match) -> bool:
        """While a conflict waits, its winner changes only with a person's approval."""
        waiting = self._view.waiting(match.copy)
        return not self._can_survive(match.survivor) or any(c.operation == operations.SUPERSEDE for c in waiting)

    def _merge(self, match: Match, reason: str) -> Change:
        survivor, copy = self._group.note(match.survivor.id), self._group.note(match.copy.id)
        doubt = objection(survivor, copy)
        free = match.cover.certain and self._group.policy.auto_apply and not self._in_conflict(match)
        return retire(
            operations.MERGE,
            copy,
            "merged",
            f"{reason}; {doubt.reason}" if doubt else reason,
            self._now,
            inheritance(survivor, copy),
            replaced_by=survivor.id,
            waits=bool(doubt) or not free,
            evidence=match.cover.evidence,
        )


def inheritance(survivor: Note, copy: Note) -> Edit:
    """The survivor keeps its own words, and takes over the copy's sources, counts, pin and standing."""
    values: dict[str, Any] = {
        name: getattr(survivor, name) + getattr(copy, name) for name in ("mentions", "recall_count")
    }
    values |= {name: max(getattr(survivor, name), getattr(copy, name)) for name in ("pinned", "importance")}
    if copy.weight > survivor.weight:
        values |= {
            "weight": copy.weight,
            "confidence": max(copy.confidence, survivor.confidence),
            "faded_at": copy.faded_at,
        }
    edit = update(survivor, **{name: value for name, value in values.items() if value != getattr(survivor, name)})
    if not copy.sources:
        return edit
    sources = tuple(replace(source, via=source.via or copy.id) for source in copy.sources)
    return replace(edit, before={**edit.before, "sources": ()}, after={**edit.after, "sources": sources})
