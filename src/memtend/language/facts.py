"""Reads a clause as a fact: whose property it is, which value it has, and where that holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from memtend.language.clauses import BE, HAVE, Clause, clauses
from memtend.language.lexicon import grammar, properties
from memtend.language.phrases import is_year, main_noun, may_be_a_person, value_end, without_occasion
from memtend.language.reading import Reading
from memtend.language.rephrasing import ANY, ATTRIBUTE_NOUNS, as_outcome, plainly, role_first
from memtend.language.words import POSSESSIVE, USER, Kind, Word, canonical, stems

HOME, EMPLOYER, TITLE, NAME, AGE = (canonical(noun) for noun in ("home", "employer", "title", "name", "age"))
_PROPERTY_OF = {
    (canonical(phrase.split()[0]), phrase.partition(" ")[2]): canonical(noun)
    for phrase, noun in properties.PROPERTY_OF.items()
}
_SAME_PROPERTY = {canonical(word): canonical(same) for word, same in properties.SAME_PROPERTY.items()}
_LIGHT = stems(properties.LIGHT_NOUNS)
_ENDS = stems(frozenset(properties.ENDS))
_TURNING_VERBS = stems(properties.ENDED_STATES | {"dislike"})


@dataclass(frozen=True)
class Fact:
    clause: Clause
    property: str = ""
    """The noun for a verb that takes one value: "home" for "lives in"."""
    preposition: str = ""
    value: Sequence[Word] = ()
    scope: Sequence[Word] = ()
    ends: str = ""
    """The verb, like "sold", with which the clause ends something."""
    recounted: bool = False
    """It tells of a change that may lie before the other note: "moved to Oslo in 2015"."""
    unturned: "Fact | None" = None
    """If "Ann chairs the board" was read as a fact about the board: the same as a fact about Ann."""

    @cached_property
    def subject(self) -> tuple[str, ...]:
        return _bag(
            word.stem for word in self.clause.subject if word.is_content or word.text in ("from", "before", "after")
        )

    @cached_property
    def head(self) -> tuple[str, ...]:
        """Subject and property, the same for "Ann's boss is" and "Ann reports to"."""
        verb = self.clause.verb
        own = self.property or ("" if verb in (BE, ANY) else f"{verb} {self.preposition}".strip())
        if own == canonical("price") and any(word.unit for word in self.value):
            own = ""
        return _bag([*self.subject, own])

    @cached_property
    def scope_stems(self) -> tuple[str, ...]:
        return tuple(sorted(w.stem for w in self.scope if (w.is_content and w is not USER) or w.text in ("to", "from")))

    @cached_property
    def frame(self) -> tuple[str, ...]:
        return _bag([*self.head, *(stem for stem in self.scope_stems if stem != "to")])

    @cached_property
    def placing(self) -> frozenset[str]:
        """The prepositions that a bag of words would lose: "before 9" is not "after 9"."""
        return frozenset(word.text for word in self.clause.rest if word.text in grammar.DIRECTED) - {
            self.preposition if self.property else ""
        }

    @cached_property
    def noun(self) -> str:
        return main_noun(self.clause.subject)

    @cached_property
    def turns(self) -> bool:
        """It denies, ends or changes something."""
        marks = self.clause.markers
        return marks.changed or marks.negated or bool(self.ends) or self.clause.verb in _TURNING_VERBS

    @cached_property
    def about_a_person(self) -> bool:
        return may_be_a_person(self.clause.subject)


def as_written(fact: Fact) -> Fact:
    """The fact about the clause's own subject."""
    return fact.unturned or fact


def facts(reading: Reading) -> list[Fact]:
    """One fact for each clause, or none if the note cannot be read."""
    return [_fact(clause) for clause in clauses(reading)] if reading.readable else []


def _bag(parts: Iterable[str]) -> tuple[str, ...]:
    """ "The user's rent" is "rent", and "the wedding date" is "the wedding"."""
    kept = [_SAME_PROPERTY.get(part, part) for part in parts if part]
    for dropped in ({USER.stem}, _LIGHT):
        kept = [part for part in kept if part not in dropped] or kept
    return tuple(sorted(kept))


def _fact(clause: Clause) -> Fact:
    if any(word.text == "we" for word in clause.subject):
        clause = replace(clause, subject=[USER if word.text == "we" else word for word in clause.subject])
    if not clause.verb or not any(word.is_content for word in clause.subject):
        return Fact(replace(clause, verb=""))
    turned = role_first(clause)
    fact = _read(plainly(turned))
    return fact if turned is clause else replace(fact, unturned=_read(plainly(clause)))


def _read(clause: Clause) -> Fact:
    texts = [word.text for word in clause.rest]
    if clause.past and not clause.passive and clause.verb in _ENDS and "to" not in texts and texts[:1] != ["by"]:
        return Fact(clause, value=without_occasion(clause.rest), ends=clause.verb)
    recounted = any(map(is_year, clause.rest)) or "ago" in texts
    if not clause.markers.negated:
        clause = as_outcome(clause)
    fact = _as_attribute(_split(clause))
    return replace(fact, recounted=True) if recounted and clause.verb != ANY else fact


def _split(clause: Clause) -> Fact:
    rest = clause.rest[bool(clause.rest) and clause.rest[0].text in ("up", "out", "place") :]
    preposition = rest[0].text if rest and rest[0].text in grammar.PREPOSITIONS else ""
    rest = rest[bool(preposition) :]
    end = len(rest) if clause.keyed else value_end(rest)
    value, scope = rest[:end], without_occasion(rest[end:]) if clause.markers.changed else rest[end:]
    if clause.verb in stems(properties.LINKING) and (clause.passive or clause.verb in stems("happen occur")):
        setting = (clause.verb, preposition) == ("set", "to")
        clause = replace(clause, verb=BE, past=False, passive=False, setting=setting)
        preposition = "" if preposition == "to" else preposition
    return Fact(clause, _property(clause, preposition, value), preposition, value, scope)


def _property(clause: Clause, preposition: str, value: Sequence[Word]) -> str:
    names_a_school = value and value[0].kind is Kind.NAME and value[-1].stem in stems(properties.SCHOOLS)
    if clause.verb in stems("attend go") and names_a_school:
        return canonical("school")
    if clause.verb in stems("run serve") and preposition == "on" and value and value[0].text == "port":
        return canonical("port")
    calls_someone = clause.verb == NAME and not (clause.passive or clause.markers.changed)
    earns_a_thing = clause.verb == canonical("earn") and not any(word.unit for word in value)
    return "" if calls_someone or earns_a_thing else _PROPERTY_OF.get((clause.verb, preposition), "")


def _as_attribute(fact: Fact) -> Fact:
    """Read "Sam is 29" as Sam's age, and "X has a budget of V" as X's budget."""
    clause, value = fact.clause, fact.value
    if clause.verb == HAVE and len(value) > 2 and value[-2].text == "of" and value[-3].stem in ATTRIBUTE_NOUNS:
        owned = replace(clause, subject=[*clause.subject, POSSESSIVE, *value[:-2]], verb=BE)
        return Fact(owned, value=value[-1:], scope=fact.scope)
    if clause.verb != BE or clause.keyed or fact.preposition or not value or value[0].kind is not Kind.NUMBER:
        return fact
    in_years = value[0].unit in ("", "year") and all(word.text == "old" for word in value[1:])
    if in_years and fact.about_a_person and fact.noun not in ATTRIBUTE_NOUNS:
        return replace(fact, property=AGE, value=[value[0]._replace(unit="year")])
    return fact
