"""Changes as a diff: what goes, what stays, and why."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memtend.cli.output import count, say

if TYPE_CHECKING:
    from memtend.records.change import Change, Edit
    from memtend.records.note import Note
    from memtend.records.run import Outcome

_STATE_STYLE = {"applied": "green", "would_apply": "green", "waiting": "yellow", "would_wait": "yellow"}
_MAX_TEXT = 600


def show_change(change: "Change") -> None:
    from memtend.language.secrets import masked_data

    change = masked_data(change)  # as a whole: its reason may quote a value without the words around it
    state = change.state.replace("_", " ") + (f" by {change.approver}" if change.approver else "")
    memory = "" if change.memory_id in (None, "default") else f"  in {change.memory_id}"
    say(
        (change.operation, "bold"),
        "  ",
        (state, _STATE_STYLE.get(change.state, "magenta")),
        (f"  {change.change_id}{memory}", "dim"),
    )
    for edit in change.shown:
        _show_edit(edit)
    if not change.edits and change.targets:
        say(("    " + ", ".join(change.targets[:5]) + (" …" if len(change.targets) > 5 else ""), "dim"))
    why = change.reason + (f" ({change.evidence})" if change.evidence else "")
    say(("    why: ", "dim"), "; ".join(filter(None, (why, change.detail))))


def _show_edit(edit: "Edit") -> None:
    def line(sign: str, text: str, style: str) -> None:
        date = f"{edit.at:%Y-%m-%d}  " if edit.at else ""
        say((f"  {sign} {_shortened(text)}", style), (f"  {date}{edit.note_id}", "dim"))

    if edit.version == 0 or (edit.after.get("status") == "live"):
        line("+", edit.text, "green")
    elif "text" in edit.after:
        line("-", edit.before["text"], "red")
        line("+", edit.after["text"], "green")
    else:
        line(*(("-", edit.text, "red") if edit.retires else ("=", edit.text, "")))


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}… ({len(text):,} characters)"


def show_changes(changes: Sequence["Change"]) -> None:
    for change in changes:
        show_change(change)
        say()


def show_note(note: "Note", lead: str = "") -> None:
    facts = [f"{note.at:%Y-%m-%d}" if note.at else "", note.id, "pinned" if note.pinned else ""]
    if note.status != "live":
        facts.append(note.status + (f" → {note.replaced_by}" if note.replaced_by else ""))
    say((lead, "cyan"), _shortened(note.text), ("  " + "  ".join(filter(None, facts)), "dim"))


def show_outcome(outcome: "Outcome", verb: str) -> None:
    show_changes(outcome.skipped)
    left = f"; {count(len(outcome.skipped), 'change')} left as shown above" if outcome.skipped else ""
    say(f"{verb} {count(len(outcome.done), 'change')}{left}." if outcome.done or left else "Nothing left to do.")
    for remark in outcome.remarks:
        say(remark)
