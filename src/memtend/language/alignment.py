"""Updates that show in the structure of two notes: the same subject and property, and another value."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from memtend.language.clauses import BE
from memtend.language.facts import EMPLOYER, HOME, Fact
from memtend.language.findings import Check, Update
from memtend.language.lexicon import grammar, properties
from memtend.language.lexicon.places import REGIONS
from memtend.language.phrases import is_weekday
from memtend.language.rephrasing import ANY, MOVED_TO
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

SEASONAL = stems(grammar.SPAN_WORDS | grammar.NARROWING) | stems("weekday part time side freelance")
_SIGNALLING = stems("alert warn notify remind retry trigger fire page come")
_FEW_CLAUSES = 3
_KEEPING = stems("keep store track host manage")
_GROUPS = {USER.stem, "team", "compani"}
_ANOTHER_SORT = 0.8


def by_structure(old: Sequence[Fact], new: Sequence[Fact]) -> Update | None:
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
        return plain and replace(plain, certain=False, partial=True, reason="a later note outdates part of it")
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
    if old.clause.markers.normative != new.clause.markers.normative:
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
        if fact.property == HOME and fact.clause.rest[:1] == [MOVED_TO]:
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
    if any(word.stem in SEASONAL or is_weekday(word) for word in details):
        return Sure.NO
    lost = set(old.scope_stems) - set(new.scope_stems)
    if lost and new.scope and not new.clause.markers.changed:
        return Sure.MAYBE  # a teacher at one place and a consultant at another
    return Sure.MAYBE if lost and not (old.property == EMPLOYER and old.scope[0].text in ("as", "in")) else Sure.YES


def _suspect(old: Fact, new: Fact, diff: Difference) -> bool:
    values = {word.text for word in (*diff.old, *diff.new)}
    if values == {"80", "443"} or not values.isdisjoint(("volunteer", "freelance")):
        return True  # these usually come on top
    if old.noun in stems(properties.ONE_OF_SEVERAL) and not new.clause.markers.changed:
        return True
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
    if word.text in grammar.FREQUENCIES and diff.new[0].text in grammar.FREQUENCIES:
        # A person has one rhythm for a habit; a job can run both daily and weekly.
        return Sure.YES if changed or old.about_a_person else Sure.MAYBE
    if diff.numeric and (word.kind is Kind.TIME or word.unit):
        # "Keeps it at 19°C" has one figure; "has a $10 voucher" and "takes it at 8" may have several.
        return Sure.YES if changed or (word.unit and not _one_of_several(old, word)) else Sure.MAYBE
    if diff.opposed and not diff.within([OCCASIONS]) and any(w.text in ("as", "default") for w in old.scope):
        return Sure.YES
    if (
        diff.sort == "label"
        and changed
        and old.clause.verb in _KEEPING
        and old.scope[:1]
        and old.scope[0].text in ("in", "on")
    ):
        return Sure.YES
    if diff.sort == "label" and "default" in (w.stem for w in (*old.value, *old.scope)):
        return Sure.YES
    wishes = old.clause.verb in CHOOSING and old.scope[:1] and old.scope[0].text in ("in", "as", "by", "via")
    if diff.sort == "label" and word.kind is Kind.NAME and wishes and len(old.scope) == 2:
        return Sure.YES
    return Sure.MAYBE if changed and diff.sort != "words" else Sure.NO
