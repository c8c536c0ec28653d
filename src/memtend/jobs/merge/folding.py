"""Duplicates: a note is folded into a survivor that says everything it said."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

from memtend.jobs.merge.candidates import Group, Pair
from memtend.language.duplicates import Fit, fit, worth_judging
from memtend.language.updates import find_update
from memtend.records import operations
from memtend.records.change import Change, retire, update
from memtend.records.note import Note
from memtend.records.settings import Consolidation

_PAIRS_PER_BATCH = 32
_MOST_WORDINGS = 8


@dataclass(frozen=True)
class _Match:
    survivor: Note
    copy: Note
    fit: Fit
    certain: bool = False
    evidence: str = ""


class Folding:
    def __init__(self, group: Group, settings: Consolidation, now: datetime) -> None:
        self._group, self._view, self._policy = group, group.view, group.policy
        self._tie = timedelta(minutes=settings.tie_minutes)
        self._now = now
        self._doubtful: list[_Match] = []

    def repeats(self) -> Iterator[Change]:
        """Exact repeats, in any language."""
        by_wording: dict[str, list[Note]] = defaultdict(list)
        for note in self._group.live():
            by_wording[self._group.keys(note.id)[0]].append(note)
        for notes in by_wording.values():
            if len(notes) > 1 and any(note.id in self._group.fresh for note in notes):
                for occasion in self._by_occasion([note for note in notes if not self._view.waiting(note)]):
                    survivor, *copies = sorted(occasion, key=self._rank, reverse=True)
                    for copy in copies:
                        yield self._merge(_Match(survivor, copy, Fit.SAME, True), "an exact repeat")

    def rewordings(self) -> Iterator[Change]:
        """The certain merges. A survivor may then be near other notes, so it is looked at again."""
        pairs, seen = self._group.similar, set(self._group.similar)
        while pairs:
            survivors = set()
            candidates = self._candidates(pairs)
            while batch := list(islice(candidates, _PAIRS_PER_BATCH)):
                for match in self._decide(batch):
                    if not match.certain:
                        self._doubtful.append(match)
                    elif self._open(match) and self._covers_earlier_copies(match):
                        survivors.add(match.survivor.id)
                        yield self._merge(match, "the other note says everything it says")
            pairs = {pair: cosine for pair, cosine in self._group.neighbours_of(survivors).items() if pair not in seen}
            seen.update(pairs)
            self._group.similar.update(pairs)

    def doubtful(self) -> Iterator[Change]:
        for match in self._doubtful:
            if self._open(match):
                yield self._merge(match, "the other note seems to say everything it says")

    def _by_occasion(self, notes: list[Note]) -> list[list[Note]]:
        occasions: list[list[Note]] = []
        for note in sorted(notes, key=lambda note: (note.dated, note.at is None, note.when)):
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
            return abs(one.when - other.when) <= self._tie if just_now else one.at == other.at
        if one.dated == other.dated and one.when.date() == other.when.date():
            return True
        return not any(self._group.reading(note).speaks_of_relative_time for note in (one, other))

    def _rank(self, note: Note) -> tuple[int, int, float, int]:
        return note.authority, note.mentions, -note.when.timestamp(), -self._group.place(note.id)

    def _open(self, match: _Match) -> bool:
        """Both are live and in no open conflict. Several waiting merges may share a survivor."""
        survivor, copy = match.survivor, match.copy
        return (
            len(self._group.live((survivor.id, copy.id))) == 2
            and not self._view.waiting(copy)
            and all(
                c.operation == operations.MERGE and c.targets[0] != survivor.id
                for c in self._view.waiting(survivor)[:8]
            )
        )

    def _candidates(self, pairs: dict[Pair, float]) -> Iterator[_Match]:
        for pair in sorted(pairs, key=pairs.__getitem__, reverse=True):
            notes = self._group.live(pair)
            if len(notes) == 2 and (match := self._best_way(notes, pairs[pair])):
                yield match

    def _best_way(self, notes: Sequence[Note], cosine: float) -> _Match | None:
        """Which of the two could survive, if either. The one that says more goes first."""
        reading, judged = self._group.reading, self._view.models.judge is not None
        if not judged and cosine <= self._policy.merge_similarity:
            return None
        ways = [
            _Match(survivor, copy, fitness)
            for survivor, copy in (notes, notes[::-1])
            if (not judged or worth_judging(reading(survivor), reading(copy), cosine))
            and (fitness := fit(reading(survivor), reading(copy)))
            and replace(copy, pinned=False).authority <= survivor.authority
        ]
        if not ways or not self._same_occasion(*notes) or self._view.refused(operations.MERGE, *notes):
            return None
        best = max(
            ways,
            key=lambda way: (
                way.fit,
                way.survivor.authority,
                len(reading(way.survivor).stems),
                self._rank(way.survivor),
            ),
        )
        if not self._open(best):
            return None
        if not judged and find_update(self._group.facts(best.copy), self._group.facts(best.survivor)):
            return None
        return best

    def _decide(self, matches: list[_Match]) -> list[_Match]:
        """Keep the matches that hold, marked as certain or not. The second direction is asked only if needed."""
        if self._view.models.judge is None:
            return [
                replace(
                    m, certain=m.fit > Fit.DOUBTFUL, evidence=f"cosine {self._group.cosine(m.survivor, m.copy):.2f}"
                )
                for m in matches
            ]
        sure, possible = self._policy.merge_confidence, self._policy.propose_confidence
        decided = [replace(m, certain=True, evidence="the same words") for m in matches if m.fit is Fit.SAME]
        asked = [m for m in matches if m.fit is not Fit.SAME]
        likely = [
            (m, p)
            for m, p in zip(asked, self._follows([(m.survivor, m.copy) for m in asked]), strict=True)
            if p is not None and p >= min(possible, sure)
        ]
        both_ways = [(m, p) for m, p in likely if m.fit is not Fit.CONTAINED]
        decided += [
            replace(m, certain=p >= sure, evidence=f"judge {p:.2f}") for m, p in likely if m.fit is Fit.CONTAINED
        ]
        for (match, forward), back in zip(
            both_ways, self._follows([(m.copy, m.survivor) for m, _ in both_ways]), strict=True
        ):
            if back is not None and (back >= possible or forward >= sure):
                certain = match.fit is Fit.REWORDED and min(forward, back) >= sure
                decided.append(
                    replace(match, certain=certain, evidence=f"judge {forward:.2f}, and {back:.2f} the other way")
                )
        return decided

    def _follows(self, pairs: list[tuple[Note, Note]]) -> list[float | None]:
        reading = self._group.reading
        verdicts = self._view.judge([(reading(one).for_judge, reading(other).for_judge) for one, other in pairs])
        return [verdict and verdict.entails for verdict in verdicts]

    def _covers_earlier_copies(self, match: _Match) -> bool:
        """Similarity is not transitive: what was merged into the copy must follow from the survivor too."""
        group = self._group
        wordings = {group.keys(note.id)[0]: note for note in self._view.copies(match.copy)}
        earlier = [note for key, note in wordings.items() if key != group.keys(match.copy.id)[0]]
        if len(earlier) <= _MOST_WORDINGS and all(
            fit(group.reading(match.survivor), group.reading(n)) > Fit.DOUBTFUL for n in earlier
        ):
            if self._view.models.judge is None:
                return all(group.cosine(match.survivor, note) > self._policy.merge_similarity for note in earlier)
            follows = self._follows([(match.survivor, note) for note in earlier])
            if None in follows or all(p and p >= self._policy.merge_confidence for p in follows):
                return None not in follows
        self._doubtful.append(replace(match, certain=False))
        return False

    def _merge(self, match: _Match, reason: str) -> Change:
        survivor, copy = self._group.note(match.survivor.id), self._group.note(match.copy.id)
        inherited: dict[str, Any] = {
            "mentions": survivor.mentions + copy.mentions,
            "recall_count": survivor.recall_count + copy.recall_count,
        }
        for name in ("pinned", "importance"):
            inherited[name] = max(getattr(survivor, name), getattr(copy, name))
        if copy.weight > survivor.weight:
            inherited |= {
                "weight": copy.weight,
                "confidence": max(copy.confidence, survivor.confidence),
                "faded_at": copy.faded_at,
            }
        edit = update(
            survivor, **{name: value for name, value in inherited.items() if value != getattr(survivor, name)}
        )
        if copy.sources:
            sources = tuple(replace(source, via=source.via or copy.id) for source in copy.sources)
            edit = replace(edit, before={**edit.before, "sources": ()}, after={**edit.after, "sources": sources})
        waits = not (match.certain and self._policy.auto_apply) or bool(self._view.waiting(survivor))
        return retire(
            operations.MERGE,
            copy,
            "merged",
            reason,
            self._now,
            edit,
            replaced_by=survivor.id,
            waits=waits,
            evidence=match.evidence,
        )
