"""Which notes still need a check. A confirmation holds for good; anything else, until its evidence changes."""

from collections.abc import Sequence

from memtend.jobs.job import View
from memtend.jobs.verify.checking import CONFIRMED, UNREADABLE, Checker, Result, is_summary
from memtend.records.index import digest
from memtend.records.note import Note

_JOB = "verify"


class Progress:
    def __init__(self, view: View, checker: Checker, notes: Sequence[Note]) -> None:
        self._view, self._checker = view, checker
        marks = view.marks([note.id for note in notes], job=_JOB)
        due = (n for n in notes if marks.get(n.id) != _confirmation(n) and marks.get(n.id) != self._evidence(n))
        # Those of one conversation together, so that it is read once; the order is otherwise that of arrival.
        by_source: dict[str, list[Note]] = {}
        for note in due:
            by_source.setdefault(note.sources[0].conversation_id if note.sources else "", []).append(note)
        self.due = [note for group in by_source.values() for note in group]

    def done(self, note: Note, result: Result) -> None:
        lasting = result == CONFIRMED and not is_summary(note)
        self._view.mark(note.id, _confirmation(note) if lasting else self._evidence(note))
        self._view.count("confirmed", result == CONFIRMED)
        self._view.count("uncheckable", result == UNREADABLE)

    def _evidence(self, note: Note) -> str:
        models = self._view.models
        talks = (self._checker.outline(source.conversation_id) for source in note.sources)
        sources = [source and source.status for source in map(self._view.memory.get, note.derived_from)]
        helpers = [model and model.name for model in (models.embedder, models.judge, self._checker.model)]
        return digest(
            note.text, note.version, *(talk and (talk.length, talk.sealed) for talk in talks), *sources, *helpers
        )


def _confirmation(note: Note) -> str:
    return digest("confirmed", note.text)
