"""Brings a new value or fact into a memory: as a repeat, as the new value, as an earlier one, or as an offer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from memtend.jobs.job import View
from memtend.jobs.source_rule import order_doubt, rank
from memtend.records import operations
from memtend.records.change import Change, Edit, add, keep, retire, retirement, update
from memtend.records.entity import Assertion, family
from memtend.records.note import Note
from memtend.records.plain import new_id

Excludes = Callable[[Assertion, Assertion], bool]


def place(
    view: View,
    note: Note,
    now: datetime,
    *,
    waits: bool = False,
    review_replacements: bool = False,
    evidence: str = "",
    excludes: Excludes = Assertion.excludes,
) -> Iterator[Change]:
    """The changes that bring in a new note with a claim: as a repeat, the new value, an earlier one, or an offer."""
    claim = Assertion.of(note)
    assert claim and note.about
    known = [(row, theirs) for row in family(note.about, view.memory.about)[1] if (theirs := Assertion.of(row))]
    rivals = [row for row, theirs in known if row.status == "live" and excludes(claim, theirs)]
    same = [row for row, theirs in known if claim.repeats(theirs) and row.form == note.form]
    return settle(view, note, rivals, same, now, waits=waits, review=review_replacements, evidence=evidence)


def settle(
    view: View,
    note: Note,
    rivals: Sequence[Note],
    same: Sequence[Note],
    now: datetime,
    *,
    waits: bool = False,
    review: bool = False,
    evidence: str = "",
) -> Iterator[Change]:
    """The same for any note, given the live ones that it excludes and those of any status that say the same."""
    changes: Iterator[Change]
    if twin := next((row for row in same if row.status == "live" and not rivals), None):
        changes = restate(view, note, twin, now)
    elif (winner := max(rivals, key=lambda row: rank(view, row), default=None)) and _beats(view, winner, note):
        changes = _lose(view, note, winner, same, now)
    else:
        changes = _win(view, note, rivals, now, waits, review)
    for change in changes:
        yield replace(change, waits=change.waits or waits, evidence=change.evidence or evidence)


def restate(view: View, note: Note, twin: Note, now: datetime) -> Iterator[Change]:
    """Count `note` as `twin` said again. It is kept as a merged copy, with its own time and source."""
    if view.waiting(twin) or view.refused(operations.RESTATE, twin):
        yield _addition(note)
    elif note.authority > twin.authority:
        risen = add(replace(note, mentions=twin.mentions + 1))
        reason = "it was said again with more trust"
        yield retire(operations.RESTATE, twin, "merged", reason, now, risen, replaced_by=note.id)
    else:
        change_id, reason = new_id("change"), "it was said again"
        copy = replace(replace(note, **retirement("merged", reason, change_id, now)), replaced_by=twin.id)
        yield Change(operations.RESTATE, reason, (add(copy), _counted(twin, note)), change_id=change_id)


def give_way(view: View, loser: Note, winner: Note, now: datetime, *, waits: bool, new: bool = False) -> Change:
    """`new` adds the winner in the same change."""
    since = max(said.when for said in (winner, *view.copies(winner)))
    reason = "a later value replaces it" if since >= loser.when else "a value that is trusted more replaces it"
    doubt = _undecided(loser, winner)
    return retire(
        operations.RETIRE_ATTRIBUTE if loser.form == "value" else operations.SUPERSEDE,
        loser,
        "superseded",
        "the two values conflict, and without dates it is not known which is later" if doubt else reason,
        now,
        add(winner) if new else keep(winner),
        replaced_by=winner.id,
        valid_until=since if since >= loser.when else None,
        waits=waits or doubt or bool(view.waiting(loser)),
    )


def _undecided(one: Note, other: Note) -> bool:
    return one.authority == other.authority and bool(order_doubt(one, other))


def _beats(view: View, standing: Note, note: Note) -> bool:
    if _undecided(standing, note):
        return standing.dated and not view.flagged(standing)
    return rank(view, standing) > (True, note.authority, note.when)


def _win(view: View, note: Note, rivals: Sequence[Note], now: datetime, waits: bool, review: bool) -> Iterator[Change]:
    whole = give_way(view, rivals[0], note, now, waits=review, new=True) if rivals else None
    # One change where it can be, so that one undo brings the old value back.
    if (
        whole
        and (waits or not whole.waits)
        and not (view.waiting(rivals[0]) or view.refused(whole.operation, rivals[0]))
    ):
        yield whole
        rivals = rivals[1:]
    else:
        yield _addition(note)
    if stored := view.memory.get(note.id):
        yield from (give_way(view, rival, stored, now, waits=review) for rival in rivals)


def _lose(view: View, note: Note, winner: Note, same: Sequence[Note], now: datetime) -> Iterator[Change]:
    if _undecided(winner, note) or view.waiting(winner):
        yield _addition(note)
        if stored := view.memory.get(note.id):
            yield give_way(view, stored, winner, now, waits=True)
        return
    until = min((said.when for said in (winner, *view.copies(winner)) if said.when > note.when), default=None)
    if any(row.status == "superseded" and (row.when == note.when or row.valid_until is until is None) for row in same):
        return
    change_id = new_id("change")
    reason = "a later value is already known" if until else "it was offered, but the present value is trusted more"
    retired = replace(note, **retirement("superseded", reason, change_id, now))
    operation = _addition(note).operation if until else operations.OFFER_ATTRIBUTE
    yield Change(
        operation,
        reason,
        (add(replace(retired, replaced_by=winner.id, valid_until=until)), keep(winner)),
        change_id=change_id,
    )


def _addition(note: Note) -> Change:
    if note.form == "value":
        return Change(operations.SET_ATTRIBUTE, "the value was set", (add(note),))
    return Change(operations.ADD_FACT, "the user stated it", (add(note),))


def _counted(twin: Note, copy: Note) -> Edit:
    edit = update(twin, mentions=twin.mentions + 1)
    sources = tuple(replace(source, via=copy.id) for source in copy.sources)
    return replace(edit, before={**edit.before, "sources": ()}, after={**edit.after, "sources": sources})
