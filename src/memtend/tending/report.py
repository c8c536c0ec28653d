"""What an audit or a tend found, and what was done about it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from memtend.records.plain import to_plain
from memtend.records.run import PendingEntry
from memtend.tending.source import NOT_READ_IN_FULL, Notice

Kind = Literal[
    "duplicate",
    "outdated",
    "conflict",
    "junk",
    "unsupported",
    "flagged",
    "secret",
    "finished_task",
    "finished_log",
    "passing_state",
    "passed_plan",
    "dead_reference",
    "duplicate_entity",
    "index_overflow",
    "wording",
]
Action = Literal["certain", "review", "read", "written", "skipped"]
"""`--apply` does it; it waits for an approval; it is only for reading; it was written back; it was left."""

TITLES: dict[Kind, tuple[str, str]] = {
    "secret": ("Secrets", "it holds a credential"),
    "duplicate": ("Duplicates", "another note says all of it"),
    "outdated": ("Outdated", "a later note replaces it"),
    "conflict": ("Conflicts", "two notes seem to disagree"),
    "finished_task": ("Finished tasks", "a to-do or a blocker that is done"),
    "passed_plan": ("Passed plans", "its date has gone by"),
    "passing_state": ("Passing states", "true for an hour or a day"),
    "finished_log": ("Finished logs", "they move to a linked archive"),
    "dead_reference": ("Dead references", "a path, script or link that is gone"),
    "duplicate_entity": ("Twin entities", "two records of one thing"),
    "index_overflow": ("Over the limit", "the agent never loads the end"),
    "wording": ("Rewordings", "a model's wording of the same facts"),
    "junk": ("Junk", "a fragment, or a state that has passed"),
    "unsupported": ("Unsupported", "its transcript does not say it"),
    "flagged": ("Worth a look", "it may repeat an old value"),
}
_ALWAYS_SHOWN = ("secret", "duplicate", "outdated", "conflict", "junk")
_ALWAYS_COUNTED = ("duplicate", "outdated", "conflict", "junk", "unsupported", "flagged")


def tokens_in(text: str) -> int:
    """An estimate: four bytes to a token."""
    return -(-len(text.encode()) // 4)


@dataclass(frozen=True)
class Quote:
    id: str
    """The record's, in its source."""
    text: str
    place: str
    at: datetime | None

    @property
    def label(self) -> str:
        return "  ".join(filter(None, (f"{self.at:%Y-%m-%d}" if self.at else "", self.place)))


@dataclass(frozen=True)
class Finding:
    kind: Kind
    action: Action
    memory_id: str
    note: Quote
    reason: str
    kept: tuple[Quote, ...] = ()
    """The notes that stand in for it."""
    rewritten: str | None = None
    """What is left of it, if only a part goes."""
    tokens: int = 0
    change_id: str | None = None
    plan_id: str | None = None
    place: str = ""
    """In a file, `path:line` or `path:first-last`."""
    proposed_by: str | None = None
    """The model or client; None for memtend's own."""

    def __post_init__(self) -> None:
        in_a_graph = re.fullmatch(r"(?s)(.+?:\d+) .*", self.note.place)  # the entity's name follows
        object.__setattr__(self, "place", in_a_graph[1] if in_a_graph else self.note.place)


@dataclass(frozen=True)
class Loaded:
    """The tokens in the files that an agent loads at every start."""

    files: tuple[str, ...]
    before: int
    after: int
    """With every fix made."""

    @property
    def sentence(self) -> str:
        fewer = f", {self.after:,} after every fix ({1 - self.after / self.before:.0%} fewer)" * (
            self.after < self.before
        )
        names = ", ".join(self.files) if len(self.files) <= 3 else f"{len(self.files):,} files"
        return f"Loaded at every start ({names}): about {self.before:,} tokens{fewer}."


@dataclass(frozen=True)
class Group:
    """Findings that one approval settles."""

    plan_id: str
    summary: str
    tokens: int


def _saved(findings: list[Finding]) -> int:
    return sum(finding.tokens for finding in findings if finding.action != "skipped")


