"""Known attributes, read by pattern from a plain clause."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from memtend.language.lexicon import measures, properties
from memtend.language.speech import values
from memtend.language.speech import vocabulary as vocab
from memtend.language.speech.attribute_names import known_attribute
from memtend.language.speech.plain import Plain
from memtend.language.speech.stated import Avowal
from memtend.language.speech.vocabulary import any_of
from memtend.records.entity import attribute_name

_PASSING = re.compile(
    r"\b(?:for (?:the|a|one|two|three|a few) (?:day|night|weekend|week)s?|temporarily|next (?:week|month|year)"
    r"|(?:on|at|during) (?:the )?(?:weekends|summer|winter)|in (?:my|the) (?:head|dreams?|mind|game|summer|winter)"
    r"|when I|years ago|in (?:19|20)\d\d|as a (?:baby|kid|child|teenager|student)|once"
    r"|for (?:the (?:summer|winter)|a (?:semester|term))|(?:in|for|during|after) (?-i:college|university)"
    r"|in my (?:teens|\w+ties|[1-6]0s)|in the \d+0s|at (?:age )?[1-3]\d$|sometimes"
    r"|on \w+days|on the side|part[ -]time|as well|too$|all day)\b",
    re.I,
)
_FOR_NOW = re.compile(r"\b(?:today|tonight|this (?:morning|afternoon|week|weekend))\b")
_CHANGE = re.compile(r"\b(?:moved|relocated|new|started|promoted|joined|switched|changed|turned)\b")
_AFTER_I_AM = (values.occupation, values.first_name)
_Reader = Callable[[str], list[str]]


@dataclass(frozen=True)
class _Attribute:
    name: str
    says: str
    denies: str
    read: _Reader
    patterns: tuple[str, ...]
    """Each stops where the value starts. `~` stands where a "not" may. One that opens with `<` says that the value
    has ended. One with `?` only counts in a sentence about work, and one with `!` in one about a move."""
    many: bool = False


_WE = "(?:I|we)"
_AM = "(?:I am|we are)~"
_DO = "(?: do~| used to)?"
_JOB = r"(?:an? |my )?(?:new )?(?:job|role|position)"
_AS = r"(?: as an? [\w -]{1,40}?)?"
_ZONE = r"(?=(?-i:[A-Z]{1,3}[SDE]?T|UTC|GMT)\b(?<!\bIT)|[\w/+:-]+(?: \w+)? time ?zone|(?:pacific|eastern|central) time)"
_A_NAME = rf"(?= (?:the )?\w?{values.CAPITAL})"  # "My city is beautiful" names none
_HOME = (" lives in {}", " {no} live{s} in {}")
_WORK = (" works at {}", " {no} work{s} at {}")
_ATTRIBUTES = (
    _Attribute("home", *_HOME, values.place, (
        f"{_WE}{_DO} (?:live|reside) in", f"{_AM} (?:living in|settled in|based (?:in|out of))",
        f"{_WE} have been living in",
        rf"(?:{_WE}|my \w+ and I)(?: have)? (?:moved|relocated)(?: back| house| over)?(?: from [\w ]{{1,30}}?)? to",
        f"my (?:new |current )?(?:home|home city|city) is(?: now)?(?: in|{_A_NAME})",
        f"{_WE} have lived in(?=.* (?:since|all my))",
        r"I am [\w ,-]{1,40} (?:living|based) in", r"my \w+ and I live in",
        f"<{_WE}(?: have)? moved (?:out of|away from)", "!I am in(?= .* now$)",
    )),
    _Attribute("hometown", " is from {}", " is {not} from {}", values.proper_name, (
        "I am~ (?:originally )?from", "I come from", "my home ?town is",
    )),
    _Attribute("employer", *_WORK, values.employer, (
        f"I{_DO} work{_AS} (?:at|for)", f"I am~ (?:working|employed){_AS} (?:at|for|by)",
        f"I have been working{_AS} (?:at|for)", f"I(?: have)? started working{_AS} (?:at|for)",
        f"I(?: have)? (?:started|got|took|taken|accepted|landed) {_JOB}{_AS} (?:at|with)",
        f"my (?:new |current )?employer is(?: now)?(?:{_A_NAME}|(?= {any_of(vocab.COMPANIES)}$))",
        rf"I am an? (?:[\w-]+ ){{0,4}}{any_of(vocab.ROLES - {'student'})} at",
        "I(?: have)? joined(?= .{1,40} as an? )", "I(?: have)? (?:switched|changed) jobs to",
        "?I(?: have)? joined", "?I am (?:at|with)(?= [A-Z])",
        f"<I(?: have)? (?:left|quit|lost) {_JOB} at", "<I(?: have)? resigned from",
        "<I (?:was|got) (?:laid off|fired) (?:from|by)",
    )),
    _Attribute("role", " works as {}", " {no} work{s} as {}", values.any_role, (
        rf"I{_DO} work(?: (?:at|for|in) [\w &.-]{{1,40}}?)? as", r"I am~ working(?: (?:at|for) [\w &.-]{1,40}?)? as",
        f"I(?: have)? (?:started|got|took|accepted|landed) {_JOB}(?: at [\\w &.-]{{1,40}}?)? as",
        r"I(?: have)? joined [\w &.-]{1,40}? as", "my (?:job title|title|occupation|profession) is(?: now)?",
    )),
    _Attribute("role", " works as {}", " {no} work{s} as {}", values.occupation, (
        "I am~(?= (?:an?|the) (?!.*student))", "I used to be", "I (?:got|was|have been) promoted to",
        "my (?:job|role) is(?: now)?",
    )),
    _Attribute("name", "'s name is {}", "'s name is {not} {}", values.any_name, (
        "my (?:full |first )?name is~(?: actually| now)?", "I go by", "I(?: have)? changed my name to",
    )),
    _Attribute("name", "'s name is {}", "'s name is {not} {}", values.proper_name, (
        "(?:you can |please |just |everyone )?calls? me", "I am called", "I prefer to be called",
    )),
    _Attribute("name", "'s name is {}", "", values.first_name, ("I am",)),
    _Attribute("time_zone", "'s time zone is {}", "'s time zone is {not} {}", values.time_zone, (
        "my time ?zone is~(?: now| actually)?", f"{_AM} (?:in|on)(?: the)?(?= {_ZONE})",
    )),
    _Attribute("age", " is {} years old", "", values.first_word, (
        r"I am(?= [1-9]\d(?: years? old\b|$|,| and | now$))",
        r"I(?: have)? turned(?= [1-9]\d(?:$|,| (?:years?|and|last|this|in|on|today|yesterday|recently|\w+ \w+ ago)\b))",
    )),
    _Attribute("diet", " is {}", " is {not} {}", values.first_word, (
        rf"(?:{_AM}|I have been|I(?: have)? (?:went|gone|became|become|turned)|I used to be)(?: a)?(?: strict)?"
        rf"(?= {any_of(vocab.DIETS)}(?:$|,| (?:and|now|for|since|any|last|these|too|by|btw)))",
    )),
    _Attribute("allergy", " is allergic to {}", " is {not} allergic to {}", values.listed, (
        r"I am~(?: \w+ and)? allergic to", r"I have an? (?:\w+ )?allergy to", "I used to be allergic to",
    ), many=True),
    _Attribute("allergy", " is allergic to {}", " is {not} allergic to {}", values.allergen, (
        rf"I{_DO} have an?(?: severe| mild| bad| serious)?"
        r"(?= (?!severe|mild|bad|serious|food)\w+(?: nut)? allergy\b(?! to))",
        r"<I(?: have)? (?:outgrew|outgrown) my(?= \w+ allergy)",
    ), many=True),
    _Attribute("language", " speaks {}", " {no} speak{s} {}", values.languages, (
        f"I(?: can~|{_DO}) speak", "I am fluent in", "my (?:native|first|mother) (?:language|tongue) is",
    ), many=True),
)  # fmt: skip
_COMPILED = [
    (attribute, pattern[0], re.compile(pattern.lstrip("<?!").replace("~", "(?: not)?") + " ", re.I))
    for attribute in _ATTRIBUTES
    for pattern in attribute.patterns
]
COMPANIONS = vocab.ONE_RELATIVE | vocab.RELATIVES | {"pet"}
_COMPANION = any_of(COMPANIONS | vocab.PETS)
_NAMED = re.compile(
    rf"\b(?:(?:my|our) (?:new |little |older |younger )?|^{_WE} (?:have|own|adopted|got|have got) an? (?:\w+ )?)"
    rf"(?P<who>{_COMPANION})(?:'s name is| is (?:called|named)| named| called|,| is)? (?={values.CAPITAL})",
    re.I,
)
_GIVES = re.compile(
    r"\b(?:g[ai]ve|giving|buy|bought|buying|get|got|getting|teach|taught|teaching|feed|fed|feeding|show|showed|showing"
    r"|sen[dt]|sending|ma[dk]e|making|cook|cooked|cooking|read|reading|bring|brought|lend|lent|owe) $"
)
_HOME_FIRST = re.compile(rf"^({values.NAME.pattern}) is (?:now )?(?:my (?:new )?home|where I live)(?: now)?$")
_LEFT = re.compile(rf"I(?: have)? (?:left|quit) ({values.NAME.pattern})(?: (?:last|in|\w+ \w+ ago|yesterday).*)?")
_OWN_SETTING = re.compile(
    rf"my (?:new |current )?(?P<what>favou?rite \w+(?: \w+)?|(?:phone number|email address|e-?mail|birthday|address"
    rf"|pronouns|shoe size|blood type|{any_of(properties.SINGLE_NOUNS & vocab.PERSONAL)})) (?P<verb>is|are)(?: now)? "
    r"(?P<value>(?!not |no |\w+ing |still |too |so |very |really )\S.{0,80})",
    re.I,
)
_IDENTIFIES = re.compile(rf"{values.CAPITAL}|(?:(?:an?|the|on|in|at) )?(?:\S+ )?\S*[\d@]")
_MEASURES = re.compile(
    rf"\d ?(?:%|[ap]m\b)|\d (?:minute|hour|day|week|month|year|mile|km)s?\b|{any_of(frozenset(measures.WEEKDAYS))}$",
    re.I,
)


def claims(clause: str, context: Plain) -> Iterator[Avowal]:
    """`clause` is one predicate of `context`."""
    found: set[str] = set()
    clause = _HOME_FIRST.sub(r"my home is \1", clause)
    in_context = {"?": "work" in context.topics, "!": "move" in context.topics}
    for attribute, mark, pattern in _COMPILED:
        if attribute.name not in found and in_context.get(mark, True) and (match := pattern.match(clause)):
            rest = clause[match.end() :]
            if attribute.name in ("home", "employer", "role", "time_zone") and _passes(match[0], rest):
                continue
            ends = mark == "<" or " used to " in match[0]
            for value in attribute.read(rest):
                found.add(attribute.name)
                changed = ends or context.changed or bool(_CHANGE.search(match[0]))
                claim = _claim(attribute, value, denied=ends or " not " in match[0], changed=changed)
                yield replace(claim, tentative=True) if context.also and not changed else claim
    if not found and (left := _LEFT.fullmatch(clause)):
        yield Avowal("employer", left[1], f" no longer works at {left[1]}", denied=True, only_retracts=True)
    yield from _companions(clause)
    if not found and (setting := _OWN_SETTING.fullmatch(clause)):
        yield from _setting(setting)


def _passes(opening: str, rest: str) -> bool:
    """ "I am working at Starbucks today" is over tomorrow; "I joined Globex today" is not."""
    return bool(_PASSING.search(rest) or (re.match(r"(?:I am|we are) (?!not)", opening) and _FOR_NOW.search(rest)))


def _claim(attribute: _Attribute, value: str, *, denied: bool, changed: bool) -> Avowal:
    if not denied:
        wording, tentative = attribute.says.format(value), attribute.read in _AFTER_I_AM and not changed
        return Avowal(attribute.name, value, wording, attribute.many, changed=changed, tentative=tentative)
    words = {"no": "no longer", "s": "s", "not": "no longer"} if changed else {"no": "does not", "s": "", "not": "not"}
    only_retracts = not changed and not attribute.many
    return Avowal(attribute.name, value, attribute.denies.format(value, **words), attribute.many, True, only_retracts)


def _companions(clause: str) -> Iterator[Avowal]:
    for match in _NAMED.finditer(clause):
        who, rest = match["who"].lower(), clause[match.end() :]
        if match.end("who") + 1 == match.end() and _GIVES.search(clause, 0, match.start()):
            continue  # "I gave my dog Benadryl"
        names = (
            values.first_name(rest)
            if match[0].endswith(" is ") and "name" not in match[0]
            else values.proper_name(rest)
        )
        for name in names:
            if who in vocab.ONE_RELATIVE:
                yield Avowal(who, name, f"'s {who} is {name}")
            else:
                article = "an" if who[0] in "aeiou" else "a"
                yield Avowal("pet" if who in vocab.PETS else who, name, f" has {article} {who} named {name}", many=True)


def _setting(match: re.Match[str]) -> Iterator[Avowal]:
    what, value = match["what"].lower(), re.sub(r",? (?:now|these days|by the way|btw)$|, not .*", "", match["value"])
    favourite = what.startswith("favo")
    if value.split()[0].lower() in vocab.POINTERS or what.endswith((" part", " thing")):
        return
    name = (known_attribute(what) or (attribute_name(what.replace("favorite", "favourite")),))[0]
    if favourite or what == "pronouns" or (_IDENTIFIES.match(value) and not _MEASURES.search(value)):
        yield Avowal(name, value, f"'s {what} {match['verb'].lower()} {value}")
