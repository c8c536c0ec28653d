"""Reads a Markdown file's frontmatter."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

import yaml

_CLOSERS = {"---": ("---", "..."), "+++": ("+++",)}
_FIELD = re.compile(r"\s*([\w-]+)(?::| =)\s*[\"']?(.*?)[\"']?\s*")
_CONTINUES = re.compile(r"\s+\S")


class Frontmatter(NamedTuple):
    fields: dict[str, str]
    """Those under `metadata` included. A list is its items, with commas."""
    length: int
    closed: bool = True


def frontmatter(lines: Sequence[str]) -> Frontmatter:
    start = next((n for n, line in enumerate(lines) if line.strip()), 0)
    if not lines or not (closers := _CLOSERS.get(lines[start].strip())):
        return Frontmatter({}, 0)
    rest = lines[start + 1 :]
    inside = list(takewhile(lambda line: line.strip() not in closers, rest))
    if len(inside) < len(rest) and not _runs_into_the_text(inside):
        fields = _fields(inside)
        return Frontmatter({}, 0) if fields is None else Frontmatter(fields, start + len(inside) + 2)
    own = list(takewhile(lambda line: _FIELD.fullmatch(line) or _CONTINUES.match(line), inside))
    return Frontmatter(_fields(own) or {}, start + len(own) + 1, closed=False) if own else Frontmatter({}, 0)


def _runs_into_the_text(inside: Sequence[str]) -> bool:
    """Then what seems to close it is a rule further down."""
    after_blank = (line for before, line in pairwise(inside) if not before.strip())
    return any(line[:1].strip() not in ("", "#") and not _FIELD.fullmatch(line) for line in after_blank) or any(
        before.startswith("#") and line.startswith(("- ", "* ")) for before, line in pairwise(inside)
    )


def _fields(inside: Sequence[str]) -> dict[str, str] | None:
    """None for two rules with text between them."""
    values: Any
    try:
        values = yaml.load("\n".join(inside), yaml.BaseLoader)  # every value stays text
    except (yaml.YAMLError, RecursionError):  # agents write descriptions with unquoted colons
        values = ""
    if isinstance(values, str):
        values = {found[1]: found[2] for line in inside if (found := _FIELD.fullmatch(line))} or None
    if not isinstance(values, Mapping):
        return None
    nested = values.get("metadata")
    merged = {**(nested if isinstance(nested, Mapping) else {}), **values}
    listed = {
        key: ", ".join(v for v in value if isinstance(v, str))
        for key, value in merged.items()
        if isinstance(value, list)
    }
    return {key: value for key, value in merged.items() if isinstance(value, str)} | listed
