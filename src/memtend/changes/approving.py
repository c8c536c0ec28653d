"""Applies approved changes so that the order of approvals does not matter.

A waiting change leans on notes that another may retire or pin: a copy on its survivor, an outdated note on its
successor. Had it been approved first, it would have applied, so the other's approval is no edit that stops it.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from memtend.changes.apply import Applier
from memtend.records import operations
from memtend.records.change import CONTENT, IN_EFFECT, Change, Edit

_REPLACING = (operations.MERGE, operations.SUPERSEDE, operations.RETIRE_ATTRIBUTE, operations.MERGE_ENTITIES)
_BEST_OF = ("importance", "weight", "confidence")  # a survivor takes the highest of its copies'


def approve_in(applier: Applier, waiting: Sequence[Change]) -> None:
    journal = applier.transaction.journal

    @cache
    def replacements(note_id: str) -> list[tuple[Change, Edit]]:
        """The plans' changes that would give this note a new version, and leave what it says."""
        plans = (c for c in journal.about(note_id, applier.memory.memory_id) if c.plan_id and c.operation in _REPLACING)
        edits = ((change, edit) for change in plans for edit in change.edits if edit.note_id == note_id)
        return [(change, edit) for change, edit in edits if edit.makes_version and CONTENT.isdisjoint(edit.after)]

    def refitted(edit: Edit) -> Edit:
        note = applier.notes.get(edit.note_id)
        if note is None or not edit.version or edit.retires or (edit.makes_version and note.status != "live"):
            return edit
        if note.version > edit.version:
            since = (applier.entries.get(c.change_id, c) for c, e in replacements(note.id) if e.version >= edit.version)
            edit = replace(edit, version=edit.version + sum(change.state in IN_EFFECT for change in since))
        raised = (name for name in _BEST_OF if name in edit.after)
        held = {n: getattr(note, n) for n in raised if edit.before[n] < getattr(note, n) < edit.after[n]}
        return replace(edit, before={**edit.before, **held})

    # Those approved together may build on each other, and what a survivor inherits can follow at any time.
    together = {change.change_id for change in waiting}
    failed = {
        needed.change_id
        for needed in journal.by_ids(i for change in waiting for i in change.depends_on if i not in together)
        if needed.state not in IN_EFFECT and (needed.state, needed.operation) != ("waiting", operations.MERGE)
    }
    for change in waiting:
        edits = tuple(map(refitted, change.edits)) if change.operation in _REPLACING else change.edits
        applier.apply(replace(change, edits=edits), failed)
