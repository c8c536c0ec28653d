"""Does a fact take another back? "No longer", "stopped", "sold", "was cancelled", "cannot stand"."""

from collections.abc import Sequence
from itertools import pairwise

from memtend.language.clauses import BE, HAVE
from memtend.language.facts import Fact, as_written
from memtend.language.lexicon import grammar, properties
from memtend.language.phrases import without_occasion
from memtend.language.values import Sure
from memtend.language.words import USER, Kind, Word, canonical, stems

_LIKE, _DISLIKE = canonical("like"), canonical("dislike")
_CAN_END = {canonical(verb): stems(ended) for verb, ended in properties.ENDS.items()}
_ENDED_STATES = stems(properties.ENDED_STATES)
_STANDING = stems("learn study use take play do practice practise eat drink follow work go have attend") | {BE}
_CONTRACTS = stems("membership subscription job account plan habit")
_OTHER_CLAIMS = grammar.CONJUNCTIONS | grammar.SUBORDINATORS | {",", "with", "("}


def retracts(old: Fact, new: Fact) -> Sure:
    """A role is taken back from its holder ("Ann stopped chairing the board") or from the thing."""
    turned = old.unturned or new.unturned
    return max(_retracts(old, new), _retracts(as_written(old), as_written(new)) if turned else Sure.NO)


def _retracts(old: Fact, new: Fact) -> Sure:
    if old.clause.past or old.ends:
        return Sure.NO
    if new.ends:
        return Sure.NO if _denies(old) else _ended_by_verb(old, new)
    if new.clause.past and new.clause.passive and new.clause.verb in _ENDED_STATES and not new.clause.markers.negated:
        return Sure.NO if _denies(old) else _declared_ended(old, new)
    if old.subject != new.subject or _denies(old) == _denies(new) or new.clause.past:
        return Sure.NO
    before, after = _claim(old), _claim(new)
    if not after:  # "..., but I don't anymore" leans on its first clause
        return Sure.NO
    if before == after:
        return Sure.YES
    # Denying the wide claim denies the narrow one, but not the other way round.
    if _denies(new) and after < before and _verb(old) == _verb(new):
        return _sure_unless_more(old, after) if new.clause.markers.changed else Sure.MAYBE
    return Sure.NO


def _verb(fact: Fact) -> str:
    verb = fact.clause.verb
    return _LIKE if verb in (_DISLIKE, "can stand", "can bear") else verb


def _denies(fact: Fact) -> bool:
    return fact.clause.markers.negated != (fact.clause.verb == _DISLIKE)


def _content(words: Sequence[Word]) -> set[str]:
    return {word.stem for word in words if word.is_content and word is not USER}


def _claim(fact: Fact) -> set[str]:
    rest = without_occasion(fact.clause.rest) if fact.clause.markers.changed else fact.clause.rest
    return ({_verb(fact)} | _content(rest)) - {BE}


def _sure_unless_more(old: Fact, ended: set[str]) -> Sure:
    """Doubtful if the old fact holds another claim, or is about "table tennis" where "tennis" ended."""
    rest = old.clause.rest
    compound = any(
        word.kind is Kind.WORD and word.stem not in ended and following.stem in ended
        for word, following in pairwise(rest)
    )
    return Sure.MAYBE if compound or any(word.text in _OTHER_CLAIMS for word in rest) else Sure.YES


def _ended_by_verb(old: Fact, new: Fact) -> Sure:
    if old.subject != new.subject or new.clause.markers.negated:
        return Sure.NO
    value = list(new.value)
    # "On their doctor's advice" says why; "on weekdays" would narrow what stopped.
    why = next(
        (i for i, w in enumerate(value[:-1]) if w.text == "on" and value[i + 1].text in grammar.POSSESSIVES), None
    )
    ended = _content(value[:why]) - (_CONTRACTS - _claim(old))
    claim = _claim(old)
    if not ended or not ended <= claim:
        return Sure.NO
    verbs = {old.clause.verb, old.property} | (_content(old.value) if old.clause.verb == BE else set())
    if old.clause.verb not in ended and verbs.isdisjoint(_CAN_END[new.ends] or _STANDING):
        return Sure.NO
    if value[0].text in ("a", "an", "one", "some") or any(word.text in ("a", "an") for word in value[1:2]):
        return Sure.MAYBE  # "sold a bike" may leave another
    return (
        _sure_unless_more(old, ended | _CONTRACTS - claim)
        if old.clause.verb != HAVE or ended & _CONTRACTS == set()
        else Sure.YES
    )


def _declared_ended(old: Fact, new: Fact) -> Sure:
    """ "The offsite was cancelled" ends when and where it is, but not every remark about it."""
    ended, whole = set(new.subject), set(old.subject) | _claim(old)
    if without_occasion(new.clause.rest) or not ended <= whole or not set(old.subject) <= ended | {USER.stem}:
        return Sure.NO
    covered = whole - ended <= {HAVE, USER.stem}
    return (
        Sure.YES
        if covered or (old.clause.verb == BE and old.preposition) or old.clause.verb == canonical("available")
        else Sure.MAYBE
    )
