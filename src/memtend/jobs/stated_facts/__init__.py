"""Adds what the user stated, and counts what they said again."""

from collections.abc import Generator, Iterator, Mapping
from datetime import datetime

from memtend.jobs.job import Job, View
from memtend.jobs.stated_facts.asking import proposed, windows
from memtend.jobs.stated_facts.placing import Placing
from memtend.language.speech.extract import stated
from memtend.language.speech.spans import is_joke_about_earlier
from memtend.records.change import Change
from memtend.records.conversation import Conversation, Message
from memtend.records.settings import Consolidation

NAME = "stated_facts"


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    """The patterns and the model each keep their own place in a conversation, so a failing model holds nothing up."""
    placing = Placing(view, now)
    fresh = [conversation for conversation in view.fresh_conversations() if not conversation.sealed]
    for conversation in fresh:
        read, asked = _places(view, conversation.id)
        if not view.room:
            view.defer(conversation.length - read)
        elif read < conversation.length:
            read = yield from _read(view, placing, conversation.id, read)
            view.mark(conversation.id, f"{read} {asked}")
    for conversation in fresh if view.models.background else ():
        yield from _ask(view, placing, conversation)


def capture(starts: Mapping[str, int]) -> Job:
    """Reads these conversations from these messages on. It leaves no mark: the cycle reads them again, and finds
    whatever a failure left out."""

    def read_new(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
        placing = Placing(view, now, reviewed=False)
        for conversation_id, start in starts.items():
            yield from _read(view, placing, conversation_id, start)

    return Job(NAME, read_new)


def last_reading(conversation_id: str) -> Job:
    """Reads all that no cycle has, because the transcript is about to go."""

    def read_rest(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
        yield from _read(view, Placing(view, now), conversation_id, _places(view, conversation_id)[0])

    return Job(NAME, read_rest, limit=lambda settings: 2**62)


def holds_something(message: Message) -> bool:
    """Routing: most turns hold neither a value nor a note, and need no further work."""
    return message.role == "user" and bool(stated(message.text) or is_joke_about_earlier(message.text))


def _places(view: View, conversation_id: str) -> tuple[int, int]:
    read, asked = view.marks([conversation_id]).get(conversation_id, "0 0").split()
    return int(read), int(asked)


def _read(view: View, placing: Placing, conversation_id: str, start: int) -> Generator[Change, None, int]:
    """Returns where to go on. A fact's id follows from its message, so reading one twice adds nothing."""
    conversation = view.conversation(conversation_id, start)
    if conversation is None:
        return start
    for message in (message for message in conversation.messages if message.role == "user"):
        if is_joke_about_earlier(message.text):
            yield from placing.take_back(conversation_id, message)
        yield from placing.changes(conversation_id, message, stated(message.text, message.at, message.name))
        if not view.room:
            view.defer(conversation.length - message.index)
            return message.index
    return conversation.length


def _ask(view: View, placing: Placing, listed: Conversation) -> Iterator[Change]:
    read, asked = _places(view, listed.id)
    conversation = view.conversation(listed.id, asked) if asked < read else None
    if conversation is None:
        return
    for window in windows([m for m in conversation.messages if m.role == "user" and m.index < read]):
        facts = proposed(view, window) if view.room else None
        for message in window if facts else ():
            yield from placing.changes(listed.id, message, (facts or {}).get(message.index, []), proposed=True)
        if facts is None or not view.room:
            view.defer(not view.room)
            return
        view.mark(listed.id, f"{read} {window[-1].index + 1}")


STATED_FACTS = Job(NAME, plan, counter="consolidation", on_mirrors=False)
