"""Proposals about notes, as changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from memtend.jobs.flagging import raising
from memtend.jobs.job import Job, View
from memtend.jobs.merge.folding import inheritance
from memtend.jobs.proposals import agreement
from memtend.jobs.proposals.checking import Checked, Ledger, Passage, attributed, check
from memtend.language import secrets
from memtend.records import operations
from memtend.records.change import Change, add, keep, retire, update
from memtend.records.entry import MAX_NAME
from memtend.records.index import digest
from memtend.records.note import CONVERSATION_SUMMARY, TOOL_OUTPUT, Note
from memtend.records.proposal import Citation, Fate, Proposal, Refused, Verdict, version_of
from memtend.records.settings import Consolidation

JOB = "proposals"
NOT_OFFERED = "a person has turned it down, another change waits on what it cites, or its store cannot take it"
_FATES: dict[str, Fate] = {
    "applied": "applied",
    "unwritten": "applied",
    "waiting": "waiting",
    "would_apply": "would_apply",
    "would_wait": "would_wait",
}


def id_of(note: Note) -> str:
    return f"{note.id}@{version_of(note.text, note.version)}"


@dataclass(frozen=True)
class _Notes:
    view: View

    def passage(self, id: str) -> Passage[Note]:
        if "@" not in id:
            raise Refused(f"{id} lacks its version: give the id as the work did")
        note = self.view.memory.get(id.rpartition("@")[0])
        if note is None or note.form != "note":
            raise Refused(f"this memory has no note {id}")
        if note.status != "live" or id_of(note) != id:
            raise Refused(f"{note.id} has changed since it was handed out; ask for the work again")
        return Passage(id, secrets.masked(note.text), note.memory_id, {note.id}, note)

    def in_repository(self, citation: Citation, about: str) -> str:
        raise Refused("only a memory that is kept in files has a repository")


@dataclass
class Submission:
    """One proposer's proposals, on their way through a cycle."""

    proposals: Sequence[Proposal | Refused]
    by: str
    hold: str | None = None
    """Why all of them wait, whatever the judge says."""
    _early: dict[int, Verdict] = field(default_factory=dict)
    _planned: dict[str, Verdict] = field(default_factory=dict)

    @property
    def job(self) -> Job:
        return Job(JOB, self.plan)

    def plan(self, view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
        ledger = Ledger()
        for number, proposal in enumerate(self.proposals, 1):
            try:
                checked = check(proposal, _Notes(view))
                change, doubt = _change(view, checked, self.by, self.hold, now)
                ledger.admit(checked)
            except Refused as refusal:
                view.count("refused_proposals")
                self._early[number] = Verdict(number, "refused", str(refusal))
                continue
            subject = checked.targets[0].place
            if same := next((c for c in view.waiting(subject) if _is_the_same(c, change)), None):
                self._early[number] = Verdict(number, "waiting", "it waits already", (same.change_id,), same.plan_id)
                continue
            self._planned[change.change_id] = Verdict(number, "waiting" if checked.edits else "noted", doubt or "")
            yield replace(change, proposed_by=self.by)

    def verdicts(self, journal: Sequence[Change]) -> list[Verdict]:
        found = dict(self._early)
        for change in journal:
            if planned := self._planned.get(change.change_id):
                fate = _FATES.get(change.state, "refused")
                fate = "noted" if planned.fate == "noted" and fate != "refused" else fate
                held = change.reason.rpartition("; ")[2] * change.waits  # by the gate, or by a source's limits
                detail = change.detail or planned.detail or held
                found[planned.number] = Verdict(planned.number, fate, detail, (change.change_id,), change.plan_id)
        return [found.get(n) or Verdict(n, "refused", NOT_OFFERED) for n in range(1, len(self.proposals) + 1)]


def _is_the_same(one: Change, other: Change) -> bool:
    standing = [[edit.note_id for edit in change.edits if edit.version][:2] for change in (one, other)]
    return one.operation == other.operation and standing[0] == standing[1]


def _change(view: View, checked: Checked[Note], by: str, hold: str | None, now: datetime) -> tuple[Change, str | None]:
    proposal, targets = checked.proposal, [passage.place for passage in checked.targets]
    evidence = [passage.place for passage in checked.evidence]
    quotes = "; ".join(f'"{" ".join((one.quote or "").split())}"' for one in proposal.evidence)
    if proposal.action == "keep":
        raise Refused("only a person turns down what waits on a note; flag it instead")
    if proposal.action == "flag":
        detail, causes = attributed(by, proposal.reason, quotes), [note.id for note in evidence]
        for change in raising(view, targets[0], checked.kind, detail, now, causes=causes):
            return change, None
        raise Refused("it has this flag already, or a person has dismissed it")
    if protected := next((note for note in targets if note.pinned or note.trust == "host"), None):
        raise Refused(f"{protected.id} is pinned or set by the host, so only a person may change it")
    doubt: str | None = "only a person approves a new wording" if proposal.wording else "only a person approves a move"
    if proposal.action == "retire":
        doubt = hold or agreement.doubt(view, checked.kind, targets[0], evidence)
    reason = attributed(by, proposal.reason, doubt)
    if proposal.action == "retire":
        change = retirement(checked.kind, targets[0], evidence, reason, now)
    elif proposal.action == "move":
        change = _move(targets[0], proposal.to, reason)
    else:
        change = _rewording(targets, proposal.wording, reason, now)
    if view.refused(change.operation, *targets):
        raise Refused("a person has turned this down")
    rests_on = (keep(note) for note in {note.id: note for note in evidence}.values() if note.id not in change.targets)
    return replace(change, edits=(*change.edits, *rests_on), targets=(), evidence=quotes, waits=bool(doubt)), doubt


def retirement(kind: str, note: Note, evidence: Sequence[Note], reason: str, now: datetime) -> Change:
    if not evidence or kind not in ("duplicate", "outdated", "finished_task"):
        return retire(operations.SUPPRESS, note, "suppressed", reason, now)
    other = evidence[0]
    if kind == "duplicate":
        return retire(operations.MERGE, note, "merged", reason, now, inheritance(other, note), replaced_by=other.id)
    since = max(note.when, other.when)
    return retire(
        operations.SUPERSEDE, note, "superseded", reason, now, keep(other), replaced_by=other.id, valid_until=since
    )


def _move(note: Note, category: str | None, reason: str) -> Change:
    if not category or category == note.category or len(category) > MAX_NAME:
        raise Refused("a note's move needs `to`, the name of another category")
    if category in (TOOL_OUTPUT, CONVERSATION_SUMMARY):
        raise Refused(f"the category {category} has rules of its own, and takes no other notes")
    return Change(operations.MOVE, f"{reason}; to the category {category}", (update(note, category=category),))


def _rewording(notes: Sequence[Note], wording: str | None, reason: str, now: datetime) -> Change:
    """The notes become copies of a new one, which takes over their sources and counts."""
    if not wording:
        raise Refused("merge needs a wording; if one of the notes says it all, retire the others as duplicates")
    if len({(note.kind, note.category, note.trust, note.kind == "episodic" and note.at) for note in notes}) > 1:
        raise Refused("notes of different kinds, categories or trust are not merged, nor events of different times")
    ids = tuple(note.id for note in notes)
    new = replace(
        max(notes, key=lambda note: note.when),
        id=f"note-{digest(*map(id_of, notes), wording)[:12]}",  # the same in a dry run and in the real one
        text=wording,
        version=1,
        derived_from=ids,
        sources=tuple(replace(source, via=source.via or note.id) for note in notes for source in note.sources),
        metadata={key: value for note in notes for key, value in note.metadata.items()},
        mentions=sum(note.mentions for note in notes),
        importance=max(note.importance for note in notes),
    )
    first = retire(operations.REWORD, notes[0], "merged", reason, now, replaced_by=new.id)
    others = (update(note, **first.edits[0].after) for note in notes[1:])
    return replace(first, edits=(*first.edits, *others, add(new)), targets=())
