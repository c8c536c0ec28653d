"""A note as its claims: each sentence by itself, with what it takes from the sentences before it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from memtend.language.lexicon import grammar
from memtend.language.lexicon.verbs import VERBS
from memtend.language.reading import VERB_STEMS, Reading, is_past
from memtend.language.sentences import Sentence, is_code, sentences, without
from memtend.language.wording import wording
from memtend.language.words import USER, Kind, Word, split

_PRONOUN = re.compile(r"(?:(?P<person>he|she)|it)(?= )|(?P<owns>(?P<whose>his|her)|its)(?= )", re.I)
_POINTING_BACK = grammar.words("it them him he she they there this these those")
_LINKS = grammar.POSSESSIVES - {"our", "your"} | grammar.words(
    """that then so but however otherwise instead therefore afterwards next finally first second after before also
    actually except only unless until not both either neither why how note because"""
)
_TAKING_BACK = grammar.words("but however actually except only unless until was were wrong false outdated changed used")
# What follows one of these may not be meant as true.
_FRAME = re.compile(
    r"\b(?:imagine|suppose|pretend|hypothetical|fictional|role-?play|story idea|what if|an example|dreamt|dreamed)",
    re.I,
)
_MAY_BE_RELATIVE = re.compile("|".join(sorted(grammar.RELATIVE_DAYS | {"last", "next", "this"})))
_HEADING = re.compile(r"#{1,6} .*|\[[\w. -]+\]|\*\*[^*]+\*\*")
_JOINT = re.compile(r",? (?:and|but) |[,;] ")
_OPENERS = grammar.ARTICLES | grammar.POSSESSIVES | {"my"}
_MOST_SUBJECT_WORDS = 5


@dataclass(eq=False)
class Claim:
    place: Sentence
    text: str
    """The sentence, with its subject in place of an opening pronoun where that is beyond doubt."""
    under: tuple[str, ...] = ()
    """The headings and lines like "Never do these:" that it stands under."""
    after: str = ""
    """The sentence before it."""
    setting: frozenset[str] = frozenset()
    """Whom or what the text was about at this point, if its own subject does not say."""
    leans: bool = False
    """It means something else after another sentence."""
    taken_back: bool = False
    """The next sentence may deny or narrow it: "That was until May"."""

    @cached_property
    def wording(self) -> str:
        return wording(self.text)

    @cached_property
    def reading(self) -> Reading:
        return Reading("" if is_code(self.text) else self.text)

    @cached_property
    def subject(self) -> str:
        """What stands before its first verb."""
        tokens = self.text.split()[: _MOST_SUBJECT_WORDS + 1]
        verbs = (i for i, token in enumerate(tokens) if i and tokens[i - 1].lower() not in _OPENERS and _is_verb(token))
        return " ".join(tokens[: next(verbs, 0)])

    @property
    def is_step(self) -> bool:
        """An order or a numbered item, whose place among the others is part of what the note says."""
        return self.place.numbered or self.text.split(maxsplit=1)[0].lower() in VERBS


def claims(text: str) -> list[Claim]:
    found: list[Claim] = []
    above: list[tuple[int, str]] = []
    for place in sentences(text):
        words = text[place.start : place.end]
        depth = _depth(words, place)
        while above and (above[-1][0] > depth or (above[-1][0] == depth and is_heading(words))):
            above.pop()
        claim = Claim(place, words, tuple(f"{depth - level} {line}" for level, line in above[-8:]))
        found.append(_after(found[-1], claim) if found else claim)
        if is_heading(words) or _FRAME.search(words):
            above.append((depth, words))
    return found


@lru_cache(maxsize=256)
def relative_periods(text: str) -> frozenset[str]:
    """See `Reading.relative_period`."""
    if not _MAY_BE_RELATIVE.search(text.lower()):
        return frozenset()
    return frozenset(claim.reading.relative_period for claim in claims(text)) - {""}


def remainder(text: str, told: Sequence[Claim], left: Mapping[int, str]) -> str:
    """`text` with only what is `left` of some claims. A pronoun after one of these gives way to its subject."""
    for i in sorted(left, reverse=True):
        if i + 1 < len(told) and i + 1 not in left:
            text = _rewritten(text, told[i + 1], told[i + 1].text)
        text = _rewritten(text, told[i], left[i]) if left[i] else without(text, told[i].place)
    return text.strip()


def pieces(claim: Claim) -> list[Claim]:
    """ "Ann rows and keeps bees" as two sentences."""
    for joint in _JOINT.finditer(claim.text):
        first = replace(claim, text=claim.text[: joint.start()] + ".")
        rest = claim.text[joint.end() :]
        opening = rest.split(maxsplit=1)[0] if rest.strip() else ""
        shares_subject = _is_verb(opening) and (opening not in VERBS or first.subject == "I")
        second = replace(claim, text=f"{first.subject} {rest}" if shares_subject else rest[:1].upper() + rest[1:])
        if first.subject and second.subject:
            return [first, *pieces(replace(second, text=_resolved(first, second.text)))]
    return [claim]


def _rewritten(text: str, claim: Claim, words: str) -> str:
    return text[: claim.place.start] + words + text[claim.place.end :]


def _depth(words: str, place: Sentence) -> int:
    """Headings come above any indentation."""
    hashes = len(words) - len(words.lstrip("#"))
    return hashes - 7 if 0 < hashes < 7 and words[hashes : hashes + 1] == " " else place.indent


def is_heading(words: str) -> bool:
    return words.rstrip("*_").endswith(":") or bool(_HEADING.fullmatch(words))


def _after(previous: Claim, claim: Claim) -> Claim:
    claim = replace(claim, text=_resolved(previous, claim.text), after=previous.wording)
    words = [word for word in claim.reading.words if word.kind is not Kind.MARK]
    claim.leans = not words or claim.text.startswith("(") or words[0].text in _LINKS or _points_back(words)
    turns = claim.reading.negations or not claim.reading.texts.isdisjoint(_TAKING_BACK | grammar.HEDGES)
    previous.taken_back = bool(turns) and (claim.leans or not claim.subject)
    subject = split(claim.subject)
    # "The budget" is that of whatever came before it.
    if subject and USER not in subject and not any(word.kind in (Kind.NAME, Kind.CODE) for word in subject):
        about = split(previous.subject) or previous.reading.words
        own = frozenset(word.stem for word in about if word.is_content and word is not USER)
        claim.setting = previous.setting or (own if sum(word.is_content for word in subject) == 1 else _named(about))
    return claim


def _points_back(words: Sequence[Word]) -> bool:
    """ "This week" and "there is" point at nothing."""
    following = [*(word.text for word in words[1:]), ""]
    return any(
        word.text in _POINTING_BACK
        and not (word.text == "this" and after in grammar.SPAN_WORDS)
        and not (word.text == "there" and after in grammar.BE)
        and (word.text, after) != ("these", "days")
        for word, after in zip(words, following, strict=True)
    )


def _named(words: Sequence[Word]) -> frozenset[str]:
    return frozenset(w.stem for w in words if w.kind in (Kind.NAME, Kind.CODE, Kind.NUMBER) or w.text in grammar.SCOPES)


def _resolved(previous: Claim, text: str) -> str:
    """Only if the sentence before names nothing else that the pronoun could stand for."""
    if not (pronoun := _PRONOUN.match(text)) or previous.leans or not previous.subject:
        return text
    subject, others = split(previous.subject), split(previous.text.removeprefix(previous.subject))
    is_person = all(word.kind is Kind.NAME for word in subject) or subject[-1].text in grammar.PEOPLE | {"user"}
    if pronoun["person"] or pronoun["whose"]:
        clear = is_person and previous.subject != "I" and not _mentions_someone(others)
    else:
        clear = not is_person and not any(
            w.text in grammar.ARTICLES or w.kind in (Kind.NAME, Kind.CODE) for w in others
        )
    return previous.subject + "'s" * bool(pronoun["owns"]) + text[pronoun.end() :] if clear else text


def _is_verb(token: str) -> bool:
    words = split(token) if token.islower() else []
    return bool(words) and (words[0].text in grammar.AUXILIARIES or words[0].stem in VERB_STEMS or is_past(words[0]))


def _mentions_someone(words: Sequence[Word]) -> bool:
    """A name after "in" or "at" is a place."""
    in_a_place = False
    for word in words:
        if word.text in grammar.PEOPLE or (word.kind is Kind.NAME and not in_a_place):
            return True
        in_a_place = word.text in ("in", "at") or (in_a_place and word.kind in (Kind.NAME, Kind.MARK))
    return False
