"""Does a retired note's text still find the note that replaces it? The gate asks this even with no checks."""

from typing import NamedTuple

from memtend.drafts.draft import Draft
from memtend.language.terms import query_terms, terms
from memtend.records.change import Change
from memtend.records.note import Note

_HITS = 10
_PLAINLY_ALIKE = 0.9
_UNRELATED = 0.4


class _Retirement(NamedTuple):
    likeness: float
    change: Change
    retired: Note
    successor: Note


def lost_sight_of(draft: Draft) -> list[Change]:
    """Only the pairs that are least alike are searched for, so thousands of merges cost no more than a few."""
    doubtful = sorted((r for r in _retirements(draft) if r.likeness < _PLAINLY_ALIKE), key=lambda r: r.likeness)
    copies: list[_Retirement] = []
    updates: list[_Retirement] = []
    for probe in doubtful[: draft.settings.memory_consolidation.gate_probes]:
        (copies if draft.memory.survivor(probe.retired) is probe.successor else updates).append(probe)
    return [r.change for r in (*_lost_copies(draft, copies), *_not_found(draft, updates, through_retired=True))]


def _retirements(draft: Draft) -> list[_Retirement]:
    memory, found = draft.memory, []
    ends: dict[str, Note | None] = {}
    for change in (change for change in draft.changes if not change.waits):
        for edit in (edit for edit in change.edits if edit.version and edit.after.get("replaced_by")):
            retired = memory.get(edit.note_id)
            successor = retired and retired.form == "note" and memory.successor(retired, ends)
            if retired and successor and successor.status == "live" and successor is not retired:
                one, other = memory.position[retired.id], memory.position[edit.after["replaced_by"]]
                repeat = memory.stamps[one].keys[:1] == memory.stamps[other].keys[:1]
                likeness = 1 if repeat else float(memory.vectors[one] @ memory.vectors[other])
                found.append(_Retirement(likeness, change, retired, successor))
    return found


def _lost_copies(draft: Draft, copies: list[_Retirement]) -> list[_Retirement]:
    """Recall leads from a retired note to its successor, whatever that says. A copy's survivor has to say the same."""
    lost: list[_Retirement] = []
    unsure: list[_Retirement] = []
    for copy in copies:
        own = set(query_terms(copy.retired.text)) - {"user"}
        shared = own.intersection(terms(copy.successor.text))
        if shared != own:
            (lost if not shared and copy.likeness < _UNRELATED else unsure).append(copy)
    return lost + _not_found(draft, unsure, through_retired=False)


def _not_found(draft: Draft, retirements: list[_Retirement], *, through_retired: bool) -> list[_Retirement]:
    if draft.memory.facts["live"].sum() <= _HITS:
        return []
    answers = draft.search_like([r.retired for r in retirements], _HITS, through_retired=through_retired)
    return [r for r, hits in zip(retirements, answers, strict=True) if all(hit.id != r.successor.id for hit in hits)]
