"""Does a newer note put an end to an older one?

A contradiction alone proves little: the judge finds one between liking pizza and liking sushi. So an
update needs structure: the same subject and a property that takes one value, or a plain retraction.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

from memtend.language.clauses import BE
from memtend.language.duplicates import Fit, core, fit
from memtend.language.endings import may_end, no_longer
from memtend.language.facts import ANY, ATTRIBUTE_NOUNS, EMPLOYER, HOME, Fact, facts
from memtend.language.judge import Verdict
from memtend.language.lexicon import grammar
from memtend.language.lexicon.places import REGIONS
from memtend.language.reading import Reading
from memtend.language.restating import exchange_values
from memtend.language.retractions import retracts
from memtend.language.values import (
    CHOOSING,
    HOLDING,
    MANY_VERBS,
    OCCASIONS,
    Difference,
    Sure,
    difference,
    is_product,
    takes_one,
)
from memtend.language.words import USER, Kind, Word, stems

_SEASONAL = stems(grammar.SPAN_WORDS | grammar.NARROWING) | stems("weekday part time side freelance")
_FREQUENCIES = stems("hourly daily weekly fortnightly monthly quarterly yearly")
_LIKELY, _NO_MORE, _ANOTHER_SORT, _SAYS_THE_SAME, _HAS_ENDED = 0.5, 0.7, 0.8, 0.9, 0.95
_CIRCUMSTANCES = _SEASONAL | stems(grammar.SCOPES | grammar.PEOPLE)
_SIGNALLING = stems("alert warn notify remind retry trigger fire page come")
_FEW_CLAUSES = 3
_GROUPS = {USER.stem, "team", "compani"}


class Check(NamedTuple):
    """A question for the judge. It is only asked when the words leave something open that it can answer."""

    premise: str
    hypothesis: str
    expects: Literal["contradiction", "entailment", "no entailment"]
    least: float


@dataclass(frozen=True)
class Update:
    certain: bool
    reason: str
    evidence: str = ""
    checks: tuple[Check, ...] = ()
    rival_names: bool = False
    """The values are names or words, which may be one place or thing after all, like Paris and France."""

    def doubted(self, why: str) -> "Update":
        return replace(self, certain=False, reason=f"{self.reason}, but {why}") if self.certain else self

    def after(self, verdict: Verdict) -> "Update | None":
        """The update as the judge's answer to its first check leaves it."""
        answered = replace(self, checks=self.checks[1:])
        least = self.checks[0].least
        match self.checks[0].expects:
            case "entailment":
                return (
                    replace(answered, evidence=self.evidence or f"judge {verdict.entails:.2f}")
                    if verdict.entails >= least
                    else None
                )
            case "no entailment" if verdict.entails >= least:
                return replace(self, checks=()).doubted("the two values may be of different sorts")
            case "contradiction" if verdict.contradicts < least:
                return None if verdict.entails >= least else answered.doubted("the judge sees no contradiction")
        return answered

    def unjudged(self) -> "Update | None":
        """The update when the judge is off: structure alone decides."""
        return None if any(check.expects == "entailment" for check in self.checks) else replace(self, checks=())


@dataclass(frozen=True)
class Statement:
    reading: Reading
    facts: Sequence[Fact]


def find_update(old: Statement, new: Statement) -> Update | None:
    if not (old.facts and new.facts):
        return None
    found = _by_structure(old.facts, new.facts) or _in_other_words(old, new) or _as_an_ending(old, new)
    if found and found.certain and found.rival_names:
        contradiction = Check(old.reading.for_judge, new.reading.for_judge, "contradiction", _LIKELY)
        return replace(found, checks=(*found.checks, contradiction))
    return found


