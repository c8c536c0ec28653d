"""Updates: of two notes that cannot both hold, the later wins, unless the earlier is trusted more."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from memtend.compare.relation import BOTH_HOLD, Ending
from memtend.jobs.merge.group import Group, Pair
from memtend.jobs.source_rule import order_doubt, sayings
from memtend.jobs.standing_in import objection
from memtend.records import operations
from memtend.records.change import Change, Edit, add, keep, retire
from memtend.records.index import digest
from memtend.records.note import Note

_MOST_WORDINGS = 8
_LOOK_ALIKE = "that note more likely replaces another"


@dataclass(frozen=True)
class _Conflict:
    loser: Note
    winner: Note
    since: datetime
    """When the winner's value took over."""
    ending: Ending

    def doubted(self, why: str | None) -> "_Conflict":
        return replace(self, ending=self.ending.doubted(why)) if why else self


class Superseding:
    def __init__(self, group: Group, now: datetime) -> None:
        self._group, self._view, self._now = group, group.view, now
        self._sayings: dict[str, dict[str, list[Note]]] = {}

    def changes(self) -> Iterator[Change]:
        by_loser: dict[str, list[_Conflict]] = defaultdict(list)
        found = filter(None, (self._conflict(pair) for pair, relation in self._group.related.items() if relation.ends))
        for conflict in sorted(self._one_for_one(list(found)), key=lambda c: (c.since, self._group.place(c.winner.id))):
            by_loser[conflict.loser.id].append(conflict)
        certain = filter(None, (next((c for c in group if c.ending.certain), None) for group in by_loser.values()))
        # Oldest first, so that in a run of values each gives way to the next while that is still live.
        for conflict in sorted(certain, key=lambda c: (c.since, self._group.place(c.loser.id))):
            if self._open(conflict):
                yield self._change(conflict)
        # A doubtful note is set against the likeliest of its rivals that is left, and among equals the latest.
        for conflicts in sorted(by_loser.values(), key=lambda conflicts: conflicts[0].loser.when):
            for conflict in sorted(conflicts, key=lambda c: (round(c.ending.share, 1), c.since), reverse=True):
                if self._open(conflict):
                    yield self._change(conflict.doubted("another conflict has to be settled first"))

    def _one_for_one(self, conflicts: list[_Conflict]) -> Iterator[_Conflict]:
        """News is mostly of one thing. A second note that it seems to end is often a look-alike of the first."""
        rivals = (*self._applied_before({c.winner.id for c in conflicts if c.ending.certain}), *conflicts)
        likeliest = {c.winner.id: c for c in sorted(rivals, key=lambda c: c.ending.share)}
        for conflict in conflicts:
            first = likeliest[conflict.winner.id]
            second = conflict.ending.certain and conflict.ending.share < first.ending.share
            apart = second and not self._of_one_matter(conflict.loser, first.loser)
            yield conflict.doubted(_LOOK_ALIKE if apart else None)

    def _applied_before(self, winners: set[str]) -> Iterator[_Conflict]:
        """A budget can part the first note that news ends from the second."""
        memory, shelf = self._view.memory, ("note", self._group.kind, self._group.category)
        for loser in memory.at(np.flatnonzero(memory.facts["superseded"])) if winners else ():
            if loser.replaced_by in winners and (loser.form, loser.kind, loser.category) == shelf:
                winner = self._group.note(loser.replaced_by)
                if ending := self._ending(loser, winner):
                    yield _Conflict(loser, winner, winner.when, ending)

    def _of_one_matter(self, one: Note, other: Note) -> bool:
        pair = self._group.pair(one.id, other.id)
        if pair in self._group.related:
            return True
        [relation] = self._group.relate([self._group.by_time(pair)])
        return relation not in (None, BOTH_HOLD)

    def _conflict(self, pair: Pair) -> _Conflict | None:
        notes = self._group.live(pair)
        if len(notes) < 2:
            return None
        said = {note.id: self._said(note, rival) for note, rival in (notes, notes[::-1])}
        older, newer = sorted(notes, key=lambda note: said[note.id][-1].when)
        if not (ending := self._ending(older, newer)):
            return None
        doubt = order_doubt(said[older.id][-1], said[newer.id][-1], self._group.tie, told=ending.order == "as given")
        # With no order to go by, the note that speaks of a change is taken for the later one.
        if doubt and ending.order == "turned" and (reverse := self._ending(newer, older)):
            older, newer, ending = newer, older, reverse
        if self._view.refused(operations.SUPERSEDE, older, newer):
            return None
        conflict = self._under_the_source_rule(
            said[older.id], said[newer.id], _Conflict(older, newer, newer.when, ending)
        )
        against = objection(conflict.winner, conflict.loser, update=True)
        if self._view.flagged(conflict.winner) or (against and against.final):
            return None
        return conflict.doubted(doubt or (against and against.reason) or self._outliving_copy(conflict))

    def _ending(self, older: Note, newer: Note) -> Ending | None:
        pair = self._group.pair(older.id, newer.id)
        known = pair in self._group.related and self._group.by_time(pair)[0].id == older.id
        relation = self._group.related[pair] if known else self._group.relate([(older, newer)])[0]
        return relation.ends if relation else None

    def _by_wording(self, note: Note) -> dict[str, list[Note]]:
        if note.id not in self._sayings:
            self._sayings[note.id] = defaultdict(list)
            for said in sayings(self._view, note):
                self._sayings[note.id][self._group.keys(said.id)[0]].append(said)
        return self._sayings[note.id]

    def _said(self, note: Note, rival: Note) -> list[Note]:
        """Each time it was said, oldest first. A copy of another of its claims does not renew the one at stake."""
        own = self._group.keys(note.id)[0]
        at_stake = (
            times for key, times in self._by_wording(note).items() if key == own or self._ending(times[0], rival)
        )
        return sorted((said for times in at_stake for said in times), key=lambda said: (said.dated, said.when))

    def _outliving_copy(self, conflict: _Conflict) -> str | None:
        """What was merged into the loser goes with it."""
        own = self._group.keys(conflict.loser.id)[0]
        copies = [times[0] for key, times in self._by_wording(conflict.loser).items() if key != own]
        found = self._group.relate([(copy, conflict.winner) for copy in copies[:_MOST_WORDINGS]])
        gone = all(relation and (relation.ends or relation.covers) for relation in found)
        return None if gone else "a note that was merged into it may still hold"

    def _under_the_source_rule(self, before: list[Note], after: list[Note], conflict: _Conflict) -> _Conflict:
        older, newer, last = conflict.loser, conflict.winner, before[-1].when
        deciding = next((said for said in after if said.when > last), newer)
        # If only a merged copy makes it the newer note, that copy has to be the rival, and trusted enough.
        by_copy = newer.when <= last and deciding is not newer
        if older.authority > (deciding if by_copy else newer).authority:
            reason = "it conflicts with an earlier note that is pinned or trusted more"
            reverse = self._ending(newer, older) or replace(conflict.ending, rest="")
            return _Conflict(newer, older, older.when, replace(reverse, certain=False, reason=reason))
        in_turns = by_copy and not ((again := self._ending(older, deciding)) and again.certain)
        return replace(conflict, since=deciding.when).doubted("the two were said in turns" if in_turns else None)

    def _open(self, conflict: _Conflict) -> bool:
        """Both are live, and no waiting change would retire either. A certain update passes a waiting merge."""
        notes = self._group.live((conflict.loser.id, conflict.winner.id))
        retiring = (c for note in notes for c in self._view.waiting(note) if c.targets[0] == note.id)
        passes = conflict.ending.certain and self._group.policy.auto_apply
        return len(notes) == 2 and all(passes and c.operation == operations.MERGE for c in retiring)

    def _change(self, conflict: _Conflict) -> Change:
        loser, winner = self._group.note(conflict.loser.id), self._group.note(conflict.winner.id)
        held = any(c.operation != operations.MERGE for note in (loser, winner) for c in self._view.waiting(note))
        rest = self._rest(loser, conflict.ending.rest)
        return retire(
            operations.SUPERSEDE,
            loser,
            "superseded",
            conflict.ending.reason + "; the rest of it would stay, as a note of its own" * bool(rest),
            self._now,
            keep(winner),
            *rest,
            replaced_by=winner.id,
            valid_until=conflict.since,
            waits=held or not (conflict.ending.certain and self._group.policy.auto_apply),
            evidence=conflict.ending.evidence,
        )

    def _rest(self, loser: Note, text: str) -> list[Edit]:
        """What a note says besides its outdated claims, so that an approval loses nothing true."""
        if not text:
            return []
        # The same id in a dry run and in the real one.
        note_id = f"note-{digest(loser.id, loser.version, text)[:12]}"
        return [add(replace(loser, id=note_id, text=text, derived_from=(loser.id,), version=1))]
