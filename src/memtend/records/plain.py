"""Records as JSON-ready values, and validation failures as sentences."""

import difflib
import secrets
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from memtend.errors import InputError


def new_id(prefix: str) -> str:
    return f"{prefix}-{secrets.token_hex(6)}"


def to_plain(value: object) -> Any:
    return to_jsonable_python(value)


def nearest(word: object, choices: Iterable[str]) -> str:
    return difflib.get_close_matches(str(word)[:100], list(choices), n=1, cutoff=0)[0]


def unknown(what: str, word: object, choices: Iterable[str]) -> InputError:
    return InputError(f"unknown {what} {word!r:.60}; did you mean {nearest(word, choices)!r}?")


def explain(error: ValidationError, keys: Iterable[str], what: str = "key") -> InputError:
    """Turn pydantic's first complaint into one line that names the nearest right key or value."""
    problem: Mapping[str, Any] = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"])
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return unknown(what, problem["loc"][-1], keys)
    if problem["type"] == "missing":
        return InputError(f"{place} is missing")
    if problem["type"] == "value_error":
        return InputError(f"{place}: {problem['ctx']['error']}".removeprefix(": "))
    message = f"{place}: {problem['msg'][0].lower()}{problem['msg'][1:]}, not {problem['input']!r:.60}"
    if problem["type"] == "literal_error":
        message += f"; did you mean {nearest(problem['input'], problem['ctx']['expected'].split(chr(39))[1::2])!r}?"
    return InputError(message.removeprefix(": "))
