"""Which way a remark wants the agent's answers to move.

"Too wordy" and "get to the point" share no word, and the judge sees no link between them.
"""

import re
from typing import NamedTuple

from memtend.language.negation import NOT


class Leaning(NamedTuple):
    scale: str
    more: bool


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b".replace("'", "['’]"), re.I)


# For each end of a scale: its plain words, those that are always a complaint, and those that are always a wish.
_ENDS = {
    Leaning("length", True): (
        "long|longer|length|lengthy|detail(?:s|ed)?|thorough|depth|fuller|elaborat(?:e|ion)|expand|essays?|novel|text"
        "|paragraphs?|words|pages?|much|scrolling|reading",
        r"word(?:y|iness)|verbos\w+|rambl\w+|long-?winded\w*|walls? of text|fluff|filler|padd(?:ing|ed)|waffl\w+"
        r"|bloated|drag(?:s|ged)? on|on (?:and on|forever)|over-?explain\w*|overlong|preamble"
        r"|scroll(?:ing)? through",
        "(?!)",
    ),
    Leaning("length", False): (
        r"short(?:er)?|brief(?:er|ly)?|concise(?:ly|ness)?|terse|succinct\w*|little"
        r"|(?:one|two|three|single|few)[ -](?:lines?|sentences?)",
        "curt|superficial|shallow|skimpy",
        r"to the (?:point|chase)|tl;? ?dr|brevity|shorten\w*|trim\w*|condens\w+"
        r"|cut (?:\w+ ){0,3}?(?:down|in half)|just the \w+|half (?:the length|as long)|fewer words|bottom line",
    ),
    Leaning("formality", True): ("formal(?:ly)?|professional(?:ly)?", "stiff|stuffy|robotic", "(?!)"),
    Leaning("formality", False): ("casual(?:ly)?|informal(?:ly)?|friendl(?:y|ier)|relaxed", "chummy|flippant", "(?!)"),
    Leaning("difficulty", True): ("technical|advanced|complex|complicated", "jargon", "(?!)"),
    Leaning("difficulty", False): (
        "simple(?:r)?|basic|plainer",
        "dumbed down",
        r"simplif\w+|plain (?:english|language)",
    ),
}
_PATTERNS = {end: tuple(map(_any, words)) for end, words in _ENDS.items()}
_AGAINST = (
    rf"too|overly|excessive\w*|less|fewer|stop\w*|no|{NOT}|without|instead of|rather than|skip\w*|avoid\w*"
    r"|lack\w*|complain\w*|annoy\w*|frustrat\w*|irritat\w*|dislike\w*|hate\w*|tired|sick|unhappy|object\w*|grumbl\w*"
    r"|critici[sz]\w*|overwhelm\w*|so|such|why|reduce\w*"
)
_FOR = (
    r"ask\w*|want\w*|prefer\w*|request\w*|wish\w*|need\w*|like[sd]?|love[sd]?|demand\w*|please|keep|be|make|give|more"
    r"|(?:could|should) have been"
)
_CUE = re.compile(rf"\b(?:(?P<against>{_AGAINST})|{_FOR})\b", re.I)
_ANSWERS = _any(
    r"answer\w*|repl(?:y|ies|ied)|respon(?:ses?|d\w*)|explanations?|messages?|outputs?|assistant|bot|agent|you|your"
    r"|text|essays?|paragraphs?|tone|wording|language|concise\w*|succinct\w*|word(?:y|iness)|verbos\w+|rambl\w+"
    r"|summar(?:y|ies)|introductions?|write-?ups?|sentences?"
    r"|jargon|to the (?:point|chase)|tl;? ?dr|brevity|long-?winded|be brief|keep (?:it|things)"
    r"|^(?:that|this|it)(?:'s| is| was)|^(?:way |far |still |again,? )*too"
)
_CLAUSE = re.compile(r"[.:!?]|;(?! ?dr)| but | and (?=asked|wanted|said)", re.I)
_EXCESS = re.compile(r"\s*than (?:it |they )?(?:need|necessary|want)", re.I)
_ONLY_IN_EXCESS = ("much", "little", "text", "words", "reading", "scrolling", "page", "pages")


def leaning(text: str) -> Leaning | None:
    """None unless the text is about the agent's answers and all its words pull one way."""
    if not _ANSWERS.search(text):
        return None
    found = {pull for clause in _CLAUSE.split(text) for pull in _pulls(clause)}
    return found.pop() if len(found) == 1 else None


def without_scale_words(text: str) -> str:
    for pattern in (*(pattern for group in _PATTERNS.values() for pattern in group), _ANSWERS, _CUE):
        text = pattern.sub(" ", text)
    return text


def _pulls(clause: str) -> list[Leaning]:
    found = []
    for end, (plain, complaint, wish) in _PATTERNS.items():
        opposite = end._replace(more=not end.more)
        found += [opposite] * bool(complaint.search(clause)) + [end] * bool(wish.search(clause))
        for word in plain.finditer(clause):
            if (wanted := _is_wanted(clause, word)) is not None:
                found.append(end if wanted else opposite)
    return found


def _is_wanted(clause: str, word: re.Match[str]) -> bool | None:
    """The nearest cue before the word decides: "asked for shorter", "complained that it was short"."""
    before, after = clause[: word.start()], clause[word.end() :]
    cues = list(_CUE.finditer(before))
    if word[0].lower() == "length":  # it names the scale, and only a complaint tells which end
        return False if cues and cues[-1]["against"] else None
    if word[0].lower() in _ONLY_IN_EXCESS:
        return False if re.search(r"\b(?:too|less|fewer|too much|too many) $", before, re.I) else None
    if before.lower().endswith("no ") and word[0].lower() == "longer":
        return None
    if after.lstrip().startswith("enough") or re.search(r"\benough $", before):
        return True
    if _EXCESS.match(after):
        return False
    if not cues:
        return True if re.search(r"\bplease\b", after, re.I) else None
    # "Doesn't want long answers", "asked not to be so formal"
    denied = len(cues) > 1 and re.fullmatch(rf"no|{NOT}|stop\w*", cues[-2][0], re.I)
    return not (cues[-1]["against"] or denied)
