"""A change as a person reviews it: old beside new, and the words it rests on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from memtend.agent import MemAgent
from memtend.language.secrets import masked_data
from memtend.records import operations
from memtend.records.change import IN_EFFECT, Change, Edit
from memtend.records.note import Note, Source
from memtend.web.marking import Span, differences

Tone = Literal["old", "new", "plain"]
_MOST_TEXT = 2_000
_MOST_BESIDE = 3
_MOST_BELOW = 8
_MOST_QUOTES = 2
_RETIRED_AS = {"merged": "Duplicate", "superseded": "Outdated"}
_NO_UNDO = {
    *operations.ON_VECTORS,
    *(operations.PURGE, operations.ERASE, operations.SEAL, operations.UNDO),
    *(operations.APPROVE_RULE, operations.REVOKE_RULE),
}


@dataclass(frozen=True)
class Version:
    """One record's part in a change."""

    label: str
    tone: Tone
    text: str
    at: datetime | None
    stored: Note | None
    """The record as it stands now, if it exists."""
    sources: Sequence[Source]
    detail: str = ""
    spans: list[Span] = field(default_factory=list)


@dataclass(frozen=True)
class Card:
    change: Change
    beside: list[Version]
    below: list[Version]
    left_out: int

    @property
    def can_undo(self) -> bool:
        return can_undo(self.change)

    @property
    def evidence(self) -> str:
        """The change's own, unless it only repeats a quote that the card shows."""
        quoted = (f'said in {s.conversation_id}: "{s.quote}"' for version in self.beside for s in version.sources)
        return "" if self.change.evidence in quoted else self.change.evidence


def can_undo(change: Change) -> bool:
    return change.state in IN_EFFECT and bool(change.edits) and change.operation not in _NO_UNDO


def cards(agent: MemAgent, changes: Sequence[Change]) -> list[Card]:
    shown = _MOST_BESIDE + _MOST_BELOW
    stored = look_up(agent, ((c.memory_id or "", edit.note_id) for c in changes for edit in c.edits[:shown]))
    return [_card(change, change.edits[:shown], stored[change.memory_id or ""]) for change in changes]


def look_up(agent: MemAgent, wanted: Iterable[tuple[str, str]]) -> Mapping[str, dict[str, Note]]:
    """Records by memory and id."""
    ids: dict[str, list[str]] = defaultdict(list)
    for memory_id, record_id in wanted:
        ids[memory_id].append(record_id)
    return defaultdict(dict, {memory_id: agent.browse.by_ids(memory_id, some) for memory_id, some in ids.items()})


def _card(change: Change, edits: Sequence[Edit], stored: Mapping[str, Note]) -> Card:
    change, edits = masked_data((change, edits))  # before the texts are cut into spans
    successors = {edit.after.get("replaced_by") for edit in edits}
    versions = [v for edit in edits for v in _versions(change, edit, stored.get(edit.note_id), successors)]
    ranked = sorted(versions, key=lambda version: ("old", "new", "plain").index(version.tone))
    width = min(_MOST_BESIDE, max(sum(version.tone != "plain" for version in ranked), 1))
    width = 2 if len(ranked) == 2 else width
    beside, below = [replace(v, spans=[(v.text, False)]) for v in ranked[:width]], ranked[width:]
    old = next((place for place, version in enumerate(beside) if version.tone == "old"), None)
    new = next((place for place, version in enumerate(beside) if version.tone == "new"), None)
    if old is not None and new is not None:
        for place, spans in zip((old, new), differences(beside[old].text, beside[new].text), strict=True):
            beside[place] = replace(beside[place], spans=spans)
    return Card(change, beside, below, len(change.edits) - len(edits))


def _versions(change: Change, edit: Edit, stored: Note | None, successors: set[str | None]) -> list[Version]:
    sources = edit.after.get("sources", ()) if edit.version == 0 else stored.sources if stored else ()
    own = sorted((source for source in sources if not source.via), key=lambda source: not source.quote)

    def version(label: str, tone: Tone, text: str = edit.text, detail: str = "") -> Version:
        cut = text if len(text) <= _MOST_TEXT else f"{text[:_MOST_TEXT]}… ({len(text):,} characters in all)"
        return Version(label, tone, cut, edit.at, stored, own[:_MOST_QUOTES], detail)

    if (edit.after.get("form") or (stored and stored.form)) == "flag":
        # Its own text is only a key. Where the flagged note is shown, the change's reason says the rest.
        data = edit.after.get("data") or (stored.data if stored else {})
        return [] if len(change.edits) > 1 else [replace(version("Flag", "plain", data.get("detail", "")), stored=None)]
    if edit.retires:
        return [version(_RETIRED_AS.get(edit.after["status"], "Goes"), "old")]
    if edit.version == 0:
        return [version("New", "new")]
    if "text" in edit.after:
        return [version("Before", "old", edit.before["text"]), version("After", "new", edit.after["text"])]
    if edit.after.get("status") == "live":
        return [version("Live again", "new")]
    if change.operation == operations.PURGE:
        return [version("Purged", "old")]
    if edit.note_id in successors:
        return [version("Stays", "new")]
    weight = f"weight {edit.before['weight']:.2g} → {edit.after['weight']:.2g}" if "weight" in edit.after else ""
    return [version(stored.form.replace("_", " ").capitalize() if stored else "Note", "plain", detail=weight)]
