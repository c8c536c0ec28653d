"""The values that have been replaced, and the notes and skills that still rely on them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice
from typing import Self

from memtend.jobs.flagging import FLAG_NOTE, flags_about, raising
from memtend.jobs.job import View
from memtend.language import leftovers
from memtend.language.leftovers import OldValue
from memtend.records.change import Change
from memtend.records.entity import Assertion, family
from memtend.records.flag import STALE
from memtend.records.note import CONVERSATION_SUMMARY, TOOL_OUTPUT, Note
from memtend.records.settings import Consolidation
from memtend.records.skills import FLAG_SKILL
from memtend.records.snapshot import Ends


@dataclass(frozen=True)
class Replacement:
    old: Note
    new: Note
    """What stands for it today."""
    value: OldValue

    @classmethod
    def all_of(cls, view: View, superseded: Iterable[Note]) -> list[Self]:
        ends: Ends = {}
        pairs = ((old, view.memory.successor(old, ends)) for old in superseded if old.status == "superseded")
        return [cls(old, new, value) for old, new in pairs if new for value in _old_values(view, old, new)]

    @property
    def finding(self) -> str:
        return f"it still says {self.value.written_in(self.old.text)!r}; "

    @property
    def detail(self) -> str:
        return f"{self.finding}now: {self.new.text[:200]}"

    @property
    def spellings(self) -> list[str]:
        written = self.value.written_in(self.old.text)
        return list(dict.fromkeys([written, written.replace(",", "")]))

    def concerns(self, note: Note) -> bool:
        """An episode or a tool's output records its own time, and so does a note dated after the change."""
        of_its_time = note.kind == "episodic" or note.category in (TOOL_OUTPUT, CONVERSATION_SUMMARY)
        later = note.form == "note" and note.at and self.old.valid_until and note.at > self.old.valid_until
        return not (of_its_time or later or note.id == self.new.id or self.old.id in note.derived_from)


def flag_leftovers(
    view: View,
    replacements: Sequence[Replacement],
    notes: Sequence[Note],
    settings: Consolidation,
    now: datetime,
    *,
    whole_memory: bool = False,
) -> Iterator[Change]:
    """Searches `notes`, and with `whole_memory` also every live note that the keyword index points to."""
    texts = [(note, leftovers.searchable(note.text)) for note in notes] if replacements else []
    if whole_memory:
        view.look_up(text for r in replacements for text in (*r.spellings, *r.value.owner_words))
    for replacement in replacements:
        value, probe = replacement.value, replacement.value.probe
        given = [note for note, text in texts if probe in text]
        spellings = replacement.spellings if whole_memory else []
        found = _concerned(view, replacement, given, spellings)
        suspects = list(islice(found, settings.common_value_notes + 1))
        widespread = len(suspects) > settings.common_value_notes
        if widespread and value.owner:  # only a note that names the owner counts, and few do
            owned = [note for note in given if any(stem[:4] in note.text.lower() for stem in value.owner)]
            phrases = [f"{spelling} {word}" for spelling in spellings for word in sorted(value.owner_words)]
            suspects, found = [], _concerned(view, replacement, owned, phrases)
        for note in (*suspects, *found):
            if leftovers.mentions(note.text, value, widespread=widespread) and not _is_flagged(view, note, replacement):
                operation = FLAG_SKILL if note.form == "skill" else FLAG_NOTE
                causes = (replacement.old.id, replacement.new.id)
                yield from raising(view, note, STALE, replacement.detail, now, operation=operation, causes=causes)


def _is_flagged(view: View, note: Note, replacement: Replacement) -> bool:
    """A value that came back and was replaced again is still one leftover."""
    standing = (flag for flag in flags_about(view, note) if flag.status == "live")
    return any(flag.data.get("detail", "").startswith(replacement.finding) for flag in standing)


def _concerned(view: View, replacement: Replacement, given: list[Note], phrases: list[str]) -> Iterator[Note]:
    seen = set()
    for note in chain(given, chain.from_iterable(map(view.holding, phrases))):
        if note.id not in seen and replacement.concerns(note):
            seen.add(note.id)
            yield note


def _old_values(view: View, old: Note, new: Note) -> list[OldValue]:
    before, after = Assertion.of(old), Assertion.of(new)
    if not (before and after and old.about):
        return leftovers.of_texts(old.text, new.text)
    if before.denied or not isinstance(before.value, str | int | float) or isinstance(before.value, bool):
        return []
    entity = view.memory.get(old.about)
    members = [entity, *family(entity.id, view.memory.about)[0]] if entity else []
    names = [name for member in members for name in (member.data["name"], *member.data.get("aliases", ()))]
    return leftovers.of_attribute(str(before.value), "" if after.denied else str(after.value), names, before.attribute)
