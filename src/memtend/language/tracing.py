"""Turns a conversation's messages into masked calls, and its opening into a masked request."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from memtend.language.failures import failure, shorten, structure
from memtend.language.index import wording
from memtend.language.masking import Masker
from memtend.language.personal import leaves, personal_words
from memtend.records.conversation import Message, ToolCall
from memtend.records.index import digest
from memtend.records.tool_schemas import TOOL_NAME
from memtend.records.traces import FROM_USER, Call, Prompting

NEARBY = 60
"""How many messages before a call are read with it."""
_TELLING = 4  # a shorter value turns up anywhere by chance
_LATER_TURNS = 2
_MAX_SAID = 4_000
_GIVING_UP = re.compile(
    r"\bI(?: am|['’]m| was)? (?:unable to|not able to|can(?:no|['’])t|could(?: no|n['’])t|give up|wasn['’]t able)\b"
)


def read_calls(messages: Sequence[Message], declared: frozenset[str], start: int = 0) -> list[Call]:
    """The calls made from message `start` on. Earlier messages only show which words are names."""
    pairs = [pair for pair in _paired(messages) if TOOL_NAME.fullmatch(pair[1].name)]
    if not pairs or pairs[-1][0] < start:
        return []
    masker = masker_for(messages, declared)
    said = [(message.index, FROM_USER, message.text) for message in messages if message.role == "user"]
    returned = [(result.index, call.name, result.text) for _, call, result in pairs if result]
    calls, promptings = [], _promptings(messages)
    for index, call, result in (pair for pair in pairs if pair[0] >= start):
        seen = [(origin, text) for at, origin, text in (*said, *returned) if index - NEARBY <= at < index]
        arguments = structure(call.arguments.strip() or "{}")
        masked = Call(
            call.name, index, call.id, shape := masker.shape(arguments), prompting=promptings.pop(index, None)
        )
        calls.append(replace(_answered(masked, arguments, result, masker), origins=_origins(arguments, shape, seen)))
    return calls


def masker_for(messages: Sequence[Message], declared: frozenset[str]) -> Masker:
    said = [message.text[:_MAX_SAID] for message in messages if message.role == "user"]
    data: list[Any] = [structure(call.arguments) for message in messages for call in message.tool_calls]
    data += [structure(message.text) for message in messages if message.role == "tool"]
    data += [{"name": message.name} for message in messages if message.role == "user"]
    return Masker(personal_words(said, data), declared)


def opening(messages: Sequence[Message]) -> list[str]:
    """What the user said before the first call: the request, and the answers to any questions about it."""
    first = next((place for place, message in enumerate(messages) if message.tool_calls), len(messages))
    said = [message.text[:_MAX_SAID] for message in messages[:first] if message.role == "user"]
    return said[:1] + said[1:][-_LATER_TURNS:]


def masked_request(messages: Sequence[Message], declared: frozenset[str]) -> list[str]:
    """The opening, less the words that went into a call: those are its subject, and not its kind."""
    masker = masker_for(messages, declared)
    arguments = [structure(call.arguments) for message in messages for call in message.tool_calls]
    return [masker.text(said, arguments, longest_echo=6) for said in opening(messages)]


def gave_up(messages: Sequence[Message]) -> bool:
    last = next((message.text for message in reversed(messages) if message.role == "assistant"), "")
    return bool(_GIVING_UP.search(last[:_MAX_SAID]))


def request_digest(said: Iterable[str]) -> str:
    return digest(*map(wording, said))


def _promptings(messages: Sequence[Message]) -> dict[int, Prompting]:
    """By the place of the first message with calls after each of the user's."""
    found, asked = {}, None
    for message in messages:
        if message.role == "user":
            asked = message
        elif message.tool_calls and asked:
            found[message.index] = Prompting(asked.index, request_digest([asked.text[:_MAX_SAID]]), asked.at)
            asked = None
    return found


def _paired(messages: Sequence[Message]) -> Iterator[tuple[int, ToolCall, Message | None]]:
    """Each call with its result. Ids are reused within real logs, and the oldest format has none."""
    calls: list[tuple[int, ToolCall]] = []
    results: dict[int, Message] = {}
    unanswered: list[int] = []
    for message in messages:
        if message.tool_calls:
            unanswered[:0] = range(len(calls), len(calls) + len(message.tool_calls))
            calls += [(message.index, call) for call in message.tool_calls]
        elif message.role == "tool":
            place = next((place for place in unanswered if _answers(message, calls[place][1])), None)
            if place is not None:
                results[place] = message
                unanswered.remove(place)
    return ((index, call, results.get(place)) for place, (index, call) in enumerate(calls))


def _answers(result: Message, call: ToolCall) -> bool:
    return result.tool_call_id == call.id if result.tool_call_id and call.id else result.name in (None, call.name)


def _answered(call: Call, arguments: Any, result: Message | None, masker: Masker) -> Call:
    if result is None:
        return call
    error = failure(structure(result.text), result.is_error)
    if error is None:
        return replace(call, outcome="ok")
    return replace(call, outcome="failed", error=shorten(masker.text(error, arguments)))


def _origins(arguments: Any, shape: Any, seen: Sequence[tuple[str, str]]) -> dict[str, str]:
    origins = {}
    for name in shape if isinstance(arguments, Mapping) else ():
        value = next((value for _, value in leaves(arguments.get(name)) if len(value) >= _TELLING), None)
        if value and (origin := next((origin for origin, text in seen if value in text), None)):
            origins[name] = origin
    return origins