def _in_other_words(old: Statement, new: Statement) -> Update | None:
    if any(fact.clause.markers.open or fact.clause.markers.negated for fact in (*old.facts, *new.facts)):
        return None
    if any(before.head == after.head for before in old.facts for after in new.facts):
        return None  # worded alike, so the rules have already seen all there is
    if (exchange := exchange_values(old.reading, new.reading)) is None:
        return None
    # The judge takes "is from Bergen" for "lives in Bergen", so with names both notes must name the property.
    diff, shared = exchange.values, old.reading.stems & new.reading.stems
    if not (diff.sort in ("amount", "when") or diff.opposed or diff.alternatives or shared & ATTRIBUTE_NOUNS):
        return None
    restated = exchange.old_with_new_value
    found = [_by_structure(old.facts, facts(restated)), _by_structure(facts(exchange.new_with_old_value), new.facts)]
    update = max(filter(None, found), key=lambda update: update.certain, default=None)
    if update is None or fit(new.reading, restated) <= Fit.DOUBTFUL:
        return None
    said, meant = new.reading.for_judge, restated.for_judge
    same = (
        Check(said, meant, "entailment", _SAYS_THE_SAME),
        Check(meant, core(new.reading, restated), "entailment", _NO_MORE),
    )
    # A note that tells of a change says more than its outcome, so the outcome need not say all of it.
    return replace(update, checks=(*same[: 1 if _tells_of_change(new, restated) else 2], *update.checks))


def _tells_of_change(new: Statement, restated: Reading) -> bool:
    told = (word for fact in new.facts for word in (*fact.clause.subject, *fact.value, *fact.scope) if word.is_content)
    extra = {word.stem for word in told} - restated.stems
    return (
        any(fact.clause.markers.changed for fact in new.facts) and len(extra) <= 2 and extra.isdisjoint(_CIRCUMSTANCES)
    )


def _as_an_ending(old: Statement, new: Statement) -> Update | None:
    sure = may_end(old.facts[0], old.reading, new.reading) if len(old.facts) == 1 else Sure.NO
    if not sure or (ending := no_longer(old.facts[0], old.reading)) == old.reading.for_judge:
        return None
    reason = "a later note says that it has ended" if sure is Sure.YES else "a later note may say that it has ended"
    return Update(sure is Sure.YES, reason, checks=(Check(new.reading.for_judge, ending, "entailment", _HAS_ENDED),))


def _by_structure(old: Sequence[Fact], new: Sequence[Fact]) -> Update | None:
    """Certain only if every clause of the old note is ended, or said again, by the new one."""
    ended, untouched = [], False
    for before in old:
        found = [update for after in new if (update := _update(before, after))]
        repeated = any(_says_again(before, after) for after in new)
        if found and not repeated:
            ended.append(max(found, key=lambda update: update.certain))
        elif not repeated:
            untouched = True
    if untouched:
        plain = next((update for update in ended if update.certain), None) if len(old) <= _FEW_CLAUSES else None
        return plain and replace(plain, certain=False, reason="a later note outdates part of it, but it says more")
    return min(ended, key=lambda update: (update.certain, not update.rival_names), default=None)


def _says_again(old: Fact, new: Fact) -> bool:
    def said(fact: Fact) -> tuple[object, ...]:
        return (
            fact.subject,
            fact.clause.verb,
            fact.clause.markers.negated,
            [w.stem for w in fact.clause.rest if w.is_content],
        )

    return said(old) == said(new)


def _update(old: Fact, new: Fact) -> Update | None:
    if not (old.clause.verb and new.clause.verb) or old.clause.markers.open or new.clause.markers.open:
        return None
    if sure := retracts(old, new):
        return Update(
            sure is Sure.YES, "a later note takes it back" if sure is Sure.YES else "a later note may take it back"
        )
    if old.clause.markers.negated or new.clause.markers.negated or old.ends or new.ends:
        return None
    if sure := _named_as_former(old, new):
        return Update(sure is Sure.YES, "a later note names its value as the former one", _arrow(old.value, new.value))
    if not (aligned := _aligned(old, new)):
        return _one_word_apart(old, new)
    diff = difference(old.value, new.value)
    if diff is None:
        return None
    sure = min(aligned, takes_one(old, new, diff))
    if not sure:
        return None
    certain = sure is Sure.YES and (diff.clear or diff.sort == "words") and not _suspect(old, new, diff)
    reason = "a later note gives the same property another value"
    if not certain:
        reason += ", but both may hold"
    handed_over = new.clause.markers.changed and old.property in stems("owner lead manager assignee")
    rival_names = not (diff.numeric or diff.opposed or diff.alternatives or handed_over)
    return Update(certain, reason, _arrow(old.value, new.value), _sort_checks(old, new) if certain else (), rival_names)


