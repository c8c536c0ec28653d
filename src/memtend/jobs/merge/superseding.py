"""Updates: of two notes that cannot both hold, the later wins, unless the earlier is trusted more."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from memtend.jobs.merge.candidates import Group, Pair
from memtend.language.index import TURNING
from memtend.language.judge import Verdict
from memtend.language.updates import Update, find_update
from memtend.records import operations
from memtend.records.change import Change, keep, retire
from memtend.records.note import Note
from memtend.records.settings import Consolidation

_LIKELY = 0.5
_HAS_ENDED = 0.95


@dataclass(frozen=True)
class _Conflict:
    loser: Note
    winner: Note
    since: datetime
    """When the winner's value took over."""
    update: Update
    question: tuple[str, str] | None = None
    """What the judge has yet to confirm."""

    def doubted(self, why: str) -> "_Conflict":
        reason = f"{self.update.reason}, but {why}" if self.update.certain else self.update.reason
        return replace(self, update=replace(self.update, certain=False, reason=reason))

    def after(self, verdict: Verdict) -> "_Conflict | None":
        """The conflict as the judge's answer leaves it."""
        answered = replace(self, question=None)
        if self.update.needs_to_follow:
            evidence = f"judge {verdict.entails:.2f}"
            return (
                replace(answered, update=replace(self.update, evidence=evidence))
                if verdict.entails >= _HAS_ENDED
                else None
            )
        if verdict.contradicts >= _LIKELY:
            return answered
        return None if verdict.entails >= _LIKELY else answered.doubted("the judge sees no contradiction")


class Superseding:
    def __init__(self, group: Group, settings: Consolidation, now: datetime) -> None:
        self._group, self._view = group, group.view
        self._tie = timedelta(minutes=settings.tie_minutes)
        self._now = now
        self._sayings: dict[str, list[Note]] = {}

    def changes(self) -> Iterator[Change]:
        by_loser: dict[str, list[_Conflict]] = defaultdict(list)
        found = filter(None, map(self._conflict, self._pairs()))
        for conflict in sorted(found, key=lambda c: (c.since, self._group.place(c.winner.id))):
            by_loser[conflict.loser.id].append(conflict)
        self._consult_judge(list(by_loser.values()))
        certain = filter(None, (next((c for c in group if c.update.certain), None) for group in by_loser.values()))
        # Oldest first, so that in a run of values each gives way to the next while that is still live.
        for conflict in sorted(certain, key=lambda c: (c.since, self._group.place(c.loser.id))):
            if self._open(conflict):
                yield self._change(conflict)
        # A doubtful note is set against the latest of its rivals that is left.
        for conflicts in by_loser.values():
            for conflict in reversed(conflicts):
                if not conflict.question and self._open(conflict):
                    yield self._change(conflict.doubted("another conflict has to be settled first"))

    def _pairs(self) -> list[Pair]:
        group = self._group
        pairs = group.same_topic()
        for one, other in group.similar:
            mine, theirs = group.keys(one), group.keys(other)
            if TURNING in mine or TURNING in theirs or not set(mine).isdisjoint(theirs):
                pairs.add((one, other))
        return sorted(pairs, key=lambda pair: (group.place(pair[0]), group.place(pair[1])))

    def _said(self, note: Note) -> list[Note]:
        """Each time it was said, oldest first."""
        if note.id not in self._sayings:
            self._sayings[note.id] = sorted((note, *self._view.copies(note)), key=lambda said: (said.dated, said.when))
        return self._sayings[note.id]

    def _conflict(self, pair: Pair) -> _Conflict | None:
        notes = self._group.live(pair)
        if len(notes) < 2:
            return None
        older, newer = sorted(notes, key=lambda note: self._said(note)[-1].when)
        doubt = self._doubt_about_order(self._said(older)[-1], self._said(newer)[-1])
        update = self._update(older, newer)
        # With no order to go by, the note that speaks of a change is taken for the later one.
        turned = (
            doubt
            and TURNING in self._group.keys(older.id)
            and (not update or TURNING not in self._group.keys(newer.id))
        )
        if turned and (reverse := self._update(newer, older)):
            older, newer, update = newer, older, reverse
        if update is None or self._view.refused(operations.SUPERSEDE, older, newer):
            return None
        conflict = self._under_the_source_rule(older, newer, update, doubt)
        reading = self._group.reading
        if update.needs_to_follow:
            return replace(conflict, question=(reading(newer).for_judge, update.needs_to_follow))
        if update.certain and update.needs_contradiction and self._view.models.judge:
            return replace(conflict, question=(reading(older).for_judge, reading(newer).for_judge))
        return conflict

    def _update(self, older: Note, newer: Note) -> Update | None:
        update = find_update(self._group.statement(older), self._group.statement(newer))
        return None if update and update.needs_to_follow and not self._view.models.judge else update

    def _under_the_source_rule(self, older: Note, newer: Note, update: Update, doubt: str | None) -> _Conflict:
        last = self._said(older)[-1].when
        deciding = next((said for said in self._said(newer) if said.when > last), newer)
        # If only a merged copy makes it the newer note, that copy has to be the rival, and trusted enough.
        by_copy = newer.when <= last and deciding is not newer
        if older.authority > (deciding if by_copy else newer).authority:
            reason = "it conflicts with an earlier note that is pinned or trusted more"
            return _Conflict(newer, older, older.when, replace(update, certain=False, reason=reason))
        if by_copy and not doubt and not ((again := self._update(older, deciding)) and again.certain):
            doubt = "the two were said in turns"
        conflict = _Conflict(older, newer, deciding.when, update)
        return conflict.doubted(doubt) if doubt else conflict

    def _doubt_about_order(self, older: Note, newer: Note) -> str | None:
        if not (older.dated and newer.dated):
            return "without dates it is not known which is later"
        if older.when == newer.when or (older.at is None and newer.at is None and newer.when - older.when < self._tie):
            return "both are from the same time"
        return None

    def _consult_judge(self, lists: list[list[_Conflict]]) -> None:
        """Have each loser's conflicts confirmed in turn, until one is certain. The lists are edited in place."""
        while True:
            nexts = ((group, next((c for c in group if c.question or c.update.certain), None)) for group in lists)
            asking = [
                (group, conflict, conflict.question) for group, conflict in nexts if conflict and conflict.question
            ]
            if not asking:
                return
            lists = [group for group, _, _ in asking]
            for (group, conflict, _), verdict in zip(asking, self._view.judge([q for _, _, q in asking]), strict=True):
                if verdict is None:
                    group.clear()  # the budget is spent, and the next cycle takes it up
                else:
                    at = group.index(conflict)
                    group[at : at + 1] = filter(None, [conflict.after(verdict)])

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
