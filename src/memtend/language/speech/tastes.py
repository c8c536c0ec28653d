"""Likes and dislikes: "I adore X", "X is not my thing", "I used to love X, but I have gone off it"."""

import re
from collections.abc import Iterator

from memtend.language.speech import vocabulary as vocab
from memtend.language.speech.plain import Plain
from memtend.language.speech.stances import HATE, REFERS_BACK, stance_of
from memtend.language.speech.stated import DISLIKES, LIKES, Claim

_CLOSING = (
    r"(?:so |very |that |as )?much(?: more)?|a lot(?: more)?|more|at all|too|as well|either|though|actually|again"
    r"|a bit|instead|lol|as (?:much as )?I (?:used to(?: be)?|once did|did)"
    r"|quite a bit|all the time|right now|at the moment"
)
_THING_END = re.compile(
    rf"[;(!]|,? (?:(?:{_CLOSING})(?:,? |$))*(?:$|(?:now|lately|recently|these days|nowadays|any ?more|any longer|which"
    r"|especially|particularly|ever since|since|as I|by the way|btw|for (?:years|ages|a while))\b)"
    rf"|(?:,? (?:{_CLOSING}))+$|, (?:like|from|not|such|with|too|so|as"
    r"|\w+ing (?:the|a|my))\b| [^\w\s&\"'“‘*$€£]+(?: |$)"
)
_THE_IDEA = re.compile(
    r"^the (?:idea|thought) of (?:(?:visiting|travell?ing to|going to|exploring) |an? "
    r"|(?=\w))|^(?:visiting|travell?ing to) (?=(?:the )?[A-Z])"
)
_TITLE = r"[\"“*][^\"”*]{2,80}[\"”*]|(?<!\w)'[A-Z].{1,80}?'(?!\w)"
_CAPITALISED = r"(?!I\b)[A-Z][\w'-]+"
_NAMED = re.compile(rf"{_TITLE}|(?<=[a-z,] ){_CAPITALISED}(?: (?:(?:of|the|and|on|in|de) )*{_CAPITALISED})*")
_EXPERIENCE = re.compile(
    r"\b(?:(?:re)?(?:read|watch|visit)|finished|saw|seen|tried|listen|went to|trip to|played|been to)"
)
_POINTS_AWAY = frozenset("you your it there these those".split())
_NOT_ANY_MORE = re.compile(
    r"(?:I do )?not (?:so much )?any ?more|I (?:have )?changed my mind|my tastes? ha(?:s|ve) (?:\w+ )?changed"
)
_MANNER_OF_SPEAKING = re.compile(
    r"(?:not )?to (?:ask|say|admit|bother|be (?:a|that)|interrupt|answer|think|break it)\b"
    r"|(?:neither|option|number|version)\b|well$"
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
        stance, thing = stance_of(re.sub(r"^(?:I (?:think|guess|find(?: that)?) I|we(?! are)) ", "I ", clause))
        if not stance and self._stance == "mentions" and _NOT_ANY_MORE.match(clause):
            stance, thing = "ended", "it"
        thing = _THE_IDEA.sub("", _THING_END.split(thing, maxsplit=1)[0]).strip(" ,")
        back = REFERS_BACK.fullmatch(thing)
        if back and self._topic and not (back["person"] and re.match(_TITLE, self._topic)):
            thing = self._topic
        elif not _is_a_thing(thing) or (stance.endswith("once") and not _NAMED.search(f"a {thing}")):
            named = _NAMED.findall(clause)
            if not self._stance and named and (len(named) == 1 or _EXPERIENCE.search(clause)):
                self._topic = named[0] if _EXPERIENCE.search(clause) or " like " in clause else None
            return
        stance = {"liked once": LIKES, "disliked once": DISLIKES}.get(stance, stance)
        never_liked = back and self._stance == "disliked before"
        if stance == DISLIKES and context.changed and not (never_liked or re.search(HATE, clause)):
            stance = "ended"
        repeats = back and {stance, self._stance} <= {"ended", DISLIKES}
        self._topic, self._stance = thing, stance
        if stance != "mentions" and not repeats and not (self._still and stance in ("ended", "disliked before")):
            yield _claim(stance, thing)


def _is_a_thing(thing: str) -> bool:
    """Not a remark on the conversation or on something named before: "that idea", "the energy behind it"."""
    words = re.findall(
        r"[\w']+", _NAMED.sub("NAME", f"a {thing[:1].lower()}{thing[1:]}" if thing[:4] == "The " else f"a {thing}")
    )[1:]
    if not words or re.match(r"(?:He|She|They|It|That|This)\b(?! [A-Z])", thing) or words[0] in vocab.POINTERS:
        return False
    if _MANNER_OF_SPEAKING.match(thing):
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
