"""Brings a clause to a plain form for the patterns: "Actually, I don't really live there" to "I do not live there"."""

import re
from dataclasses import dataclass

from memtend.language.lexicon import measures
from memtend.language.speech.pasted import titles

_SPELLED_OUT = [
    (re.compile(short, re.I), long)
    for short, long in {
        r"\b(?:can'?t|cannot)\b": "can not",
        r"\bwon't\b": "will not",
        r"\b(do|does|did|is|are|was|were|have|has|had|would|could|should)n'?t\b": r"\1 not",
        r"\bi'?m\b": "I am",
        r"\bi'?ve\b": "I have",
        r"\b(we|they)'ve\b": r"\1 have",
        r"\b(we|they)'re\b": r"\1 are",
        r"\b(i|we)'ll\b": r"\1 will",
        r"\b(i|we)'d\b": r"\1 would",
        r"\b(it|that|there|he|she)'s\b": r"\1 is",
        r"^((?:\w+,? )?my name)'s\b": r"\1 is",
        r"\bi\b(?![.'])": "I",
    }.items()
]
_FILLERS = (
    "and|but|so|also|oh|ah|um|uh|hmm+|hi|hey|ok|okay|yeah|yep|nope|nah|actually|honestly|anyway|btw|fyi|by the way"
    "|to be honest|tbh|personally|for example|for instance|for the record|for context|for what it is worth"
    "|just so you know|in fact|of course|unfortunately|fortunately|sadly|luckily|because|although|though|whereas"
    "|given that|now that|quick update|good news|big news|guess what|scratch that|heads up|in real life|in reality"
    # These can also open the substance: "No sesame", "Update the readme".
    r"|(?:no|yes|well|wait|plus|yet|hello|sorry|thanks|you know|since|as|correction|update|seriously|then)"
    r"(?= ?[,.:;!–—-]|$| (?:I|im|my|we|wait|actually|sorry)\b)"
)
_FRAMES = (
    r"(?:please |just )?(?:remember|note|keep in mind|bear in mind|be aware|do not forget|you should know)(?: that)?"
    r"(?! (?:to|when|how|what|the time)\b)"
    r"|I (?:have )?(?:just |now |recently )?(?:reali[sz]ed|remembered|noticed|found out|discovered|know|admit|confess)"
    r"(?: that| how much)?(?= (?:I|my|we)\b)"
    r"|I (?:just )?(?:have to|must|should|wanted to|want to|forgot to|am (?:happy|glad|proud|excited) to) "
    r"(?:admit|say|mention|confess|share|add|tell you|let you know)(?: that)?(?= (?:I|my|we)\b|$)"
    r"|(?:this|that|it|which) (?:\w+ )?reminds me(?: that)?(?= (?:I|my|we)\b)"
    r"|[\w ]{0,60}(?:reminds me|remembered|thinking about [\w ]{0,40}?)(?: of)? ?(?:how much|why)(?= I\b)"
    r"|(?:as|like) I (?:said|mentioned|told you)(?: before| earlier)?|I (?:meant?|said|told you)(?: that"
    r"| to say)?(?= (?:I|my|we)\b)|(?:it )?turns out(?: that)?"
    r"|(?:speaking of|on the (?:topic|subject) of|in terms of|talking (?:of"
    r"|about)) [^,]{1,60}(?=,|$)|on (?:that|another|a \w+) note"
)
_LEAD_IN = re.compile(rf"^(?:[^\w\"'“‘$€£]{{1,9}}|\d{{1,2}}[.)] |(?:{_FRAMES}|{_FILLERS})(?![\w'-]))", re.I)
_PERIOD = "|".join(("week", "weekend", "month", "year", "night", "summer", "winter", "spring", *measures.WEEKDAYS))
_WHEN = rf"yesterday|today|tomorrow|(?:just )?(?:last|this|next|every) (?:{_PERIOD}|morning|day)|(?:\w+ ){{1,4}}ago"
_SINCE = r"now|nowadays|these days|lately|recently|currently|finally|(?:since|as of|after|over) [^,]{1,60}?"
_WHERE = r"(?:in|on|at|during|back in|until|before|when|whenever|as a|for) [^,]{1,60}?"
_FRONTED = re.compile(rf"^(?:(?P<moves>{_WHEN}|{_WHERE})|{_SINCE})(?:,[\"”']? | |$)(?=(?:I|my|we)\b|$)", re.I)
_ALSO = re.compile(r"\bI (?:am )?also\b")
_AS_A = re.compile(r"^(?:As|as|Being) (an? (?:vegan|vegetarian|pescatarian|diabetic))$")
_END = re.compile(r"[ .!?,;…]*(?:[\u2600-\u27bf\U0001f000-\U0001faff\ufe0f ]+|[:;]-?[)D])?$")
_ADVERBS = frozenset(
    """actually really just still also now currently recently finally already absolutely totally truly definitely
    honestly simply quite pretty very so super kinda genuinely particularly especially officially generally usually
    mostly always personally completely seriously even lately since much strongly severely highly deathly
    mildly extremely strictly all""".split()
)
_BEFORE_VERB = frozenset("I we am are is have has had do did can not been used to was".split())
_CHANGE = re.compile(r"\b(?:no longer|any ?more|any longer|used to|now|lately|these days|nowadays)\b", re.I)
_VERBS = (
    "live|work|speak|like|love|hate|enjoy|prefer|dislike|have|am|moved|relocated|started|joined|use|own|adopted|quit"
    "|do not|can not|no longer|liked|loved|enjoyed|hated|disliked|find"
)
_NEXT_PREDICATE = re.compile(
    rf"(?:,? and |, (?!like|love|work(?! at | for | as )|use))"
    rf"(?=(?:(?:now|also|really|still|just|currently|absolutely) )?(?:{_VERBS}) )"
)
_NO_SUBJECT = re.compile(
    r"(?:(?:just|recently|finally) )?(?:moved|relocated|adopted|started (?:a new job|working)) ", re.I
)
_SHARES_SUBJECT = re.compile(rf"(?:(?:now|also|really|still|just) )?(?:{_VERBS}) (?!I\b)")
_OWN_SUBJECT = re.compile(r"I |[Mm]y (?:name is|\w+ and I) ")
_NEW_SUBJECT = re.compile(
    r"\bwho\b|\b(?:that|which) (?:lives?|works?|likes?|loves?|is|are|has|have|moved)\b"
    r"|\b(?:think|know|hear|heard|guess|hope|believe|bet|glad|sure|told|asked|let|saw|why|how)(?: that)? "
    r"(?:my|our|his|her|he|she|they|them|him|you|people|(?!I\b)[A-Z]\w+)\b"
)
_AIMS = "want|wanted|plan|planning|planned|hope|hoping|need|going|trying|decided|intend|about|used|would (?:like|love)"
_GOVERNS = re.compile(rf"I (?:(?:\w+ ){{0,2}}?(?:{_AIMS}) to|will|would|could|should|must) ")
_FINITE = re.compile(r"(?:now|still|currently|am|do not|can not|no longer|\w+ed|have \w+(?:ed|en))\b")


