"""Reads a clause as a fact: whose property it is, which value it has, and where that holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from memtend.language.clauses import BE, HAVE, Clause, clauses
from memtend.language.lexicon import grammar, properties
from memtend.language.reading import Reading
from memtend.language.words import POSSESSIVE, USER, Kind, Word, canonical, split, stems

ANY = "*"
"""The verb of "X was changed to V", which does not name the property."""
HOME, EMPLOYER, TITLE, NAME, AGE = (canonical(noun) for noun in ("home", "employer", "title", "name", "age"))
ATTRIBUTE_NOUNS = stems(properties.SINGLE_NOUNS | properties.LABEL_NOUNS)
_PROPERTY_OF = {
    (canonical(phrase.split()[0]), phrase.partition(" ")[2]): canonical(noun)
    for phrase, noun in properties.PROPERTY_OF.items()
}
_SAME_PROPERTY = {canonical(word): canonical(same) for word, same in properties.SAME_PROPERTY.items()}
_LIGHT = stems(properties.LIGHT_NOUNS)
_LINKING = stems(properties.LINKING)
_CHANGES = stems(properties.CHANGE_VERBS)
_ENDS = stems(frozenset(properties.ENDS))
_TURNING_VERBS = stems(properties.ENDED_STATES | {"dislike"})
_PEOPLE = stems(grammar.PEOPLE)
_ROLES = stems("lead head chair manage own")
_SWITCHES = stems("switch move migrate change go upgrade downgrade")
_FREQUENCIES = stems("hourly daily nightly weekly monthly yearly overnight every each")
_BOUNDARIES = (grammar.PREPOSITIONS - {"of"}) | grammar.SUBORDINATORS | {",", "(", "but"}
_WHEN = (Kind.DATE, Kind.TIME)
_STATES = stems(" ".join(word for group in properties.EXCLUSIVE for word in group)) - stems("down high low part")
_SCHOOLS = stems(properties.SCHOOLS)
_GIVE_UP, _ON = Word("up", "up", Kind.WORD), Word("on", "on", Kind.GLUE)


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
        """The subject's main noun: "deadline" in "the deadline for the report"."""
        phrase: list[Word] = []
        for word in self.clause.subject:
            if phrase and (word.text in grammar.PREPOSITIONS or word.text in grammar.SUBORDINATORS or word.text == ","):
                break
            phrase += [word] * word.is_content
        return phrase[-1].stem if phrase else ""

    @cached_property
    def turns(self) -> bool:
        """It denies, ends or changes something."""
        marks = self.clause.markers
        return marks.changed or marks.negated or bool(self.ends) or self.clause.verb in _TURNING_VERBS

    @cached_property
    def about_a_person(self) -> bool:
        subject = [word for word in self.clause.subject if word.is_content]
        if not subject:
            return False
        named = all(word.kind is Kind.NAME for word in subject) and self.clause.subject[0].text != "the"
        return named or subject[-1] is USER or not _PEOPLE.isdisjoint(self.subject)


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
    if not clause.verb or not any(word.is_content or word.text == "we" for word in clause.subject):
        return Fact(replace(clause, verb=""))
    clause.subject = [USER if word.text == "we" else word for word in clause.subject]
    clause = _begun(_role_first(clause))
    if clause.verb == canonical("give") and clause.rest[:1] == [_GIVE_UP]:
        clause.verb, clause.rest = canonical("quit"), clause.rest[1 + (clause.rest[1:2] == [_ON]) :]
    if (
        clause.past
        and not clause.passive
        and clause.verb in _ENDS
        and not _has(clause.rest, "to")
        and not _has(clause.rest[:1], "by")
    ):
        return Fact(clause, value=without_occasion(clause.rest), ends=clause.verb)
    recounted = any(_is_year(word) for word in clause.rest) or _has(clause.rest, "ago")
    if not clause.markers.negated:
        clause = _change(clause)
    return replace(_split(clause), recounted=recounted and clause.verb != ANY)


def _has(words: Sequence[Word], text: str) -> bool:
    return any(word.text == text for word in words)


def _is_year(word: Word) -> bool:
    year = word.kind is Kind.NUMBER and not word.unit and len(word.text) == 4 and word.text[:2] in ("19", "20")
    return year or (word.kind is Kind.DATE and "y" in word.stem and "day" not in word.stem)


