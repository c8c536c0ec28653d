"""What a person has rejected, undone or restored, and is not proposed again until its records change."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from memtend.records import operations
from memtend.records.note import TOOL_OUTPUT
from memtend.records.snapshot import Snapshot


class Refusals:
    """A person refuses a change to what a note says, so the refusal holds for its copies and its survivor too."""

    def __init__(self, stored: Mapping[tuple[str, str], int], memory: Snapshot) -> None:
        self._when: dict[str, dict[object, int]] = defaultdict(dict)
        for (note_id, operation), when in sorted(stored.items(), key=lambda item: item[1]):
            self._when[operation] |= {note_id: when, _wording(memory, note_id): when}

    def cover(self, memory: Snapshot, operation: str, ids: Sequence[str]) -> bool:
        if not (refused := self._when.get(operation)):
            return False
        said = list(ids)
        for note_id in said if operation != operations.MERGE else ():
            said += [copy.id for copy in memory.merged_into(note_id)]
        wordings = {_wording(memory, note_id) for note_id in said}
        repeats = operation == operations.MERGE and len(wordings) == 1  # only their ids tell such merges apart
        when = max(refused.get(key, 0) for key in (*said, *(() if repeats else wordings)))
        return bool(when) and all(memory.stamps[memory.position[i]].edited <= when for i in ids if i in memory.position)


def _wording(memory: Snapshot, note_id: str) -> object:
    """What its exact copies share. An event or a tool's output has none: the same words may be another one."""
    note = memory.get(note_id)
    if note is None or note.form != "note" or note.kind == "episodic" or note.category == TOOL_OUTPUT:
        return note_id
    return note.kind, note.category, memory.stamps[memory.position[note_id]].keys[:1] or note_id
