"""Updates: of two notes that cannot both hold, the later wins, unless the earlier is trusted more."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from memtend.jobs.merge.candidates import Group, Pair
from memtend.language.facts import Fact
from memtend.language.index import TURNING
from memtend.language.updates import Update, find_update
from memtend.records import operations
from memtend.records.change import Change, keep, retire
from memtend.records.note import Note
from memtend.records.settings import Consolidation

_CONTRADICTS = 0.5


@dataclass(frozen=True)
class _Conflict:
    loser: Note
    winner: Note
    since: datetime
    """When the winner's value took over."""
    update: Update

    def doubted(self, why: str) -> "_Conflict":
        reason = f"{self.update.reason}, but {why}" if self.update.certain else self.update.reason
        return replace(self, update=replace(self.update, certain=False, reason=reason))


class Superseding:
    def __init__(self, group: Group, settings: Consolidation, now: datetime) -> None:
        self._group, self._view = group, group.view
        self._tie = timedelta(minutes=settings.tie_minutes)
        self._now = now

    def changes(self) -> Iterator[Change]:
        by_loser: dict[str, list[_Conflict]] = defaultdict(list)
        found = filter(None, map(self._conflict, self._pairs()))
        for conflict in sorted(found, key=lambda c: (c.since, self._group.place(c.winner.id))):
            by_loser[conflict.loser.id].append(conflict)
        # Oldest first, so that in a run of values each gives way to the next while that is still live.
        for conflict in sorted(self._settle(by_loser), key=lambda c: (c.since, self._group.place(c.loser.id))):
            if self._open(conflict):
                yield self._change(conflict)
        # A doubtful note is set against the latest of its rivals that is left.
        for conflicts in by_loser.values():
            for conflict in reversed(conflicts):
                if self._open(conflict):
                    yield self._change(conflict.doubted("another conflict has to be settled first"))

    def _pairs(self) -> list[Pair]:
        group = self._group
        pairs = group.same_topic()
        for one, other in group.similar:
            mine, theirs = group.keys(one), group.keys(other)
            if TURNING in mine or TURNING in theirs or not set(mine).isdisjoint(theirs):
                pairs.add((one, other))
        return sorted(pairs, key=lambda pair: (group.place(pair[0]), group.place(pair[1])))

    def _statements(self, note: Note) -> list[Note]:
        """Each time it was said, oldest first."""
        return sorted((note, *self._view.copies(note)), key=lambda said: (said.dated, said.when))

    def _conflict(self, pair: Pair) -> _Conflict | None:
        notes = self._group.live(pair)
        if len(notes) < 2:
            return None
        last = {note.id: self._statements(note)[-1] for note in notes}
        older, newer = sorted(notes, key=lambda note: last[note.id].when)
        doubt = self._doubt_about_order(last[older.id], last[newer.id])
        facts = self._group.facts
        update = find_update(facts(older), facts(newer))
        may_be_reversed = doubt and (update is None or _signals_change(facts(older)) > _signals_change(facts(newer)))
        if may_be_reversed and (reverse := find_update(facts(newer), facts(older))):
            older, newer, update = newer, older, reverse
        if update is None or self._view.refused(operations.SUPERSEDE, older, newer):
            return None
        deciding = next((s for s in self._statements(newer) if s.when > last[older.id].when), last[newer.id])
        conflict = _Conflict(older, newer, deciding.when, update)
        # If only a merged copy makes it the newer note, that copy has to be the rival.
        late = newer.when <= last[older.id].when
        if older.authority > (deciding if late else newer).authority:
            reason = "it conflicts with an earlier note that is pinned or trusted more"
            return _Conflict(newer, older, older.when, Update(False, reason, update.evidence))
        if late and not doubt and not ((again := find_update(facts(older), facts(deciding))) and again.certain):
            doubt = "the two were said in turns"
        return conflict.doubted(doubt) if doubt else conflict

    def _doubt_about_order(self, older: Note, newer: Note) -> str | None:
        if not (older.dated and newer.dated):
            return "without dates it is not known which is later"
        if older.when == newer.when or (older.at is None and newer.at is None and newer.when - older.when < self._tie):
            return "both are from the same time"
        return None

    def _settle(self, by_loser: dict[str, list[_Conflict]]) -> list[_Conflict]:
        """Each loser's earliest certain conflict. What the judge does not confirm is downgraded in place."""
        settled = []
        unsettled = dict(by_loser)
        while unsettled:
            asked = []
            for loser, conflicts in list(unsettled.items()):
                first = next((c for c in conflicts if c.update.certain), None)
                if first and first.update.needs_contradiction and self._view.models.judge:
                    asked.append(first)
                else:
                    settled += [first] if first else []
                    del unsettled[loser]
            reading = self._group.reading
            verdicts = self._view.judge([(reading(c.loser).for_judge, reading(c.winner).for_judge) for c in asked])
            for conflict, verdict in zip(asked, verdicts, strict=True):
                conflicts = unsettled[conflict.loser.id]
                at = conflicts.index(conflict)
                if verdict is None:
                    conflicts.clear()  # the budget is spent, and the next cycle takes it up
                elif verdict.contradicts >= _CONTRADICTS:
                    conflicts[at] = replace(conflict, update=replace(conflict.update, needs_contradiction=False))
                elif verdict.entails >= _CONTRADICTS:
                    del conflicts[at]
                else:
                    conflicts[at] = conflict.doubted("the judge sees no contradiction")
        return settled

    def _open(self, conflict: _Conflict) -> bool:
        """Both are live, and no waiting change would retire either."""
        notes = self._group.live((conflict.loser.id, conflict.winner.id))
        return len(notes) == 2 and not any(c.targets[0] == note.id for note in notes for c in self._view.waiting(note))

    def _change(self, conflict: _Conflict) -> Change:
        loser, winner = self._group.note(conflict.loser.id), self._group.note(conflict.winner.id)
        held = self._view.waiting(loser) or self._view.waiting(winner)
        return retire(
            operations.SUPERSEDE,
            loser,
            "superseded",
            conflict.update.reason,
            self._now,
            keep(winner),
            replaced_by=winner.id,
            valid_until=conflict.since,
            waits=bool(held) or not (conflict.update.certain and self._group.policy.auto_apply),
            evidence=conflict.update.evidence,
        )


def _signals_change(facts: list[Fact]) -> bool:
    return any(fact.clause.markers.changed or fact.ends for fact in facts)
