"""Notes of several claims: which claim of one note could stand in for each claim of the other."""

from collections.abc import Iterator
from typing import NamedTuple

from memtend.jobs.merge.candidates import Group
from memtend.language.claims import Claim, is_heading
from memtend.language.duplicates import Fit, fit, fit_by_facts, worth_judging
from memtend.language.paragraph import Paragraph
from memtend.language.updates import find_update, statement_of
from memtend.language.vetoes import differs_in_negation
from memtend.records.note import Note

_LEAST_WORDS = 4


class Cover(NamedTuple):
    kept: Claim
    retired: Claim
    fit: Fit


def covers(group: Group, survivor: Note, copy: Note) -> list[Cover] | None:
    """A claim of `survivor` for every claim of `copy`, if the words allow that."""
    kept, retired = group.paragraph(survivor), group.paragraph(copy)
    if len(retired.claims) == 1 and not _says_something(retired.claims[0]):
        return None
    found = []
    for cover in counterparts(kept, retired):
        if cover is None:
            return None
        found.append(cover)
    steps = [c.kept.place for c in found if group.kind != "semantic" or c.retired.is_step or c.kept.is_step]
    return found if steps == sorted(steps) and all(close_enough(group, cover) for cover in found) else None


def counterparts(kept: Paragraph, retired: Paragraph) -> Iterator[Cover | None]:
    """For each claim of `retired`, the best that `kept` has for it."""
    previous: int | None = -1
    for i, claim in enumerate(retired.claims):
        options = [j for j in kept.like(claim, after=previous) if _same_context(kept, j, retired, i, previous)]
        fitness, previous = max(
            ((_fit(kept.claims[j], claim), j) for j in options), key=lambda option: option[0], default=(Fit.NONE, None)
        )
        if previous is None or fitness <= Fit.DOUBTFUL:
            previous = None
        yield None if previous is None else Cover(kept.claims[previous], claim, fitness)


def close_enough(group: Group, cover: Cover) -> bool:
    """In meaning: close enough to be put to the judge, or with the judge off, to do without it."""
    kept, retired, fitness = cover
    if fitness is Fit.SAME:
        return True
    if group.view.models.judge:
        contained = retired.reading.stems <= kept.reading.stems
        return contained or worth_judging(kept.reading, retired.reading, group.claim_cosine(kept, retired))
    if find_update(statement_of(retired), statement_of(kept)) or differs_in_negation(kept.reading, retired.reading):
        return False
    return group.claim_cosine(kept, retired) > group.policy.merge_similarity


def _says_something(claim: Claim) -> bool:
    """A word or a label that also stands in a paragraph may mean something else there."""
    stated = any(fact.clause.verb and fact.clause.rest for fact in claim.facts)
    return (stated or len(claim.reading.stems) >= _LEAST_WORDS) and not is_heading(claim.text)


def _same_context(kept: Paragraph, j: int, retired: Paragraph, i: int, previous: int | None) -> bool:
    """`previous` is the counterpart of the claim before `i`."""
    mine, theirs = kept.claims[j], retired.claims[i]
    in_step = previous is not None and j - previous == 1
    if mine.under != theirs.under or ((mine.leans or theirs.leans) and not in_step) or mine.elsewhere(theirs):
        return False
    return not kept.taken_back(j) or retired.taken_back(i)


def _fit(kept: Claim, retired: Claim) -> Fit:
    if kept.wording == retired.wording:
        return Fit.SAME
    if kept.text.casefold() == retired.text.casefold() or not (kept.reading.readable and retired.reading.readable):
        return Fit.NONE
    if not worth_judging(kept.reading, retired.reading, cosine=1):
        return Fit.NONE
    fitness = fit(kept.reading, retired.reading)
    return fit_by_facts(fitness, kept.facts, retired.facts)
