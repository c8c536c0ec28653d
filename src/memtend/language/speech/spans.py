"""Cuts a message into clauses and says how each is meant: asserted, asked, supposed, reported and so on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from memtend.language.speech.cutting import Sentence, Voice, trimmed
from memtend.language.speech.voice import voiced

Mood = Literal["asserted", "asked", "requested", "supposed", "reported", "pasted"]
_UNMEANT, _PLAINLY = ("unreal", "slip", "joke", "disclaimer", "fiction"), 0.7


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    text: str
    """Exactly `message[start:end]`."""
    mood: Mood
    sentence: int
    """Clauses of one sentence share this number."""


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source.replace("'", "['’]"), re.I)


_SUBJECT = r"(?:i|my|we|our|it|he|she|they|that's|there's)\b"
_AUXILIARY = r"(?:do|does|did|can|could|would|will|should|shall|is|are|am|was|were|have|has|may)(?:n't)?"
_QUESTION = (
    rf"(?:{_AUXILIARY} (?:i|you|we|it|they|he|she|there|my|this|that)\b|any (?:\w+ )?(?:tips|ideas|suggestions|advice)"
    rf"|(?:what|where|when|why|how|who|which)(?:'s|s\b| (?:\w+ ){{0,2}}?{_AUXILIARY}\b| about\b))"
)
_ORDERS = (
    r"(?:please|pls|tell|give|show|write|make|find|send|list|explain|help|suggest|recommend|book|convert|create|draft"
    r"|generate|add|set|use|keep|put|say|translate|summari[sz]e|describe|remind|let me|check|plan|always|never|don't"
    r"|do not|stop|answer|reply|respond|compose)\b"
)
_CLAUSE_BREAK = _pattern(
    rf"; ?|: | [-–—]{{1,2}} |- (?={_SUBJECT})|[–—](?!\d)|,? (?=(?:but|because|although|though|whereas)\b)"
    rf"|,? (?=(?:and|so|since|as|plus|yet|given that) (?:(?:now|then|lately|also|honestly),? )?{_SUBJECT})"
    rf"|, (?=so |(?:and |or )?(?:{_SUBJECT}|{_QUESTION}|{_ORDERS}|if\b|by the way\b))| (?=(?:and|so) {_QUESTION})"
    rf"| (?=(?:what|where|how)(?:'s| {_AUXILIARY} (?:i|you|the)\b)|(?:can|could) you\b)"
)
_OPENING = r"^\W{0,9}(?:(?:and|but|so|or|also|now|then|ok|okay|well|hey|hi|oh|just|btw|by the way|actually),? ){0,4}"
_ASKS = _pattern(rf"{_OPENING}{_QUESTION}")
_TAG = _pattern(r"\b(?:right|correct|no|yes|or not|(?:do|did|have|are|is)n't (?:i|we|it))\W{1,9}$")
_REQUESTS = _pattern(
    rf"{_OPENING}(?:{_ORDERS}(?! (?:remember|note|forget|in mind|be aware)\b)"
    r"|i(?: (?:want|need)|(?:'d| would) like) you to\b)"
)
_CONDITION = _pattern(r"\b(?:if|unless|in case|whether|as though|provided that)\b")
_OPENS_CONDITION = _pattern(
    rf"{_OPENING}(?:(?:even |only )?if\b(?! (?:it|that|this) (?:helps|matters)| you must know)|unless\b"
    r"|(?:had|were) i\b|(?:once|when) (?:i|we) (?:\w+[^d\W]) |one day\b|some ?day\b)"
)
_UNSURE = _pattern(
    r"\b(?:i wish|maybe|perhaps|might|(?:i|we) (?:almost|nearly)|hopefully|possibly|"
    r"(?:i|we) may|i doubt|not true that|not (?:like|that) i"
    r"|(?:never|didn't|did not|not) (?:said|say|saying|claim\w*|mean)|would have|could have)\b"
)
_SUBJECT_SO_FAR = _pattern(r"(?:^|[.!?,] |\b(?:and|but|so|actually) )(?:my \w+|me|(?-i:[A-Z]\w+)) and $")


def own_assertions(message: str) -> list[Span]:
    """The clauses that the writer puts forward as true, in their own words."""
    return [span for span in spans(message) if span.mood == "asserted"]


def spans(message: str, *, to_a_person: bool = False) -> list[Span]:
    """Every clause, in order. The message is read alone, and from its text alone.

    People hand text over to an assistant, and seldom to each other. There, only a jest or a denial disowns it.
    """
    found = voiced(message)
    if to_a_person and not any(sum(s.sort[label] for label in _UNMEANT) >= _PLAINLY for s in found.sentences):
        for sentence in found.sentences:
            sentence.voice = Voice.OWN
    pasted = [Span(start, end, message[start:end], "pasted", -1) for start, end in found.pasted]
    said = (span for sentence in found.sentences for span in clauses_of(message, sentence))
    return sorted([*pasted, *said], key=lambda span: span.start)


def opens_as_request(text: str) -> bool:
    return bool(_ASKS.match(text) or _REQUESTS.match(text))


def clauses_of(message: str, sentence: Sentence) -> list[Span]:
    found = ((sentence.start + a, sentence.start + b, mood) for a, b, mood in _clauses(sentence.masked))
    foreign = sentence.voice is Voice.FOREIGN
    return [Span(a, b, message[a:b], "reported" if foreign else mood, sentence.start) for a, b, mood in found]


def _clauses(masked: str) -> Iterator[tuple[int, int, Mood]]:
    question = "?" in masked[-4:]
    breaks = (cut for cut in _CLAUSE_BREAK.finditer(masked) if _parts_clauses(masked, cut, question))
    cuts = [0, *(at for match in breaks for at in match.span()), len(masked)]
    ranges = [found for a, b in zip(cuts[::2], cuts[1::2], strict=True) for found in trimmed(masked, a, b)]
    texts = [masked[a:b] for a, b in ranges]
    # "I live in Porto?" asks all of it; "I live in Porto, what is on?" only the end.
    asks_all = question and (not any(map(_ASKS.match, texts)) or _TAG.search(texts[-1][-40:]))
    carried: Mood = "asked" if asks_all and (len(texts) == 1 or _TAG.search(texts[-1][-40:])) else "asserted"
    for i, ((a, b), text) in enumerate(zip(ranges, texts, strict=True)):
        mood, carried = _mood(text, carried)
        if asks_all and i == len(texts) - 1:
            mood = "asked"
        yield a, b, mood


def _parts_clauses(masked: str, cut: re.Match[str], question: bool) -> bool:
    """Not in "my wife and I", nor before a "which" or "who" that only adds to what came before."""
    if cut[0] == " ":
        return not _SUBJECT_SO_FAR.search(masked[max(cut.start() - 40, 0) : cut.end() + 4])
    return question or not masked.startswith(("which ", "who"), cut.end())


def _mood(clause: str, carried: Mood) -> tuple[Mood, Mood]:
    """How the clause is meant, and how the clauses after it are unless they show otherwise."""
    turns = clause[:12].lower().startswith(("but ", "because ", "since ", "as i", "given that"))
    if carried == "supposed" and not turns:
        return carried, carried
    if _OPENS_CONDITION.match(clause):
        return "supposed", "supposed"
    if _ASKS.match(clause):
        return "asked", "supposed" if _CONDITION.search(clause) else "asserted"
    if _REQUESTS.match(clause):
        return "requested", "reported" if re.search(r"\b(?:that|say|saying|write)\b", clause, re.I) else "asserted"
    if _CONDITION.search(clause) or _UNSURE.search(clause):
        return "supposed", "supposed" if re.search(r"\b(?:if|wish|maybe|perhaps) (?:i|we)\b", clause, re.I) else carried
    return ("asserted", "asserted") if turns else (carried, carried)
