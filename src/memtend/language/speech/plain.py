"""Brings a clause to a plain form for the patterns: "Actually, I don't really live there" to "I do not live there"."""

import re

_SPELLED_OUT = [
    (re.compile(short, re.I), long)
    for short, long in {
        r"\b(?:can'?t|cannot)\b": "can not",
        r"\b(do|is|are|have)n'?t\b": r"\1 not",
        r"\bi'?m\b": "I am",
        r"\b(i|we)'?ve\b": r"\1 have",
        r"\bwe're\b": "we are",
        r"\bmy name's\b": "my name is",
        r"\bi\b(?![.'])": "I",
        r"\b(I|we) (?:no longer|never) ": r"\1 do not ",
        r"\b(am|are|have|can) (?:no longer|never) ": r"\1 not ",
    }.items()
]
_LEAD_IN = re.compile(
    r"[^\w\"'“‘$€£]{1,9}|\d{1,2}[.)] |(?:and|but|so|also|oh|hi|hey|ok|okay|yeah|actually|honestly|anyway|btw|fyi"
    r"|by the way|for example|for context|just so you know|because|though|now that|(?:it )?turns out(?: that)?"
    r"|(?:as|like) I said|(?:please )?(?:remember|note|keep in mind|don['’]?t forget) that"
    r"|I(?:['’]ve)? (?:meant|said|told you|(?:just )?reali[sz]ed)(?: that)?(?= (?:I|my|we)\b)"
    r"|(?:speaking|talking|on the topic) of [^,]{1,60}(?=,|$)"
    # These can also open the substance: "No sesame", "Update the readme".
    r"|(?:no|yes|well|wait|hello|sorry|thanks|you know|that reminds me|since|as|correction|update|remember)"
    r"(?= ?[,.:;!–—-]|$| (?:I|im|my|we)\b))(?![\w'-])",
    re.I,
)
_SCENE = r"(?:in|on|at|during|back in|until|before|when|as a|for|last|next) [^,]{1,60}?|yesterday|(?:\w+ ){1,4}ago"
_FRONTED = re.compile(rf"(?P<when>{_SCENE}|now|these days|lately|recently)(?:, | |$)(?=(?:I|my|we)\b|$)", re.I)
_END = re.compile(r"[ .!?,;…]*(?:[\u2600-\u27bf\U0001f000-\U0001faff\ufe0f ]+|[:;]-?[)D])?$")
_ADVERBS = re.compile(
    r"^((?:I|we)(?: (?:am|are|have|do|can|not|been|used to))*) "
    r"(?:(?!only|nearly|rarely|hardly|barely|\w*[bp]ly|partly|briefly|formerly|previously|temporarily|supposedly)"
    r"\w{3,}ly|just|still|also|now|already|quite|very|so|always)(?= )",
    re.I,
)
_VERBS = "live|work|speak|like|love|hate|enjoy|prefer|have|am|moved|started|joined|use|own|do not|can not|no longer"
_NEXT_PREDICATE = re.compile(rf"(?:,? and |, (?!like|love|use))(?=(?:(?:now|also|really|still) )?(?:{_VERBS}) )")
# After these a second verb may be someone else's, or only a wish: "I have a son who ...", "I want to retire and ...".
_CAPTURES_VERBS = re.compile(r"\b(?:who|that|which|think|know|hope|will|[wc]ould|should|(?:want|plan|going)\w* to)\b")


def without_lead_in(clause: str) -> str:
    """The clause from where its substance starts, otherwise as it was written."""
    while lead := _LEAD_IN.match(clause):
        clause = clause[lead.end() :]
    return clause


def sets_the_scene(clause: str) -> bool:
    """It only says when or where the next clause holds: "In 2010", "On weekends"."""
    return bool(_FRONTED.fullmatch(without_lead_in(clause)))


def predicates(clause: str) -> list[str]:
    """ "I live in Porto and work at Acme" as two plain clauses."""
    text = _END.sub("", without_lead_in(" ".join(clause.replace("’", "'").replace("**", "").split())))
    if (fronted := _FRONTED.match(text)) and (rest := text[fronted.end() :]):
        text = f"{rest} {text[0].lower()}{fronted['when'][1:]}"
    parts, text = [], _plain(text)
    while text.startswith("I ") and (cut := _NEXT_PREDICATE.search(text)):
        if _CAPTURES_VERBS.search(text, 0, cut.start()):
            break
        parts.append(text[: cut.start()])
        text = _plain(f"I {text[cut.end() :]}")
    return [*parts, text]


def _plain(text: str) -> str:
    for short, long in _SPELLED_OUT:
        text = short.sub(long, text)
    while (shorter := _ADVERBS.sub(r"\1", text)) != text:
        text = shorter
    return text
