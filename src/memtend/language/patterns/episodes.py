"""An episode as a summary sees it."""

import re
from collections.abc import Sequence
from functools import cached_property

from memtend.language import relative_dates
from memtend.language.dates import ISO_MOMENT, SPELLED_DAY
from memtend.language.lexicon import measures, properties
from memtend.language.patterns.leaning import Leaning, leaning
from memtend.language.reading import Reading
from memtend.language.sentences import sentences
from memtend.language.support import wording
from memtend.language.support.proposition import Proposition
from memtend.language.words import Kind, stems

_CLASSES = [stems(" ".join(group)) for group in (*properties.EXCLUSIVE, *properties.ALTERNATIVES)]
_CLASS_OF = {stem: min(group) for group in _CLASSES for stem in group}
_MAX_TELLING = 8  # words
_DATE = f"(?:{ISO_MOMENT}|{SPELLED_DAY}|{'|'.join(measures.WEEKDAYS)})"
_OCCASION = re.compile(
    rf"^\W?(?:on )?{_DATE}\b[\]),:]* | on {_DATE}\b| \([^()]*\d{{4}}[^()]*\)|(?:^|,? )(?:once )?again\b,?", re.I
)
_VERDICTS = stems("too not never dislike fail worse bad reject refuse decline")
_STATUS = re.compile(
    r"\b(?:finished|completed?|succeeded|success\w*|passed|ran|started|done|ok|healthy|synced|rotated|renewed|refreshed"
    r"|generated|exited|returned|heartbeat|cron|pinged|scheduled|executed|uploaded|sent|deployed|processed)\b",
    re.I,
)
_LOG_LINE = re.compile(
    r"\b(?:(?:logged|signed) (?:in|out|on|off)|session (?:started|ended))\b|^\W*(?:INFO|DEBUG)\b|^[{\[]\W*\""
)
_TURN = re.compile(r"^(?!User:)[A-Z][\w-]*(?: [A-Z]\w*)?: ")
_SOCIAL = re.compile(
    r"[!?]|\b(?:you|your|thanks|thank|let['’]s)\b|^(?:\w+: )?(?:hi|hey|hello|wow|yeah|yep|yes|ok|okay|sure|oh|great)\b",
    re.I,
)
_PERSON = re.compile(r"\b(?:users?|customer|client|i|my|me|we|our|you|your|he|she)\b", re.I)
_REMEDY = re.compile(
    r"\b(?:fix(?:ed|es)?|solved?|resolved?|work(?:ed)? ?around|worked after|restart\w*|had to|trick)\b", re.I
)
_HIGH_IMPACT = re.compile(
    r"""\b(?:
      allerg|anaphyla|asthma|diabet|insulin|medic|doctor|hospital|diagnos|symptom|migraine|headache|pain(?!t)|pregnan
    | surger|therap|depress|anxi|panic|suicid|self-harm|overdos|dos(?:e|age)|pills?\b|prescri|blood|cancer|seizure|dizz
    | nause|fever|injur|illness|sick|health|insomnia|rash\b|alcohol|drunk|drugs?\b|faint|heart(?:\b|burn)|breath|vomit
    | invest(?!ig)|loans?\b|debts?\b|mortgage|tax(?:es)?\b|salary|pension|bank|overdra|credit\ card|insur|refund|money
    | savings|stocks?\b|crypto|gambl|pay(?:ment|roll|check)|rent\b|financ|overspen|budget|transferr|wired|[$€£]
    | lawyer|attorney|legal|illegal|lawsuit|sued?\b|court\b|custody|contract|visa\b|immigra|police|arrest|divorce|evict
    | safety|unsafe|danger|hazard|abus|violen|threat|weapon|gas\ leak|smoke\ alarm|carbon\ monoxide|brakes?\b|accident
    | emergenc|stalk|harass|poison
    ) | [$€£]\d""",
    re.I | re.X,
)


class Episode:
    def __init__(self, text: str) -> None:
        self.text = _without_occasion(text)

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.text)

    @cached_property
    def leaning(self) -> Leaning | None:
        return leaning(self.text)

    @cached_property
    def claim(self) -> Proposition:
        return Proposition(self.reading, "user")

    @cached_property
    def figures(self) -> frozenset[str]:
        """Its names and numbers."""
        return frozenset(wording.keys([word for word in self.claim.anchors if word.kind is not Kind.DATE]))

    @cached_property
    def is_chatter(self) -> bool:
        """A raw turn that greets, thanks or cheers. People do so again and again, and it says nothing."""
        return (
            bool((not self.makes_one_point or len(self.claim.telling) < 2) and _SOCIAL.search(self.text))
            and not self.leaning
        )

    @cached_property
    def makes_one_point(self) -> bool:
        """Only then does a word that it shares with others show a pattern."""
        return not _TURN.match(self.text) and len(sentences(self.text)) == 1 and len(self.claim.telling) <= _MAX_TELLING

    def opposes(self, other: "Episode") -> bool:
        """It pulls the other way, or denies what the other says."""
        if self.leaning and other.leaning:
            return self.leaning.scale == other.leaning.scale and self.leaning != other.leaning
        shared = self.claim.telling & other.claim.telling
        return bool(self.claim.stance.denied & shared) != bool(other.claim.stance.denied & shared)

    def rivals(self, other: "Episode") -> bool:
        """Given that the two contradict each other, it is in their verdict on a thing and not in the thing."""
        mine, theirs = (e.reading.stems - o.reading.stems for e, o in ((self, other), (other, self)))
        classes = [{_CLASS_OF[stem] for stem in own if stem in _CLASS_OF} for own in (mine, theirs)]
        return bool(classes[0] & classes[1] or (mine | theirs) & _VERDICTS)


def is_routine(texts: Sequence[str]) -> bool:
    """Status lines with no person in them, or one line from a template: repetition gives these no weight."""
    impersonal = [text for text in texts if not _PERSON.search(text) and not leaning(text) and not tells_how(text)]
    logged = [text for text in texts if _LOG_LINE.search(text) or (text in impersonal and _STATUS.search(text))]
    templates = {re.sub(r"\S*\d\S*", "", text.casefold()) for text in impersonal}
    return 2 * len(logged) > len(texts) or (len(impersonal) == len(texts) >= 2 * len(templates) + 1)


def tells_how(text: str) -> bool:
    return bool(_REMEDY.search(text))


def is_high_impact(text: str) -> bool:
    """Health, money, law or safety."""
    return bool(_HIGH_IMPACT.search(text))


def _without_occasion(text: str) -> str:
    """When it happened is what differs between episodes of one pattern, and is untrue of the pattern."""
    rest = _OCCASION.sub("", " ".join(text.split()))
    if relative := relative_dates.find(rest):
        rest = re.sub(rf"^{re.escape(relative)},? | {re.escape(relative)}\b", "", rest)
    rest = rest.strip(" ,.")
    return (rest[0].upper() + rest[1:] + ("" if rest[-1] in "!?" else ".")) if rest else text
