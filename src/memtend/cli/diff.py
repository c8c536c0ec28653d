"""Changes as a diff: what goes, what stays, and why."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memtend.cli.output import count, say

if TYPE_CHECKING:
    from memtend.records.change import Change
    from memtend.records.note import Note
    from memtend.records.run import Outcome

_STATE_STYLE = {"applied": "green", "would_apply": "green", "waiting": "yellow", "would_wait": "yellow"}
_SIGN_STYLE = {"-": "red", "+": "green", "?": "yellow", "=": ""}
_MAX_TEXT = 600


def show_change(change: "Change") -> None:
    from memtend.language.secrets import masked_data
    from memtend.records.description import parts_of, standing

    change = masked_data(change)  # as a whole: its reason may quote a value without the words around it
    memory = "" if change.memory_id in (None, "default") else f"  in {change.memory_id}"
    say(
        (change.operation, "bold"),
        "  ",
        (standing(change), _STATE_STYLE.get(change.state, "magenta")),
        (f"  {change.change_id}{memory}", "dim"),
    )
    for part in parts_of(change):
        date = f"{part.edit.at:%Y-%m-%d}  " if part.edit.at else ""
        say((f"  {part.sign} {_shortened(part.text)}", _SIGN_STYLE[part.sign]), (f"  {date}{part.edit.note_id}", "dim"))
    if not change.edits and change.targets:
        say(("    " + ", ".join(change.targets[:5]) + (" …" if len(change.targets) > 5 else ""), "dim"))
    say(("    why: ", "dim"), change.why)


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}… ({len(text):,} characters)"


def show_changes(changes: Sequence["Change"]) -> None:
    for change in changes:
        show_change(change)
        say()


def show_note(note: "Note", lead: str = "") -> None:
    facts = [f"{note.at:%Y-%m-%d}" if note.at else "", note.id, "pinned" if note.pinned else ""]
    if note.form == "message":
        facts += [f"said in {source.conversation_id}" for source in note.sources[:1]]
    if note.status != "live":
        facts.append(note.status + (f" → {note.replaced_by}" if note.replaced_by else ""))
    say((lead, "cyan"), _shortened(note.text), ("  " + "  ".join(filter(None, facts)), "dim"))


def show_outcome(outcome: "Outcome", verb: str) -> None:
    show_changes(outcome.skipped)
    left = f"; {count(len(outcome.skipped), 'change')} left as shown above" if outcome.skipped else ""
    say(f"{verb} {count(len(outcome.done), 'change')}{left}." if outcome.done or left else "Nothing left to do.")
    for remark in outcome.remarks:
        say(remark)
