"""The background model finds what the classifier misses. It proposes; the quote and the judge decide."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memtend.jobs.job import View
from memtend.jobs.stated_facts.proposals import TASK, Grounded, Proposal, ground
from memtend.language.speech.held import held
from memtend.language.speech.keeping import dated
from memtend.language.speech.spans import own_assertions
from memtend.language.speech.stated import Stated
from memtend.language.speech.voice import Voice, voiced
from memtend.models.tasks import numbered
from memtend.records.conversation import Message

_WINDOW_CHARACTERS = 6_000
_WINDOW_MESSAGES = 20
_MOST_PROPOSALS = 40
_FOLLOWS = 0.9


def windows(messages: Sequence[Message]) -> Iterator[list[Message]]:
    """The messages that assert something, as many at a time as one prompt takes."""
    window: list[Message] = []
    size = 0
    for message in (message for message in messages if own_assertions(message.text)):
        if window and (size + len(message.text) > _WINDOW_CHARACTERS or len(window) == _WINDOW_MESSAGES):
            yield window
            window, size = [], 0
        window.append(message)
        size += len(message.text)
    if window:
        yield window


def proposed(view: View, conversation_id: str, window: Sequence[Message]) -> dict[int, list[Stated]] | None:
    """The model's facts that pass, by message. None if it failed or a budget is spent."""
    texts = (f"{m.name}: " * bool(m.name) + m.text[:_WINDOW_CHARACTERS] for m in window)
    answer = view.ask(TASK, numbered("Messages", texts))
    if answer is None:
        return None
    located = [(item, *found) for item in answer.items[:_MOST_PROPOSALS] if (found := _located(item, window))]
    new = [
        (item, message, fact)
        for item, message, fact in located
        if not _is_settled(view, conversation_id, message, fact)
    ]
    pairs = [fact.for_judge for *_, fact in new if fact.for_judge] if view.models.judge else []
    verdicts = dict(zip(pairs, view.judge(pairs), strict=True))
    if None in verdicts.values():
        return None
    facts: dict[int, list[Stated]] = defaultdict(list)
    refused = len(answer.items) - len(located)
    for item, message, fact in new:
        if fact.for_judge is None or ((verdict := verdicts.get(fact.for_judge)) and verdict.entails >= _FOLLOWS):
            facts[message.index].append(_as_stated(item, fact, message))
        else:
            refused += 1
    view.count("unsupported_model_facts", refused)
    return facts


def _located(item: Proposal, window: Sequence[Message]) -> tuple[Message, Grounded] | None:
    """Small models miscount, so the message that holds the quote goes before the number given."""
    named = window[item.message - 1 : item.message] if item.message else []
    message = next((message for message in (*named, *window) if item.quote.strip() in message.text), None)
    fact = message and ground(item, message.text, message.name)
    return (message, fact) if message and fact else None


def _is_settled(view: View, conversation_id: str, message: Message, fact: Grounded) -> bool:
    """A note holds its words already, or they have been withdrawn."""
    rows = view.memory.said_in(conversation_id, message.index)
    return any(fact.quote in (row.sources[0].quote or "") for row in rows if row.form == "note" or row.status != "live")


def _as_stated(item: Proposal, fact: Grounded, message: Message) -> Stated:
    reading = held(fact.text)
    claim = reading.claims[0] if reading.claims and not reading.says_more else None
    own = reading.subject == (message.name or "user").casefold()
    stated = Stated(fact.text, fact.quote, item.kind, claim if own else None)
    wary = any(sentence.voice is not Voice.OWN for sentence in voiced(message.text).sentences)
    return dated(replace(stated, wary=wary), message.at)