def _role_first(clause: Clause) -> Clause:
    """ "Ann is the team lead" and "Ann leads the team" both give the team's lead the value Ann."""
    who, rest = clause.subject, clause.rest
    if not rest or not all(word.kind is Kind.NAME or word.text == "." for word in who) or clause.markers.negated:
        return clause
    if clause.verb == canonical("take") and rest[0].text == "over" and _has(rest, "as"):
        role = rest[[word.text for word in rest].index("as") + 1 :]
        return Clause(role, BE, who, replace(clause.markers, changed=True))
    definite = rest[0].text in ("the", "our") or POSSESSIVE in rest[:4]
    if clause.verb == canonical("become") and definite:
        clause = replace(clause, verb=BE, past=False, markers=replace(clause.markers, changed=True))
    if clause.past or not definite:
        return clause
    if clause.verb == BE and Fact(Clause(rest, BE, [])).noun in ATTRIBUTE_NOUNS | {"contact", "wife", "husband"}:
        changed = clause.markers.changed or _has(rest, "new")
        return replace(clause, subject=rest, rest=who, markers=replace(clause.markers, changed=changed))
    if clause.verb in _ROLES and not clause.passive and not any(word.text in _BOUNDARIES for word in rest):
        return replace(clause, subject=rest, rest=[Word("by", "by", Kind.GLUE), *who], passive=True)
    return clause


def _begun(clause: Clause) -> Clause:
    """ "Started working at X" and "got a new job at X" say that the subject now works at X."""
    rest, texts = clause.rest, [word.text for word in clause.rest[:5]]
    now = replace(clause, past=False, markers=replace(clause.markers, changed=True))
    if clause.verb in stems("start get take accept land have find") and not {"job", "position", "role"}.isdisjoint(
        texts
    ):
        place = next((i for i, word in enumerate(rest) if word.text in ("at", "with")), None)
        if place is not None and (clause.past or "new" in texts):
            return replace(now, verb=canonical("work"), rest=[rest[place]._replace(text="at"), *rest[place + 1 :]])
    if clause.past and clause.verb == canonical("start") and texts and texts[0].endswith("ing"):
        return replace(now, verb=rest[0].stem, rest=rest[1:])
    if (
        clause.passive
        and clause.past
        and clause.markers.changed
        and clause.verb in _STATES
        and not without_occasion(rest)
    ):
        return replace(
            now, verb=BE, rest=[Word(clause.verb, clause.verb, Kind.WORD)], passive=False
        )  # "has been fixed"
    if clause.verb == BE and texts in (["on"], ["off"]):
        return replace(clause, rest=split("enabled" if texts == ["on"] else "disabled"))
    if clause.verb == canonical("rewrite") and clause.passive:
        return replace(now, verb=canonical("write"))
    if clause.verb == canonical("join") and clause.past and rest[:1] and rest[0].kind is Kind.NAME and "as" in texts:
        return replace(now, verb=canonical("work"), rest=[*split("at"), *rest])
    if clause.verb in ("up", "down") and texts[:1] == ["to"]:
        return replace(now, verb=ANY, rest=rest[1:], passive=False)
    if texts[:3] == ["to", "be", "called"] or texts[:4] == ["to", "be", "addressed", "as"]:
        return replace(clause, verb=NAME, rest=rest[3 + (texts[2] == "addressed") :], passive=True)
    becomes = clause.verb in stems("become turn") or (
        clause.verb in stems("get go make") and rest[:1] and rest[0].stem in _STATES
    )
    if clause.past and becomes and rest and rest[0].text not in grammar.PREPOSITIONS:
        if texts[0] in ("married", "engaged") and texts[1:2] == ["to"]:
            return replace(now, verb=rest[0].stem, rest=rest[1:], passive=True)
        return replace(now, verb=BE, passive=False)
    if clause.verb == canonical("get") and texts[:1] == ["promoted"]:
        return replace(clause, verb=rest[0].stem, rest=rest[1:], passive=True)
    return clause


def _change(clause: Clause) -> Clause:
    """Read "X was moved from F to V" and "we changed X to V" as "X is now V, no longer F"."""
    rest, texts = clause.rest, [word.text for word in clause.rest]
    marks = replace(clause.markers, changed=True)
    if clause.verb == canonical("replace") and clause.past:
        return _replacement(clause, texts)
    if clause.verb == canonical("rename") and "to" not in texts:
        rest, texts = [Word("to", "to", Kind.GLUE), *rest], ["to", *texts]
    if clause.verb not in _CHANGES or not (clause.past or clause.passive) or not {"to", "into"} & set(texts):
        return clause
    to = next(i for i, text in enumerate(texts) if text in ("to", "into"))
    if clause.verb in stems("go bring") and "from" not in texts[:to] and texts[0] not in ("up", "down", "forward"):
        return clause
    start = min(to, texts.index("from")) if "from" in texts else to
    thing = [word for word in rest[:start] if word.text not in ("up", "down", "over", "forward", "out")]
    marks.former = marks.former or rest[start + 1 : to]
    value = rest[to + 1 :]
    if "from" in texts[to:]:
        value, marks.former = rest[to + 1 : texts.index("from", to)], rest[texts.index("from", to) + 1 :]
    verb, subject = ANY, clause.subject
    moves_house = clause.verb in stems("move relocate") and not clause.passive and Fact(clause).about_a_person
    if thing:
        subject = [*subject, POSSESSIVE, *thing] if thing[0].text in ("his", "her", "their") else thing
    elif moves_house and value and value[0].kind is Kind.NAME:
        return Clause(subject, canonical("live"), [Word("in", "moved", Kind.GLUE), *value], marks)
    elif clause.verb == canonical("rename") and Fact(clause).noun not in ATTRIBUTE_NOUNS:
        verb = NAME
    elif clause.verb in _SWITCHES and value and value[0].text.endswith("ing") and value[0].kind is Kind.WORD:
        verb, value = value[0].stem, value[1:]
    return Clause(subject, verb, value, marks)


