"""What a change does to each record. Reports, the terminal, the desk and tend's findings all render this."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from memtend.records.operations import PURGE

if TYPE_CHECKING:
    from memtend.records.change import Change, Edit

Role = Literal["retires", "purges", "was", "becomes", "adds", "restores", "succeeds", "keeps", "flag"]
_SIGNS = {"retires": "-", "purges": "-", "was": "-", "becomes": "+", "adds": "+", "restores": "+", "flag": "?"}
_FLAG_KEY = re.compile(r"\S+ (flag-[0-9a-f]{16})")
# A caller's id can be any word, so it is known by its place in the sentences that name records.
_RECORD_NAMED = re.compile(r"^.+?(?= was | is |, which )|(?<=would replace ).+?(?=, is )|(?<=breaks the check )\S+")
_OWN_ID = re.compile(r"[a-z]+-[0-9a-f]{12,}")
_ENTRY_NAMED = re.compile(r"(\S+) change-[0-9a-f]{12,}$")


class Part(NamedTuple):
    role: Role
    edit: "Edit"
    text: str

    @property
    def sign(self) -> str:
        """As in a diff."""
        return _SIGNS.get(self.role, "=")

    def describe(self, width: int = 300) -> str:
        verb = "adds" if self.edit.version == 0 else "keeps" if self.role == "succeeds" else self.role
        return f"{verb} {self.edit.note_id} {quoted(self.text, width)}"


def quoted(text: str, width: int = 120) -> str:
    """On one line. Mask credentials first: one that is cut in two is no longer found."""
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= width else f'"{text[: width - 1]}…"'


def in_words(sentence: str, change: "Change") -> str:
    """A change's reason or detail for a person. It is stored with ids, which outlast an erasure and suit a program."""

    def record(named: re.Match[str]) -> str:
        for edit in (edit for edit in change.edits if edit.note_id == named[0]):
            return "the flag" if _is_flag(edit) else quoted(edit.text)
        return "a note" if named[0] in change.targets or _OWN_ID.fullmatch(named[0]) else named[0]

    return _RECORD_NAMED.sub(record, _ENTRY_NAMED.sub(lambda entry: entry[1].replace("_", " "), sentence))


def standing(change: "Change") -> str:
    """Its state, and the people who brought it there."""
    approver = f" by {change.approver}" if change.approver else ""
    if change.state != "undone":
        return change.state.replace("_", " ") + approver
    who = f" by {change.undone_by}" if change.undone_by else ""
    when = f" on {change.undone_at:%Y-%m-%d %H:%M} UTC" if change.undone_at else ""
    return f"{'approved' if change.plan_id else 'applied'}{approver}, undone{who}{when}"


def parts_of(change: "Change") -> list[Part]:
    """A flag is left out beside its note, since the change's reason says what it is."""
    successors = {edit.after.get("replaced_by") for edit in change.edits}
    parts = [part for edit in change.edits for part in _parts(edit, change.operation, successors)]
    return [part for part in parts if part.role != "flag"] or parts


def _parts(edit: "Edit", operation: str, successors: set[str | None]) -> Iterator[Part]:
    if _is_flag(edit):
        yield Part("flag", edit, edit.after.get("data", {}).get("detail", edit.text))
    elif edit.retires:  # also a value that is stored only as history
        yield Part("retires", edit, edit.text)
    elif edit.version == 0:
        yield Part("adds", edit, edit.text)
    elif "text" in edit.after:
        yield from (Part("was", edit, edit.before["text"]), Part("becomes", edit, edit.after["text"]))
    elif edit.after.get("status") == "live":
        yield Part("restores", edit, edit.text)
    elif operation == PURGE:
        yield Part("purges", edit, edit.text)
    else:
        yield Part("succeeds" if edit.note_id in successors else "keeps", edit, edit.text)


def _is_flag(edit: "Edit") -> bool:
    """Only an edit that adds a record names its form. A flag's text is a key, which ends in the flag's own id."""
    key = _FLAG_KEY.fullmatch(edit.text)
    return bool(edit.after.get("form") == "flag" or (key and key[1] == edit.note_id))
