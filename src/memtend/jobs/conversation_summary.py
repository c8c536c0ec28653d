"""Conversation compaction: one note that stands for the older part of a long conversation, or for a sealed one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial

from memtend.jobs.job import Job, View
from memtend.jobs.stated_facts.listening import sorts
from memtend.language.speech.extract import LASTS
from memtend.language.speech.summary import condense, lines_of, without_echoes, without_quotes
from memtend.language.speech.voice import Sentence
from memtend.records.change import LIVE, Change, add, update
from memtend.records.conversation import Conversation, Message
from memtend.records.index import digest
from memtend.records.note import CONVERSATION_SUMMARY, Note, Source
from memtend.records.settings import Consolidation

NAME = "conversation_compaction"
SUMMARIZE_CONVERSATION = "summarize_conversation"
_BATCH = 100  # messages condensed at a time


def summary_id(memory_id: str, conversation_id: str) -> str:
    return f"note-{digest(memory_id, 'summary', conversation_id)}"


def is_due(grown: Conversation, settings: Consolidation) -> bool:
    """Once for every `conversation_keep_recent` messages, so that each message is read once."""
    after, step = settings.conversation_compact_after, settings.conversation_keep_recent
    before = grown.length - len(grown.messages)
    return 0 < after <= grown.length and (before - after) // step != (grown.length - after) // step


def compaction(conversation_ids: Iterable[str]) -> Job:
    def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
        for conversation_id in conversation_ids:
            known = view.memory.get(summary_id(view.memory_id, conversation_id))
            if known and known.status != "live":  # a person took it away
                continue
            conversation = view.conversation(conversation_id, known.data["through"] if known else 0)
            older = conversation.messages[: -settings.conversation_keep_recent] if conversation else ()
            if conversation and older:
                lines = _condensed(view, conversation, known.text.split("\n")[1:] if known else [], older, _is_no_fact)
                yield _change(view, conversation, older[-1], lines, now)

    return Job(NAME, plan)


def final_summary(conversation_id: str) -> Job:
    def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
        conversation = view.conversation(conversation_id)
        if conversation is None or not conversation.messages:
            return
        lines = _condensed(view, conversation, [], conversation.messages, lambda message, sentence: True)
        yield _change(view, conversation, conversation.messages[-1], lines, now)

    return Job(NAME, plan)


def _is_no_fact(message: Message, sentence: Sentence) -> bool:
    """Those are notes of their own, which a correction replaces. A copy here would outlive it."""
    return message.role != "user" or sentence.sort["lasting"] < LASTS


def _condensed(
    view: View,
    conversation: Conversation,
    lines: list[str],
    messages: Sequence[Message],
    keep: Callable[[Message, Sentence], bool],
) -> list[str]:
    rows = view.memory.at(view.memory.places_said_in(conversation.id))
    gone = [row for row in rows if (view.memory.survivor(row) or row).status != "live" and row.sources[0].quote]
    outdated = [row.sources[0].quote or "" for row in gone]
    withdrawn = [row.sources[0].quote or "" for row in gone if row.status == "suppressed"]
    for start in range(0, len(messages), _BATCH):
        new = "\n".join(["", *lines_of(messages[start : start + _BATCH], keep, partial(sorts, view))])
        holding = without_echoes(without_quotes(new, outdated), withdrawn).split("\n")[1:]
        lines = condense([*lines, *holding], view.settings.memory_consolidation.conversation_summary_characters)
    return lines


def _change(view: View, conversation: Conversation, last: Message, lines: list[str], now: datetime) -> Change:
    day = f" on {last.at:%Y-%m-%d}" if last.at else ""
    text = "\n".join([f"From the conversation {conversation.id}, up to message {last.index + 1}{day}:", *lines])
    note = Note(
        summary_id(view.memory_id, conversation.id),
        view.memory_id,
        text,
        now,
        "episodic",
        CONVERSATION_SUMMARY,
        at=last.at,
        imported=last.at is None,
        sources=(Source(conversation.id),),
        trust="inferred",
        data={"through": last.index + 1},
    )
    known = view.memory.get(note.id)
    revived = LIVE if known and known.status != "live" else {}
    edit = update(known, text=text, at=note.at, data=note.data, **revived) if known else add(note)
    return Change(SUMMARIZE_CONVERSATION, f"it stands for {last.index + 1} messages", (edit,))
