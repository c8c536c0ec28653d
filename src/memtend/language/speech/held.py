"""Reads a stored note for the known attributes it gives, and sets one claim against another."""

import re
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache

from memtend.language.lexicon.places import REGIONS
from memtend.language.speech.clauses import claims_in
from memtend.language.speech.stated import DISLIKES, LIKES, Avowal

USER = "user"
_LONGEST = 400
_VERBS = "live|work|like|love|enjoy|hate|dislike|prefer|speak|have|go|come"
_ADVERBS = r"(?:(?:\w+ly|now|also|still|just|no longer|never) )*"
_PREDICATE = rf"{_ADVERBS}(?:(?:{_VERBS})e?s|is|isn't|has|does|doesn't|can't|cannot|used to|moved|relocated|started)\b"
_SUBJECT = re.compile(
    rf"(?:(?i:(?:the )?user)|(?P<name>(?!I\b|My\b)\w[\w.-]*(?: [A-Z]\w+)?))"
    rf"(?:(?P<owns>['’]s) | said: (?P<own>)| (?={_PREDICATE}))"
)
_NO_SUBJECT = re.compile(rf"{_PREDICATE}|(?P<be>allergic|based|vegan|vegetarian)\b", re.I)
_CONJUGATED = re.compile(rf"(^|,? and |,? but )({_ADVERBS})(is|has|does|goes|(?:{_VERBS})s)(?=\b|n't)", re.I)
_BASE = {"is": "am", "has": "have", "does": "do", "goes": "go"}
_DETAIL = re.compile(r"\b(?:with|because|where|which|who|as|near|while)\b|[(;]")
_CUES = {
    "home": "live|based|moved|reloc|home|city",
    "hometown": "from|home",
    "employer": "work|employ|job| at |join",
    "role": "work|job|role|occupation| an? ",
    "name": "name|call| by ",
    "time_zone": "zone|time|utc|gmt",
    "age": r"\d\d",
    "diet": "vegan|arian",
    "language": "speak",
    "pet": "name|call",
    LIKES: "like|love|enjoy|hate|fan|into|stand",
}


class Sure(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


@dataclass(frozen=True)
class Held:
    subject: str
    """In lower case."""
    claims: tuple[Avowal, ...]
    says_more: bool


def cue(attribute: str) -> re.Pattern[str]:
    """A quick test for notes that could give this attribute."""
    words = _CUES.get(LIKES if attribute == DISLIKES else attribute, re.escape(attribute.rpartition("_")[2][:4]))
    return re.compile(words, re.I)


@lru_cache(maxsize=20_000)
def held(text: str) -> Held:
    """ "User lives in Lisbon", "Lives in Lisbon" and "I live in Lisbon" are all about the user."""
    subject, spoken = _as_spoken(text.strip())
    claims = tuple(claims_in(spoken)) if len(text) <= _LONGEST else ()
    after = spoken.rpartition(claims[-1].value)[2] if claims else ""
    before = spoken.partition(claims[0].value)[0] if claims else ""
    more = (
        len(claims) > 1
        or bool(re.search(r"\b(?:and|but) (?!I (?:live|moved))|[.!;] \w", before))
        or bool(_DETAIL.search(after) or re.search(r"\b(?:and|but)\b|[.!] \w", after))
    )
    return Held(subject, claims, more)


def _as_spoken(text: str) -> tuple[str, str]:
    if bare := _NO_SUBJECT.match(text):
        subject, predicate = USER, ("is " if bare["be"] else "") + text[0].lower() + text[1:]
    elif found := _SUBJECT.match(text):
        subject, predicate = (found["name"] or USER).casefold(), text[found.end() :]
        if found["owns"] or found["own"] is not None:
            return subject, ("My " if found["owns"] else "") + predicate
    else:
        return USER, text
    spoken = _CONJUGATED.sub(lambda m: m[1] + m[2] + _BASE.get(m[3].lower(), m[3][:-1]), predicate)
    return subject, "I " + spoken.replace("amn't", "am not")


def repeats(one: Avowal, other: Avowal) -> bool:
    return (one.attribute, _key(one), one.denied) == (other.attribute, _key(other), other.denied)


def conflict(earlier: Avowal, later: Avowal) -> Sure:
    """Whether `later` puts an end to `earlier`."""
    listed = [_key(replace(earlier, value=value)) for value in earlier.value.split(" and ")]
    if earlier.many and len(listed) > 1 and _key(later) in listed:  # the rest of the list still holds
        return min(conflict(replace(earlier, value=later.value), later), Sure.MAYBE)
    if {earlier.attribute, later.attribute} == {LIKES, DISLIKES} and _key(earlier) == _key(later):
        return Sure(Sure.YES * (earlier.denied == later.denied and not later.denied))
    if earlier.attribute != later.attribute:
        return Sure.NO
    if _key(earlier) == _key(later) or (earlier.attribute == "home" and _town(earlier) == _town(later)):
        same_region = "," not in earlier.value or "," not in later.value or _key(earlier) == _key(later)
        return Sure(Sure.YES * (earlier.denied != later.denied)) if same_region else Sure.MAYBE
    if earlier.many or later.many or earlier.denied or later.denied:
        return Sure.NO
    one, other = (set(_key(claim).split()) for claim in (earlier, later))
    # A town may lie in the country, and "Ana" may be "Ana Silva".
    within = (_key(earlier) in REGIONS) != (_key(later) in REGIONS) or one <= other or other <= one
    return (
        Sure.MAYBE if later.tentative or (within and not (later.changed and _key(later) not in REGIONS)) else Sure.YES
    )


@lru_cache(maxsize=20_000)
def _key(claim: Avowal) -> str:
    words = re.findall(r"[\w+#@:/-]+", claim.value.casefold())
    kept = [word for word in words if word not in ("a", "an", "the", "inc", "ltd", "corp")]
    return " ".join(word.removesuffix("s") if claim.many else word for word in kept or words)


def _town(claim: Avowal) -> str:
    return claim.value.partition(",")[0].casefold()
