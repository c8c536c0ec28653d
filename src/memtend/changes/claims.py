"""Keeps an entity in step when a person corrects or restores a record that gives it a value."""

from dataclasses import replace

from memtend.changes.apply import Applier
from memtend.language.speech.held import held
from memtend.records.change import LIVE, Change, keep, retirement, update
from memtend.records.entity import RESTORED, Assertion, affected_entities, family
from memtend.records.note import Note


def restated(applier: Applier, old: Note, new: Note) -> Note:
    """The correction `new`, with the value that it gives in place of the one that `old` or a merged copy gave."""
    for said in (old, *applier.memory.claims_merged_into(old.id)):
        if (claim := Assertion.of(said)) and (corrected := _corrected(claim, old.text, new.text)):
            return replace(new, about=said.about, data=corrected.data)
    return new


def _corrected(claim: Assertion, old: str, new: str) -> Assertion | None:
    before, after = held(old), held(new)
    if before.claims or after.claims:
        found = sorted(after.claims, key=lambda said: said.attribute != claim.attribute)
        same_subject = found and after.subject == before.subject
        return Assertion(found[0].attribute, found[0].value, found[0].many, found[0].denied) if same_subject else None
    # An attribute that only a model could read: the correction has to be the same sentence around the value.
    start, value, end = old.rstrip(".").partition(str(claim.value))
    rest = new.rstrip(".").removeprefix(start).removesuffix(end)
    fits = value and start + rest + end == new.rstrip(".") and len(rest.split()) == len(value.split())
    return replace(claim, value=rest) if fits else None


def take_over(applier: Applier, note: Note, restoring: Change) -> Change:
    """A restored value is the present one. Values that exclude it join the history; a note is never retired for it."""
    if (claim := Assertion.of(note)) is None or note.status == "merged":
        return restoring
    owners = [row.id for row in affected_entities([replace(note, form="value")], applier.note)] or [note.about or ""]
    rows = (row for row in family(owners[-1], applier.memory.about)[1] if row.status == "live")
    rivals = [row for row in rows if (theirs := Assertion.of(row)) and claim.excludes(theirs)]
    if not rivals:
        return restoring
    now = applier.memory.time_said(applier.now)
    ended = retirement("superseded", "an earlier value was restored", restoring.change_id, now)
    ended |= {"replaced_by": note.id, "valid_until": now}
    edits = [update(row, **ended) if row.form == "value" else keep(row) for row in rivals]
    return replace(
        restoring, edits=(update(note, **LIVE, data={**note.data, RESTORED: now.isoformat()}), *edits), targets=()
    )
