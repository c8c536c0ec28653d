"""Duplicates: a note is folded into a survivor that says everything it said."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from memtend.jobs.merge.candidates import Group, Pair
from memtend.jobs.merge.matching import Match, Matcher, loses_trust, survivor_rank
from memtend.jobs.merge.second_opinion import with_second_opinion
from memtend.jobs.standing_in import objection, pairings
from memtend.language.duplicates import Fit
from memtend.records import operations
from memtend.records.change import Change, Edit, retire, update
from memtend.records.note import Note
from memtend.records.settings import Consolidation

_PAIRS_PER_BATCH = 32


class Folding:
    def __init__(self, group: Group, settings: Consolidation, now: datetime) -> None:
        self._group, self._view = group, group.view
        self._matcher = Matcher(group)
        self._tie = timedelta(minutes=settings.tie_minutes)
        self._now = now
        self._doubtful: list[Match] = []
        self._tries: Counter[str] = Counter()
        self._put_off: dict[Pair, float] = {}

    def repeats(self) -> Iterator[Change]:
        """Exact repeats, in any language."""
        for key in self._group.shared_keys:
            notes = self._group.holders(key)
            if len(notes) > 1 and key == self._group.keys(notes[0].id)[0]:
                self._group.unsettled.update(note.id for note in notes)
                free = [note for note in notes if self._can_survive(note) or self._gives_way(note, key)]
                for occasion in self._by_occasion(free):
                    for survivor, copy in pairings(sorted(occasion, key=self._exact_rank, reverse=True)):
                        match = Match(survivor, copy, Fit.SAME, certain=True)
                        doubted = self._view.flagged(survivor) and not self._view.flagged(match.copy)
                        replaces = self._gives_way(match.copy, key) and self._can_survive(survivor)
                        if (replaces or self._open(match)) and not (doubted or loses_trust(survivor, match.copy)):
                            yield self._merge(match, "an exact repeat")

    def rewordings(self) -> Iterator[Change]:
        """The certain merges. A survivor may then be near other notes, so it is looked at again."""
        pairs = self._group.sharing_a_claim() | self._group.similar
        while pairs:
            survivors = set()
            queue = iter(sorted(filter(self._group.could_be_duplicates, pairs), key=pairs.__getitem__, reverse=True))
            candidates = self._candidates(queue, pairs)
            while batch := list(islice(candidates, _PAIRS_PER_BATCH)):
                for match in filter(self._open, self._matcher.decide(batch)):
                    if certain := match.certain and self._matcher.covers_earlier_copies(match):
                        survivors.add(match.survivor.id)
                        del self._tries[match.survivor.id]
                        yield self._merge(match, "the other note says everything it says")
                    elif certain is not None:
                        self._doubtful.append(replace(match, certain=False))
                if self._matcher.out_of_passes:
                    self._leave(queue, survivors)
                    return
            found = self._group.neighbours_of(survivors)
            pairs = {pair: cosine for pair, cosine in found.items() if pair not in self._group.similar}
            self._group.similar.update(pairs)
            pairs |= {pair: self._put_off.pop(pair) for pair in list(self._put_off) if not survivors.isdisjoint(pair)}

    def doubtful(self) -> Iterator[Change]:
        doubtful = list(filter(self._open, self._doubtful))
        for match in filter(self._open, with_second_opinion(self._view, self._matcher, doubtful)):
            yield self._merge(match, "the other note seems to say everything it says")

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
            if occasions and self._same_occasion(occasions[-1][0], note):
                occasions[-1].append(note)
            else:
                occasions.append([note])
        return occasions

    def _same_occasion(self, one: Note, other: Note) -> bool:
        """Episodes at different times are different events, and "tomorrow" depends on the day it was said."""
        if not (one.dated or other.dated):
            return True
        if one.kind == "episodic":
            just_now = one.at is None and other.at is None and one.dated == other.dated
            return abs(one.when - other.when) <= self._tie if just_now else one.at == other.at and one.at is not None
        periods = self._group.paragraph(one).periods | self._group.paragraph(other).periods
        return all(one.dated == other.dated and one.when.strftime(p) == other.when.strftime(p) for p in periods)

    def _can_survive(self, note: Note) -> bool:
        """It is in no open conflict. Several waiting merges may share a survivor."""
        waiting = self._view.waiting(note)
        ends = (*waiting[:1], *waiting[-1:])  # merges are only added to a note that has nothing else waiting
        return all(change.operation == operations.MERGE and change.targets[0] != note.id for change in ends)

    def _open(self, match: Match) -> bool:
        notes = self._group.live((match.survivor.id, match.copy.id))
        return len(notes) == 2 and not self._view.waiting(match.copy) and self._can_survive(match.survivor)

    def _leave(self, unread: Iterable[Pair], survivors: set[str]) -> None:
        """Reading pairs that the judge cannot hear would only be done again by the next cycle."""
        left = [pair for pair in unread if len(self._group.live(pair)) == 2]
        self._group.unsettled.update(survivors, *left)
        self._view.defer(len({later for _, later in left}))

    def _candidates(self, queue: Iterable[Pair], pairs: dict[Pair, float]) -> Iterator[Match]:
        for pair in queue:
            notes = self._group.live(pair)
            if len(notes) < 2 or not self._same_occasion(*notes):
                continue
            one, other = (self._group.paragraph(note).stems for note in notes)
            apart = min(len(one - other), len(other - one))
            # In a memory full of related notes, each gets the judge only for its nearest loose matches.
            if apart and max(self._tries[note_id] for note_id in pair) >= (2 if apart == 1 else 1):
                self._put_off[pair] = pairs[pair]
                self._group.unsettled.update(pair)
                continue
            match = self._matcher.candidate(notes[0], notes[1], pairs[pair])
            if match and not self._view.refused(operations.MERGE, *notes) and self._open(match):
                self._tries.update(pair if apart and self._view.models.judge else ())
                self._group.unsettled.update(pair)
                yield match

    def _merge(self, match: Match, reason: str) -> Change:
        survivor, copy = self._group.note(match.survivor.id), self._group.note(match.copy.id)
        doubt = objection(survivor, copy)
        waits = bool(doubt) or not (match.certain and self._group.policy.auto_apply)
        return retire(
            operations.MERGE,
            copy,
            "merged",
            f"{reason}; {doubt.reason}" if doubt else reason,
            self._now,
            _inheritance(survivor, copy),
            replaced_by=survivor.id,
            waits=waits,
            evidence=match.evidence,
        )


def _inheritance(survivor: Note, copy: Note) -> Edit:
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
