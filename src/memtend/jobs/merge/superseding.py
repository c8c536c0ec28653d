"""Updates: of two notes that cannot both hold, the later wins, unless the earlier is trusted more."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import chain

from memtend.jobs.merge.candidates import Group, Pair
from memtend.jobs.merge.outdating import clashes, outdated, rest_of
from memtend.jobs.standing_in import objection
from memtend.language.findings import Update
from memtend.language.index import TURNING, has_claim_keys
from memtend.language.updates import find_update
from memtend.records import operations
from memtend.records.change import Change, Edit, add, keep, retire
from memtend.records.index import digest
from memtend.records.note import Note
from memtend.records.settings import Consolidation

_REWORDED_COSINE = 0.5


@dataclass(frozen=True)
class _Conflict:
    loser: Note
    winner: Note
    since: datetime
    """When the winner's value took over."""
    update: Update

    def doubted(self, why: str) -> "_Conflict":
        return replace(self, update=self.update.doubted(why))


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
                if not conflict.update.checks and self._open(conflict):
                    yield self._change(conflict.doubted("another conflict has to be settled first"))

    def _pairs(self) -> list[Pair]:
        group = self._group
        pairs = group.same_topic()
        keys = {note_id: group.keys(note_id) for note_id in set(chain.from_iterable(group.similar))}
        on_any_topic = {note_id for note_id, own in keys.items() if has_claim_keys(own) or TURNING in own}
        for (one, other), cosine in group.similar.items():
            if (
                one in on_any_topic
                or other in on_any_topic
                or not set(keys[one]).isdisjoint(keys[other])
                or (cosine >= _REWORDED_COSINE and group.sketch(one).worded_differently(group.sketch(other)))
            ):
                pairs.add((one, other))
        return sorted(pairs, key=lambda pair: (group.place(pair[0]), group.place(pair[1])))

    def _said(self, note: Note, rival: Note) -> list[Note]:
        """Each time it was said, oldest first. A copy of one claim of a paragraph does not renew the others."""
        group = self._group
        if note.id not in self._sayings:
            copies = (copy for copy in self._view.copies(note) if not self._view.flagged(copy))
            self._sayings[note.id] = sorted((note, *copies), key=lambda said: (said.dated, said.when))
        sayings = self._sayings[note.id]
        if len(sayings) == 1 or not group.has_paragraph(note):
            return sayings
        distinct = {said.text: said for said in sayings if said.text != note.text}.values()
        aside = {said.text for said in distinct if not (clashes(group, said, rival) or clashes(group, rival, said))}
        return [said for said in sayings if said.text not in aside]

    def _conflict(self, pair: Pair) -> _Conflict | None:
        notes = self._group.live(pair)
        if len(notes) < 2:
            return None
        said = {note.id: self._said(note, rival) for note, rival in (notes, notes[::-1])}
        older, newer = sorted(notes, key=lambda note: said[note.id][-1].when)
        doubt = self._doubt_about_order(said[older.id][-1], said[newer.id][-1])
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
        against = objection(conflict.winner, conflict.loser, update=True)
        if self._view.flagged(conflict.winner) or (against and against.final):
            return None
        return conflict.doubted(against.reason) if against else conflict

    def _update(self, older: Note, newer: Note) -> Update | None:
        group = self._group
        if group.has_paragraph(older, newer):
            group.unsettled.update((older.id, newer.id))
            return outdated(group, older, newer)
        if update := find_update(group.statement(older), group.statement(newer)):
            group.unsettled.update((older.id, newer.id))
        return update.unjudged() if update and not self._view.models.judge else update

    def _under_the_source_rule(self, older: Note, newer: Note, update: Update, doubt: str | None) -> _Conflict:
        last = self._said(older, newer)[-1].when
        deciding = next((said for said in self._said(newer, older) if said.when > last), newer)
        # If only a merged copy makes it the newer note, that copy has to be the rival, and trusted enough.
        by_copy = newer.when <= last and deciding is not newer
        if older.authority > (deciding if by_copy else newer).authority:
            reason = "it conflicts with an earlier note that is pinned or trusted more"
            places = tuple((new, old) for old, new in update.places)
            reverse = replace(update, certain=False, reason=reason, partial=True, places=places)
            return _Conflict(newer, older, older.when, reverse)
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
            nexts = ((g, next((c for c in g if c.update.checks or c.update.certain), None)) for g in lists)
            asking = [(group, conflict) for group, conflict in nexts if conflict and conflict.update.checks]
            if not asking:
                return
            lists = [group for group, _ in asking]
            verdicts = self._view.judge([conflict.update.checks[0][:2] for _, conflict in asking])
            for (group, conflict), verdict in zip(asking, verdicts, strict=True):
                if verdict is None:
                    group.clear()  # the budget is spent, and the next cycle takes it up
                elif update := conflict.update.after(verdict):
                    group[group.index(conflict)] = replace(conflict, update=update)
                else:
                    group.remove(conflict)

    def _open(self, conflict: _Conflict) -> bool:
        """Both are live, and no waiting change would retire either. A certain update passes a waiting merge."""
        notes = self._group.live((conflict.loser.id, conflict.winner.id))
        retiring = (c for note in notes for c in self._view.waiting(note) if c.targets[0] == note.id)
        passes = conflict.update.certain and self._group.policy.auto_apply
        return len(notes) == 2 and all(passes and c.operation == operations.MERGE for c in retiring)

    def _change(self, conflict: _Conflict) -> Change:
        loser, winner = self._group.note(conflict.loser.id), self._group.note(conflict.winner.id)
        held = any(c.operation != operations.MERGE for note in (loser, winner) for c in self._view.waiting(note))
        rest = self._rest(loser, winner, conflict.update)
        return retire(
            operations.SUPERSEDE,
            loser,
            "superseded",
            conflict.update.reason + "; the rest of it would stay, as a note of its own" * bool(rest),
            self._now,
            keep(winner),
            *rest,
            replaced_by=winner.id,
            valid_until=conflict.since,
            waits=held or not (conflict.update.certain and self._group.policy.auto_apply),
            evidence=conflict.update.evidence,
        )

    def _rest(self, loser: Note, winner: Note, update: Update) -> list[Edit]:
        """What a paragraph says besides its outdated claims, so that an approval loses nothing true."""
        text = update.partial and rest_of(self._group, loser, winner, update.places)
        if not text:
            return []
        # The same id in a dry run and in the real one.
        note_id = f"note-{digest(loser.id, loser.version, text)[:12]}"
        return [add(replace(loser, id=note_id, text=text, derived_from=(loser.id,), version=1))]
