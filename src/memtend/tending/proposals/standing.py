"""The proposals that stand for a memory in files. They are kept in its mirror, and checked again at each `tend`."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from memtend.jobs.proposals import agreement
from memtend.jobs.proposals.checking import IN_REPOSITORY, MISSING, Checked, Ledger, attributed, check
from memtend.jobs.proposals.notes import retirement
from memtend.jobs.standing_in import objection
from memtend.records.note import Note
from memtend.records.proposal import Citation, Proposal, Refused
from memtend.records.reach import CITES
from memtend.tending.fixing import PREFIX
from memtend.tending.mirroring import Mirrored
from memtend.tending.planning import doubt_about
from memtend.tending.proposals.fixes import records_of
from memtend.tending.proposals.places import Anchor, Place, Places
from memtend.tending.report import Finding, Quote
from memtend.tending.rot.models import MirrorModels
from memtend.tending.rot.offers import Files
from memtend.tending.rot.survey import Survey
from memtend.tending.session import Session
from memtend.tending.source import Notice, Record

_PROPOSAL = "proposal"  # the key in the data of a fix's note


@dataclass(frozen=True)
class Accepted:
    checked: Checked[Place]
    by: str
    records: Sequence[Record]
    doubt: str | None
    """Why it waits."""


class Standing:
    def __init__(self, session: Session, source: Files, mirrored: Mirrored, *, dry_run: bool) -> None:
        self.places, self._session, self._mirrored, self._dry_run = Places(source, mirrored), session, mirrored, dry_run
        self.accepted: dict[str, Accepted] = {}
        """By the id of the first record."""
        self._turned_down: dict[str, Accepted] = {}
        self._ledger = Ledger()
        self._views: dict[str, MirrorModels] = {}
        with session.read() as (transaction, mirrors):
            self.memory_of = mirrors.memories(session.mirror)
            """By owner."""
            links = {memory_id: mirrors.links(memory_id) for memory_id in mirrored}
            notes = [note for memory_id in mirrored for note in transaction.notes(memory_id) if _PROPOSAL in note.data]
        for note in notes:
            if (link := links[note.memory_id].get(note.id)) and link.state in ("present", "due"):
                with suppress(Refused):  # it lapses
                    self._take_up(note)

    def view(self, owner: str) -> MirrorModels:
        if owner not in self._views:
            self._views[owner] = MirrorModels(self._session, self.memory_of[owner], dry_run=self._dry_run)
        return self._views[owner]

    def take(self, proposal: Proposal | Refused, by: str) -> Accepted:
        """Raises `Refused`. One that stands already is given back as it is."""
        new = self._accepted(check(proposal, self.places), by)
        if (id := new.records[0].id) in self._turned_down:
            raise Refused("a person has turned this down")
        if id not in self.accepted:
            self._ledger.admit(new.checked)
        return self.accepted.setdefault(id, new)

    def records(self, own: Sequence[Record] = ()) -> list[Record]:
        """With those of memtend's `own` fixes that leave the proposals' places alone."""
        found = {r.id: r for one in (*self._turned_down.values(), *self.accepted.values()) for r in one.records}
        free = (r for r in own if r.id not in found and self._ledger.changed.isdisjoint(_first_key(r)))
        return [*found.values(), *free]

    def reserve(self, survey: Survey) -> None:
        """A proposal's lines are not looked at again, and its evidence stays."""
        moves = (one.checked.targets[0] for one in self.accepted.values() if one.checked.proposal.action == "move")
        moved = {unit for target in moves for unit in target.units}
        for line in survey.lines if self.accepted else ():
            units = set(self.places.units_of(line))
            if not self._ledger.changed.isdisjoint(units):
                (survey.unread if moved.isdisjoint(units) else survey.spared).add(line)
        for part in (part for root in survey.roots if self.accepted for part in root.walk()):
            if not self._ledger.needed.isdisjoint(self.places.units_of(part)):
                survey.needed.update(part.statements[:1])  # a heading stays as long as one of its lines does

    def findings(self) -> Iterator[Finding]:
        for one, record in self._remarks("flag"):
            kept = tuple(Quote(r.id, r.text, r.place, r.at) for r in (record.fix.kept if record.fix else ()))
            quote, reason = Quote(record.id, record.text, record.place, None), record.fix.reason if record.fix else ""
            memory_id = self.memory_of[record.memory_id]
            yield Finding(one.checked.kind, "read", memory_id, quote, reason, kept, proposed_by=one.by)

    def notices(self) -> Iterator[Notice]:
        if lines := tuple(f"{record.place}: {record.fix.reason}" for _, record in self._remarks("keep") if record.fix):
            yield Notice("kept", "a model holds that these lines have to stay, so no doubtful fix is offered", lines)

    def _remarks(self, action: str) -> Iterator[tuple[Accepted, Record]]:
        return ((one, one.records[0]) for one in self.accepted.values() if one.checked.proposal.action == action)

    def _take_up(self, note: Note) -> None:
        stored = note.data[_PROPOSAL]
        targets, evidence = ([self.places.anchored(Anchor(*one)) for one in stored[side]] for side in ("at", "because"))
        cited = [Citation.model_validate(one) for one in stored["repository"]]
        outside = [self.places.in_repository(one, targets[0].text) for one in cited]
        proposal = Proposal.model_construct(
            action=stored["action"], targets=[], evidence=cited, reason=stored["reason"], wording=stored["wording"]
        )
        one = self._accepted(Checked(proposal, stored["kind"], targets, evidence, outside), stored["by"])
        fix = one.records[0].fix
        if fix and self.view(targets[0].owner).refused(PREFIX + fix.kind, note):
            self._turned_down[one.records[0].id] = one
        else:
            self._ledger.admit(one.checked)
            self.accepted[one.records[0].id] = one

    def _accepted(self, checked: Checked[Place], by: str) -> Accepted:
        doubt = self._doubt(checked) if checked.proposal.action == "retire" else ""
        reason = attributed(by, checked.proposal.reason, *checked.outside, doubt)
        records = records_of(self.places, checked, reason, certain=doubt is None)
        data = [{_PROPOSAL: _stored(checked, by)}, *[{}] * len(records)]
        cites = [id for passage in (*checked.targets, *checked.evidence) for id in passage.place.records]
        marked = [
            replace(record, fix=replace(record.fix, proposed_by=by, data=own | {CITES: cites}))
            for record, own in zip(records, data, strict=False)
            if record.fix
        ]
        return Accepted(checked, by, marked, doubt)

    def _doubt(self, checked: Checked[Place]) -> str | None:
        """None if the judge and every rule of the source would retire this one line for that one."""
        target = checked.targets[0]
        view, records = self.view(target.owner), self._mirrored[self.memory_of[target.owner]]
        ids = {record.id: note_id for note_id, record in records.items()}
        gone, kept = (
            [note for passage in side for id in passage.place.records if (note := view.memory.get(ids[id]))]
            for side in (checked.targets, checked.evidence)
        )
        if not (gone and kept):
            return agreement.UNCONFIRMED
        # The gate cannot try a fix against saved checks, so with any it waits.
        if len(target.place.parts) > 1 or len(kept) > 1 or checked.outside or view.memory.records("check"):
            against = objection(kept[0], gone[0]) if checked.kind == "duplicate" else None
            return against.reason if against else agreement.UNCONFIRMED
        change = retirement(checked.kind, gone[0], kept, "", self._session.context.now())
        return agreement.doubt(view, checked.kind, gone[0], kept) or doubt_about(change, view, records)


def _stored(checked: Checked[Place], by: str) -> dict[str, Any]:
    proposal = checked.proposal
    at, because = (
        [[file, shape, list(keys)] for file, shape, keys in (passage.place.anchor for passage in side)]
        for side in (checked.targets, checked.evidence)
    )
    cited = [one.model_dump() for one in proposal.evidence if one.id.startswith((IN_REPOSITORY, MISSING))]
    own = {"by": by, "action": proposal.action, "kind": checked.kind, "wording": proposal.wording}
    return own | {"reason": proposal.reason, "at": at, "because": because, "repository": cited}


def _first_key(record: Record) -> Sequence[Hashable]:
    """For a merge of entities, that of the one that goes."""
    return tuple(record.fix.planned["where"][:1]) if record.fix and record.fix.planned else ()
