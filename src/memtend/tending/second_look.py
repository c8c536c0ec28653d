"""The judge was trained on whole sentences. What it only suspects of a document's fragments is mostly wrong."""

from collections.abc import Mapping

from memtend.jobs.job import View
from memtend.language.terms import query_terms
from memtend.records import operations
from memtend.records.change import Change
from memtend.records.note import Note
from memtend.tending.rot.wording import label_of, tells_of_change
from memtend.tending.source import Record
from memtend.tending.stores.markdown_meaning import names_its_subject

_FOLLOWS = 0.8  # by the judge's backbone, which errs in other places
_PLAINLY_ENDS = 0.97
_SAME_FRAME = 0.5  # the share of a line's words


def is_fragment(record: Record) -> bool:
    return record.terse or bool(record.under and not names_its_subject(record.text))


def is_worth_asking(change: Change, view: View, records: Mapping[str, Record]) -> bool:
    """Whether a change that would wait for a person has more than the judge's word for it."""
    gone, *kept = (note for edit in change.edits if edit.version and (note := view.memory.get(edit.note_id)))
    if not kept or not is_fragment(records[gone.id]):
        return True
    if change.operation == operations.MERGE:
        return _is_said_again(gone, kept[0], view)
    return change.operation != operations.SUPERSEDE or _is_ended(gone, kept[0], view)


def _is_said_again(copy: Note, survivor: Note, view: View) -> bool:
    if set(query_terms(copy.text)) <= set(query_terms(survivor.text)) or not view.models.judge:
        return True
    (verdict,) = view.judge([(survivor.text, copy.text)])
    return verdict is None or verdict.entails >= _FOLLOWS


def _is_ended(old: Note, new: Note, view: View) -> bool:
    labels = label_of(old.text), label_of(new.text)
    if all(labels) and labels[0].isdisjoint(labels[1]):  # two entries of a glossary
        return False
    terms = set(query_terms(old.text))
    if tells_of_change(new.text) or len(terms & set(query_terms(new.text))) >= _SAME_FRAME * len(terms):
        return True
    if all(labels) or (old.at and new.at and old.at != new.at):
        return True
    (relation,) = view.relate([(old, new)])
    odds = relation and relation.odds
    return not odds or odds.ends + odds.ended >= _PLAINLY_ENDS
