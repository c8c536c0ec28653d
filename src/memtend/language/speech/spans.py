"""Cuts a message into clauses and says how each is meant: asserted, asked, supposed, reported and so on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from memtend.language.speech.pasted import Range, not_their_own, titles

Mood = Literal["asserted", "asked", "requested", "supposed", "reported", "joked", "pasted"]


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


_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Dr|Mr|Ms|St|Mt|Jr|Sr|vs|dr|mr))(?<!\bMrs)(?<!\bProf)(?<!\b[ei]\.[ge])"
    r"[.!?…]{1,9}[\"”’')]?(?=\s|\Z)|[。！？]|\n[ \t\r]*\n|\n(?![ \t]*[a-hj-z])|\n(?=my |we )"
)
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
    rf"; ?|: | [-–—]{{1,2}} |[–—](?!\d)|,? (?=(?:but|because|although|though|whereas)\b)"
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
# These set a scene, which lasts until the writer steps out of it.
_MAKE_BELIEVE = _pattern(
    rf"{_OPENING}(?:(?:please|let's|lets|let us|can you|could you|can we) )?(?:suppos(?:e|ing)|imagine|pretend"
    r"|assum(?:e|ing)|say(?:,| that)? (?:i|we|my)|act as|picture this|what if)\b|\b(?:hypothetical(?:ly)?|role-?play\w*"
    r"|role play|let's say|in character|thought experiment|for the sake of argument|two truths and a lie"
    r"|(?:in|for) (?:this|my|the|a|our) (?:\w+ )?(?:story|novel|game|scenario|dream|campaign|screenplay|fantasy|sketch)"
    r"(?=,| i\b| my\b)|my character|i dreame?[dt]|i had a dream|(?:ideal|perfect|parallel) (?:world|universe)"
    r"|in another life|(?:write|tell|continue)(?: me)? (?:an?|the|this) (?:\w+ )?(?:story|poem|scene|song)\b"
    r"|write (?:\w+ ){1,6}(?:first person|as if|point of view))"
)
_FOR_REAL = _pattern(r"\b(?:in real life|in reality|irl|seriously|for real|in truth|jok(?:es|ing) aside)\b")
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
_REPORTS = _pattern(
    r"\b(?<!\bi )(?<!\bi've )(?<!\bi have )(?<!\bi just )(?<!\bi already )(?<!\bthat )(?<!\bbeing )"
    r"(?:says|said|thinks|thought|believes|claims|claimed|insists|wrote|assumes|assumed|told \w+|tells \w+"
    r"|(?:people|they|you|friends|others|parents) (?:say|think|assume|believe))(?:,| that)? (?:i|my|we)\b"
    r"|\baccording to\b|\b(?:i lied|i pretend\w*|rumou?r has it)\b"
    r"|(?<!\bi )(?<!\bthat )(?<!\bbeing )\b(?:said|says|wrote|was like)$"
)
_JOKES = _pattern(
    r"(?<!not )(?<!no )\b(?:(?:just|only|i'm|i am|i was) (?:kidding|joking|messing with you)|jk|j/k|yeah,? right"
    r"|(?:that|it) was a (?:joke|lie)|said no one ever|april fools|being sarcastic)\b|^oh,? (?:great"
    r"|joy|wonderful|sure)[,!] i (?:just )?love\b.*|(?<!\S)/s\b|^\W*kidding\b"
    r"|(?:\.\.\.|…) ?not\W*$|^not!"
)
_SUBJECT_SO_FAR = _pattern(r"(?:^|[.!?,] |\b(?:and|but|so|actually) )(?:my \w+|me|(?-i:[A-Z]\w+)) and $")


def own_assertions(message: str) -> list[Span]:
    """The clauses that the writer puts forward as true, in their own words."""
    return [span for span in spans(message) if span.mood == "asserted"]


def spans(message: str) -> list[Span]:
    """Every clause, in order."""
    foreign = not_their_own(message)
    found = [Span(start, end, message[start:end], "pasted", -1) for start, end in foreign]
    masked = _masked(message, foreign)
    sentences: list[list[Span]] = []
    make_believe = False
    for number, (start, end) in enumerate(_sentences(masked)):
        words = masked[start:end]
        make_believe = bool(_MAKE_BELIEVE.search(words)) or (make_believe and not _FOR_REAL.search(words))
        clauses = [Span(a, b, message[a:b], mood, number) for a, b, mood in _clauses(masked, start, end)]
        sentences.append(_all(clauses, "supposed") if make_believe else clauses)
        if joke := _JOKES.search(words):
            _take_back(sentences, start + joke.end(), alone=_stands_alone(words, joke))
    return sorted([*found, *(span for clauses in sentences for span in clauses)], key=lambda span: span.start)


def last_sentence(message: str) -> str:
    found = spans(message)
    return message[next(span.start for span in found if span.sentence == found[-1].sentence) :] if found else ""


def is_joke_about_earlier(message: str) -> bool:
    """The message opens by taking back what was said before it."""
    joke = _JOKES.search(message[:80])
    return joke is not None and _stands_alone(message, joke)


def _stands_alone(sentence: str, joke: re.Match[str]) -> bool:
    """Hardly anything comes before "just kidding", so it means the sentence before."""
    return len(sentence[: joke.start()].split()) < 3 and not joke[0].lower().startswith("oh")


def _all(clauses: list[Span], mood: Mood) -> list[Span]:
    return [replace(clause, mood=mood) for clause in clauses]


def _take_back(sentences: list[list[Span]], until: int, *, alone: bool) -> None:
    sentences[-1] = [replace(span, mood="joked") if span.start < until else span for span in sentences[-1]]
    if alone and len(sentences) > 1:
        sentences[-2] = _all(sentences[-2], "joked")


def _masked(message: str, foreign: list[Range]) -> str:
    """The same length, with line breaks for foreign text and no punctuation inside titles."""
    letters = list(message.replace("\u00a0", " "))
    for start, end in titles(message):
        last = end - 2 if message[end - 2] in ".!?" and not message[end + 1 : end + 2].islower() else end - 1
        letters[start + 1 : last] = "x" * (last - start - 1)
    for start, end in foreign:
        letters[start:end] = "\n" * (end - start)
    return "".join(letters)


def _sentences(masked: str) -> Iterator[Range]:
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(masked)), len(masked)]:
        yield from _trimmed(masked, start, end)
        start = end


def _trimmed(masked: str, start: int, end: int) -> Iterator[Range]:
    part = masked[start:end]
    if any(letter.isalnum() for letter in part):
        yield end - len(part.lstrip()), start + len(part.rstrip())


def _clauses(masked: str, start: int, end: int) -> Iterator[tuple[int, int, Mood]]:
    question = "?" in masked[max(start, end - 4) : end]
    breaks = (cut for cut in _CLAUSE_BREAK.finditer(masked, start, end) if _parts_clauses(masked, cut, question))
    cuts = [start, *(at for match in breaks for at in match.span()), end]
    ranges = [found for a, b in zip(cuts[::2], cuts[1::2], strict=True) for found in _trimmed(masked, a, b)]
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
    if _REPORTS.search(clause):
        return "reported", "reported"
    if _REQUESTS.match(clause):
        return "requested", "reported" if re.search(r"\b(?:that|say|saying|write)\b", clause, re.I) else "asserted"
    if _CONDITION.search(clause) or _UNSURE.search(clause):
        return "supposed", "supposed" if re.search(r"\b(?:if|wish|maybe|perhaps) (?:i|we)\b", clause, re.I) else carried
    return ("asserted", "asserted") if turns else (carried, carried)
