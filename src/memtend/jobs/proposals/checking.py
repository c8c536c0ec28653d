"""The checks that every proposal passes, whoever made it and whatever the memory is kept in."""

from collections.abc import Hashable, Set
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from memtend.jobs.proposals import wording
from memtend.records.proposal import Citation, Proposal, Refused, Rot

P = TypeVar("P")
IN_REPOSITORY, MISSING = "repo:", "missing:"

_LEAST_QUOTE = 10  # characters; fewer could stand anywhere
_IMPLIED: dict[str, Rot] = {"merge": "duplicate", "rewrite": "wording", "move": "finished_log", "keep": "conflict"}
# Only something else can show these. For the other kinds, a text's own words do.
_NEED_EVIDENCE = ("duplicate", "outdated", "conflict", "finished_task", "dead_reference", "duplicate_entity")
_NEVER_RETIRED = {"conflict": "flag", "wording": "rewrite", "finished_log": "move", "duplicate_entity": "merge"}


@dataclass(frozen=True)
class Passage(Generic[P]):
    id: str
    text: str
    """As the work showed it."""
    owner: str
    units: Set[Hashable]
    """Two passages overlap if they share one."""
    place: P


class Material(Protocol[P]):
    def passage(self, id: str) -> Passage[P]:
        """Raises `Refused` if it is not there, or not in that version."""

    def in_repository(self, citation: Citation, about: str) -> str:
        """Evidence on the text `about`, in words. Raises `Refused` if it does not hold."""


@dataclass(frozen=True)
class Checked(Generic[P]):
    proposal: Proposal
    kind: Rot
    targets: list[Passage[P]]
    evidence: list[Passage[P]]
    outside: list[str]
    """What the repository shows."""

    @property
    def edits(self) -> bool:
        return self.proposal.action not in ("flag", "keep")


@dataclass
class Ledger:
    """What earlier proposals would change or rest on, so that two cannot each remove the other's evidence."""

    changed: set[Hashable] = field(default_factory=set)
    gone: set[Hashable] = field(default_factory=set)
    needed: set[Hashable] = field(default_factory=set)

    def enter(self, action: str, targets: Set[Hashable], evidence: Set[Hashable]) -> None:
        if action == "flag":
            return
        if not self.changed.isdisjoint(targets):
            raise Refused("an earlier proposal already covers its target, or a part of it")
        removes = action not in ("move", "keep")  # what has moved can still be read
        if removes and not self.needed.isdisjoint(targets):
            raise Refused("an earlier proposal rests on its target, which therefore has to stay")
        if not self.gone.isdisjoint(evidence):
            raise Refused("an earlier proposal would remove its evidence; cite what stays")
        self.changed |= targets
        self.gone |= targets if removes else set()
        self.needed |= evidence

    def admit(self, checked: Checked[P]) -> None:
        targets, evidence = ({u for one in side for u in one.units} for side in (checked.targets, checked.evidence))
        self.enter(checked.proposal.action, targets, evidence)


def check(proposal: Proposal | Refused, material: Material[P]) -> Checked[P]:
    if isinstance(proposal, Refused):
        raise proposal
    kind = _kind(proposal)
    targets = [_quoted(citation, material) for citation in proposal.targets]
    inside = [one for one in proposal.evidence if not one.id.startswith((IN_REPOSITORY, MISSING))]
    cited = [_quoted(citation, material) for citation in inside]
    outside = [material.in_repository(one, targets[0].text) for one in proposal.evidence if one not in inside]
    if len({passage.owner for passage in (*targets, *cited)}) > 1:
        raise Refused("it cites notes of different users, which are never compared")
    own = [unit for target in targets for unit in target.units]
    if len(set(own)) < len(own):
        raise Refused("its targets overlap")
    evidence = [passage for passage in cited if passage.units.isdisjoint(own)]
    if proposal.action in ("retire", "flag") and kind in _NEED_EVIDENCE and not (evidence or outside):
        raise Refused(f"the kind {kind} needs evidence from outside the target")
    if proposal.wording and (fault := wording.fault([target.text for target in targets], proposal.wording)):
        raise Refused(fault)
    if proposal.action == "rewrite" and proposal.wording == targets[0].text:
        raise Refused("the wording is the same as before")
    return Checked(proposal, kind, targets, evidence, outside)


def require_quote(citation: Citation, text: str) -> None:
    """White space may differ, and nothing else."""
    quote, whole = " ".join((citation.quote or "").split()), " ".join(text.split())
    if not quote:
        raise Refused(f"{citation.id} needs a quote")
    if quote not in whole:
        raise Refused(f"the quote is not in {citation.id}")
    if len(quote) < _LEAST_QUOTE and quote not in (" ".join(line.split()) for line in text.splitlines()):
        raise Refused(f"the quote from {citation.id} is too short: give {_LEAST_QUOTE} characters or more, or a line")


def _quoted(citation: Citation, material: Material[P]) -> Passage[P]:
    passage = material.passage(citation.id)
    require_quote(citation, passage.text)
    return passage


def _kind(proposal: Proposal) -> Rot:
    action, several = proposal.action, len(proposal.targets) > 1
    if several != (action == "merge"):
        raise Refused(f"{action} takes one target" if several else "merge takes two targets or more")
    if action == "rewrite" and not proposal.wording:
        raise Refused("rewrite needs a wording")
    if proposal.wording and action not in ("merge", "rewrite"):
        raise Refused(f"{action} takes no wording")
    if proposal.to and action != "move":
        raise Refused(f"{action} takes no `to`")
    if not (kind := _IMPLIED.get(action) or proposal.kind):
        raise Refused(f"{action} needs a kind")
    if action == "retire" and kind in _NEVER_RETIRED:
        raise Refused(f"for the kind {kind}, the action is {_NEVER_RETIRED[kind]}")
    return kind


def attributed(by: str, reason: str, *doubts: str | None) -> str:
    return "; ".join([f"proposed by {by}: {' '.join(reason.split()).rstrip('.')}", *filter(None, doubts)])