@dataclass
class Report:
    source: str
    notes: int = 0
    memories: int = 0
    tokens: int = 0
    """In all the notes; an estimate, like those of the findings."""
    checked: int = 0
    """The notes that have a transcript to be checked against."""
    findings: list[Finding] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    diff: str = ""
    """For files: the certain changes, as a unified diff."""
    review_diff: str = ""
    remaining: int = 0
    """Work past the cycle's limits. If there is any, the findings are incomplete."""
    errors: list[str] = field(default_factory=list)
    import_only: bool = False
    command: str | None = None
    """What would fix the findings."""
    applied: bool = False
    run_id: str | None = None
    restored: int = 0
    """Records brought back for an earlier undo."""
    pending: list[PendingEntry] = field(default_factory=list)
    undo: list[str] = field(default_factory=list)
    """The runs and plans that were written back, for `undo`."""
    loaded: Loaded | None = None
    accepted: int = 0
    """Findings that are left out, because a file lists them as known."""

    @property
    def counts(self) -> dict[Kind, int]:
        """Any kind can be looked up, though some are listed only if they were found."""
        found = Counter(finding.kind for finding in self.findings)
        return Counter({kind: found[kind] for kind in TITLES if found[kind] or kind in _ALWAYS_COUNTED})

    @property
    def tokens_saved(self) -> int:
        """By all the changes, those that need an approval included."""
        return _saved(self.findings)

    @property
    def share_saved(self) -> float:
        return self.tokens_saved / self.tokens if self.tokens else 0.0

    @property
    def changes(self) -> list[Finding]:
        """The findings that can still be fixed."""
        return self.of(None, "certain", "review")

    @property
    def size(self) -> str:
        memories = f" in {self.memories:,} memories" if self.memories > 1 else ""
        return f"{self.notes:,} {'note' if self.notes == 1 else 'notes'}{memories}, about {self.tokens:,} tokens"

    @property
    def saving(self) -> str:
        if not self.changes:
            in_part = any(notice.kind == NOT_READ_IN_FULL for notice in self.notices)
            return (
                "Not all of it could be read; the rest has nothing to remove."
                if in_part
                else "Found nothing to remove."
            )
        if not self.tokens_saved:
            return "Cleaning would save no tokens."
        share = f"{self.share_saved:.0%}" if self.share_saved >= 0.01 else "under 1%"
        return f"Cleaning would save about {self.tokens_saved:,} of {self.tokens:,} tokens ({share})."

    @property
    def split(self) -> str:
        actions: dict[Action, tuple[str, str]] = {
            "certain": ("change is certain", "changes are certain"),
            "review": ("needs your approval", "need your approval"),
            "read": ("note is for you to check", "notes are for you to check"),
        }
        parts = [f"{n:,} {words[n > 1]}" for action, words in actions.items() if (n := len(self.of(None, action)))]
        return "; ".join(parts) + "." * bool(parts)

    @property
    def warnings(self) -> list[str]:
        left = (
            f"This is incomplete: {self.remaining:,} pieces of work are past one cycle's limits. Each --apply goes on."
        )
        return [*self.errors, *[left] * bool(self.remaining and not self.errors)]

    @property
    def kinds(self) -> list[Kind]:
        """Secrets first, and then the largest saving."""
        return sorted(TITLES, key=lambda kind: (kind != "secret", -self.saved_by(kind), not self.counts[kind]))

    @property
    def groups(self) -> list[Group]:
        """The largest saving first."""
        plans = defaultdict(list)
        for finding in (finding for finding in self.of(None, "review") if finding.plan_id):
            plans[finding.plan_id or ""].append(finding)
        groups = []
        for plan_id, findings in plans.items():
            kinds = ", ".join(f"{number:,} {kind}" for kind, number in Counter(f.kind for f in findings).most_common())
            proposers = ", ".join(dict.fromkeys(filter(None, (finding.proposed_by for finding in findings))))
            saved, kinds = _saved(findings), kinds + f" proposed by {proposers}" * bool(proposers)
            groups.append(Group(plan_id, kinds + f", {saved:,} tokens" * (saved > 0), saved))
        return sorted(groups, key=lambda group: -group.tokens)

    def saved_by(self, kind: Kind) -> int:
        return _saved(self.of(kind))

    def rows(self) -> Iterator[tuple[Kind, int | None, str, str]]:
        """Each kind with its count, title and meaning. What could not be checked has no count, which is not 0."""
        for kind in self.kinds:
            title, meaning = TITLES[kind]
            if kind == "unsupported" and not self.checked:
                yield kind, None, title, "not checked: no note has a transcript"
            elif kind == "unsupported":
                yield kind, self.counts[kind], title, f"{meaning} ({self.checked:,} checked)"
            elif self.counts[kind] or kind in _ALWAYS_SHOWN:
                yield kind, self.counts[kind], title, meaning

    def of(self, kind: Kind | None = None, *actions: Action) -> list[Finding]:
        return [f for f in self.findings if kind in (None, f.kind) and (not actions or f.action in actions)]

    def examples(self, kind: Kind, limit: int) -> list[tuple[Finding, int]]:
        """Each with how many say the same, the largest saving first."""
        same = defaultdict(list)
        for finding in self.of(kind):
            same[finding.memory_id, finding.note.text, finding.action].append(finding)
        return [(group[0], len(group)) for group in sorted(same.values(), key=_saved, reverse=True)[:limit]]

    def to_dict(self) -> dict[str, Any]:
        return {
            "counts": self.counts,
            "tokens_saved": self.tokens_saved,
            "groups": to_plain(self.groups),
            **to_plain(self),
        }
