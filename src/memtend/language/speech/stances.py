"""The ways of saying that one likes something, dislikes it, or has stopped doing either."""

import re

from memtend.language.speech.stated import DISLIKES, LIKES

_FAN = r"(?:such |much of |really )?(?:an?|the) (?:\w+ ){0,2}(?:fan|lover|admirer) of"
_KEEN = (
    rf"(?:(?:more|that|too|as|big) )?(?:into|fond of|keen on|obsessed with|passionate about|crazy about|hooked on"
    rf"|drawn to(?:wards?)?|partial to|in love with|big on|all about|{_FAN})"
)
_LIKE = r"(?:like|love|enjoy|adore|admire|dig|fancy|gravitate (?:to|towards?))"
HATE = r"(?:dislike|hate|detest|loathe|despise)"
_FONDNESS = r"an? (?:\w+ )?(?:soft spot|passion|love|taste|appreciation|fondness|thing|preference) for"
_COME_TO = r"(?:have )?(?:come|came|grown|grew|started|begun|began|learned|learnt) to (?:\w+ly )?"
_AM = r"(?:am|have been|have become|became|find myself|(?:have )?found myself)(?: \w+ly| more and more| much)?"
_GOT = r"(?:have )?(?:am|got|gotten|grown|grew|become|became)"
_ENDED = (
    rf"used to (?:think I (?:\w+ly )?(?:liked|loved|enjoyed|was {_KEEN})|{_LIKE}|prefer|appreciate|have {_FONDNESS}"
    rf"|be (?:\w+ly |so |quite |very |super |pretty )?(?:{_KEEN}|interested in|fascinated (?:by|with)))"
    rf"|(?:once|previously) (?:liked|loved|enjoyed)|was once {_KEEN}|(?:have )?(?:moved|drifted|shifted) away from"
    r"|(?:have )?(?:cooled|soured) on|am not interested in(?=.* any ?more)|am done with(?! the| my)"
    rf"|(?:have )?(?:gone|went) off|(?:have )?(?:(?:grown|grew) out of|outgrown|outgrew|fallen out of love with)"
    rf"|(?:have )?lost (?:my |all )?(?:interest in|taste for)|{_GOT} (?:a bit |kind of )?"
    r"(?:tired|sick|bored|burn(?:ed|t) out) (?:of|with|on)"
    r"|(?:have )?stopped (?:liking|enjoying|loving)|(?:have )?moved on from|am over(?! the| \d)"
)
_DISLIKES = (
    rf"{HATE}|do not (?:{_LIKE}|care (?:much )?for|get into)|can not (?:seem to )?(?:stand|bear|abide|get into)"
    rf"|(?:am not|have not been) (?:{_KEEN}|enjoying|liking|feeling(?= [A-Z]))|find myself (?:\w+ly )?"
    r"(?:disliking|hating|not enjoying)|have not been able to get into|have not "
    r"(?:liked|enjoyed|cared for)|have (?:hated|disliked)"
    rf"|{_COME_TO}{HATE}|(?:have )?started (?:disliking|hating)|have "
    r"(?:developed )?an? (?:\w+ )?(?:dislike|aversion) (?:of|for|to)"
)
_LIKES = (
    rf"{_LIKE}|{_AM} (?:{_KEEN}|enjoying|loving|liking|getting (?:more |really )?into|gravitating (?:more )?towards?)"
    rf"|have (?:liked|loved|enjoyed|admired|adored|been fascinated by)|{_COME_TO}(?:{_LIKE}|appreciate)"
    r"|(?:only|merely) like(?= (?:it|them)\b)"
    r"|(?:have )?(?:got|gotten|started getting) (?:really )?into(?! (?:an?|the|trouble|bed)\b)|can not get enough of"
    r"|(?:have )?started (?:\w+ly )?(?:liking|enjoying|loving|appreciating)|(?:have )?(?:fallen|fell) in love with"
    rf"|(?:have |(?:have )?(?:developed|discovered|gained|found) ){_FONDNESS}|"
    r"(?:have )?(?:warmed|taken a liking) (?:up )?to|(?:have come|came) a?round to(?! (?:the|your|his|her|see)\b)"
)
_STANCES = [
    (stance, re.compile(rf"I (?:{pattern}) (?P<thing>.+)", re.I))
    for stance, pattern in (
        ("ended", _ENDED),
        ("disliked before", rf"used to (?:{HATE}|not (?:{_LIKE}|be {_KEEN}))"),
        (DISLIKES, _DISLIKES),
        (LIKES, _LIKES),
        ("prefers", rf"(?:have |tend to )?prefer(?:red)?|{_COME_TO}prefer"),
        (
            "mentions",
            r"used to (?:listen to|watch|read|play|dream (?:of|about)|want to (?:visit"
            r"|go to))(?: a lot of)?|have wanted to (?:visit|go to)",
        ),
        ("liked once", r"(?:loved|liked|enjoyed|adored)"),
        ("disliked once", r"(?:hated|disliked|did not (?:like|enjoy|care for))"),
    )
]
_REALLY = r"(?:(?:just|really|definitely|absolutely|still|also|actually|probably) )*"
_THING_FIRST = [
    (stance, re.compile(pattern, re.I))
    for stance, pattern in (
        (
            LIKES,
            rf"(?P<thing>.+?) (?:is|are|has become|has always been) {_REALLY}(?:one of )?my (?:\w+ )?favou?rites?\b.*",
        ),
        (LIKES, r"one of my (?:\w+ )?favou?rites?(?: \w+){0,3} is (?P<thing>.+)"),
        (LIKES, r"I am (?:such )?an? (?:big|huge|massive|real|lifelong) (?P<thing>.+) (?:fan|lover|buff)"),
        (
            "ended",
            r"(?P<thing>.+?) (?:used to be (?:one of )?my (?:\w+ )?favou?rites?|(?:has"
            rf"|have) {_REALLY}lost (?:its|their) (?:appeal|charm))\b.*",
        ),
        ("ended", rf"(?P<thing>.+?) {_REALLY}no longer (?:appeals? to|interests?|does it for) me.*"),
        (
            "ended",
            r"my (?:\w+ )?(?:tastes?|preferences?|interests?) (?:\w+ ){0,5}(?:shifted|changed"
            r"|moved) (?:away )?from (?P<thing>.+?)(?: to(?:wards?)? .*)?",
        ),
        (
            "ended",
            r"my (?:love|interest|enthusiasm|passion|taste) (?:for|of"
            r"|in) (?P<thing>.+?) has (?:\w+ly )?(?:faded|waned|worn off|gone)\b.*",
        ),
        (
            "ended",
            r"I do not find (?P<thing>.+?) (?:as |that |very )?(?:appealing"
            r"|enjoyable|engaging|interesting|fun) any ?more.*",
        ),
        ("mentions", r"I used to think (?:an? )?(?P<thing>.+?) (?:was|were|would be) .*"),
        (LIKES, rf"(?P<thing>.+?) (?:has|have) {_REALLY}grown on me.*"),
        (
            DISLIKES,
            rf"(?P<thing>.+?) (?:is|are) {_REALLY}(?:not|no longer) {_REALLY}(?:my (?:thing|cup of tea)|for me).*",
        ),
        (
            DISLIKES,
            rf"(?P<thing>.+?) {_REALLY}do(?:es)? not {_REALLY}(?:appeal to|do it for|click with|resonate with) me.*",
        ),
    )
]
_PRAISE = (
    "fascinating|captivating|wonderful|amazing|delightful|beautiful|relaxing|enjoyable|brilliant|appealing|engaging"
    "|compelling|gripping|inspiring|insightful|rewarding|exciting|soothing|lovely|delicious|tasty"
)
_BLAME = "boring|tedious|dull|annoying|repetitive|predictable|overrated|grating|unbearable|disgusting|too \\w+"
_FINDS = re.compile(
    r"I (?P<verb>find|have found|used to find) (?P<thing>.+?) (?:to be )?(?:"
    r"(?:\w+ly|pretty|quite|a bit|so|very|rather) )*"
    rf"(?:(?P<praise>{_PRAISE})|{_BLAME})\b.*"
)
REFERS_BACK = re.compile(
    r"it(?: there)?|them|everything about it|(?P<person>him|her|(?:his"
    r"|her) [\w -]+)|that (?:book|film|movie|song|album|place|show)"
    r"|their (?:music|sound|songs|albums|work|books|films|movies|style|food)"
)
_LONGEST_SUBJECT = 6


def stance_of(clause: str) -> tuple[str, str]:
    """The stance and the words that hold its object; both empty if the clause takes none."""
    if finds := _FINDS.fullmatch(clause):
        if finds["verb"] == "used to find":
            return "ended" if finds["praise"] else "disliked before", finds["thing"]
        # "I find black holes fascinating" is only a way of talking, unless it is said of a taste.
        lasting = finds["verb"] == "have found" or REFERS_BACK.fullmatch(finds["thing"])
        return ((LIKES if finds["praise"] else DISLIKES) if lasting else "mentions"), finds["thing"]
    for stance, pattern in (*_STANCES, *_THING_FIRST):
        if match := pattern.fullmatch(clause):
            too_loose = clause.startswith("I ") or len(match["thing"].split()) > _LONGEST_SUBJECT
            if match.start("thing") or not too_loose:
                return stance, match["thing"]
    return "", ""