def _sort_checks(old: Fact, new: Fact) -> tuple[Check, ...]:
    """One moves to a town but also to a firm, and works for a firm but also for a person."""
    checks = []
    for fact in (old, new):
        name = " ".join(word.text.title() for word in fact.value if word.is_content)
        if fact.property == HOME and fact.clause.rest[0].stem == "moved":
            checks.append(Check(f"Anna moved to {name}.", "Anna moved to a company.", "no entailment", _ANOTHER_SORT))
        elif fact.property == EMPLOYER and fact.preposition == "for" and old.preposition != new.preposition:
            checks.append(
                Check(f"The user works for {name}.", "The user works for a person.", "no entailment", _ANOTHER_SORT)
            )
    return tuple(checks)


def _arrow(old: Sequence[Word], new: Sequence[Word]) -> str:
    return " → ".join(" ".join(word.text for word in value if word.kind is not Kind.MARK) for value in (old, new))


def _aligned(old: Fact, new: Fact) -> Sure:
    """Whether the two speak of the same property of the same subject, in the same circumstances."""
    if old.frame == new.frame and (old.clause.verb == ANY) <= (new.clause.verb in (ANY, BE)):
        return Sure.YES
    unnamed = ANY in (old.clause.verb, new.clause.verb)
    if old.head != new.head and not (unnamed and old.subject == new.subject):
        return Sure.NO
    if unnamed and old.head != new.head and not _could_be_meant(old, new):
        return Sure.NO
    if old.scope_stems == new.scope_stems:
        return Sure.YES
    if old.property in (HOME, EMPLOYER):
        return _aligned_despite_details(old, new)
    if new.clause.markers.changed and not new.scope_stems:
        diff = difference(old.value, new.value)
        return Sure.YES if diff and diff.alternatives else Sure.MAYBE
    return Sure.NO


def _could_be_meant(old: Fact, new: Fact) -> bool:
    """ "Ann switched to Emacs" is about her editor, not about her home."""
    diff = difference(old.value, new.value)
    if diff is None:
        return False
    return (
        diff.alternatives
        or (diff.sort == "amount" and diff.clear and bool(diff.old[0].unit) and bool(old.property))
        or diff.opposed
        or bool(diff.shared)
        or bool(old.scope_stems and old.scope_stems == new.scope_stems)
        or not old.about_a_person
    )


def _aligned_despite_details(old: Fact, new: Fact) -> Sure:
    """Someone has one home or employer whatever else is said of it, unless it is "in summer" or "part-time"."""
    details = [*old.scope, *new.scope]
    if any(word.stem in _SEASONAL or (word.kind is Kind.DATE and "day" in word.stem) for word in details):
        return Sure.NO
    lost = set(old.scope_stems) - set(new.scope_stems)
    return Sure.MAYBE if lost and not (old.property == EMPLOYER and old.scope[0].text in ("as", "in")) else Sure.YES


def _suspect(old: Fact, new: Fact, diff: Difference) -> bool:
    if new.recounted and new.clause.markers.changed and diff.sort != "when" and not diff.numeric:
        return True
    if old.property == HOME and any(is_product(word) for word in (*diff.old, *diff.new)):
        return True
    # A country beside a city may be the same place.
    in_region = [" ".join(word.text for word in value if word.is_content) in REGIONS for value in (diff.old, diff.new)]
    return in_region[0] != in_region[1] and old.property in stems("home location birthplace deathplace headquarters")


