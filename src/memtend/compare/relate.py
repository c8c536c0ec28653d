"""The one place that decides whether a note repeats, covers or ends another."""

from collections.abc import Sequence

from memtend.compare.by_claims import relate_by_claims
from memtend.compare.judged import can_judge
from memtend.compare.questions import OutOfBudgetError, Questions
from memtend.compare.relation import Relation, Said


def relate(pairs: Sequence[tuple[Said, Said]], questions: Questions) -> list[Relation | None]:
    """For each (older, newer). None is past the judge's budget."""
    if questions.weigh:  # in one batch; the few further questions follow one by one
        questions.weigh([(new.for_judge, old.for_judge) for old, new in pairs if can_judge(old, new, questions)])
    return [_within_budget(older, newer, questions) for older, newer in pairs]


def _within_budget(older: Said, newer: Said, questions: Questions) -> Relation | None:
    try:
        return relate_by_claims(older, newer, questions)
    except OutOfBudgetError:
        return None