def _replacement(clause: Clause, texts: list[str]) -> Clause:
    """ "We replaced F with V", "F was replaced by V" and "V has replaced F"."""
    link = next((i for i, text in enumerate(texts) if text in ("with", "by")), None)
    marks = replace(clause.markers, changed=True)
    if link is None:
        end = _value_end(clause.rest)
        marks.former = clause.rest[:end]
        return Clause([USER], ANY, [*clause.subject, *clause.rest[end:]], marks)
    marks.former = clause.subject if clause.passive else clause.rest[:link]
    return Clause([USER] if clause.passive else clause.subject, ANY, clause.rest[link + 1 :], marks)


def _split(clause: Clause) -> Fact:
    rest = clause.rest[bool(clause.rest) and clause.rest[0].text in ("up", "out", "place") :]
    preposition = rest[0].text if rest and rest[0].text in grammar.PREPOSITIONS else ""
    rest = rest[bool(preposition) :]
    end = len(rest) if clause.keyed else _value_end(rest)
    value, scope = rest[:end], rest[end:]
    if clause.markers.changed:
        scope = list(without_occasion(scope))
    if clause.verb in _LINKING and (clause.passive or clause.verb in stems("happen occur")):
        clause = replace(clause, verb=BE, past=False, passive=False)
        preposition = "" if preposition == "to" else preposition
    known = _PROPERTY_OF.get((clause.verb, preposition), "")
    if (known == NAME and not (clause.passive or clause.markers.changed)) or (
        known == canonical("partner") and clause.keyed
    ):
        known = ""
    if clause.verb in stems("attend go") and value and value[-1].stem in _SCHOOLS and value[0].kind is Kind.NAME:
        known = canonical("school")
    if clause.verb == canonical("earn") and not any(word.unit for word in value):
        known = ""
    if clause.verb in stems("run serve") and preposition == "on" and value[:1] and value[0].text == "port":
        known = canonical("port")
    fact = Fact(clause, known, preposition, value, scope)
    age = (
        clause.verb == BE
        and not preposition
        and value
        and value[0].kind is Kind.NUMBER
        and value[0].unit in ("", "year")
    )
    if (
        age
        and all(word.text == "old" for word in value[1:])
        and fact.about_a_person
        and fact.noun not in ATTRIBUTE_NOUNS
        and not clause.keyed
    ):
        return replace(fact, property=AGE, value=[value[0]._replace(unit="year")])
    if clause.verb == HAVE and len(value) > 2 and value[-2].text == "of" and value[-3].stem in ATTRIBUTE_NOUNS:
        return Fact(
            replace(clause, subject=[*clause.subject, POSSESSIVE, *value[:-2]], verb=BE), "", "", value[-1:], scope
        )
    return fact


def _value_end(words: Sequence[Word]) -> int:
    for i in range(1, len(words)):
        word, previous, following = words[i], words[i - 1], words[i + 1 : i + 2]
        joins_times = previous.kind in _WHEN and following and following[0].kind in _WHEN
        joins_times = joins_times or (previous.kind is Kind.NUMBER and following and following[0].kind is Kind.TIME)
        joins_names = word.text == "," and following and following[0].kind in (Kind.NAME, Kind.CODE)
        if (word.text in _BOUNDARIES and not joins_times and not joins_names) or word.stem in _FREQUENCIES:
            return i
        if word.text in ("last", "this", "next") or (word.kind is Kind.NUMBER and word.unit == "time"):
            return i
    return len(words)


def without_occasion(words: Sequence[Word]) -> Sequence[Word]:
    """Cut off when and why a change happened: "last week", "in January", "because of the audit"."""
    for i, word in enumerate(words):
        following = words[i + 1] if i + 1 < len(words) else word
        on_a_date = word.text in ("in", "on") and (
            _is_year(following) or (following.kind is Kind.DATE and "day" not in following.stem)
        )
        lately = word.text in ("last", "this") and (following.text in grammar.SPAN_WORDS or following.kind is Kind.DATE)
        after = (
            word.text == "after"
            and following.kind not in (Kind.TIME, Kind.NUMBER)
            and following.text in grammar.ARTICLES | grammar.POSSESSIVES
        )
        ago = any(later.text == "ago" for later in words[i + 1 : i + 3]) and (
            word.kind is Kind.NUMBER or word.text in ("a", "monthly", "yearly")
        )
        if (
            on_a_date
            or lately
            or after
            or ago
            or word.text in ("because", "due", "since", "following", "starting", "effective")
        ):
            return words[:i]
    return words
