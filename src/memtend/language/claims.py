"""A note as its claims: each sentence by itself, with what it takes from the sentences before it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from memtend.language.endings import has_ending
from memtend.language.facts import Fact, as_written, facts
from memtend.language.lexicon import grammar
from memtend.language.phrases import may_be_a_person
from memtend.language.reading import Reading
from memtend.language.sentences import Sentence, is_code, sentences, without
from memtend.language.wording import wording
from memtend.language.words import USER, Kind, Word, split

_PRONOUN = re.compile(
    r"(?:(?P<person>he|she)|(?P<they>they)|it)(?= )|(?P<owns>(?P<whose>his|her)|(?P<their>their)|its)(?= )", re.I
)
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
_JOINT = re.compile(r",? (?:and|but) |[,;] ")
_MOST_SUBJECT_WORDS = 8


@dataclass(eq=False)
class Claim:
    place: Sentence
    text: str
    """The sentence, with its subject in place of an opening pronoun where that is beyond doubt."""
    under: tuple[str, ...] = ()
    """The headings and lines like "Never do these:" that it stands under."""
    setting: frozenset[str] = frozenset()
    """Whom or what the text was about at this point, if its own subject does not say."""
    leans: bool = False
    """It means something else after another sentence."""

    @cached_property
    def wording(self) -> str:
        return wording(self.text)

    @cached_property
    def reading(self) -> Reading:
        return Reading("" if is_code(self.text) else self.text)

    @cached_property
    def facts(self) -> list[Fact]:
        return facts(self.reading)

    @cached_property
    def subject(self) -> Sequence[Word]:
        return as_written(self.facts[0]).clause.subject if self.facts else ()

    @property
    def is_step(self) -> bool:
        """An order, an event or a numbered item, whose place among the others is part of what the note says."""
        stated = self.facts and all(fact.clause.verb and not fact.clause.past for fact in self.facts)
        ordered = self.subject[:1] == [USER] and USER not in split(self.reading.for_judge)[:2]
        return self.place.numbered or not stated or ordered

    @property
    def takes_back(self) -> bool:
        """It may deny or narrow the sentence before it: "That was until May"."""
        reading = self.reading
        turns = reading.negations or has_ending(reading) or not reading.texts.isdisjoint(_TAKING_BACK | grammar.HEDGES)
        return bool(turns) and (self.leans or not self.subject)

    def elsewhere(self, other: "Claim") -> bool:
        """ "The port is 5432" after a sentence on staging is not the port of production."""
        mine, theirs = self.setting or _named(self.subject), other.setting or _named(other.subject)
        apart = mine - theirs - other.reading.stems and theirs - mine - self.reading.stems
        return bool((self.setting or other.setting) and apart)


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


def remainder(text: str, told: Sequence[Claim], left: Mapping[int, str]) -> str:
    """`text` with only what is `left` of some claims. A pronoun after one of these gives way to its subject."""
    for i in sorted(left, reverse=True):
        if i + 1 < len(told) and i + 1 not in left:
            text = _rewritten(text, told[i + 1], told[i + 1].text)
        text = _rewritten(text, told[i], left[i]) if left[i] else without(text, told[i].place)
    return text.strip()


def parts(claim: Claim) -> list[Claim]:
    """ "Ann rows and keeps bees" as two sentences, if these say what its clauses do."""
    said = [_gist(fact) for fact in claim.facts]
    for joint in _JOINT.finditer(claim.text) if len(said) > 1 else ():
        first = Claim(claim.place, claim.text[: joint.start()] + ".")
        rest = claim.text[joint.end() :]
        for text in (f"{_subject_text(first)} {rest}", _resolved(first, rest[:1].upper() + rest[1:])):
            second = Claim(claim.place, text)
            if len(first.facts) == 1 and [_gist(fact) for fact in (*first.facts, *second.facts)] == said:
                return [first, *parts(second)]
    return [claim]


def _gist(fact: Fact) -> object:
    return fact.subject, fact.clause.verb, [word.stem for word in fact.clause.rest if word.is_content]


def _rewritten(text: str, claim: Claim, words: str) -> str:
    return text[: claim.place.start] + words + text[claim.place.end :]


def _depth(words: str, place: Sentence) -> int:
    """Headings come above any indentation."""
    hashes = len(words) - len(words.lstrip("#"))
    return hashes - 7 if 0 < hashes < 7 and words[hashes : hashes + 1] == " " else place.indent


def is_heading(words: str) -> bool:
    return words.rstrip("*_").endswith(":") or bool(re.fullmatch(r"#{1,6} .*|\[[\w. -]+\]|\*\*[^*]+\*\*", words))


def _after(previous: Claim, claim: Claim) -> Claim:
    claim.text = _resolved(previous, claim.text)
    words = [word for word in claim.reading.words if word.kind is not Kind.MARK]
    claim.leans = not words or claim.text.startswith("(") or words[0].text in _LINKS or _points_back(words)
    if USER not in claim.subject and not _named(claim.subject):
        title = () if previous.subject else previous.reading.words
        claim.setting = _named(previous.subject) or previous.setting or _named(title)
        # "The budget" is that of whatever came before it.
        if not claim.setting and sum(word.is_content for word in claim.subject) == 1:
            claim.setting = frozenset(w.stem for w in previous.subject or title if w.is_content and w is not USER)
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
    pronoun = _PRONOUN.match(text)
    if not pronoun or previous.leans or len({as_written(fact).subject for fact in previous.facts}) != 1:
        return text
    subject = previous.subject
    others = [word for fact in previous.facts for word in as_written(fact).clause.rest]
    if pronoun["they"] or pronoun["their"]:
        clear = list(subject) == [USER] and not _mentions_someone(others) and not any(map(_is_plural, others))
    elif pronoun["person"] or pronoun["whose"]:
        clear = may_be_a_person(subject) and not _mentions_someone(others)
    else:
        things = any(word.text in grammar.ARTICLES or word.kind in (Kind.NAME, Kind.CODE) for word in others)
        clear = bool(subject) and not (may_be_a_person(subject) or things)
    name = _subject_text(previous) if clear else None
    return name + "'s" * bool(pronoun["owns"]) + text[pronoun.end() :] if name else text


def _is_plural(word: Word) -> bool:
    return word.kind is Kind.WORD and (word.text in ("children", "people") or bool(re.search("[^s]s$", word.text)))


def _mentions_someone(words: Sequence[Word]) -> bool:
    """A name after "in" or "at" is a place."""
    in_a_place = False
    for word in words:
        if word.text in grammar.PEOPLE or (word.kind is Kind.NAME and not in_a_place):
            return True
        in_a_place = word.text in ("in", "at") or (in_a_place and word.kind in (Kind.NAME, Kind.MARK))
    return False


def _subject_text(claim: Claim) -> str | None:
    if list(claim.subject) == [USER]:
        return "The user"
    tokens, wanted = claim.text.split(), [word.text for word in claim.subject]
    starts = (" ".join(tokens[:length]) for length in range(1, _MOST_SUBJECT_WORDS))
    return next((start for start in starts if [word.text for word in split(start)] == wanted), None)
