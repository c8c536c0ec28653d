"""Does a newer note put an end to an older one?

A contradiction alone proves little: the judge finds one between liking pizza and liking sushi. So an
update needs structure: the same subject and a property that takes one value, or a plain retraction.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memtend.language.alignment import SEASONAL, by_structure
from memtend.language.claims import Claim
from memtend.language.duplicates import Fit, core, fit
from memtend.language.endings import may_end, no_longer
from memtend.language.facts import Fact, as_written, facts
from memtend.language.findings import Check, Update
from memtend.language.lexicon import grammar
from memtend.language.reading import Reading
from memtend.language.rephrasing import ATTRIBUTE_NOUNS
from memtend.language.restating import exchange_values
from memtend.language.values import Sure
from memtend.language.words import Kind, stems

_CIRCUMSTANCES = SEASONAL | stems(grammar.SCOPES | grammar.PEOPLE)
_INCIDENTAL = stems(grammar.FREQUENCIES) | stems("user maximum minimum")
_LIKELY, _NO_MORE, _SAYS_THE_SAME, _HAS_ENDED = 0.5, 0.7, 0.9, 0.95


@dataclass(frozen=True)
class Statement:
    reading: Reading
    facts: Sequence[Fact]


def statement_of(claim: Claim) -> Statement:
    return Statement(claim.reading, claim.facts)


def find_update(old: Statement, new: Statement) -> Update | None:
    if not (old.facts and new.facts):
        return None
    found = by_structure(old.facts, new.facts) or _in_other_words(old, new) or _as_an_ending(old, new)
    if found and found.certain and found.rival_names:
        contradiction = Check(old.reading.for_judge, new.reading.for_judge, "contradiction", _LIKELY)
        return replace(found, checks=(*found.checks, contradiction))
    return found


def _in_other_words(old: Statement, new: Statement) -> Update | None:
    if any(fact.clause.markers.open or fact.clause.markers.negated for fact in (*old.facts, *new.facts)):
        return None
    if any(before.head == after.head for before in old.facts for after in new.facts):
        return None  # worded alike, so the rules have already seen all there is
    if old.facts[0].clause.markers.normative != new.facts[0].clause.markers.normative or _about_different_things(
        old, new
    ):
        return None
    if (exchange := exchange_values(old.reading, new.reading)) is None:
        return None
    # The judge takes "is from Bergen" for "lives in Bergen", so with names both notes must name the property.
    diff = exchange.values
    if not (
        diff.sort == "amount"
        or (diff.sort == "when" and _same_event(old, new))
        or diff.opposed
        or diff.alternatives
        or _both_name_the_property(old, new)
    ):
        return None
    restated = exchange.old_with_new_value
    found = [by_structure(old.facts, facts(restated)), by_structure(facts(exchange.new_with_old_value), new.facts)]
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


def _about_different_things(old: Statement, new: Statement) -> bool:
    """One subject has a word that the other note lacks, and it is not just the name of the property.

    The judge cannot be left to notice: it takes "target weight" for "weight", and a daily sync for a standup.
    """

    def has_its_own(mine: Fact, theirs: Reading) -> bool:
        own = {stem for stem in mine.subject if all(stem[:5] != other[:5] for other in theirs.stems)}
        return bool(own - _INCIDENTAL - ({mine.noun} & ATTRIBUTE_NOUNS))

    return has_its_own(old.facts[0], new.reading) or has_its_own(new.facts[0], old.reading)


def _same_event(old: Statement, new: Statement) -> bool:
    """A project is due on one day and launches on another, so the notes must share more than one subject."""
    shared = {word.stem for word in old.reading.content if word.kind is Kind.WORD} & new.reading.stems
    return len(shared - _INCIDENTAL) > 1 or any(fact.clause.markers.changed for fact in new.facts)


def _both_name_the_property(old: Statement, new: Statement) -> bool:
    """In "the laptop is a ThinkPad" and "the laptop runs Fedora", the laptop is only the subject."""
    named = old.reading.stems & new.reading.stems & ATTRIBUTE_NOUNS
    return bool(named - {old.facts[0].noun} or named - {new.facts[0].noun})


def _tells_of_change(new: Statement, restated: Reading) -> bool:
    told = (word for fact in new.facts for word in (*fact.clause.subject, *fact.value, *fact.scope) if word.is_content)
    extra = {word.stem for word in told} - restated.stems
    return (
        any(fact.clause.markers.changed for fact in new.facts) and len(extra) <= 2 and extra.isdisjoint(_CIRCUMSTANCES)
    )


def _as_an_ending(old: Statement, new: Statement) -> Update | None:
    # "Henrik is not allergic" ends nothing of the user's, though the judge may think so.
    subjects = (
        word for fact in new.facts for word in as_written(fact).clause.subject if word is not new.reading.opening
    )
    if len(old.facts) != 1 or any(word.kind is Kind.NAME and word.stem not in old.reading.stems for word in subjects):
        return None
    fact = as_written(old.facts[0])
    sure = may_end(fact, old.reading, new.reading)
    if not sure or (ending := no_longer(fact, old.reading)) == old.reading.for_judge:
        return None
    reason = "a later note says that it has ended" if sure is Sure.YES else "a later note may say that it has ended"
    return Update(sure is Sure.YES, reason, checks=(Check(new.reading.for_judge, ending, "entailment", _HAS_ENDED),))
