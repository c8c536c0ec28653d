"""A change as a person reviews it: old beside new, and the words it rests on."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from memtend.agent import MemAgent
from memtend.language.secrets import masked_data
from memtend.records import operations
from memtend.records.change import IN_EFFECT, Change, keep
from memtend.records.description import Part, Role, parts_of
from memtend.records.note import Note, Source
from memtend.tending.fixing import MASK_SECRET, PREFIX
from memtend.tending.previews import Landing
from memtend.tending.source import PLANNED_FIX
from memtend.web.flagged import subjects
from memtend.web.marking import Span, differences

Tone = Literal["old", "new", "plain"]
_MOST_TEXT = 2_000
_MOST_BESIDE = 3
_MOST_BELOW = 8
_MOST_QUOTES = 2
_RETIRED_AS = {"merged": "Duplicate", "superseded": "Outdated"}
_FIXED_AS = {"fit": "Moves to a linked file", "merge": "Merged away", "merge_copy": "Merged away"}
_PLACE = re.compile(r"^.+?:\d+(?:-\d+)?(?:; |$)")
_QUOTED_LINE = re.compile(r':\d+(?:-\d+)? (?=")')
_LABELS: dict[Role, tuple[str, Tone]] = {
    "retires": ("Goes", "old"),
    "purges": ("Purged", "old"),
    "was": ("Before", "old"),
    "becomes": ("After", "new"),
    "adds": ("New", "new"),
    "restores": ("Live again", "new"),
    "succeeds": ("Stays", "new"),
    "flag": ("Flag", "plain"),
}
_NO_UNDO = {
    *operations.ON_VECTORS,
    *(operations.PURGE, operations.ERASE, operations.SEAL, operations.UNDO, operations.REOPEN),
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
    landing: Landing | None = None
    """For a change to a mirror that waits."""

    @property
    def can_reopen(self) -> bool:
        return can_reopen(self.change)

    @property
    def can_undo(self) -> bool:
        return can_undo(self.change)

    @property
    def evidence(self) -> str:
        """The change's own, unless it only repeats a quote that the card shows."""
        quoted = (f'said in {s.conversation_id}: "{s.quote}"' for version in self.beside for s in version.sources)
        return "" if self.change.evidence in quoted else evidence_of(self.change)


def can_undo(change: Change) -> bool:
    return change.state in IN_EFFECT and bool(change.edits) and change.operation not in _NO_UNDO


def can_reopen(change: Change) -> bool:
    return change.state == "rejected" and bool(change.edits)


def evidence_of(change: Change) -> str:
    """A fix's has the line numbers of its planning, which each approval moves. While it waits they are left out."""
    if change.state != "waiting" or not change.operation.startswith(PREFIX):
        return change.evidence
    return _QUOTED_LINE.sub(": ", _PLACE.sub("", change.evidence))


def cards(agent: MemAgent, changes: Sequence[Change]) -> list[Card]:
    shown = _MOST_BESIDE + _MOST_BELOW
    stored = look_up(agent, ((c.memory_id or "", edit.note_id) for c in changes for edit in c.edits[:shown]))
    landings = agent.browse.landings([change for change in changes if change.state == "waiting"])
    flagged = subjects(agent, [row for rows in stored.values() for row in rows.values() if row.form == "flag"])
    plain = (_with_subject(_card(change, shown, stored[change.memory_id or ""]), flagged) for change in changes)
    return [replace(card, landing=landings.get(card.change.change_id)) for card in plain]


def _with_subject(card: Card, flagged: Mapping[str, Note]) -> Card:
    """A change that closes a flag holds only the flag."""
    change = card.change
    if len(change.edits) != 1 or not (note := masked_data(flagged.get(change.edits[0].note_id))):
        return card
    version = _version(Part("keeps", keep(note), note.text), note)
    beside = [replace(version, spans=[(version.text, False)]), *card.beside]
    return replace(card, change=replace(change, evidence=""), beside=beside)


def look_up(agent: MemAgent, wanted: Iterable[tuple[str, str]]) -> Mapping[str, dict[str, Note]]:
    """Records by memory and id."""
    ids: dict[str, list[str]] = defaultdict(list)
    for memory_id, record_id in wanted:
        ids[memory_id].append(record_id)
    return defaultdict(dict, {memory_id: agent.browse.by_ids(memory_id, some) for memory_id, some in ids.items()})


def _card(change: Change, shown: int, stored: Mapping[str, Note]) -> Card:
    change = masked_data(change)  # before the texts are cut into spans
    parts = parts_of(replace(change, edits=change.edits[:shown]))
    versions = [_version(part, stored.get(part.edit.note_id)) for part in parts]
    versions = [side for version in versions for side in _as_edit(version, change.operation)]
    ranked = sorted(versions, key=lambda version: ("old", "new", "plain").index(version.tone))
    width = min(_MOST_BESIDE, max(sum(version.tone != "plain" for version in ranked), 1))
    width = 2 if len(ranked) == 2 else width
    beside, below = [replace(v, spans=[(v.text, False)]) for v in ranked[:width]], ranked[width:]
    old = next((place for place, version in enumerate(beside) if version.tone == "old"), None)
    new = next((place for place, version in enumerate(beside) if version.tone == "new"), None)
    if old is not None and new is not None:
        for place, spans in zip((old, new), differences(beside[old].text, beside[new].text), strict=True):
            beside[place] = replace(beside[place], spans=spans)
    return Card(change, beside, below, len(change.edits[shown:]))


def _as_edit(version: Version, operation: str) -> list[Version]:
    """A fix is made by retiring the note that offers it. What a person decides on is the edit to the file."""
    if not (version.stored and version.stored.offers_a_fix):
        return [version]
    planned, lines = version.stored.data.get(PLANNED_FIX, {}), replace(version, stored=None)
    if version.tone != "old":
        return [replace(lines, label="Fix")]
    if operation == MASK_SECRET:
        return [replace(lines, label="After", tone="new")]
    after, archive = "\n".join(planned.get("new", ())).strip(), planned.get("archive")
    label = f"Moves to {archive}" if archive else "Before" if after else _FIXED_AS.get(planned.get("action"), "Goes")
    return [
        replace(lines, label=label),
        *[replace(lines, label="After", tone="new", text=after)] * bool(after and not archive),
    ]


def _version(part: Part, stored: Note | None) -> Version:
    edit, text = part.edit, part.text
    sources = edit.after.get("sources", ()) if edit.version == 0 else stored.sources if stored else ()
    own = sorted((source for source in sources if not source.via), key=lambda source: not source.quote)
    label, tone = _LABELS.get(part.role, (stored.form.replace("_", " ").capitalize() if stored else "Note", "plain"))
    label = _RETIRED_AS.get(edit.after.get("status", ""), label)
    cut = text if len(text) <= _MOST_TEXT else f"{text[:_MOST_TEXT]}… ({len(text):,} characters in all)"
    faded = part.role == "keeps" and "weight" in edit.after
    weight = f"weight {edit.before['weight']:.2g} → {edit.after['weight']:.2g}" if faded else ""
    return Version(label, tone, cut, edit.at, None if part.role == "flag" else stored, own[:_MOST_QUOTES], weight)
