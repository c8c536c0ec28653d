"""Ways of answering that people correct in many wordings. Two manners of one aspect exclude each other."""

import re
from typing import NamedTuple

from memtend.language.negation import NOT


class Manner(NamedTuple):
    aspect: str
    rule: str


_ANSWER = r"(?:answer|repl(?:y|ie)|response|message|explanation|output|summar(?:y|ie))s?"
_DEGREE = r"(?:(?:way|far|much|still|again|just|a bit|a little|always|so|really|all|being|getting) ){0,3}"
# The fault must be the assistant's: "the flight is too long" is not.
_IT_IS = (
    rf"(?:^\W*(?:(?:no|ugh|again|still|sorry|hmm|ok|wow|please),? )*|\b(?:that|this|these|those|you|it)(?:'s|'re| is"
    rf"| was| are| were| sounds?| write| wrote| talk) |\b{_ANSWER} (?:is|was|are|were|sounds?) ){_DEGREE}"
)
_END = r"(?=\s*(?:$|[,.;:!?—–-]|again|please|for me|to read|and\b|of an?\b|an answer))"
_BE = rf"(?:\bbe|\b(?:keep|make) (?:it|them|things|that|(?:your |the |all )?{_ANSWER})|\b(?:answer|reply|respond)) "
_BE += r"(?:(?:much|a bit|a little|a lot|more|very|way) ){0,2}"
_WITHOUT = (
    rf"\b(?:no(?: more)?|stop|quit|without|do not|not to|{NOT}|avoid|drop|skip|lose|cut(?: out)?"
    r"|enough(?: with)?|too many|fewer|less|hate|dislike|can't stand|tired of|sick of|instead of|rather than|you keep"
    r"|no need (?:to|for))"
    r" (?:(?:use|using|add|adding|put|putting|give|giving|send|sending|want|like|need|write|writing|include|including"
    r"|answer|answering|reply|replying|format|formatting|ever|any|all|the|those|these"
    r"|your|me|in|with|as|so many) ){0,4}"
)
_WITH = r"\b(?:use|in|as|prefer|want|with|only|stick to|asked for|give me|i said) (?:(?:a|the|only) )?"
_LISTS = r"(?:bullets?|bullet[ -]?(?:points?|lists?)|bulleted lists?)\b"
_METRIC = r"(?:metric|celsius|kilomet(?:er|re)s|km|met(?:er|re)s|kilo(?:gram)?s|kg|grams|centimet(?:er|re)s)\b"
_IMPERIAL = r"(?:imperial|fahrenheit|miles|inches|ounces|lbs)\b"
_ALONE, _ONLY = r"^\W*(?:(?:no|again)\W+)?", r"(?:,? (?:please|only|not)| units\W*$)"
_LANGUAGES = """English French German Spanish Portuguese Italian Dutch Polish Russian Ukrainian Turkish Arabic Hebrew
    Hindi Chinese Japanese Korean Swedish Danish Norwegian Finnish Greek Czech Vietnamese Indonesian""".split()

_MANNERS = [
    (
        "length",
        "Keep answers short and concise.",
        rf"{_IT_IS}too (?:long|lengthy|detailed|much (?:text|detail|information|to read)){_END}"
        rf"|\btoo (?:wordy|verbose|long-?winded)\b"
        rf"|{_BE}(?:short(?:er)?|brief(?:er|ly)?|concise(?:ly)?|succinct|terse)\b"
        rf"|^\W*(?:shorter|briefer|more concise|less (?:text|detail|verbose|wordy)|tl;?dr){_END}"
        rf"|\b(?:shorter|briefer|more concise|(?:for|want|prefer|give me) (?:short|brief|concise)) {_ANSWER}"
        rf"|\bget to the point\b|\bwalls? of text\b|\bbe less (?:verbose|wordy)"
        rf"|{_WITHOUT}(?:rambl\w+|waffl\w+|essays|(?:such |so )?(?:long|lengthy|wordy|verbose) {_ANSWER}"
        r"|being (?:so )?(?:verbose|wordy))",
    ),
    (
        "length",
        "Give fuller, more detailed answers.",
        rf"{_IT_IS}too (?:short|brief|terse|vague|shallow){_END}|{_BE}(?:detailed|thorough|longer)\b"
        rf"|\b(?:longer|fuller|more detailed) {_ANSWER}|\bnot enough detail|^\W*more details?{_END}",
    ),
    ("lists", "Do not use bullet points.", _WITHOUT + _LISTS),
    ("lists", "Use bullet points.", _WITH + _LISTS),
    ("emoji", "Do not use emojis.", rf"{_WITHOUT}(?:emojis?|emoticons?|smileys?)\b"),
    ("markdown", "Do not use Markdown.", rf"{_WITHOUT}markdown\b"),
    ("apologies", "Do not apologize.", rf"{_WITHOUT}(?:apolog\w+|say(?:ing)? sorry)\b"),
    ("caveats", "Leave out disclaimers and caveats.", rf"{_WITHOUT}(?:disclaimers?|caveats?)\b"),
    (
        "jargon",
        "Use plain language, without jargon.",
        rf"{_WITHOUT}(?:technical )?jargon\b|\btoo much jargon\b|{_IT_IS}too technical{_END}",
    ),
    ("tone", "Use an informal tone.", rf"{_IT_IS}too (?:formal|stiff)\b|{_BE}(?:casual|informal|less formal)\b"),
    ("tone", "Use a formal tone.", rf"{_IT_IS}too (?:casual|informal|chatty)\b|{_BE}(?:formal|professional)\b"),
    ("units", "Use metric units.", rf"{_WITH}{_METRIC}|{_ALONE}{_METRIC}{_ONLY}|{_WITHOUT}{_IMPERIAL}"),
    ("units", "Use imperial units.", rf"{_WITH}{_IMPERIAL}|{_ALONE}{_IMPERIAL}{_ONLY}|{_WITHOUT}{_METRIC}"),
    *(
        (
            "language",
            f"Answer in {language}.",
            rf"\b(?:{_ANSWER}|respond|(?:speak|talk|write) to me)(?: (?:me|to me|only|always))* in {language}\b"
            rf"|^\W*(?:no,? )?(?:in )?{language},? (?:please|only)\b",
        )
        for language in _LANGUAGES
    ),
]
_PATTERNS = [(Manner(aspect, rule), re.compile(pattern, re.I)) for aspect, rule, pattern in _MANNERS]
_DENIED = re.compile(rf"\b(?:{NOT}|no need to|stop)(?: \w+){{0,3}} ?$", re.I)
_WITHOUT_FIRST = re.compile(_WITHOUT, re.I)


def manners_asked_for(text: str) -> list[Manner]:
    """At most one for each aspect."""
    found: dict[str, Manner] = {}
    for manner, pattern in _PATTERNS:
        for match in pattern.finditer(text):
            if not _DENIED.search(text[: match.start()]) or _WITHOUT_FIRST.match(match[0]):
                found.setdefault(manner.aspect, manner)
    return list(found.values())
