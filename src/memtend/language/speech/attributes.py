"""Known attributes, read by pattern from a plain clause."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from memtend.language.lexicon import grammar, measures, properties
from memtend.language.speech import vocabulary as vocab
from memtend.language.speech.attribute_names import known_attribute
from memtend.language.speech.plain import Plain
from memtend.language.speech.stated import Claim
from memtend.language.speech.vocabulary import any_of
from memtend.records.entity import attribute_name

_CAPITAL = r"(?-i:[^\W\d_a-zß-ÿ])"
_NAME_WORD = rf"(?:(?:St|Dr|Mt)\.|(?:\d|(?-i:[ei]))?{_CAPITAL}[\w&'+-]*(?:\.\w+)*)"
_NAME = re.compile(
    rf"(?:the )?{_NAME_WORD}(?: (?:(?:de|da|do|del|la|van|von|of|upon|am|&) )?{_NAME_WORD}){{0,5}}", re.I
)
_VALUE_END = re.compile(
    r"[,(;!]|\s(?:with|for|since|as|from|last|this|next|when|while|which|where|who|that|so|because|until|though|too"
    r"|now|currently|nowadays|these days|any ?more|any longer|yesterday|today|recently|lately|again|instead|by the way"
    r"|btw|actually|after all|either|at all|lol|(?:\w+ ){1,3}ago)\b|\s[^\w\s&]+(?:\s|$)",
    re.I,
)
_NOT_NAMES = grammar.GLUE | vocab.POINTERS | vocab.NOT_PLACES | vocab.TALK | grammar.NEGATIONS | {"my", "i", "back"}
_PASSING = re.compile(
    r"\b(?:for (?:the|a|one|two|three|a few) (?:day|night|weekend|week)s?|temporarily|next (?:week|month|year)"
    r"|(?:on|at|during) (?:the )?(?:weekends|summer|winter)|in (?:my|the) (?:head|dreams?|mind|game|summer|winter)"
    r"|when I|years ago|in (?:19|20)\d\d|as a (?:kid|child|teenager|student)|once)\b",
    re.I,
)
_CHANGE = re.compile(r"\b(?:moved|relocated|new|started|promoted|joined|switched|changed|turned)\b")
_Reader = Callable[[str], list[str]]


def _phrase(rest: str) -> str:
    return _VALUE_END.split(rest, maxsplit=1)[0].strip()


def _name(rest: str) -> list[str]:
    """A proper name; from someone who types in lower case, a few bare words."""
    if found := _NAME.match(rest):
        name = re.sub(r" I(?: .*)?$", "", found[0])
        possessive = name.endswith("'s") and _phrase(rest) != name
        return [] if possessive or name.lower() in _NOT_NAMES else [name]
    words = re.split(r" (?:and|in|at|on|to) ", _phrase(rest))[0].split()
    bare = 0 < len(words) <= 3 and all(word.isalpha() and word not in _NOT_NAMES for word in words)
    return [" ".join(words).title()] if bare and not words[0].endswith("ly") else []


def _proper_name(rest: str) -> list[str]:
    return _name(rest) if _NAME.match(rest) else []


def _employer(rest: str) -> list[str]:
    found = _NAME.match(rest)
    company = found and found[0].lower() in vocab.NOT_PLACES - {*measures.MONTHS, *measures.WEEKDAYS}
    return [found[0]] if found and company else [rest.title()] if rest in vocab.COMPANIES else _name(rest)


def _place(rest: str) -> list[str]:
    rest = re.sub(r"^(?:an? [\w -]{1,40}? in |(?:downtown|central|rural|sunny) )", "", rest)
    names = _name(rest)
    if names and (
        names[0].split()[0].lower() in vocab.NOT_PLACES or re.match(r" \d+(?:\.\d|$)", rest[len(names[0]) :])
    ):
        return []
    region = re.match(rf", ({_NAME.pattern})(?=$|[,.]| (?:and|with|now|last|in|for)\b)", rest[len("".join(names)) :])
    return [f"{names[0]}, {region[1]}"] if names and region else names


def _first_name(rest: str) -> list[str]:
    """After "I am", only a capitalised word that is nothing else."""
    names = [name for name in _proper_name(rest) if name == _phrase(rest.split(" and ")[0]) and name.istitle()]
    other = vocab.LANGUAGES | vocab.CONDITIONS | vocab.DIETS | vocab.ROLES | vocab.STATES
    return [name for name in names if name.lower() not in other and not re.search(r"(?:[iec]an|ish|ese|ing|ed)$", name)]


def _role(rest: str) -> list[str]:
    role = re.split(r" (?:at|in|and|on|by|based|\w+ing(?= (?:for|in|on|to|at|with)\b)) ", rest)[0]
    role = _phrase(role)
    words = role.lower().split()
    figurative = not {"bad", "terrible", "good", "great", "former", "aspiring", "slow", "not"}.isdisjoint(words)
    is_job = words[-1:] and words[-1] in vocab.ROLES and (words[-1] != "owner" or words[-2:-1] == ["business"])
    return [role] if is_job and len(words) <= 6 and not figurative else []


def _any_role(rest: str) -> list[str]:
    role = re.split(r" (?:at|in|and) ", _phrase(rest))[0]
    return (
        [role] if re.match(r"(?:an?|the) (?!team\b|whole\b|result\b)", role) and len(role.split()) <= 6 else _role(rest)
    )


def _listed(rest: str) -> list[str]:
    whole = _VALUE_END.split(rest.replace(",", "\0"), maxsplit=1)[0]
    parts = [part.strip() for part in re.split(r"\0 ?(?:and |or )?| and | or ", whole.removeprefix("both "))]
    named = []
    for part in parts:
        if not part or len(part.split()) > 4 or part.split()[0].lower() in vocab.POINTERS | {"not", "please"}:
            break
        named.append(part)
    return named


def _allergen(rest: str) -> list[str]:
    allergen = rest.split(" allerg")[0]
    return [allergen + "s" * allergen.endswith(("nut", "egg", "cat", "dog"))]


def _languages(rest: str) -> list[str]:
    said = re.split(r"\b(?:not|but|with|to)\b", rest)[0]
    qualified = re.search(r"\b(?:little|bit|some|basic|no|poor|badly)\b", said)
    return [] if qualified else [word.title() for word in re.findall(r"\w+", said) if word.lower() in vocab.LANGUAGES]


def _word(rest: str) -> list[str]:
    return [rest.split()[0].rstrip(",").lower()]


def _zone(rest: str) -> list[str]:
    return [zone] if (zone := re.sub(r" time ?zone.*", "", _phrase(rest))) and len(zone.split()) <= 3 else []


@dataclass(frozen=True)
class _Attribute:
    name: str
    says: str
    denies: str
    read: _Reader
    patterns: tuple[str, ...]
    """Each stops where the value starts. `~` stands where a "not" may. One that opens with `<` says that the value
    has ended, and one with `?` only counts in a sentence about work."""
    many: bool = False


_WE = "(?:I|we)"
_AM = "(?:I am|we are)~"
_DO = "(?: do~| used to)?"
_JOB = r"(?:an? |my )?(?:new )?(?:job|role|position)"
_AS = r"(?: as an? [\w -]{1,40}?)?"
_ZONE = r"(?=(?-i:[A-Z]{1,3}[SDE]?T|UTC|GMT)\b(?<!\bIT)|[\w/+:-]+(?: \w+)? time ?zone|(?:pacific|eastern|central) time)"
_HOME = (" lives in {}", " {no} live{s} in {}")
_WORK = (" works at {}", " {no} work{s} at {}")
_ATTRIBUTES = (
    _Attribute("home", *_HOME, _place, (
        f"{_WE}{_DO} (?:live|reside) in", f"{_AM} (?:living in|settled in|based (?:in|out of))", f"{_WE} have been living in",
        rf"(?:{_WE}|my \w+ and I)(?: have)? (?:moved|relocated)(?: back| house| over)?(?: from [\w ]{{1,30}}?)? to",
        "my (?:new |current )?(?:home|home city|city) is(?: now)?(?: in)?", f"{_WE} have lived in(?=.* (?:since|all my))",
        r"I am [\w ,-]{1,40} (?:living|based) in", r"my \w+ and I live in",
        f"<{_WE}(?: have)? moved (?:out of|away from)",
    )),
    _Attribute("hometown", " is from {}", " is {not} from {}", _proper_name, (
        "I am~ (?:originally )?from", "I come from", "my home ?town is",
    )),
    _Attribute("employer", *_WORK, _employer, (
        f"I{_DO} work{_AS} (?:at|for)", f"I am~ (?:working|employed){_AS} (?:at|for|by)",
        f"I have been working{_AS} (?:at|for)", f"I(?: have)? started working{_AS} (?:at|for)",
        f"I(?: have)? (?:started|got|took|taken|accepted|landed) {_JOB}{_AS} (?:at|with)",
        "my (?:new |current )?employer is(?: now)?", rf"I am an? (?:[\w-]+ ){{0,4}}{any_of(vocab.ROLES - {'student'})} at",
        "I(?: have)? joined(?= .{1,40} as an? )", "I(?: have)? (?:switched|changed) jobs to", "?I(?: have)? joined", "?I am (?:at|with)(?= [A-Z])",
        f"<I(?: have)? (?:left|quit|lost) {_JOB} at", "<I(?: have)? resigned from", "<I (?:was|got) (?:laid off|fired) (?:from|by)",
    )),
    _Attribute("role", " works as {}", " {no} work{s} as {}", _any_role, (
        rf"I{_DO} work(?: (?:at|for|in) [\w &.-]{{1,40}}?)? as", r"I am~ working(?: (?:at|for) [\w &.-]{1,40}?)? as",
        f"I(?: have)? (?:started|got|took|accepted|landed) {_JOB}(?: at [\\w &.-]{{1,40}}?)? as",
        r"I(?: have)? joined [\w &.-]{1,40}? as", "my (?:job|role|job title|title|occupation|profession) is(?: now)?",
    )),
    _Attribute("role", " works as {}", " {no} work{s} as {}", _role, (
        "I am~(?= (?:an?|the) (?!.*student))", "I used to be", "I (?:got|was|have been) promoted to",
    )),
    _Attribute("name", "'s name is {}", "'s name is {not} {}", _name, (
        "my (?:full |first )?name is~(?: actually| now)?", "I go by", "I(?: have)? changed my name to",
    )),
    _Attribute("name", "'s name is {}", "'s name is {not} {}", _proper_name, (
        "(?:you can |please |just |everyone )?calls? me", "I am called", "I prefer to be called",
    )),
    _Attribute("name", "'s name is {}", "", _first_name, ("I am",)),
    _Attribute("time_zone", "'s time zone is {}", "'s time zone is {not} {}", _zone, (
        "my time ?zone is~(?: now| actually)?", f"{_AM} (?:in|on)(?: the)?(?= {_ZONE})",
    )),
    _Attribute("age", " is {} years old", "", _word, (
        r"I am(?= [1-9]\d(?: years? old\b|$|,| and | now$))", r"I(?: have)? turned(?= [1-9]\d\b)",
    )),
    _Attribute("diet", " is {}", " is {not} {}", _word, (
        rf"(?:{_AM}|I have been|I(?: have)? (?:went|gone|became|become|turned)|I used to be)(?: a)?(?: strict)?"
        rf"(?= {any_of(vocab.DIETS)}(?:$|,| (?:and|now|for|since|any|last|these|too|by|btw)))",
    )),
    _Attribute("allergy", " is allergic to {}", " is {not} allergic to {}", _listed, (
        r"I am~(?: \w+ and)? allergic to", r"I have an? (?:\w+ )?allergy to", "I used to be allergic to",
    ), many=True),
    _Attribute("allergy", " is allergic to {}", " is {not} allergic to {}", _allergen, (
        rf"I{_DO} have an?(?: severe| mild| bad| serious)?(?= (?!severe|mild|bad|serious|food)\w+(?: nut)? allergy\b(?! to))",
        r"<I(?: have)? (?:outgrew|outgrown) my(?= \w+ allergy)",
    ), many=True),
    _Attribute("language", " speaks {}", " {no} speak{s} {}", _languages, (
        f"I(?: can~|{_DO}) speak", "I am fluent in", "my (?:native|first|mother) (?:language|tongue) is",
    ), many=True),
)  # fmt: skip
_COMPILED = [
    (attribute, pattern[0], re.compile(pattern.lstrip("<?").replace("~", "(?: not)?") + " ", re.I))
    for attribute in _ATTRIBUTES
    for pattern in attribute.patterns
]
COMPANIONS = vocab.ONE_RELATIVE | vocab.RELATIVES | {"pet"}
_COMPANION = any_of(COMPANIONS | vocab.PETS)
_NAMED = re.compile(
    rf"\b(?:(?:my|our) (?:new |little |older |younger )?|^{_WE} (?:have|own|adopted|got|have got) an? (?:\w+ )?)"
    rf"(?P<who>{_COMPANION})(?:'s name is| is (?:called|named)| named| called|,| is)? (?={_CAPITAL})",
    re.I,
)
_LEFT = re.compile(rf"I(?: have)? (?:left|quit) ({_NAME.pattern})(?: (?:last|in|\w+ \w+ ago|yesterday).*)?")
_OWN_SETTING = re.compile(
    rf"my (?:new |current )?(?P<what>favou?rite \w+(?: \w+)?|(?:phone number|email address|e-?mail|birthday|address"
    rf"|pronouns|shoe size|blood type|{any_of(properties.SINGLE_NOUNS & vocab.PERSONAL)})) (?P<verb>is|are)(?: now)? "
    r"(?P<value>(?!not |no |\w+ing |still |too |so |very |really )\S.{0,80})",
    re.I,
)


def claims(clause: str, context: Plain) -> Iterator[Claim]:
    found: set[str] = set()
    for attribute, mark, pattern in _COMPILED:
        if attribute.name not in found and (mark != "?" or context.about_work) and (match := pattern.match(clause)):
            rest = clause[match.end() :]
            if attribute.name in ("home", "employer", "role", "time_zone") and _PASSING.search(rest):
                continue
            ends = mark == "<" or " used to " in match[0]
            for value in attribute.read(rest):
                found.add(attribute.name)
                changed = ends or context.changed or bool(_CHANGE.search(match[0]))
                yield _claim(attribute, value, denied=ends or " not " in match[0], changed=changed)
    if not found and (left := _LEFT.fullmatch(clause)):
        yield Claim("employer", left[1], f" no longer works at {left[1]}", denied=True, only_retracts=True)
    yield from _companions(clause)
    if not found and (setting := _OWN_SETTING.fullmatch(clause)):
        yield from _setting(setting)


def _claim(attribute: _Attribute, value: str, *, denied: bool, changed: bool) -> Claim:
    if not denied:
        wording, tentative = attribute.says.format(value), attribute.read is _role and not changed
        return Claim(attribute.name, value, wording, attribute.many, changed=changed, tentative=tentative)
    words = {"no": "no longer", "s": "s", "not": "no longer"} if changed else {"no": "does not", "s": "", "not": "not"}
    only_retracts = not changed and not attribute.many
    return Claim(attribute.name, value, attribute.denies.format(value, **words), attribute.many, True, only_retracts)


def _companions(clause: str) -> Iterator[Claim]:
    for match in _NAMED.finditer(clause):
        who, rest = match["who"].lower(), clause[match.end() :]
        names = _first_name(rest) if match[0].endswith(" is ") and "name" not in match[0] else _proper_name(rest)
        for name in names:
            if who in vocab.ONE_RELATIVE:
                yield Claim(who, name, f"'s {who} is {name}")
            else:
                article = "an" if who[0] in "aeiou" else "a"
                yield Claim("pet" if who in vocab.PETS else who, name, f" has {article} {who} named {name}", many=True)


def _setting(match: re.Match[str]) -> Iterator[Claim]:
    what, value = match["what"].lower(), re.sub(r",? (?:now|these days|by the way|btw)$|, not .*", "", match["value"])
    favourite = what.startswith("favo")
    if value.split()[0].lower() in vocab.POINTERS or what.split()[-1] in vocab.TALK | {"part"}:
        return
    name = (known_attribute(what) or (attribute_name(what.replace("favorite", "favourite")),))[0]
    if favourite or what == "pronouns" or re.search(rf"[\d@]|^{_CAPITAL}", value):
        yield Claim(name, value, f"'s {what} {match['verb'].lower()} {value}")
