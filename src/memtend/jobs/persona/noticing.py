"""Corrections that no pattern knows, found by the background model. Code checks every quote."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, Self

from pydantic import BaseModel

from memtend.jobs.job import View
from memtend.language import secrets
from memtend.language.corrections import MAX_RULE, Correction, corrections, is_command, own_sentences, read_rule
from memtend.language.reading import Reading
from memtend.models.tasks import Task, numbered
from memtend.records.conversation import Conversation, Message

_CONVERSATIONS = 12
_LAST_MESSAGES = 40
_SENTENCES = 40
_SHORTEST_QUOTE = 8
_DISPLEASED = re.compile(
    r"\b(?:no|not|never|always|again|too|stop|rather|instead|wrong|prefer|should|wish|less|fewer|without|annoy\w+"
    r"|hate|enough|forgot|keep|skip)\b|n['’]t\b|[^\x00-\x7f’“”–—…]",  # other languages have no list of words
    re.IGNORECASE,
)


class Said(NamedTuple):
    at: datetime
    recorded_at: datetime
    conversation_id: str
    message: int
    correction: Correction

    @classmethod
    def of(cls, conversation: Conversation, message: Message, correction: Correction) -> Self:
        recorded_at = conversation.recorded_at
        return cls(message.at or recorded_at, recorded_at, conversation.id, message.index, correction)


class Quote(BaseModel):
    number: int
    quote: str


class Rule(BaseModel):
    rule: str
    quotes: list[Quote]


class Rules(BaseModel):
    rules: list[Rule]


STANDING_RULES = Task(
    "standing_rules",
    "These are sentences that one user said to an assistant, in several conversations. Find what the user has "
    "corrected more than once about how the assistant works, and that should hold from now on. Leave out tasks, "
    "facts about the user and anything that concerns one occasion. Write each rule as one short command to the "
    "assistant, in the user's own words and language as far as you can. For each, give every sentence that asks "
    "for it: its number, and its words copied exactly. Often there is no rule.",
    Rules,
)


def users_messages(conversation: Conversation) -> Iterator[tuple[Message, bool]]:
    """Each with whether the assistant has answered before it. Among several people, no rule has one owner."""
    if len({message.name for message in conversation.messages if message.role == "user"} - {None}) > 1:
        return
    answered = bool(conversation.messages) and conversation.messages[0].index > 1
    for message in conversation.messages:
        answered |= message.role == "assistant"
        if message.role == "user":
            yield _without_secrets(message), answered


def _without_secrets(message: Message) -> Message:
    """A rule keeps its quotes, and is put in every prompt."""
    return replace(message, text=secrets.masked(message.text))


def noticed_by_model(
    view: View, fresh: Sequence[Conversation], explained: Collection[tuple[str, int]], least: int
) -> Iterator[tuple[str, list[Said]]]:
    said = [s for s in _remarks(view) if (s.conversation_id, s.message) not in explained][-_SENTENCES:]
    ids = {s.conversation_id for s in said}
    if len(ids) < least or ids.isdisjoint(conversation.id for conversation in fresh):
        return
    answer = view.ask(STANDING_RULES, numbered("Sentences", (s.correction.quote for s in said)))
    for proposed in answer.rules if answer else ():
        rule = " ".join(proposed.rule.split())
        cited = {q.number for q in proposed.quotes if 0 < q.number <= len(said) and _is_quote(q, said[q.number - 1])}
        group = [said[number - 1] for number in sorted(cited) if _asks_for(said[number - 1].correction.quote, rule)]
        if len({s.conversation_id for s in group}) >= least and _rests_on(rule, [s.correction.quote for s in group]):
            yield rule, group
        else:
            view.count("unsupported_proposals")


def _remarks(view: View) -> Iterator[Said]:
    for opening in view.pool.openings(_CONVERSATIONS, view.memory_id):
        listed = view.conversation(opening.id, None)
        if listed and (conversation := view.conversation(opening.id, max(0, listed.length - _LAST_MESSAGES))):
            for message, answered in users_messages(conversation):
                for sentence in filter(_DISPLEASED.search, own_sentences(message.text) if answered else ()):
                    yield Said.of(conversation, message, Correction(sentence, ""))


def _is_quote(quote: Quote, said: Said) -> bool:
    return len(words := quote.quote.strip()) >= _SHORTEST_QUOTE and words in said.correction.quote


def _asks_for(sentence: str, rule: str) -> bool:
    """It is about the same thing, and nothing that code can read in it says the opposite."""
    wish = read_rule(rule)
    if any(correction.opposes(wish) for correction in corrections(sentence, answered=True)):
        return False
    return not _subjects(rule).isdisjoint(_subjects(sentence))


def _rests_on(rule: str, sentences: Sequence[str]) -> bool:
    reading, said = Reading(rule), " ".join(sentences)
    invented = [word for word in reading.anchors if word is not reading.opening and word.text not in said.lower()]
    own_words = 2 * len(_subjects(rule) & _subjects(said)) >= len(_subjects(rule))
    commands = is_command(rule) or not reading.looks_english
    return len(rule) <= MAX_RULE and commands and own_words and not invented


def _subjects(text: str) -> set[str]:
    return {wish[1:] for wish in read_rule(text).wishes}
