"""The judge was trained on whole sentences. What it only suspects of a document's fragments is mostly wrong."""

from collections.abc import Mapping

from memtend.jobs.job import View
from memtend.language.lexicon.public_words import public_words
from memtend.language.terms import query_terms
from memtend.records import operations
from memtend.records.change import Change
from memtend.records.note import Note
from memtend.tending.rot.wording import label_of, tells_of_change
from memtend.tending.source import Record
from memtend.tending.stores.markdown_meaning import names_its_subject

_FOLLOWS = 0.8  # by the judge's backbone, which errs in other places
_PLAINLY = 0.97  # where the words show nothing
_THE_USER = ("the", "user", "i", "my")
_HALF = 0.5  # of a line's words


def is_fragment(record: Record) -> bool:
    return record.terse or bool(record.under and not names_its_subject(record.text))


def is_worth_asking(change: Change, view: View, records: Mapping[str, Record]) -> bool:
    """Whether a change that would wait for a person has more than the judge's word for it."""
    gone, *kept = (note for edit in change.edits if edit.version and (note := view.memory.get(edit.note_id)))
    if not kept or not (is_fragment(records[gone.id]) or _only_seems_named(records[gone.id])):
        return True
    if change.operation == operations.MERGE:
        return _is_said_again(gone, kept[0], view)
    adjacent = _are_adjacent(records[gone.id], records.get(kept[0].id))
    return change.operation != operations.SUPERSEDE or _is_ended(gone, kept[0], view, adjacent=adjacent)


def _only_seems_named(record: Record) -> bool:
    """ "Words registered in the table" opens as "Oona registered" does."""
    first = record.text.split()[0].casefold()
    return bool(record.under) and first in public_words() and first not in _THE_USER


def _is_said_again(copy: Note, survivor: Note, view: View) -> bool:
    if (share := _share(copy, survivor)) == 1 or not view.models.judge:
        return True
    (verdict,) = view.judge([(survivor.text, copy.text)])
    return verdict is None or verdict.entails >= (_FOLLOWS if share >= _HALF else _PLAINLY)


def _is_ended(old: Note, new: Note, view: View, *, adjacent: bool) -> bool:
    one, other = label_of(old.text), label_of(new.text)
    if not (one <= other or other <= one):  # two entries of a glossary
        return False
    if tells_of_change(new.text) or (one and other) or (old.at and new.at and old.at != new.at):
        return True
    if (share := _share(old, new)) > _HALF or (share == _HALF and len(query_terms(old.text)) == 2):
        return True
    if adjacent:  # nobody takes a line back in the next one without saying so
        return False
    (relation,) = view.relate([(old, new)])
    odds = relation and relation.odds
    return not odds or odds.ends + odds.ended >= _PLAINLY


def _share(note: Note, other: Note) -> float:
    terms = set(query_terms(note.text))
    return len(terms.intersection(query_terms(other.text))) / len(terms) if terms else 1


def _are_adjacent(one: Record, other: Record | None) -> bool:
    file, _, line = one.place.rpartition(":")
    return bool(other and line.isdigit() and other.place in (f"{file}:{int(line) + step}" for step in (-1, 1)))
