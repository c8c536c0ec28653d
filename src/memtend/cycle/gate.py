"""The gate: a change that makes recall worse waits for review, and the rest of the cycle applies."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memtend.checks.checking import ask, saved
from memtend.context import Context
from memtend.cycle.survivors import lost_sight_of
from memtend.drafts.draft import Draft
from memtend.records import operations
from memtend.records.change import Change, keep
from memtend.records.check import Check

# Nothing that a person could decide: vectors follow from the text, and a purge concerns what is already gone.
_UNGATED = (*operations.ON_VECTORS, operations.PURGE)


def hold_harmful(context: Context, draft: Draft) -> None:
    """Called between planning and the commit or preview. It edits the draft's changes, and what the draft shows."""
    if not draft.settings.memory_consolidation.gate or all(c.waits or c.operation in _UNGATED for c in draft.changes):
        return
    if lost := lost_sight_of(draft):
        why = "held: its words would no longer find the note that replaces it"
        _hold(draft, {change.change_id: _held(change, why) for change in lost})
    if checks := saved(draft.memory):
        search = _Search(draft, checks)
        while culprits := search.culprits():
            _hold(draft, culprits)


def _held(change: Change, why: str) -> Change:
    return replace(change, waits=True, approver=None, reason=f"{change.reason}; {why}")


def _hold(draft: Draft, held: dict[str, Change]) -> None:
    """What builds on a held change is skipped; the next cycle plans it again."""
    without = _Without()
    for i, change in enumerate(draft.changes):
        if change.change_id in held:
            draft.changes[i] = held[change.change_id]
            without.add(change)
        elif change.state != "skipped" and (cause := without.cause(change)):
            detail, depends_on = "it builds on a change that was held", (*change.depends_on, cause)
            draft.changes[i] = replace(change, state="skipped", waits=False, detail=detail, depends_on=depends_on)
            without.add(change)
    draft.show(draft.rewound().extended(_applying(draft)))


def _applying(draft: Draft) -> list[Change]:
    return [change for change in draft.changes if not change.waits and change.state != "skipped"]


class _Without:
    """Changes that are left out, and so take others with them."""

    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._planned_on: dict[str, str] = {}
        self._added: dict[str, str] = {}

    def add(self, change: Change) -> None:
        self._ids.add(change.change_id)
        self._planned_on |= dict.fromkeys(change.targets, change.change_id)
        self._added |= {edit.note_id: change.change_id for edit in change.edits if "text" in edit.after}

    def cause(self, change: Change) -> str | None:
        """It depends on one of them, needs its text, or would edit a note so that it could not be approved."""
        causes = [change_id for change_id in change.depends_on if change_id in self._ids]
        causes += [self._added.get(edit.note_id, "") for edit in change.edits]
        causes += [self._planned_on.get(e.note_id, "") for e in change.edits if e.makes_version and not change.waits]
        return next(filter(None, causes), None)


class _Search:
    """Finds the changes that break checks by halving, so that one among thousands costs a few replays."""

    def __init__(self, draft: Draft, checks: Sequence[Check]) -> None:
        self._draft, self._checks = draft, checks
        self._start = draft.rewound()
        self._known: dict[str, set[str]] = {}

    def culprits(self) -> dict[str, Change]:
        broken = list(self._broken(self._draft, self._checks))
        if not broken:
            return {}
        self._watched, self._without = broken, _Without()
        self._found: list[tuple[Change, Check]] = []
        end = self._admit(self._start, _applying(self._draft))
        # A change may only have looked harmful because what makes up for it came later.
        guilty = [(change, check) for change, check in self._found if self._still_breaks(end, change)]
        return {change.change_id: self._blamed(change, check) for change, check in guilty or self._found[:1]}

    def _admit(self, state: Draft, changes: list[Change]) -> Draft:
        """`state` with those of the changes that break none of the watched checks."""
        taken = []
        for change in changes:
            if self._without.cause(change):
                self._without.add(change)
            else:
                taken.append(change)
        trial = state.extended(taken)
        check = next(self._broken(trial, self._watched), None)
        if check is None or all(change.operation in _UNGATED for change in taken):
            self._excuse(trial, [check] if check else [])
            return trial
        if len(taken) == 1:
            self._found.append((taken[0], check))
            self._without.add(taken[0])
            return state
        middle = len(taken) // 2
        return self._admit(self._admit(state, taken[:middle]), taken[middle:])

    def _excuse(self, state: Draft, broken: Sequence[Check]) -> None:
        """What a change that cannot be held has broken is no later change's fault."""
        for check in self._watched if broken else ():
            self._known[check.id] = self._excused(check) | _faults(state, check)

    def _still_breaks(self, end: Draft, change: Change) -> bool:
        if len(self._found) == 1 or any(edit.objection(end.memory.get(edit.note_id)) for edit in change.edits):
            return True
        return any(self._broken(end.extended([change]), self._watched))

    def _broken(self, state: Draft, checks: Sequence[Check]) -> Iterator[Check]:
        """A check that failed before is broken only by a further fault."""
        return (check for check in checks if (faults := _faults(state, check)) and faults - self._excused(check))

    def _excused(self, check: Check) -> set[str]:
        if check.id not in self._known:
            self._known[check.id] = _faults(self._start, check) if check.id in self._start.memory.position else set()
        return self._known[check.id]

    def _blamed(self, change: Change, check: Check) -> Change:
        """With the check as one of its records, the report quotes it, and removing the check frees the change."""
        row = self._draft.memory.notes[self._draft.memory.position[check.id]]
        edits = change.edits if check.id in change.targets else (*change.edits, keep(row))
        return _held(replace(change, edits=edits, targets=()), f"held: it breaks the check {check.id}")


def _faults(state: Draft, check: Check) -> set[str]:
    result = ask(state, check)
    return {*result.missing, *result.unwanted}