@dataclass(frozen=True, slots=True)
class Plain:
    text: str
    changed: bool
    """It contrasts now with before."""
    also: bool
    """It adds to what holds, and replaces nothing."""
    topics: frozenset[str] = frozenset()
    """Of its sentence. With "work", "joined Globex" names an employer and not a club."""


def without_lead_in(clause: str) -> str:
    """The clause from where its substance starts, otherwise as it was written."""
    while lead := _LEAD_IN.match(clause):
        clause = clause[lead.end() :]
    return clause


def sets_the_scene(clause: str) -> bool:
    """It only says when or where the next clause holds: "In 2010", "On weekends"."""
    return bool(_FRONTED.fullmatch(without_lead_in(clause)))


def plain(clause: str, *, follows_i: bool = False, follows_another: bool = False) -> Plain:
    """A clause may leave out its subject: the writer after `follows_i`, and someone else after `follows_another`."""
    text = " ".join(clause.replace("’", "'").replace("**", "").split())
    for start, end in titles(text):  # a title keeps its contractions
        text = text[: start + 1] + text[start + 1 : end - 1].replace("'", "’") + text[end - 1 :]
    for short, long in _SPELLED_OUT:
        text = short.sub(long, text)
    text = text.replace("’", "'")
    text = _AS_A.sub(r"I am \1", text)
    core = without_lead_in(text)
    core = _END.sub("", core)
    if (fronted := _FRONTED.match(core)) and (rest := core[fronted.end() :]):
        core = f"{rest} {core[0].lower()}{fronted['moves'][1:]}" if fronted["moves"] else rest
    if (_NO_SUBJECT.match(core) and not follows_another) or (follows_i and _SHARES_SUBJECT.match(core)):
        core = f"I {core[0].lower()}{core[1:]}"
    return Plain(_without_adverbs(core), bool(_CHANGE.search(text)), bool(_ALSO.search(text)))


def predicates(text: str) -> list[str]:
    """ "I live in Porto and work at Acme" as two clauses."""
    parts = []
    while (cut := _NEXT_PREDICATE.search(text)) and leaves_i_as_subject(text[: cut.start()]):
        parts.append(text[: cut.start()])
        if _GOVERNS.match(text) and not _FINITE.match(text, cut.end()):
            return parts  # "I want to retire and live in Spain" gives no home
        text = _without_adverbs(f"I {text[cut.end() :]}")
    return [*parts, text]


def leaves_i_as_subject(text: str) -> bool:
    """A verb that follows is the writer's. Not after "My son lives in Leeds" or "I have a son who lives in Leeds"."""
    return bool(_OWN_SUBJECT.match(text)) and not _NEW_SUBJECT.search(text)


def _without_adverbs(text: str) -> str:
    text = re.sub(r"^(I|we) ((?:\w+ly )?)(?:no longer|never) (?!want)", r"\1 \2do not ", text, flags=re.I)
    text = re.sub(r"^((?:I|we) (?:am|are|have|can) (?:\w+ly )?)(?:no longer|never) ", r"\1not ", text, flags=re.I)
    words = text.split(" ")
    if words[0].lower() not in ("i", "we"):
        return text
    kept = ["I" if words[0] == "I" else "we"]
    for i, word in enumerate(words[1:], 1):
        bare = word.lower().rstrip(",")
        if bare not in _ADVERBS and bare not in _BEFORE_VERB:
            kept += [word.lower() if word.isupper() and text.isupper() else word, *words[i + 1 :]]
            break
        if bare not in _ADVERBS:
            kept.append(bare)
    return re.sub(r"^I do (?=(?:like|love|enjoy|live|work|have|speak|prefer)\b)", "I ", " ".join(kept))
