"""Paths, flags and globs, in which one sign or one capital changes the meaning."""

import re
from functools import lru_cache
from typing import NamedTuple

_SPAN = re.compile(r"`+([^`]+)`+")
_EMPHASIS = re.compile(r"(?<![\w/*])(\*{1,3})(?=[\w`])([^*]*[\w`:.!?)])\1(?![\w/*])")
_EDGES = re.compile(r"^[(\[\"'“‘]+|(?<=[^./\s])\.$|[)\]\"'”’,;:!?]+\.?$")
_SIGNED = re.compile(r"^(?:[./~$@*^+!<>=]|--?[^\W\d])|[/*\\+#]$|[*\\]|[<>=!~]=")
_PROSE = re.compile(r"[~$+]\d.*|[=+/@]|=>")  # an amount, or a sign that stands for a word
_SIGNS = re.compile(r"[\W_]+")


class Tokens(NamedTuple):
    exact: frozenset[str]
    """What stands in backticks, and what has a sign at its edge."""
    every: frozenset[str]


@lru_cache(maxsize=1024)
def tokens(text: str) -> Tokens:
    quoted = {token for span in _SPAN.findall(text) for token in span.split()}
    prose = _EMPHASIS.sub(r"\2", _SPAN.sub(" x", text)).removeprefix("* ").split()
    plain = {token for word in prose if (token := _EDGES.sub("", word))}
    signed = {token for token in plain if _SIGNED.search(token) and not _PROSE.fullmatch(token)}
    return Tokens(frozenset(quoted | signed), frozenset(quoted | plain))


def respelled(one: Tokens, other: Tokens) -> list[tuple[str, str]]:
    """The same letters with other signs or capitals, as `../logs` and `./logs`, or `-d` and `-D`."""
    theirs = {_letters(token): token for token in sorted(other.every - one.every)}
    twins = ((token, theirs.get(_letters(token))) for token in sorted(one.every - other.every))
    return [(mine, twin) for mine, twin in twins if twin and _told_apart(mine, twin, one, other)]


def lone_signs(own: Tokens) -> frozenset[str]:
    """Arguments such as `.` and `*`."""
    return frozenset(token for token in own.exact if not _letters(token))


def _told_apart(mine: str, twin: str, one: Tokens, other: Tokens) -> bool:
    """`orders` is the plain word "Orders", but `logs/` is not "logs"."""
    marked = (mine in one.exact, twin in other.exact)
    return all(marked) or (any(marked) and bool(_letters(mine)) and any(map(_SIGNED.search, (mine, twin))))


def _letters(token: str) -> str:
    return _SIGNS.sub("", token).casefold()
