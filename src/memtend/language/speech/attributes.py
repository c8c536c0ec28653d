"""Known attributes, read by pattern from a plain clause. Any other wording is kept as it was said."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memtend.language.lexicon import measures, personal
from memtend.language.lexicon.personal import any_of
from memtend.language.speech import values
from memtend.language.speech.attribute_names import known_attribute
from memtend.language.speech.stated import Avowal
from memtend.records.entity import attribute_name


class _Attribute(NamedTuple):
    name: str
    says: str
    read: Callable[[str], list[str]]
    pattern: str
    """It stops where the value starts. `~` stands where a "not" may."""
    many: bool = False


_DO, _AM, _HAVE = "(?: do~| used to)?", "(?:I am|we are)~", "(?: have)?"
_JOB = rf"I{_HAVE} (?:started|got|took|accepted) (?:an? |my )?(?:new )?(?:job|role|position)"
_AS, _AT, _IS = r"(?: as an? [\w -]{1,40}?)?", r"(?: (?:at|for|in) [\w &.-]{1,40}?)?", "is~(?: now)?"
_NAMED = rf"(?= (?:the )?\w?{values.CAPITAL})"  # "My city is beautiful" names none
_WORK = rf"(?:I{_DO} work|I am~ (?:working|employed)|I{_HAVE} (?:been|started) working|{_JOB})"
_ATTRIBUTES = (
    _Attribute("home", " {live} in {}", values.place,
        rf"(?:I|we|my \w+ and I)(?:{_DO} live in|{_HAVE} (?:moved|relocated)(?: back)?(?: from [\w ]{{1,30}}?)? to)"
        rf"|{_AM} (?:living|based) in|my (?:home|home city|city) {_IS}(?: in|{_NAMED})"),
    _Attribute("hometown", " {is} from {}", values.proper_name, "I am~ from|I come from|my home ?town is"),
    _Attribute("employer", " {work} at {}", values.employer,
        rf"{_WORK}{_AS} (?:at|for|by)|my (?:new )?employer {_IS}{_NAMED}|I{_HAVE} joined(?= .{{1,40}} as an? )"
        rf"|I am an? (?:[\w-]+ ){{0,4}}{any_of(personal.ROLES - {'student'})} at"),
    _Attribute("role", " {work} as {}", values.role, rf"{_WORK}{_AT} as(?= an? )|my (?:job title|occupation) {_IS}"),
    _Attribute("role", " {work} as {}", values.occupation,
        rf"I am~(?= (?:an?|the) (?!.*student))|I used to be|I (?:got|was) promoted to|my (?:job|role) {_IS}"),
    _Attribute("name", "'s name {is} {}", values.name, f"my (?:full |first )?name {_IS}(?: actually)?|I go by"),
    _Attribute("name", "'s name {is} {}", values.proper_name, "(?:you can |please |just )?call me"),
    _Attribute("name", "'s name {is} {}", values.first_name, "I am"),
    _Attribute("time_zone", "'s time zone {is} {}", values.time_zone,
        rf"my time ?zone {_IS}|{_AM} (?:in|on)(?: the)?(?= (?:(?-i:[A-Z]{{1,2}}[SDE]T|UTC|GMT)\b|\S+ time\b))"),
    _Attribute("age", " {is} {} years old", values.first_word,
        rf"I(?: am|{_HAVE} turned)(?= [1-9]\d(?:$|,| (?:years? old|and|now|last|on|today|yesterday)\b))"),
    _Attribute("diet", " {is} {}", values.first_word,
        rf"(?:{_AM}|I{_HAVE} (?:went|gone|became|been)|I used to be)(?: a)?"
        rf"(?= {any_of(personal.DIETS)}(?:$|,| (?:and|now|for|since|any|last|these|too|btw)))"),
    _Attribute("allergy", " {is} allergic to {}", values.listed, r"I am~(?: \w+ and)? allergic to", many=True),
    _Attribute("allergy", " {is} allergic to {}", values.allergen,
        rf"I{_DO} have an?(?: severe| mild)?(?= (?!severe|mild|bad|food)\w+ allergy\b(?! to))", many=True),
    _Attribute("language", " {speak} {}", values.languages, f"I(?: can~|{_DO}) speak", many=True),
)  # fmt: skip
_COMPILED = [(a, re.compile(f"(?:{a.pattern.replace('~', '(?: not)?')}) ", re.I)) for a in _ATTRIBUTES]
# What may follow a home or a job that holds. "For the summer", "in 2010" and all else leave the sentence as it is.
_HOLDS = re.compile(
    r"(?:$|,? \W|,(?! but)| (?:now|these days|any ?more|again|recently|lately|yesterday|last|since|with|as an?|at|btw"
    rf"|lol|and (?!{values.CAPITAL})|this (?:month|year)|for (?:work|good|my)|from|(?:\w+ ){{1,3}}(?<!years )ago"
    rf"|in (?:{values.CAPITAL}|the spring))(?:\b|(?<=[A-Z])))(?!.*\b(?:part[ -]time|on the side|on \w+days)\b)",
    re.I,
)
_CHANGE = re.compile(r"\b(?:no longer|any ?more|used to|now|these days|moved|new|started|promoted|joined)\b", re.I)
_LEFT = re.compile(rf"I{_HAVE} (?:left|quit)(?: my job at)? ({values.NAME.pattern})(?: (?:last|in|\w+ \w+ ago).*)?")
COMPANIONS = personal.ONE_RELATIVE | personal.RELATIVES | {"pet"}
_COMPANION = re.compile(
    r"(?:(?<!gave )(?<!bought )(?<!got )\b(?:my|our) |^(?:I|we) (?:have|adopted|got) an? (?:\w+ )?)"
    rf"(?P<who>{any_of(COMPANIONS | personal.PETS)})(?:'s name is| is called| is named| named| called|,|(?P<is> is))? ",
    re.I,
)
_SETTING = re.compile(
    r"my (?:new )?(?P<what>(?P<free>favou?rite (?!part|thing)\w+|pronouns)|phone number|email address|e-?mail"
    rf"|birthday|address|shoe size|blood type|{any_of(personal.OWN)}) (?P<verb>is|are)(?: now)? "
    rf"(?P<value>(?(free)(?!not |still )|(?=(?:the |on |an? )?(?:{values.CAPITAL}|\S*[\d@])))\S.{{0,80}}?)"
    r"(?:,? (?:now|by the way|btw)|, not .*)?",
    re.I,
)
_A_TIME = re.compile(rf"\d ?(?:%|[ap]m\b|\w+s\b)|{'|'.join(measures.WEEKDAYS)}", re.I)


def claims(predicate: str, clause: str, sentence: str) -> Iterator[Avowal]:
    """`predicate` is in its plain form, and its `clause` and `sentence` as they were written."""
    found: set[str] = set()
    if re.search(r"\b(?:left|quit) [A-Z]", sentence):  # so it is no club that they joined
        predicate = predicate.replace("I joined ", "I work at ")
    if re.match(_JOB, predicate) and " but " in sentence:  # they may have turned it down
        return
    for attribute, pattern in _COMPILED:
        if attribute.name not in found and (match := pattern.match(predicate)):
            rest = predicate[match.end() :]
            for value in attribute.read(rest):
                tail = rest[rest.casefold().find(value.casefold()) + len(value) :]
                if attribute.name not in ("home", "employer", "role") or _HOLDS.match(tail):
                    found.add(attribute.name)
                    yield _claim(attribute, value, match[0], clause)
    if left := _LEFT.fullmatch(predicate):
        yield Avowal("employer", left[1], f" no longer works at {left[1]}", denied=True, only_retracts=True)
    for match in _COMPANION.finditer(predicate):
        who = match["who"].lower()
        for name in (values.first_name if match["is"] else values.proper_name)(predicate[match.end() :]):
            one, a = who in personal.ONE_RELATIVE, "an" if who[0] in "aeiou" else "a"
            wording = f"'s {who} is {name}" if one else f" has {a} {who} named {name}"
            yield Avowal("pet" if who in personal.PETS else who, name, wording, many=not one)
    if (own := _SETTING.fullmatch(predicate)) and (own["free"] or not _A_TIME.search(own["value"])):
        what = own["what"].lower()
        name = (known_attribute(what) or (attribute_name(what.replace("favorite", "favourite")),))[0]
        if own["value"].split()[0].lower() not in personal.POINTERS:
            yield Avowal(name, own["value"], f"'s {what} {own['verb'].lower()} {own['value']}")


def _claim(attribute: _Attribute, value: str, opening: str, clause: str) -> Avowal:
    denied, changed = bool(re.search(" not | used to ", opening)), bool(_CHANGE.search(clause))
    forms = ("is no longer", "no longer {}s") if changed else ("is not", "does not {}")
    be, verb = forms if denied else ("is", "{}s")
    wording = attribute.says.format(value, **{"is": be}, **{v: verb.format(v) for v in ("live", "work", "speak")})
    guessed = attribute.read in (values.occupation, values.first_name) or bool(re.search(r"\balso\b", clause))
    only_retracts = denied and not (changed or attribute.many)
    tentative = guessed and not changed
    return Avowal(attribute.name, value, wording, attribute.many, denied, only_retracts, changed, tentative)