def _named_as_former(old: Fact, new: Fact) -> Sure:
    former = {word.stem for word in new.clause.markers.former if word.is_content}
    value = {word.stem for word in old.value if word.is_content}
    if not former or not value or not (former <= value or value <= former) or old.clause.past:
        return Sure.NO
    if value <= {word.stem for word in new.value} or (
        old.clause.verb in MANY_VERBS - HOLDING and old.clause.verb != new.clause.verb
    ):
        return Sure.NO
    theirs = {*old.subject, *old.scope_stems}
    where = {*new.subject, *new.scope_stems} - {"all"}
    if old.subject != new.subject and not (where - _GROUPS and where - _GROUPS <= theirs):
        return Sure.MAYBE if where <= _GROUPS else Sure.NO
    if not where - _GROUPS <= theirs:
        return Sure.MAYBE if not old.scope else Sure.NO
    lists_more = any(word.text in ("and", "or") for word in old.clause.rest)
    fits = (
        old.clause.verb in HOLDING | {BE, ANY, new.clause.verb} or old.property or old.clause.passive or old.preposition
    )
    return Sure.YES if fits and not lists_more else Sure.MAYBE


def _one_word_apart(old: Fact, new: Fact) -> Update | None:
    """The same sentence but for one word, somewhere other than in the usual place of a value."""
    if old.subject != new.subject or old.clause.past or new.clause.past:
        return None
    before, after = _predicate(old), _predicate(new)
    if old.clause.verb in CHOOSING and _preference_reversed(before, after):
        return Update(True, "a later note reverses the preference")
    diff = difference(before, after)
    if diff is None or len(diff.old) != 1 or len(diff.new) != 1 or not diff.clear or len(before) != len(after):
        return None
    sure = _sure_of_one_word(old, new, diff)
    reason = "a later note says the same with another value" + ("" if sure is Sure.YES else ", but both may hold")
    return Update(sure is Sure.YES, reason, _arrow(diff.old, diff.new), (), diff.sort == "label") if sure else None


def _predicate(fact: Fact) -> list[Word]:
    verb = Word(fact.clause.verb, fact.clause.verb, Kind.WORD)
    return [verb, *(word for word in (*fact.value, *fact.scope) if word.is_content or word.text in grammar.DIRECTED)]


def _preference_reversed(before: list[Word], after: list[Word]) -> bool:
    link = next((i for i, word in enumerate(before) if word.text in ("over", "to")), 0)
    return link > 1 and after[1:] == [*before[link + 1 :], before[link], *before[1:link]]


def _one_of_several(fact: Fact, figure: Word) -> bool:
    rest = fact.clause.rest
    return any(a.text in ("a", "an") and b is figure for a, b in pairwise(rest)) or fact.clause.verb in _SIGNALLING


def _sure_of_one_word(old: Fact, new: Fact, diff: Difference) -> Sure:
    word, changed = diff.old[0], new.clause.markers.changed
    if old.clause.verb != new.clause.verb:  # "is enabled in production", "is disabled in production"
        return Sure.YES if diff.opposed and old.clause.passive and new.clause.passive else Sure.NO
    if old.clause.verb in MANY_VERBS - HOLDING - {"go"} or any(
        w.text in ("over", "under", "above", "below", "when") for w in old.scope
    ):
        return Sure.NO
    if word.stem in _FREQUENCIES and diff.new[0].stem in _FREQUENCIES:
        # A person has one rhythm for a habit; a job can run both daily and weekly.
        return Sure.YES if changed or old.about_a_person else Sure.MAYBE
    if diff.numeric and (word.kind is Kind.TIME or word.unit):
        # "Keeps it at 19°C" has one figure; "has a $10 voucher" and "takes it at 8" may have several.
        return Sure.YES if changed or (word.unit and not _one_of_several(old, word)) else Sure.MAYBE
    if diff.opposed and not diff.within([OCCASIONS]) and any(w.text in ("as", "default") for w in old.scope):
        return Sure.YES
    if diff.sort == "label" and "default" in (w.stem for w in (*old.value, *old.scope)):
        return Sure.YES
    wishes = old.clause.verb in CHOOSING and old.scope[:1] and old.scope[0].text in ("in", "as", "by", "via")
    if diff.sort == "label" and word.kind is Kind.NAME and wishes and len(old.scope) == 2:
        return Sure.YES
    return Sure.MAYBE if changed and diff.sort != "words" else Sure.NO
