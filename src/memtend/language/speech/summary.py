"""A conversation's summary: its most telling sentences, word for word, so that nothing in it is made up."""

import re
from collections.abc import Callable, Iterator, Sequence

from memtend.language import secrets
from memtend.language.speech.extract import holds_secret
from memtend.language.speech.sorts import Sorter
from memtend.language.speech.voice import NO_FRAME, Frame, Sentence, Voice, voiced
from memtend.language.terms import query_terms
from memtend.records.conversation import Message

_LONGEST_LINE = 300
_READ = 4_000  # characters of one message
_SMALL_TALK = 0.4
_SPECIFIC = re.compile(r"\d+|(?<=\w )(?!I\b)[A-Z]\w+")


def lines_of(messages: Sequence[Message], keep: Callable[[Message, Sentence], bool], sorter: Sorter) -> Iterator[str]:
    """The sentences that could go into a summary, each after its speaker. System text and tool results do not."""
    frame = NO_FRAME
    for message in (message for message in messages if message.role in ("user", "assistant")):
        text = message.text[:_READ]
        if message.role == "user":
            frame = (found := voiced(text, sorter, frame)).frame
        else:
            found = voiced(text, frame=Frame(scene=frame.scene))
        holds_one = bool(secrets.find(text))
        for sentence in found.sentences:
            telling = len(sentence.text) <= _LONGEST_LINE and sentence.sort["smalltalk"] < _SMALL_TALK
            own = sentence.voice is not Voice.FOREIGN
            secret = holds_secret(sentence.text) or (holds_one and secrets.touches(sentence.text, text))
            if own and telling and not secret and keep(message, sentence):
                yield f"{message.name or message.role.title()}: {sentence.text}".replace("\n", " ")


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


def without_quotes(summary: str, quotes: Sequence[str]) -> str:
    """Less the lines that hold one of the quotes, or are part of one."""
    head, *lines = summary.split("\n")
    said = (line.partition(": ")[2] for line in lines)
    return "\n".join(
        [head, *(line for line, s in zip(lines, said, strict=True) if not any(q in s or s in q for q in quotes))]
    )


def without_echoes(summary: str, quotes: Sequence[str]) -> str:
    """Also less the lines that take up a name or figure of theirs, or half of their words, as an answer does."""
    head, *lines = without_quotes(summary, quotes).split("\n")
    names = {term for quote in quotes for word in _SPECIFIC.findall(quote) for term in query_terms(word)}
    worded = [set(query_terms(quote)) for quote in quotes]

    def echoes(line: str) -> bool:
        terms = set(query_terms(line.partition(": ")[2]))
        return bool(terms & names) or any(2 * len(terms & words) >= max(len(words), 3) for words in worded)

    return "\n".join([head, *(line for line in lines if not echoes(line))])


def _weight(line: str) -> float:
    speaker, _, sentence = line.partition(": ")
    return (1 if speaker == "Assistant" else 2.5) * (1.5 if _SPECIFIC.search(sentence) else 1)
