"""An agent's tools, and the revisions that add to their descriptions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from memtend.records.index import digest
from memtend.records.note import Note
from memtend.records.plain import to_plain
from memtend.records.traces import Citation, Trace

REVISE_TOOL = "tool_revisions"


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str = ""
    """The host's own, which no revision changes."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """A JSON schema."""
    notes: tuple[str, ...] = ()
    """The texts of the applied revisions."""

    @property
    def id(self) -> str:
        return f"tool-{digest('tool', self.name)[:12]}"

    @property
    def full_description(self) -> str:
        return "\n\n".join(filter(None, (self.description, *self.notes)))

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self), full_description=self.full_description)


@dataclass(frozen=True, slots=True)
class ToolRevision:
    revision_id: str
    tool: str
    text: str
    """What it adds to the tool's description."""
    status: Literal["proposed", "applied"]
    calls: tuple[Citation, ...] = ()
    """The calls it rests on, less those whose conversation was erased."""
    plan_id: str | None = None

    @property
    def id(self) -> str:
        return self.revision_id

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self))


@dataclass(frozen=True, slots=True)
class ToolUsage:
    tool: str
    registered: bool
    offered: int
    """In how many conversations."""
    calls: int
    failures: int

    @property
    def flag(self) -> str | None:
        return None if self.calls else "offered and never called" if self.offered else "never offered"

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self), flag=self.flag)


@dataclass(frozen=True, slots=True)
class ToolReview:
    """Iterates over its revisions."""

    revisions: list[ToolRevision]
    """Those that wait, and those that this review applied."""
    flags: list[ToolUsage]
    tokens: int = 0
    errors: tuple[str, ...] = ()
    """Failures of the background model."""

    def __iter__(self) -> Iterator[ToolRevision]:
        return iter(self.revisions)

    def __len__(self) -> int:
        return len(self.revisions)

    def __getitem__(self, place: int) -> ToolRevision:
        return self.revisions[place]

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self), flags=[usage.to_dict() for usage in self.flags])


def usage(tools: Iterable[Tool] | None, traces: Sequence[Trace]) -> list[ToolUsage]:
    """Of the registered tools and of those in the log, by name."""
    known = {tool.name for tool in tools or ()}
    offered = Counter(name for trace in traces for name in {*trace.offered, *(call.tool for call in trace.calls)})
    calls = Counter(call.tool for trace in traces for call in trace.calls)
    failures = Counter(call.tool for trace in traces for call in trace.calls if call.outcome == "failed")
    return [ToolUsage(n, n in known, offered[n], calls[n], failures[n]) for n in sorted(known | offered.keys())]


def registered(records: Iterable[Note]) -> list[Tool] | None:
    """The tools among the agent's records, by name. None if it has never been told what its tools are."""
    known = [note for note in records if note.form == "tool"]
    tools = [Tool(**note.data) for note in known if note.status == "live"]
    return sorted(tools, key=lambda tool: tool.name) if known else None


def revised(tools: Iterable[Tool] | None, records: Iterable[Note]) -> list[Tool]:
    """The tools with the notes of the applied revisions among `records`. For None, the tools that have any."""
    notes: dict[str, list[str]] = defaultdict(list)
    for note in records:
        if note.form == "tool_revision" and note.status == "live":
            notes[note.data["tool"]].append(note.text)
    known = map(Tool, sorted(notes)) if tools is None else tools
    return [replace(tool, notes=tuple(notes[tool.name])) for tool in known]
