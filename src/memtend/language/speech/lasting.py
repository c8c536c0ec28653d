"""Which other statements are worth keeping in the writer's own words: goals, habits, belongings and events."""

import re
from typing import Literal

from memtend.language import secrets
from memtend.language.junk import passing_state
from memtend.language.lexicon import measures
from memtend.language.lexicon.verbs import PAST_FORMS
from memtend.language.speech import dates
from memtend.language.speech import vocabulary as vocab
from memtend.language.speech.plain import Plain
from memtend.language.speech.vocabulary import any_of

Sort = Literal["goal", "fact", "event"]


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.I)


_WE = r"(?:I|we)"
_TALK = any_of(vocab.TALK)
_NUMBER = _pattern(
    r"\d(?!\d*% (?:agree|sure))"
    rf"|\b{any_of(frozenset(measures.NUMBER_WORDS) - {'one'})}\b(?! (?:\w+ )?{_TALK}\b(?<!day)(?<!week))"
)
# A name after a last comma is whoever is spoken to.
_NAME = re.compile(r"(?:(?<=\w )|(?<=, )(?!\w+$))(?!I\b|AI\b|OK\b)[\"“']?[A-Z]\w")
_HOW_OFTEN = _pattern(
    r"\b(?:(?:every|each|per|(?:once|twice|times) an?) (?:other )?(?:day"
    r"|week|month|year|morning|evening|night|weekend)"
    rf"|(?:on|at) weekends|{any_of(frozenset(measures.WEEKDAYS))}s?)\b|\b(?:daily|weekly|monthly)$"
)
_DEAR = _pattern(rf"\b(?:my|our|an?) (?:\w+ )?{any_of(vocab.KIN | vocab.PETS)}s?\b")
_SECRET = _pattern(
    r"\b(?:pass(?:word|code|phrase)|api[ _-]?key|secret key|access (?:key|token)|token is|pin(?: code| number)? is|cvv"
    r"|(?:card|social security|passport|account) number|ssn)\b"
)
# The writer's part in the conversation, and what merely passes through their mind.
_SMALL_TALK = _pattern(
    rf"{_WE} (?:(?:am|are|was|were|have|had|been|do|did|not|can|could|keep) )*"
    r"(?:think|thought|wonder|guess|suppos|imagin|believ|feel|felt|hop(?:e|ed)\b|hoping (?:you|for|that)|see\b|saw that"
    r"|understand|understood|agree|appreciat|mean|hear|know|knew|reali[sz]|remember|recall|forg[eo]t|curious|interested"
    r"|sure|glad|sorry|afraid I|ask|look(?:ing)? (?:for|into|forward|to)|need|want|wish|consider|lean|bet\b"
    r"|assum|expect|read(?:ing)? (?:that|about|somewhere|an? article|up)|learn(?:ed|t) (?:that|a lot|so much|something)"
    r"|find\b|(?:got |going )?to (?:go|run|head|get going|leave|try|check)|choose|managed|open to|\d+ minutes"
    r"|would|will|should|must|trying to (?:decide|figure"
    r"|understand|find|remember|think|get a)|talk|discuss|said|say|mention|told|confused|(?:getting"
    r"|seeing|got) (?:an? |this )?\w*(?:error|exception)|(?:got )?an? (?:\w+ )?(?:question|problem|issue)\b"
    r"|no idea|doing (?:\w+ )?(?:well|great|good|fine|ok)|like|love|enjoy|eager|thrilled|lucky"
    r"|thankful|grateful|proud|inspired|excited|happy|ready|intrigued|fascinated)"
    rf"|(?:my|our) (?:\w+ )?{_TALK}(?:'s)? (?:is|was|has|are|were|would|going)\b|.*\b(?:you|your)\b"
)
_AIMS = (
    r"(?:want|would (?:like|love)|aim|plan|hope|intend|(?:have )?decided"
    r"|(?:am|are|have been) (?:aiming|trying|hoping|planning|determined"
    r"|excited|motivated|going|looking|committed|working))"
)
_GOAL_NAMED = _pattern(
    r"(?:one of )?(?:my|our) (?:[\w-]+ ){0,4}(?:goal|aim|target|resolution|ambition"
    r"|budget)s?(?: (?:for|this) [\w ]{1,30})? (?:is|are) "
    rf"(?!to (?:understand|know|find out)\b)|{_WE} (?:have |am |are )?(?:set|setting|got|have|made)"
    rf"(?: myself)? an? (?:[\w-]+ ){{0,3}}(?:goal|target|budget) (?:of|to|for)\b"
    rf"|{_WE} (?:am|are|have been) (?:training|saving(?: up)?|studying|aiming) for\b"
)
_GOAL = _pattern(rf"{_WE} {_AIMS} (?:to|on) (?:\w+ly )?(?P<aim>.+)")
_LIFE_AIM = _pattern(
    r"(?:learn (?!more|about|how (?:it|they|the)|something|a bit|what|why)"
    r"|become|lose weight|quit|give up|save (?:up|for)"
    r"|run an? (?:half[ -])?marathon|buy an? (?:house|flat|home|apartment)|retire"
    r"|pay off|get (?:fit|in shape)|cut (?:down|back))"
)
# With a figure or a rhythm, one of these makes a goal. "I want to book 2 seats" is a request.
_STRIVING = _pattern(
    r"(?:save|lose|gain|read|run|walk|hit|reach|keep|spend|cut|beat|finish|stay|start|try|limit|reduce|increase|earn"
    r"|achieve|maintain|stick|cap|average|aim|budget|exercise|practi[sc]e|drink|eat|sleep|swim|meditate|train|study"
    r"|set an? (?:\w+ ){0,3}(?:goal|budget|limit|target))\b"
    r"|(?!know|book|send|schedule|create|add).* (?:every|each|per|a) (?:day|week|month|year)\b"
)
_TRAIT = _pattern(
    rf"{_WE} (?:am|are|have been|got|became) (?:not )?"
    rf"(?:{any_of(vocab.CONDITIONS | vocab.LANGUAGES)}\b|(?:afraid|scared|terrified) of"
    r"|\w+ intolerant|intolerant|on an? [\w-]+ diet|in an? wheelchair"
    r"|learning (?!a lot|so much|about|more|th)|studying "
    rf"|an? (?!bit\b|little\b|lot\b|tad\b)(?:[\w-]+ ){{0,3}}(?:\w+(?:er|ist|ian|or)"
    r"|student|person|beginner|parent|mom|mum|dad|owl)\b)"
)
_HABIT = _pattern(
    rf"{_WE} (?:do not |can not |used to |(?:have )?(?:stopped|quit|given up|gave up) )?"
    r"(?:own|keep(?! \w+ing)|drive|ride|play|collect|smok|drink|eat|study|teach|volunteer|commute|wear|grow|rent|use"
    r"|work (?:(?:at|for) an?|at home|from|remotely|in|nights|part|full)|live|suffer|practi[sc]e"
    r"|meditate|swim|cycle|manage|run an?|coach|code|bake"
    r"|knit|paint|sing|only (?:eat|drink|use|wear|fly)|avoid|take(?= \w+(?:in|ol|ine|pril)\b))(?:e|ing)?\b"
    rf"(?! (?:it|that|this|them|these|those|things|to|{_TALK})\b)"
)
_HAS = _pattern(
    rf"{_WE} (?:do not )?have (?:got )?(?!to\b|been\b|not\b|no\b|any\b|had\b"
    r"|\w+ed\b|time\b|trouble\b|some\b|more\b|so\b)"
    rf"(?:(?:an?|another) (?!(?:\w+ ){{0,2}}(?:{_TALK}|error|bug|list|file|function|task|time|sense|grasp|picture)\b)"
    r"|(?:asthma|diabetes|adhd|dyslexia|arthritis|anxiety|epilepsy|insomnia|migraines|kids|children"
    r"|twins|[\w ']+ (?:disease|disorder|syndrome)|high \w+)\b)"
)
_MILESTONE = _pattern(
    rf"{_WE} (?:have |was |were )?(?:adopted|bought|purchased|sold|graduated|married|divorced|retired|moved|joined|quit"
    r"|enrolled|signed up|(?:been )?(?:diagnosed|promoted|laid off|born|fired|hired)"
    r"|grew up|broke (?:up|my)|gave birth|won|inherited"
    r"|switched (?:to|from)|(?:took|taken) up|started (?:an?|my|learning|taking|playing)|passed my|(?:lost|left) my job"
    r"|got (?:married|engaged|divorced|promoted|fired|laid off|a new|accepted))\b(?! (?:it|that|this|on)\b)"
)
_ABOUT_ANOTHER = re.compile(
    r"(?!(?:It|That|This|He|She|They|There|What|Which|Everyone"
    r"|AI)\b)[A-Z][a-z]+(?: [A-Z][a-z]+)? (?:now |just |recently )?"
    r"(?:lives in|works (?:at|for)|(?:has )?moved to|is allergic to|is (?:my|our)|reports to|prefers)\b"
)
_SETTING = _pattern(
    rf"the (?:[\w-]+ ){{0,3}}{any_of(vocab.ARRANGEMENTS)} "
    r"(?:is|are|has (?:been )?moved|moved|was moved|listens|runs|starts|expires)\b"
)
_PAST = _pattern(rf"(?:{_WE}|my [\w ]{{1,30}}?) (?:\w+[^e]ed|was|were|had|did|{any_of(PAST_FORMS)})\b(?<!\bused)")
# These tell how things stand from now on, more than what happened.
_TURNING_POINT = _pattern(rf"{_WE} (?:have )?(?:stopped|quit|gave up|switched|sold|cancell?ed|left)\b")
_ASIDE = _pattern(r", (?:which|who)(?:'s)? (.*)")
_MINE = _pattern(r"\b(?:my|our)\b|. I\b")
_ONGOING = _pattern(
    rf"{_WE} have been (?:working on (?:an?|my)|keeping|using|taking|going to|attending|collecting|playing|living) "
    r"(?!it\b|that\b|things)"
)
_PERSONAL = _pattern(rf"(?:{_WE}|my|our)\b")
_MENTIONS_SELF = _pattern(r"^(?!it is \w+ to\b).*\b(?:my|our|I|we)\b")


