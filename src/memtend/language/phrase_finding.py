"""Finds a phrase however it was spelt: in another case, spacing or Unicode form, or escaped by JSON, even twice."""

import re
import unicodedata
from collections.abc import Collection

_ESCAPE = r"\\+u[dD][89abAB][0-9a-fA-F]{2}\\+u[0-9a-fA-F]{4}|\\+u[0-9a-fA-F]{4}"
_SPECIAL = re.compile(rf"(?P<space>(?:\s|(?<!\\)\\++[nrt])+)|(?<!\\)(?P<escape>{_ESCAPE})|\\+(?P<escaped>.?)", re.S)
_UNIT = re.compile(rf"{_SPECIAL.pattern}|.", re.S)
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_SHORT = 12  # characters; a shorter phrase counts only as whole words


def folded(text: str) -> str:
    return _letters(_SPECIAL.sub(_unescaped, text))


def places(phrases: Collection[str], text: str) -> list[tuple[int, int]]:
    """Where `text` holds any of these `folded` phrases: in order, and with overlapping ones joined."""
    whole = folded(text) if phrases else ""
    if not (held := [phrase for phrase in phrases if phrase and phrase in whole]):
        return []
    units = [(unit.span(), _letters(_unescaped(unit))) for unit in _UNIT.finditer(text)]
    origins = [span for span, letters in units for _ in letters]
    whole = "".join(letters for _, letters in units)
    found = [match.span() for phrase in held for match in re.finditer(_pattern(phrase), whole)]
    joined: list[tuple[int, int]] = []
    for start, end in sorted((origins[start][0], origins[end - 1][1]) for start, end in found):
        if joined and start < joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined


def _pattern(phrase: str) -> str:
    return re.escape(phrase) if len(phrase) >= _SHORT else rf"(?<![a-z0-9]){re.escape(phrase)}(?![a-z0-9])"


def _unescaped(unit: re.Match[str]) -> str:
    if unit["escape"]:
        return bytes.fromhex(re.sub(r"\\+u", "", unit["escape"])).decode("utf-16-be", "replace")
    return " " if unit["space"] else unit[0] if unit["escaped"] is None else unit["escaped"]


def _letters(text: str) -> str:
    return unicodedata.normalize("NFKD", text).casefold().translate(_STRAIGHT)
