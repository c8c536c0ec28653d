"""Reads an attribute's value off the rest of a clause. Each reader gives none, one or several."""

import re
from itertools import takewhile

from memtend.language.lexicon import grammar, measures, personal

CAPITAL = r"(?-i:[^\W\d_a-zß-ÿ])"
_NAME_WORD = rf"(?!I\b)(?:(?:St|Dr|Mt)\.|(?:\d|(?-i:[ei]))?{CAPITAL}[\w&'+-]*(?:\.\w+)*)"
NAME = re.compile(rf"(?:the )?{_NAME_WORD}(?: (?:(?:de|da|do|la|van|von|of|upon|am|&) )?{_NAME_WORD}){{0,5}}", re.I)
_VALUE_END = re.compile(
    r"[,(;!]|\s(?:with|for|since|as|from|last|this|next|when|while|which|who|that|so|because|until|though|too|now"
    r"|these days|any ?more|yesterday|today|recently|lately|again|btw|lol|(?:\w+ ){1,3}ago)\b|\s[^\w\s&]+(?:\s|$)",
    re.I,
)
_NOT_NAMES = grammar.GLUE | personal.POINTERS | personal.NOT_PLACES | grammar.NEGATIONS | personal.STATES | {"my"}
_NO_ITEM = personal.POINTERS | {"not", "nothing", "please"}


def phrase(rest: str) -> str:
    return _VALUE_END.split(rest, maxsplit=1)[0].strip()


def name(rest: str) -> list[str]:
    """A proper name; from someone who types in lower case, a few bare words."""
    if found := NAME.match(rest):
        possessive = found[0].endswith("'s") and phrase(rest) != found[0]
        return [] if possessive or found[0].lower() in _NOT_NAMES - personal.COMPANIES else [found[0]]
    words = re.split(r" (?:and|in|at|on|to) ", phrase(rest))[0].split()
    common = re.fullmatch(r"\w+ing .*|.* \w+s", " ".join(words))  # "getting better", "day shifts"
    bare = all(word.isalpha() and word not in _NOT_NAMES - personal.COMPANIES for word in words)
    return [" ".join(words).title()] if bare and 0 < len(words) <= 3 and not common else []


def proper_name(rest: str) -> list[str]:
    return name(rest) if NAME.match(rest) else []


def employer(rest: str) -> list[str]:
    found = NAME.match(rest)
    return [found[0]] if found and found[0].lower() not in (*measures.MONTHS, *measures.WEEKDAYS) else name(rest)


def place(rest: str) -> list[str]:
    rest = re.sub(r"^an? [\w -]{1,40}? in ", "", rest)
    names = [found for found in name(rest) if found.split()[0].lower() not in personal.NOT_PLACES]
    region = re.match(rf", ({NAME.pattern})(?=$|,| (?:and|with|now|last|in|for)\b)", rest[len("".join(names)) :])
    return [f"{names[0]}, {region[1]}"] if names and region else names


def first_name(rest: str) -> list[str]:
    """After "I am", only a capitalised word that is nothing else."""
    names = [found for found in proper_name(rest) if found == phrase(rest.split(" and ")[0]) and found.istitle()]
    other = personal.LANGUAGES | personal.CONDITIONS | personal.DIETS | personal.ROLES
    return [n for n in names if n.lower() not in other and not re.search(r"(?:[iec]an|ish|ese|ing|ed)$", n)]


def role(rest: str) -> list[str]:
    found = re.split(r" (?:at|in|and|on|by|based) ", phrase(rest))[0]
    return [found] if 0 < len(found.split()) <= 6 else []


def occupation(rest: str) -> list[str]:
    """After "I am", only a known one."""
    figurative = re.match(r"an? (?:bad|terrible|good|great|former|aspiring|slow|bit) ", rest)
    return [found for found in role(rest) if found.split()[-1].lower() in personal.ROLES and not figurative]


def listed(rest: str) -> list[str]:
    parts = re.split(r"\0 ?(?:and |or )?| and | or ", phrase(rest.replace(",", "\0")).removeprefix("both "))
    named = takewhile(lambda words: 0 < len(words) <= 4 and words[0].lower() not in _NO_ITEM, map(str.split, parts))
    return [" ".join(words) for words in named]


def allergen(rest: str) -> list[str]:
    return [(found := rest.split(" allerg")[0]) + "s" * found.endswith(("nut", "egg", "cat", "dog"))]


def languages(rest: str) -> list[str]:
    return [part.title() for part in listed(rest.removeprefix("fluent ")) if part.lower() in personal.LANGUAGES]


def first_word(rest: str) -> list[str]:
    return [rest.split()[0].rstrip(",").lower()]


def time_zone(rest: str) -> list[str]:
    zone = re.sub(r" time ?zone.*", "", phrase(rest))
    return [zone] if re.search(rf"{CAPITAL}|[\d/]|\b(?:utc|gmt|[a-z]{{1,2}}[sde]t|time)\b", zone) else []
