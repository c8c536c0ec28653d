"""What follows the prefix in a turn's prompt."""

from collections.abc import Sequence
from itertools import dropwhile

from memtend.models.tasks import numbered
from memtend.records.conversation import Message
from memtend.records.note import Hit, Note
from memtend.records.skills import Skill

HISTORY_MESSAGES = 200
_HISTORY_CHARACTERS = 100_000
_NOTE_CHARACTERS = 2_000


def turn_context(skills: Sequence[Skill], summary: Note | None, hits: Sequence[Hit]) -> str:
    sections = [skill.text for skill in skills]
    if summary:
        sections.append(numbered("Earlier in this conversation", [summary.text]))
    if recalled := [_dated(hit) for hit in hits if not summary or hit.id != summary.id]:
        sections.append(numbered("Recalled from memory", recalled))
    return "\n\n".join(sections)


def recent(messages: Sequence[Message], message: str) -> list[Message]:
    """As many of the last as fit, from a user's turn on. An unanswered try of the same message is left out."""
    if messages and (messages[-1].role, messages[-1].text) == ("user", message):
        messages = messages[:-1]
    size, start = 0, len(messages)
    while start and (size := size + len(messages[start - 1].text)) <= _HISTORY_CHARACTERS:
        start -= 1
    return list(dropwhile(lambda said: said.role != "user", messages[start:]))


def _dated(hit: Hit) -> str:
    text = hit.text if len(hit.text) <= _NOTE_CHARACTERS else hit.text[:_NOTE_CHARACTERS] + "…"
    if hit.from_message:
        return (
            f"[{hit.note.when:%Y-%m-%d}, the user's words] {text}" if hit.note.dated else f"[the user's words] {text}"
        )
    return f"[{hit.note.when:%Y-%m-%d}] {text}" if hit.note.dated and hit.note.form == "note" else text
