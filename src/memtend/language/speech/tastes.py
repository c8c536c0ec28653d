"""Likes and dislikes: "I adore X", "X is not my thing", "I used to love X, but I have gone off it"."""

import re
from collections.abc import Iterator

from memtend.language.speech import vocabulary as vocab
from memtend.language.speech.plain import Plain
from memtend.language.speech.stated import DISLIKES, LIKES, Claim

_FAN = r"(?:such |much of |really )?(?:an?|the) (?:\w+ ){0,2}(?:fan|lover|admirer) of"
_KEEN = (
    rf"(?:(?:more|that|too|as|big) )?(?:into|fond of|keen on|obsessed with|passionate about|crazy about|hooked on"
    rf"|drawn to(?:wards?)?|partial to|in love with|big on|all about|{_FAN})"
)
_LIKE = r"(?:like|love|enjoy|adore|admire|dig|fancy|gravitate (?:to|towards?))"
_HATE = r"(?:dislike|hate|detest|loathe|despise)"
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
    rf"|(?:have )?lost (?:my |all )?(?:interest in|taste for)|{_GOT} (?:a bit |kind of )?(?:tired|sick|bored|burn(?:ed|t) out) (?:of|with|on)"
    r"|(?:have )?stopped (?:liking|enjoying|loving)|(?:have )?moved on from|am over(?! the| \d)"
)
_DISLIKES = (
    rf"{_HATE}|do not (?:{_LIKE}|care (?:much )?for|get into)|can not (?:seem to )?(?:stand|bear|abide|get into)"
    rf"|(?:am not|have not been) (?:{_KEEN}|enjoying|liking|feeling(?= [A-Z]))|find myself (?:\w+ly )?(?:disliking|hating|not enjoying)|have not been able to get into|have not (?:liked|enjoyed|cared for)|have (?:hated|disliked)"
    rf"|{_COME_TO}{_HATE}|(?:have )?started (?:disliking|hating)|have (?:developed )?an? (?:\w+ )?(?:dislike|aversion) (?:of|for|to)"
)
_LIKES = (
    rf"{_LIKE}|{_AM} (?:{_KEEN}|enjoying|loving|liking|getting (?:more |really )?into|gravitating (?:more )?towards?)"
    rf"|have (?:liked|loved|enjoyed|admired|adored|been fascinated by)|{_COME_TO}(?:{_LIKE}|appreciate)"
    r"|(?:have )?(?:got|gotten|started getting) (?:really )?into(?! (?:an?|the|trouble|bed)\b)|can not get enough of"
    r"|(?:have )?started (?:\w+ly )?(?:liking|enjoying|loving|appreciating)|(?:have )?(?:fallen|fell) in love with"
    rf"|(?:have |(?:have )?(?:developed|discovered|gained|found) ){_FONDNESS}|(?:have )?(?:warmed|taken a liking) (?:up )?to"
)
_STANCES = [
    (stance, re.compile(rf"I (?:{pattern}) (?P<thing>.+)", re.I))
    for stance, pattern in (
        ("ended", _ENDED),
        ("disliked before", rf"used to (?:{_HATE}|not (?:{_LIKE}|be {_KEEN}))"),
        (DISLIKES, _DISLIKES),
        (LIKES, _LIKES),
        ("prefers", rf"(?:have |tend to )?prefer(?:red)?|{_COME_TO}prefer"),
        (
            "mentions",
            r"used to (?:listen to|watch|read|play|dream (?:of|about)|want to (?:visit|go to))(?: a lot of)?|have wanted to (?:visit|go to)",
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
        (LIKES, r"I (?:like|love) how (?!you|it|th|s?he\b)(?P<thing>.+?) makes? me feel.*"),
        (
            "ended",
            rf"(?P<thing>.+?) (?:used to be (?:one of )?my (?:\w+ )?favou?rites?|(?:has|have) {_REALLY}lost (?:its|their) (?:appeal|charm))\b.*",
        ),
        ("ended", rf"(?P<thing>.+?) {_REALLY}no longer (?:appeals? to|interests?|does it for) me.*"),
        (
            "ended",
            r"my (?:\w+ )?(?:tastes?|preferences?|interests?) (?:\w+ ){0,5}(?:shifted|changed|moved) (?:away )?from (?P<thing>.+?)(?: to(?:wards?)? .*)?",
        ),
        (
            "ended",
            r"my (?:love|interest|enthusiasm|passion|taste) (?:for|of|in) (?P<thing>.+?) has (?:\w+ly )?(?:faded|waned|worn off|gone)\b.*",
        ),
        (
            "ended",
            r"I do not find (?P<thing>.+?) (?:as |that |very )?(?:appealing|enjoyable|engaging|interesting|fun) any ?more.*",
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
_PRAISE = "fascinating|captivating|wonderful|amazing|delightful|beautiful|relaxing|enjoyable|brilliant|appealing"
_BLAME = "boring|tedious|dull|annoying|repetitive|predictable|overrated|grating|unbearable|disgusting|too \\w+"
_FINDS = re.compile(
    rf"I (?P<verb>find|have found|used to find) (?P<thing>.+?) (?:to be )?(?:(?:\w+ly|pretty|quite|a bit|so|very|rather) )*"
    rf"(?:(?P<praise>{_PRAISE})|{_BLAME})\b.*"
)
_CLOSING = (
    r"(?:so |very |that |as )?much(?: more)?|a lot(?: more)?|more|at all|too|as well|either|though|actually|again"
    r"|a bit|instead|lol|as (?:much as )?I (?:used to(?: be)?|once did|did)|quite a bit|all the time|right now|at the moment"
)
_THING_END = re.compile(
    rf"[;(!]|,? (?:(?:{_CLOSING})(?:,? |$))*(?:$|(?:now|lately|recently|these days|nowadays|any ?more|any longer|which"
    r"|especially|particularly|ever since|since|as I|by the way|btw|for (?:years|ages|a while))\b)"
    rf"|(?:,? (?:{_CLOSING}))+$|, (?:like|from|not|such|with|too|so|as|\w+ing (?:the|a|my))\b| [^\w\s&\"'“‘*$€£]+(?: |$)"
)
_THE_IDEA = re.compile(
    r"^the (?:idea|thought) of (?:(?:visiting|travell?ing to|going to|exploring) |an? |(?=\w))|^(?:visiting|travell?ing to) (?=(?:the )?[A-Z])"
)
_TITLE = r"[\"“*][^\"”*]{2,80}[\"”*]|(?<!\w)'[A-Z].{1,80}?'(?!\w)"
_CAPITALISED = r"(?!I\b)[A-Z][\w'-]+"
_NAMED = re.compile(rf"{_TITLE}|(?<=[a-z,] ){_CAPITALISED}(?: (?:(?:of|the|and|on|in|de) )*{_CAPITALISED})*")
_REFERS_BACK = re.compile(
    r"it(?: there)?|them|everything about it|(?P<person>him|her|(?:his|her) [\w -]+)|that (?:book|film|movie|song|album|place|show)"
)
_EXPERIENCE = re.compile(
    r"\b(?:(?:re)?(?:read|watch|visit)|finished|saw|seen|tried|listen|went to|trip to|played|been to)"
)
_POINTS_AWAY = frozenset("you your it there these those".split())
_LONGEST_SUBJECT = 6
_NOT_ANY_MORE = re.compile(
    r"(?:I do )?not (?:so much )?any ?more|I (?:have )?changed my mind|my tastes? ha(?:s|ve) (?:\w+ )?changed"
)
_STILL = re.compile(r"\bstill (?:do|am|love|like|enjoy)\b", re.I)
_WORDING = {
    LIKES: " likes {}",
    DISLIKES: " dislikes {}",
    "prefers": " prefers {}",
    "ended": " no longer likes {}",
    "disliked before": " no longer dislikes {}",
}


class Tastes:
    """Reads the clauses of one sentence in turn, so that "it" can mean what an earlier one named."""

    def __init__(self, sentence: str) -> None:
        self._still = bool(_STILL.search(sentence))
        self._topic: str | None = None
        self._stance = ""

    def claims(self, clause: str, context: Plain) -> Iterator[Claim]:
        stance, thing = _stance(re.sub(r"^I (?:think|guess|find(?: that)?) (?=I )", "", clause))
        if not stance and self._stance == "mentions" and _NOT_ANY_MORE.match(clause):
            stance, thing = "ended", "it"
        thing = _THE_IDEA.sub("", _THING_END.split(thing, maxsplit=1)[0]).strip(" ,")
        back = _REFERS_BACK.fullmatch(thing)
        if back and self._topic and not (back["person"] and re.match(_TITLE, self._topic)):
            thing = self._topic
        elif not _is_a_thing(thing) or (stance.endswith("once") and not _NAMED.search(f"a {thing}")):
            named = _NAMED.findall(clause)
            if not self._stance and named and (len(named) == 1 or _EXPERIENCE.search(clause)):
                self._topic = named[0] if _EXPERIENCE.search(clause) or " like " in clause else None
            return
        stance = {"liked once": LIKES, "disliked once": DISLIKES}.get(stance, stance)
        if stance == DISLIKES and context.changed and not re.search(_HATE, clause):
            stance = "ended"
        repeats = back and {stance, self._stance} <= {"ended", DISLIKES}
        self._topic, self._stance = thing, stance
        if stance != "mentions" and not repeats and not (self._still and stance in ("ended", "disliked before")):
            yield _claim(stance, thing)


def _stance(clause: str) -> tuple[str, str]:
    if finds := _FINDS.fullmatch(clause):
        if finds["verb"] == "used to find":
            return "ended" if finds["praise"] else "disliked before", finds["thing"]
        # "I find black holes fascinating" is only a way of talking, unless it is said of a taste.
        lasting = finds["verb"] == "have found" or _REFERS_BACK.fullmatch(finds["thing"])
        return ((LIKES if finds["praise"] else DISLIKES) if lasting else "mentions"), finds["thing"]
    for stance, pattern in (*_STANCES, *_THING_FIRST):
        if match := pattern.fullmatch(clause):
            too_loose = clause.startswith("I ") or len(match["thing"].split()) > _LONGEST_SUBJECT
            if match.start("thing") or not too_loose:
                return stance, match["thing"]
    return "", ""


def _is_a_thing(thing: str) -> bool:
    """Not a remark on the conversation or on something named before: "that idea", "the energy behind it"."""
    words = re.findall(
        r"[\w']+", _NAMED.sub("NAME", f"a {thing[:1].lower()}{thing[1:]}" if thing[:4] == "The " else f"a {thing}")
    )[1:]
    if not words or re.match(r"(?:He|She|They|It|That|This)\b(?! [A-Z])", thing) or words[0] in vocab.POINTERS:
        return False
    if not _POINTS_AWAY.isdisjoint(" ".join(words).replace("when it comes", "").split()) or words[-1] in (
        "that",
        "this",
        "to",
    ):
        return False
    head = re.split(r" (?:of|about|that|with|in|for|on|to|today)\b", " ".join(words))[0].split()
    if head[-1] in vocab.TALK and (len(head) == 1 or words[0] in ("the", "our", "a", "an")):
        return False
    describes = words[0] == "the" and len(words) > 3 and not re.search(r"NAME|\d", " ".join(words))
    return not describes and words[0] not in ("something", "everything", "anything")


def _claim(stance: str, thing: str) -> Claim:
    thing = re.sub(r"[.,](?=[\"”']$)", "", thing)
    attribute = DISLIKES if stance in (DISLIKES, "disliked before") else LIKES
    denied = stance in ("ended", "disliked before")
    return Claim(attribute, thing, _WORDING[stance].format(thing), True, denied, stance == "disliked before")
