"""Reads an attribute's value off the rest of a clause. Each reader gives none, one or several."""

import re

from memtend.language.lexicon import grammar, measures
from memtend.language.speech import vocabulary as vocab

CAPITAL = r"(?-i:[^\W\d_a-zß-ÿ])"
_NAME_WORD = rf"(?:(?:St|Dr|Mt)\.|(?:\d|(?-i:[ei]))?{CAPITAL}[\w&'+-]*(?:\.\w+)*)"
NAME = re.compile(
    rf"(?:the )?{_NAME_WORD}(?: (?:(?:de|da|do|del|la|van|von|bin|of|upon|am|&) |[ae]l-)?{_NAME_WORD}){{0,5}}", re.I
)
_VALUE_END = re.compile(
    r"[,(;!]|\s(?:with|for|since|as|from|last|this|next|when|while|which|where|who|that|so|because|until|though|too"
    r"|now|currently|nowadays|these days|any ?more|any longer|yesterday|today|recently|lately|again|instead|by the way"
    r"|btw|actually|after all|either|at all|lol|(?:\w+ ){1,3}ago)\b|\s[^\w\s&]+(?:\s|$)",
    re.I,
)
_ZONE = re.compile(
    rf"{CAPITAL}|[\d/]|\b(?:utc|gmt|[a-z]{{1,2}}[sd]t|[cew]et|[cemp]t|pacific|eastern|central|mountain|time)\b"
)
_NOT_NAMES = grammar.GLUE | vocab.POINTERS | vocab.NOT_PLACES | grammar.NEGATIONS | {"my", "i", "back"}


def phrase(rest: str) -> str:
    return _VALUE_END.split(rest, maxsplit=1)[0].strip()


def any_name(rest: str) -> list[str]:
    """A proper name; from someone who types in lower case, a few bare words."""
    if found := NAME.match(rest):
        name = re.sub(r" I(?: .*)?$", "", found[0])
        possessive = name.endswith("'s") and phrase(rest) != name
        return [] if possessive or name.lower() in _NOT_NAMES else [name]
    words = re.split(r" (?:and|in|at|on|to) ", phrase(rest))[0].split()
    bare = 0 < len(words) <= 3 and all(word.isalpha() and word not in _NOT_NAMES for word in words)
    doing = len(words) > 1 and words[0].endswith("ing")  # "I work at getting better"
    return [" ".join(words).title()] if bare and not doing and words[0] not in vocab.STATES else []


def proper_name(rest: str) -> list[str]:
    return any_name(rest) if NAME.match(rest) else []


def employer(rest: str) -> list[str]:
    found = NAME.match(rest)
    if found and re.match(rf" and (?!I\b){CAPITAL}", rest[found.end() :]):  # two at once
        return []
    company = found and found[0].lower() in vocab.NOT_PLACES - {*measures.MONTHS, *measures.WEEKDAYS}
    return [found[0]] if found and company else [rest.title()] if rest in vocab.COMPANIES else any_name(rest)


def place(rest: str) -> list[str]:
    rest = re.sub(r"^(?:an? [\w -]{1,40}? in |(?:downtown|central|rural|sunny) )", "", rest)
    names = any_name(rest)
    if names and (
        names[0].split()[0].lower() in vocab.NOT_PLACES or re.match(r" \d+(?:\.\d|$)", rest[len(names[0]) :])
    ):
        return []
    region = re.match(rf", ({NAME.pattern})(?=$|[,.]| (?:and|with|now|last|in|for)\b)", rest[len("".join(names)) :])
    return [f"{names[0]}, {region[1]}"] if names and region else names


def first_name(rest: str) -> list[str]:
    """After "I am", only a capitalised word that is nothing else."""
    names = [name for name in proper_name(rest) if name == phrase(rest.split(" and ")[0]) and name.istitle()]
    other = vocab.LANGUAGES | vocab.CONDITIONS | vocab.DIETS | vocab.ROLES | vocab.STATES
    return [name for name in names if name.lower() not in other and not re.search(r"(?:[iec]an|ish|ese|ing|ed)$", name)]


def occupation(rest: str) -> list[str]:
    role = re.split(r" (?:at|in|and|on|by|based|\w+ing(?= (?:for|in|on|to|at|with)\b)) ", rest)[0]
    role = phrase(role)
    words = role.lower().split()
    figurative = not {"bad", "terrible", "good", "great", "former", "aspiring", "slow", "not", "bit"}.isdisjoint(words)
    is_job = words[-1:] and words[-1] in vocab.ROLES and (words[-1] != "owner" or words[-2:-1] == ["business"])
    return [role] if is_job and len(words) <= 6 and not figurative else []


def any_role(rest: str) -> list[str]:
    role = re.split(r" (?:at|in|and) ", phrase(rest))[0]
    return (
        [role]
        if re.match(r"(?:an?|the) (?!team\b|whole\b|result\b|way\b|means\b)", role) and len(role.split()) <= 6
        else occupation(rest)
    )


def listed(rest: str) -> list[str]:
    whole = _VALUE_END.split(rest.replace(",", "\0"), maxsplit=1)[0]
    parts = [part.strip() for part in re.split(r"\0 ?(?:and |or )?| and | or ", whole.removeprefix("both "))]
    named = []
    for part in parts:
        if (
            not part
            or len(part.split()) > 4
            or part.split()[0].lower() in vocab.POINTERS | {"not", "nothing", "please"}
        ):
            break
        named.append(part)
    return named


def allergen(rest: str) -> list[str]:
    allergen = rest.split(" allerg")[0]
    return [allergen + "s" * allergen.endswith(("nut", "egg", "cat", "dog"))]


def languages(rest: str) -> list[str]:
    said = re.split(r"\b(?:not|but|with|to)\b", rest)[0]
    qualified = re.search(r"\b(?:little|bit|some|basic|no|poor|badly)\b", said)
    return [] if qualified else [word.title() for word in re.findall(r"\w+", said) if word.lower() in vocab.LANGUAGES]


def first_word(rest: str) -> list[str]:
    return [rest.split()[0].rstrip(",").lower()]


def time_zone(rest: str) -> list[str]:
    zone = re.sub(r" time ?zone.*", "", phrase(rest))
    return [zone] if _ZONE.search(zone) and len(zone.split()) <= 3 else []
