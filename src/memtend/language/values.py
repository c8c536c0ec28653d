"""Are two values rivals, and does their property take only one at a time?"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from memtend.language.clauses import BE, HAVE
from memtend.language.facts import NAME, TITLE, Fact
from memtend.language.lexicon import properties
from memtend.language.phrases import is_weekday
from memtend.language.rephrasing import ANY, ATTRIBUTE_NOUNS
from memtend.language.words import POSSESSIVE, Kind, Word, canonical, stems

Sort = Literal["when", "amount", "label", "words"]
HOLDING = stems(properties.HOLDING_VERBS)
MANY_VERBS = stems(properties.MANY_VERBS | properties.MANY_PREDICATES)
_LABEL_NOUNS = stems(properties.LABEL_NOUNS)
_MANY_NOUNS = stems(properties.MANY_NOUNS)
_SINGLING = stems(properties.SINGLING)
_TIMED = stems(properties.TIMED_VERBS)
_OCCUPATIONS = stems(properties.OCCUPATIONS)
_OPPOSED = [(stems(sides[0]), stems(sides[-1])) for sides in properties.EXCLUSIVE]
_EXCLUSIVE = [one | other for one, other in _OPPOSED]
_ALTERNATIVES = [stems(" ".join(group)) for group in properties.ALTERNATIVES]
CLASS_OF = {stem: min(group) for group in (*_EXCLUSIVE, *_ALTERNATIVES) for stem in group}
_SIDE_BY_SIDE = stems(properties.SIDE_BY_SIDE)
_DESCRIBING = re.compile("(?:ing|ful|ous|ive|able|ible|ant|ent|less)$")
CHOOSING = stems("prefer want")
_RUNNING = stems("use run require pin target build base")
_ORIGINS = stems(
    "founded create develop write perform produce invent design direct establish compose publish educate make"
)
_LIST_KEYS = stems(properties.LIST_KEY_PARTS)
_LIKING, _COUNTING, _ROUTINES = stems("like dislike"), stems("allow need own"), stems("wake sleep start finish")
OCCASIONS = stems("morning afternoon evening email phone sms slack text")
_TIERS = stems(
    "position religion timezone "
    "department phase plan tier floor belt version team stage level grade year branch shift mode"
)
_WORDY_PROPERTIES = {TITLE, NAME, *stems("default major commute")}


class Sure(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


@dataclass(frozen=True)
class Difference:
    old: Sequence[Word]
    new: Sequence[Word]
    shared: frozenset[str]
    sort: Sort
    clear: bool
    """False where the two might still be one value, as with "Friday" and "14 March", or kilos and pounds."""

    def within(self, groups: Iterable[frozenset[str]]) -> bool:
        old, new = {word.stem for word in self.old}, {word.stem for word in self.new}
        return any(old & group and new & group for group in groups)

    @property
    def opposed(self) -> bool:
        old, new = {word.stem for word in self.old}, {word.stem for word in self.new}
        apart = any((old & one and new & other) or (old & other and new & one) for one, other in _OPPOSED)
        return len(old) <= 2 and len(new) <= 2 and apart

    @property
    def alternatives(self) -> bool:
        return self.within(_ALTERNATIVES)

    @property
    def replaces(self) -> bool:
        """Alternatives that are seldom used side by side, as two issue trackers are and two browsers are not."""
        return self.alternatives and _SIDE_BY_SIDE.isdisjoint(word.stem for word in self.old)

    @property
    def numeric(self) -> bool:
        return all(word.kind not in (Kind.NAME, Kind.WORD) for word in (*self.old, *self.new))


def is_product(word: Word) -> bool:
    return any(word.stem in group for group in _ALTERNATIVES)


def difference(old: Sequence[Word], new: Sequence[Word]) -> Difference | None:
    """None if one value only says more than the other, or they are not of one sort."""
    old, new = [w for w in old if w.is_content], [w for w in new if w.is_content]
    gone, come = _lacking(old, new), _lacking(new, old)
    if not gone or not come:
        return None
    shared = frozenset(word.stem for word in old if word not in gone)
    sorts = {_sort(gone), _sort(come)}
    if sorts == {"when", "amount"} and any(w.kind in (Kind.DATE, Kind.TIME) for w in old) == any(
        w.kind in (Kind.DATE, Kind.TIME) for w in new
    ):
        sorts = {"when"}
    if sorts == {"amount", "label"} and (shared or not any(w.kind is Kind.NAME for w in (*gone, *come))):
        sorts = {"label"}
    if len(sorts) > 1 and (gone[0].kind is Kind.NUMBER) != (come[0].kind is Kind.NUMBER):
        return None  # a font's name and its size
    if len(sorts) > 1:
        return None if sorts != {"label", "words"} else Difference(gone, come, shared, "words", clear=False)
    sort = sorts.pop()
    return Difference(gone, come, shared, sort, _clearly_apart(sort, gone, come))


def _lacking(words: Sequence[Word], others: Sequence[Word]) -> list[Word]:
    return [word for word in words if not any(_same(word, other) for other in others)]


def _same(word: Word, other: Word) -> bool:
    if word.kind is Kind.DATE and other.kind is Kind.DATE:
        mine, theirs = set(word.stem.split()), set(other.stem.split())
        return mine <= theirs or theirs <= mine
    return word.stem == other.stem and (word.unit == other.unit or not (word.unit and other.unit))


def _sort(words: Sequence[Word]) -> Sort:
    kinds = {word.kind for word in words}
    if kinds & {Kind.DATE, Kind.TIME} and Kind.WORD not in kinds:
        return "when"
    if kinds == {Kind.NUMBER}:
        return "amount"
    return "words" if Kind.WORD in kinds else "label"


def _clearly_apart(sort: Sort, old: Sequence[Word], new: Sequence[Word]) -> bool:
    if sort == "amount":
        durations = {"second", "day", "month", "year"}
        units = {word.unit for word in (*old, *new)}
        return len(units) == 1 or (units <= durations and _far_apart(old[0], new[0]))
    if sort == "label":  # a phone "is" both 555-0142 and a Pixel
        return _is_address(old[0]) == _is_address(new[0])
    if sort == "when":
        # A new day does not replace the old hour.
        keeps_the_hour = "time" in _measures(new) or "time" not in _measures(old)
        return keeps_the_hour and not _measures(old).isdisjoint(_measures(new))
    return True


def _is_address(word: Word) -> bool:
    return "@" in word.text or bool(re.fullmatch(r"\+?\d{3,}[\d-]{4,}", word.text))


def _far_apart(old: Word, new: Word) -> bool:
    seconds = {"second": 1, "day": 86_400, "month": 2_629_800, "year": 31_557_600}
    one, other = (abs(float(word.stem)) * seconds[word.unit] for word in (old, new))
    return abs(one - other) > 0.1 * max(one, other)


def _measures(words: Sequence[Word]) -> set[str]:
    return {"weekday" if is_weekday(word) else word.kind.value for word in words}


def takes_one(old: Fact, new: Fact, diff: Difference) -> Sure:
    """Whether the new value leaves no room for the old one, given the same subject and property."""
    changed = new.clause.markers.changed
    if old.clause.past or new.clause.past:
        return _of_the_past(old, new, diff)
    if old.property or new.property:
        return _of_a_property(old.property or new.property, diff, changed)
    if old.clause.setting and new.clause.setting and old.value[0].text != "be" and diff.sort != "when":
        return _sure_if(diff.sort != "words" or len(old.value) == len(new.value) == 1)
    if diff.sort == "when" and _once_in_a_period(old):
        return Sure.YES
    if old.clause.verb == ANY and diff.sort == "when" and old.noun not in _MANY_NOUNS:
        return Sure.YES  # what was moved to one day has one day
    if old.clause.verb == BE:
        return _after_is(old, new, diff, changed)
    return _after_a_verb(old, new, diff, changed)


def _once_in_a_period(fact: Fact) -> bool:
    """ "The weekly report" has one day."""
    return any(word.text in ("daily", "nightly", "weekly", "monthly", "yearly") for word in fact.clause.subject)


def _sure_if(condition: object) -> Sure:
    return Sure.YES if condition else Sure.MAYBE


def _of_the_past(old: Fact, new: Fact, diff: Difference) -> Sure:
    """Events add up. Only what happens once, like a birth or a founding, can be corrected."""
    if not (old.clause.past and new.clause.past) or diff.sort == "words":
        return Sure.NO
    if old.property in stems("birthplace birthday deathplace deathday"):
        return Sure.YES
    return Sure.MAYBE if old.clause.passive and old.clause.verb in _ORIGINS else Sure.NO


def _of_a_property(name: str, diff: Difference, changed: bool) -> Sure:
    if diff.sort == "words" and name not in _WORDY_PROPERTIES:
        if not (
            diff.shared
            or changed
            or any(w.kind is Kind.NAME for w in diff.old) == any(w.kind is Kind.NAME for w in diff.new)
        ):
            return Sure.NO
        return Sure.MAYBE if changed or diff.shared or name == canonical("location") else Sure.NO
    if diff.sort == "when" and name in stems("home employer"):
        return Sure.NO
    # A thing can run in several places.
    return _sure_if(changed or name != canonical("host") or diff.replaces or diff.numeric)


def _after_is(old: Fact, new: Fact, diff: Difference, changed: bool) -> Sure:
    nouns = {old.noun, *_key_parts(old)[-1:]}
    singled = not _SINGLING.isdisjoint(old.subject) and not old.clause.plural
    if old.noun in _MANY_NOUNS and not singled and (old.clause.keyed or diff.sort in ("label", "when")):
        moved = new.clause.verb == ANY and diff.sort == "when"
        return _sure_if(moved) if changed or old.noun in stems("child") else Sure.NO
    if old.clause.keyed:
        return _after_a_key(old, new, diff, singled or not nouns.isdisjoint(ATTRIBUTE_NOUNS))
    colours = all(len(fact.value) == 1 and fact.value[0].text in properties.COLOURS for fact in (old, new))
    if (diff.opposed or colours) and not old.preposition:
        return Sure.YES
    if diff.sort == "when":
        return (
            _sure_if(changed or not _lists_days(old, diff))
            if old.preposition == new.preposition or {old.preposition, new.preposition} <= {"", "on", "at", "for", "in"}
            else Sure.NO
        )
    if old.preposition != new.preposition and new.clause.verb != ANY:
        return Sure.NO
    if diff.sort == "amount":
        labelled = diff.shared and old.value[0].kind is not Kind.NUMBER and old.value[0].text in ("a", "an")
        return _sure_if(changed) if labelled else Sure.YES
    if old.preposition and not diff.shared.isdisjoint(_TIERS):
        return _sure_if(changed or "team" not in diff.shared)
    if singled or old.noun in _LABEL_NOUNS:
        # "The role is demanding" describes the role; "the role is admin" names it.
        describes = (
            diff.sort == "words"
            and old.noun not in stems("status state stage phase")
            and any(len(fact.value) == 1 and _DESCRIBING.search(fact.value[0].text) for fact in (old, new))
        )
        return _sure_if(
            not ((old.clause.plural and old.noun != "pronoun") or describes) and (singled or len(old.value) <= 4)
        )
    if old.about_a_person and old.noun not in ATTRIBUTE_NOUNS:
        return _of_a_person(old, new, diff, changed)
    if diff.replaces and old.preposition:
        return Sure.YES
    if diff.sort == "words" or old.clause.plural:
        return Sure.MAYBE if changed and old.noun in ATTRIBUTE_NOUNS else Sure.NO
    defined = any(word.text in ("of", "for") or word is POSSESSIVE for word in old.clause.subject)
    located = old.preposition in ("in", "at") and old.clause.subject[0].text == "the"
    if old.noun in ATTRIBUTE_NOUNS or diff.alternatives or diff.numeric or changed or located:
        return Sure.YES
    return Sure.MAYBE if defined or old.preposition or old.clause.subject[0].text == "the" else Sure.NO


def _key_parts(fact: Fact) -> list[str]:
    key = " ".join(word.text for word in fact.clause.subject) if fact.clause.keyed else ""
    return [canonical(part.lower()) for part in re.findall("[A-Z]?[a-z]+|[A-Z]+", key)]


def _after_a_key(old: Fact, new: Fact, diff: Difference, known: bool) -> Sure:
    """`Anna: hello` is a line of dialogue and `TODO: call Bo` a list entry; `log_level: info` is a setting."""
    if max(len(old.value), len(new.value)) > 8:
        return Sure.NO
    setting = any(word.kind is Kind.CODE for word in old.clause.subject)
    if known or setting or diff.opposed:
        return _sure_if(_LIST_KEYS.isdisjoint(_key_parts(old)) or diff.opposed or diff.sort == "amount")
    key = old.clause.subject
    if diff.numeric:  # `retries: 3` counts; `ticket: 4412` and `cc: ann@x.com` are entries of a list
        return _sure_if(len(key) > 1 or (diff.sort == "amount" and key[0].text.endswith("s")))
    return Sure.MAYBE if diff.sort == "label" and (len(key) > 1 or key[0].kind is not Kind.NAME) else Sure.NO


def _lists_days(old: Fact, diff: Difference) -> bool:
    """ "At 9 on Mondays" beside "at 10 on Fridays" reads as a timetable."""
    return old.value[0].kind is Kind.TIME and any(is_weekday(word) for word in diff.old)


def _of_a_person(old: Fact, new: Fact, diff: Difference, changed: bool) -> Sure:
    """One can be a nurse, a runner and a grandmother at once."""
    if all(fact.value[-1].stem in _OCCUPATIONS for fact in (old, new)):
        return _sure_if(changed)
    if diff.sort == "label" and diff.shared and diff.shared.isdisjoint(MANY_VERBS | _MANY_NOUNS):
        return Sure.MAYBE
    return Sure.MAYBE if diff.sort == "label" and old.preposition and changed else Sure.NO


def _after_a_verb(old: Fact, new: Fact, diff: Difference, changed: bool) -> Sure:
    verb, first = old.clause.verb, old.value[0]
    if diff.sort == "amount" and first.kind is Kind.NUMBER and (first.unit or diff.shared or new.clause.verb == ANY):
        return Sure.NO if verb in _LIKING else _sure_if(changed or verb not in MANY_VERBS - _COUNTING)
    if diff.sort == "amount" and len(old.value) > 2 and old.value[-2].text == "of" and old.value[-1] in diff.old:
        return _sure_if((verb in HOLDING | {"lead"} and verb != HAVE) or changed)  # "manages a team of five"
    if diff.sort == "when":
        if (verb in _TIMED and not old.about_a_person) or verb in _ROUTINES:
            return _sure_if(changed or not (old.noun in _MANY_NOUNS or any(is_weekday(word) for word in diff.old)))
        return Sure.MAYBE if changed else Sure.NO
    versioned = any(
        w.stem in diff.shared and (w.kind is Kind.NAME or is_product(w) or w.text in ("version", "port"))
        for w in old.value
    )
    if (verb in _RUNNING or (verb == HAVE and new.clause.verb == ANY)) and diff.numeric and versioned:
        return Sure.YES  # another version of the same thing
    if diff.sort == "amount" and (first.text == "every" or (verb in _ROUTINES and old.preposition == "at")):
        return _sure_if(verb not in MANY_VERBS)
    if verb in CHOOSING and (diff.opposed or diff.alternatives or (diff.sort == "label" and old.scope)):
        return _sure_if(verb == canonical("prefer") or diff.opposed)
    if verb in MANY_VERBS and not (verb in HOLDING and changed) and "diet" not in diff.shared:
        return Sure.NO
    if verb == HAVE:  # "has long hair", but not "has a big dog" or "has old friends"
        return Sure.YES if diff.opposed and first.is_content and not old.value[-1].text.endswith("s") else Sure.NO
    if diff.opposed and (verb in HOLDING or old.clause.passive) and verb != canonical("drink"):
        return _sure_if(changed or not diff.within([OCCASIONS]))
    if not diff.shared.isdisjoint(_TIERS | {"diet"}):  # one can be on two teams, or two diets
        return _sure_if(changed or diff.shared.isdisjoint(("team", "diet")))
    # "The field of X" presents X as the only one.
    defined = first.text == "the" and any(word.text == "of" for word in old.value[:3])
    sure = _of_a_tool(old, new, diff, changed) if verb in HOLDING else Sure.NO
    doubtful = defined or (old.clause.passive and diff.sort == "label") or (diff.shared and changed)
    handed_over = changed and verb == canonical("maintain") and old.preposition == "by"
    return Sure.YES if handed_over else max(sure, Sure.MAYBE if doubtful else Sure.NO)


def _of_a_tool(old: Fact, new: Fact, diff: Difference, changed: bool) -> Sure:
    """Using one thing rarely rules out another, unless they do the same job."""
    named, purpose = diff.sort == "label", bool(old.scope and new.scope) and old.scope[0].text in ("for", "as", "to")
    placed = old.clause.passive or bool(old.preposition)
    if purpose and old.scope[0].text == "as":
        return Sure.YES  # "uses X as its database"
    if old.clause.verb == canonical("drive") and (named or changed):
        return Sure.YES
    if (changed and (diff.alternatives or purpose or (placed and named))) or (diff.replaces and (placed or purpose)):
        return Sure.YES
    return Sure.MAYBE if diff.alternatives or (named and (purpose or changed)) else Sure.NO