def holds_secret(text: str) -> bool:
    return bool(_SECRET.search(text) or secrets.find(text))


def sort_of(clause: Plain) -> Sort | None:
    """None for a clause that is not worth keeping."""
    text = clause.text
    if _is_goal(text):
        return "goal"
    if not (clause.to_remember and len(text.split()) > 2) and not _lasts(text):
        return None
    if _TURNING_POINT.match(text):
        return "fact"
    return "event" if _PAST.match(text) or (dates.find(text) and not _HOW_OFTEN.search(text)) else "fact"


def is_specific(text: str) -> bool:
    """It holds a number, a name, a rhythm, or someone close."""
    return any(pattern.search(text) for pattern in (_NUMBER, _NAME, _HOW_OFTEN, _DEAR))


def is_detail(text: str) -> bool:
    """It adds a figure or a name to the clause before it."""
    return is_specific(f"a {text[:1].lower()}{text[1:]}") and not _SMALL_TALK.match(text)


def is_context(text: str) -> bool:
    """It may name what the next clause only calls "it"."""
    return bool(_MENTIONS_SELF.search(text)) and len(text.split()) > 3 and not re.search(r"\byour?\b", text)


def _is_goal(text: str) -> bool:
    if re.search(r"\byour?\b", text, re.I):
        return False
    if _GOAL_NAMED.match(text):
        return True
    aim = found["aim"] if (found := _GOAL.match(text)) else ""
    return bool(_LIFE_AIM.match(aim) or (_STRIVING.match(aim) and (_NUMBER.search(aim) or _HOW_OFTEN.search(aim))))


def _lasts(text: str) -> bool:
    if len(text.split()) < 3:
        return False
    if _SMALL_TALK.match(text):
        aside = _ASIDE.search(text)
        return bool(aside and is_detail(aside[1]) and _MINE.search(text) and "you" not in text)
    if not _PERSONAL.match(text):
        own = _MENTIONS_SELF.search(text) and (_NUMBER.search(text) or _DEAR.match(text))
        return bool(own or _ABOUT_ANOTHER.match(text) or (_SETTING.match(text) and is_specific(text)))
    if passing_state(text) and not (_PAST.match(text) or _NUMBER.search(text)):
        return False
    if _PAST.match(text) and dates.find(text) and len(text.split()) > 3:
        return True
    return is_specific(text) or any(pattern.match(text) for pattern in (_TRAIT, _HABIT, _HAS, _MILESTONE, _ONGOING))
