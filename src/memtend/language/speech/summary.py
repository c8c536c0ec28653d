"""A conversation's summary: its most telling sentences, word for word, so that nothing in it is made up."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from memtend.language import secrets
from memtend.language.speech import lasting
from memtend.language.speech.spans import spans
from memtend.language.terms import query_terms
from memtend.records.conversation import Message

_LONGEST_LINE = 300
_READ = 4_000  # characters of one message
_PLEASANTRY = re.compile(
    r"\W*(?:hi|hello|hey|thanks?|ok|okay|sure|great|bye|goodbye|you['’]re welcome)\b.{0,25}$", re.I
)


def lines_of(messages: Sequence[Message], keep: Callable[[Message, str], bool]) -> Iterator[str]:
    """The sentences that could go into a summary, each after its speaker. System text and tool results do not."""
    for message in messages:
        if message.role not in ("user", "assistant"):
            continue
        text, speaker = message.text[:_READ], message.name or message.role.title()
        holds_one = bool(secrets.find(text))
        for _, group in groupby(spans(text), key=lambda span: span.sentence):
            clauses = list(group)
            sentence = text[clauses[0].start : clauses[-1].end]
            own = all(clause.mood in ("asserted", "asked", "requested") for clause in clauses)
            telling = len(sentence) <= _LONGEST_LINE and not _PLEASANTRY.match(sentence)
            secret = lasting.holds_secret(sentence) or (holds_one and secrets.touches(sentence, text))
            if own and telling and not secret and keep(message, sentence):
                yield f"{speaker}: {sentence}".replace("\n", " ")


def condense(lines: Sequence[str], characters: int) -> list[str]:
    """The lines that cover most ground within the limit, in their order. The user's count for more."""
    words = {line: set(query_terms(line.partition(": ")[2])) for line in lines}
    weights = {line: _weight(line) for line in words}
    chosen: set[str] = set()
    while fitting := [line for line, new in words.items() if new and len(line) < characters]:
        best = max(fitting, key=lambda line: weights[line] * len(words[line]) / len(line) ** 0.5)
        chosen.add(best)
        characters -= len(best) + 1
        words = {line: words[line] - words[best] for line in fitting}
    return [line for line in dict.fromkeys(lines) if line in chosen]


def _weight(line: str) -> float:
    speaker, _, sentence = line.partition(": ")
    return (1 if speaker == "Assistant" else 2.5) * (1.5 if lasting.is_specific(sentence) else 1)
