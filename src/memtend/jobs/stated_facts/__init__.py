"""Adds what the user stated, counts what they said again, and keeps the rest of their words findable."""

from collections.abc import Generator, Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from memtend.jobs.job import Job, View
from memtend.jobs.stated_facts.asking import proposed, windows
from memtend.jobs.stated_facts.listening import LOOK_BACK, listen
from memtend.jobs.stated_facts.placing import Placing
from memtend.jobs.stated_facts.withdrawing import forget, take_back
from memtend.language.speech.voice import NO_FRAME, Frame, Voice
from memtend.records.change import Change
from memtend.records.conversation import Conversation
from memtend.records.settings import Consolidation

NAME = "stated_facts"
_MOST_MESSAGES = 5_000  # in one cycle; most make no change, so the limit on changes does not bound them
_ALL_READ = "memtend:messages"  # marks a memory whose conversations from before messages were recalled are read again


class Place(NamedTuple):
    """The classifier and the model each keep their own place in a conversation, so a failing model holds nothing up."""

    read: int = 0
    asked: int = 0
    frame: Frame = NO_FRAME

    @classmethod
    def of(cls, view: View, conversation_id: str) -> "Place":
        read, asked, *frame = map(int, view.marks([conversation_id]).get(conversation_id, "0 0").split())
        return cls(read, asked, Frame(*map(Voice, frame))) if frame else cls(asked=asked)  # an earlier release's

    def mark(self, view: View, conversation_id: str) -> None:
        view.mark(conversation_id, " ".join(str(int(number)) for number in (self.read, self.asked, *self.frame)))


def plan(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
    placing, left, all_read = Placing(view, now), _MOST_MESSAGES, bool(view.marks([_ALL_READ]))
    fresh = [conversation for conversation in view.fresh_conversations(every=not all_read) if not conversation.sealed]
    unread = 0
    for conversation in fresh:
        start = read = Place.of(view, conversation.id).read
        if view.room and left > 0 and start < conversation.length:
            read = yield from _read(view, placing, conversation.id, now, left)
        left, unread = left - (read - start), unread + conversation.length - read
    view.defer(unread)
    if fresh and not (all_read or unread):
        view.mark(_ALL_READ, "1")
    for conversation in fresh if view.models.background else ():
        yield from _ask(view, placing, conversation)


def capture(conversation_ids: Iterable[str]) -> Job:
    """Reads what is new in these conversations. If it fails, their places stay, and the cycle reads on from there."""

    def read_new(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
        placing = Placing(view, now, reviewed=False)
        for conversation_id in conversation_ids:
            yield from _read(view, placing, conversation_id, now)

    return Job(NAME, read_new)


def last_reading(conversation_id: str) -> Job:
    """Reads all that is still unread, because the transcript is about to go."""

    def read_rest(view: View, settings: Consolidation, now: datetime) -> Iterator[Change]:
        yield from _read(view, Placing(view, now), conversation_id, now)

    return Job(NAME, read_rest, limit=lambda settings: 2**62)


def _read(
    view: View, placing: Placing, conversation_id: str, now: datetime, most: int | None = None
) -> Generator[Change, None, int]:
    """Returns where to go on. A row's id follows from its message, so reading one twice adds nothing."""
    place = Place.of(view, conversation_id)
    conversation = view.conversation(conversation_id, max(place.read - LOOK_BACK, 0))
    if conversation is None or not conversation.messages:
        return place.read
    messages = [m for m in conversation.messages if most is None or m.index < place.read + most]
    read = messages[-1].index + 1
    for message, heard in listen(view, messages, place.read, place.frame):
        if how := heard.voiced.takes_back:
            before = messages[: message.index - messages[0].index][-LOOK_BACK:]
            own = [m for m in before if m.role == "user" and m.name == message.name]
            for earlier, reach in zip(own[::-1], (how, "perhaps"), strict=False):
                gave_a_note = any(row.form == "note" for row in view.memory.said_in(conversation_id, earlier.index))
                yield from take_back(view, conversation_id, earlier, reach, now)
                if gave_a_note:
                    break
        yield from placing.changes(conversation_id, message, heard.facts, heard.speaker)
        placing.keep(conversation_id, message, heard.rest, heard.speaker)
        for request in heard.voiced.forgetting:
            yield from forget(view, conversation_id, message, request, heard.speaker, now)
        if not view.room:
            read = message.index
            break
        place = place._replace(frame=heard.voiced.frame)
    place._replace(read=read).mark(view, conversation_id)
    return read


def _ask(view: View, placing: Placing, listed: Conversation) -> Iterator[Change]:
    place = Place.of(view, listed.id)
    conversation = view.conversation(listed.id, place.asked) if place.asked < place.read else None
    if conversation is None:
        return
    said = [m for m in conversation.messages if m.role == "user" and m.index < place.read]
    # A message that left no live row was not the user's word, or has been withdrawn.
    standing = [m for m in said if any(row.status == "live" for row in view.memory.said_in(listed.id, m.index))]
    for window in windows(standing):
        facts = proposed(view, listed.id, window) if view.room else None
        for message in window if facts else ():
            yield from placing.changes(
                listed.id, message, (facts or {}).get(message.index, []), message.name, proposed=True
            )
        if facts is None or not view.room:
            view.defer(not view.room)
            return
        place._replace(asked=window[-1].index + 1).mark(view, listed.id)


STATED_FACTS = Job(NAME, plan, counter="consolidation", on_mirrors=False)
