"""Saving checks, and asking them of a memory or of a draft. A check never counts as a recall."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import reduce

import numpy as np

from memtend.changes.acting import act
from memtend.context import Context
from memtend.drafts.view import MemoryView
from memtend.errors import InputError, NotFoundError
from memtend.jobs.job import Job, View
from memtend.language.terms import query_terms
from memtend.records.change import Change, retire
from memtend.records.check import MAX_CHECKS, Check, CheckResult
from memtend.records.note import RECALLED, Hit, Note
from memtend.records.plain import new_id
from memtend.records.settings import Consolidation
from memtend.records.snapshot import Snapshot
from memtend.store.store import Transaction

REMOVE_CHECK = "remove_check"
_TELLING = 3  # a phrase that no more notes than this hold is those notes' own words


def saved(memory: Snapshot) -> list[Check]:
    return [Check.of(row) for row in memory.records("check") if row.status == "live"]


def ask(view: MemoryView, check: Check) -> CheckResult:
    [hits] = view.search_like([view.memory.notes[view.memory.position[check.id]]], check.k)
    wanted = _matches(view.memory, hits, check.expect, check.answer)
    missing = tuple(item for item, found in wanted if not found)
    unwanted = tuple(item for item, found in _matches(view.memory, hits, check.forbid, check.forbid_answer) if found)
    relevant = {note_id for _, found in wanted for note_id in found}
    return CheckResult(check, not (missing or unwanted), missing, unwanted, tuple(h.id for h in hits), len(relevant))


def ask_all(view: MemoryView) -> list[CheckResult]:
    return [ask(view, check) for check in saved(view.memory)]


def _matches(
    memory: Snapshot, hits: Sequence[Hit], ids: Iterable[str], phrases: Iterable[str]
) -> list[tuple[str, list[str]]]:
    """Each id and phrase with the hits that answer to it."""

    def standing_for(note_id: str) -> list[str]:
        survivor = (note := memory.get(note_id)) and memory.survivor(note)
        return [hit.id for hit in hits if survivor and hit.id == survivor.id]

    by_phrase = [(phrase, [hit.id for hit in hits if contains(hit.text, phrase)]) for phrase in phrases]
    return [(note_id, standing_for(note_id)) for note_id in ids] + by_phrase


def contains(text: str, phrase: str) -> bool:
    """As whole words, whatever the case and spacing: "York" is not in "Yorkshire", nor "5" in "5.5"."""
    text, phrase = (
        " ".join(unicodedata.normalize("NFKC", t).casefold().replace("’", "'").split()) for t in (text, phrase)
    )
    phrase = phrase.rstrip(".") or phrase  # an answer that was typed as a sentence
    before = r"(?<!\d[.,](?=\d))(?<![a-z\d\u00df-\u052f])" if re.match(r"[a-z\d\u00df-\u052f]", phrase) else ""
    after = r"(?![a-z\d\u00df-\u052f]|(?<=\d)[.,]\d)" if re.match(r"[a-z\d\u00df-\u052f]", phrase[-1:]) else ""
    return phrase in text and bool(re.search(before + re.escape(phrase) + after, text))


def save(context: Context, checks: Sequence[Check]) -> list[tuple[Check, bool]]:
    """Each check as it is stored, and whether it is new. Either all are saved or, after an error, none."""
    by_memory: dict[str, list[Check]] = defaultdict(list)
    for check in checks:
        by_memory[check.memory_id].append(check)
    stored: dict[Check, Check] = {}
    rows: list[Note] = []
    for memory_id, wanted in by_memory.items():
        with context.cache.open(memory_id) as (memory, transaction):
            known = {check.model_copy(update={"id": ""}): check for check in saved(memory)}
            new = {check: check.model_copy(update={"id": new_id("check")}) for check in wanted if check not in known}
            if len(known) + len(new) > MAX_CHECKS:
                raise InputError(f"a memory can have at most {MAX_CHECKS:,} checks")
            rows += [check.row(context.now(), _told_of(memory, transaction, check)) for check in new.values()]
            stored |= known | new
    vectors = context.embed([row.text for row in rows])
    with context.store.write() as transaction:
        for memory_id in dict.fromkeys(row.memory_id for row in rows):
            mine = [row for row in rows if row.memory_id == memory_id]
            transaction.memory(memory_id).add(mine)
            context.put_vectors(transaction.memory(memory_id), mine, vectors)
    added = {row.id: True for row in rows}
    return [(stored[check], added.pop(stored[check].id, False)) for check in checks]


def _told_of(memory: Snapshot, transaction: Transaction, check: Check) -> tuple[str, ...]:
    found = [*check.expect, *check.forbid]
    for note_id in found:
        if not (note := memory.get(note_id)) or note.form not in RECALLED:
            raise NotFoundError(
                f"memory {check.memory_id!r} has no note {note_id!r}; to check for words, give them as the answer"
            )
    for phrase in (*check.answer, *check.forbid_answer) if len(memory) else ():
        if keys := [transaction.notes_with(memory.key, term) for term in query_terms(phrase)]:
            holders = memory.at(memory.places_of(reduce(np.intersect1d, keys)))
            ids = [note.id for note in holders if note.status != "merged" and contains(note.text, phrase)]
            found += ids if len(ids) <= _TELLING else ()
    return tuple(dict.fromkeys(found))


def remove(context: Context, check_id: str, memory_id: str | None, by: str | None) -> Check:
    with context.store.read() as transaction:
        row = next(transaction.notes(memory_id, "live", form="check", note_id=check_id), None)
    if row is None:
        raise NotFoundError(f"agent {context.store.agent_id!r} has no check {check_id!r}")

    def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
        yield retire(REMOVE_CHECK, row, "archived", "it was removed", now)

    act(context, row.memory_id, Job("checks", plan), by=by)
    with context.store.write(row.memory_id) as transaction:
        transaction.memory(row.memory_id).stir()
    return Check.of(row)
