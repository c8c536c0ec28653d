"""Finds credentials in text, by shape and by context, and masks them. Nothing here uses the network."""

import re
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, fields, is_dataclass
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

from memtend.language.secret_commands import in_commands
from memtend.language.secret_context import by_context
from memtend.language.secret_shapes import by_shape

T = TypeVar("T")
MASK = "[secret]"
# Links and commands are made of these, so they stay as they are even where a password is the same word.
_NAMING = re.compile(r"(?:\w+_)?id|about|replaced_by|retired_by|status|state|form|kind|operation|trust|role|tone")
_LISTS_OF_IDS = ("targets", "depends_on", "derived_from")  # of a record
_WORDLESS = (type(None), int, float, datetime)
_PLACEHOLDER = re.compile(
    r"^(?:[<\[{]|\$[{(]|%[(s]|(?-i:\$[A-Z_][A-Z0-9_]*$|\$[a-z_]+$|%\w+%$))|\.\.\.|…|\*{3}|•{3}|x{5}|^x+$"
    r"|^(?:your|my)[_ -]"
    r"|[_-]here$|^example$|example(?:key)?$|placeholder|redacted|change[_-]?me|^(?:pass(?:word|wd)?|secret|token)$",
    re.I,
)


@dataclass(frozen=True, order=True)
class Secret:
    """Where a credential's value stands. It does not hold the value, so it is safe to print."""

    start: int
    end: int
    kind: str


def find(text: str) -> list[Secret]:
    """In order, and without overlaps."""
    found: list[Secret] = []
    text = text.replace("\\n", " \n")  # a line break inside JSON; every place stays the same
    for start, end, kind in sorted([*by_shape(text), *by_context(text), *in_commands(text)], key=lambda span: span[0]):
        if _PLACEHOLDER.search(text[start:end]) or text.startswith(("...", "…"), end):
            continue
        if found and start < found[-1].end:
            found[-1] = Secret(found[-1].start, max(end, found[-1].end), found[-1].kind)
        else:
            found.append(Secret(start, end, kind))
    return found


def values(*texts: str) -> set[str]:
    return {text[secret.start : secret.end] for text in texts for secret in find(text)}


def kind_in(data: object) -> str | None:
    """The kind of the first credential in a text, a record or plain data."""
    return next((secret.kind for text in _strings(data) for secret in find(text)), None)


def touches(part: str, whole: str) -> bool:
    """Whether a piece cut from `whole` holds any of a credential, even if the words that tell so were cut off."""
    places = [found.span() for found in re.finditer(re.escape(part), whole)] if (held := find(whole)) else []
    return any(start < secret.end and secret.start < end for secret in held for start, end in places)


def masked(text: str, known: Iterable[str] = (), *, numbered: bool = False) -> str:
    """`text` with `MASK` for each credential. `known` are `values` of related texts, which may stand bare in this.

    With `numbered`, different values get different masks, so that a model does not take two for the same.
    """
    found = find(text)
    hidden = dict.fromkeys([*(text[secret.start : secret.end] for secret in found), *known])
    masks = {value: f"[secret {n}]" if numbered else MASK for n, value in enumerate(hidden, 1)}
    for secret in reversed(found):
        text = text[: secret.start] + masks[text[secret.start : secret.end]] + text[secret.end :]
    for value in sorted(masks, key=len, reverse=True):
        if len(value) > 3 and value in text:
            text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", masks[value], text)
    return text


def masked_data(data: T, known: Iterable[str] = ()) -> T:
    """A copy of records or plain data, to show. A value that one string gives away is masked in all."""
    hidden = {*known, *values(*set(_strings(data)))}
    return cast(T, _masked(data, hidden)) if hidden else data


@cache
def _field_names(kind: type) -> list[str]:
    return [field.name for field in fields(kind) if field.name not in _LISTS_OF_IDS] if is_dataclass(kind) else []


@lru_cache(maxsize=1024)
def _is_naming(name: str) -> bool:
    return bool(_NAMING.fullmatch(name))


def _fields(data: Any) -> Mapping[Any, Any]:
    if names := _field_names(data.__class__):
        data = {name: getattr(data, name) for name in names}
    items = data.items() if isinstance(data, Mapping) else ()
    return {name: value for name, value in items if not (isinstance(value, str) and _is_naming(str(name)))}


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, (list, tuple)):
        for item in data:
            yield from _strings(item)
    elif named := _fields(data):
        yield from _named_strings(named, keyed=isinstance(data, Mapping))


def _named_strings(named: Mapping[Any, Any], *, keyed: bool) -> Iterator[str]:
    if "attribute" in named and "value" in named:
        yield f"{named['attribute']}: {named['value']}"
    for name, value in named.items():
        if isinstance(value, _WORDLESS):
            continue
        yield from _strings(value)
        # Metadata and an entity's values are named by their keys.
        for item in (value if isinstance(value, list) else [value]) if keyed else ():
            if isinstance(held := _fields(item).get("value", item), str):
                yield f"{name}: {held}"


def _masked(data: Any, hidden: set[str]) -> Any:
    if isinstance(data, str):
        return masked(data, hidden) if any(value in data for value in hidden) else data
    if isinstance(data, list | tuple):
        return getattr(data, "_make", type(data))(_masked(item, hidden) for item in data)
    changed = {name: new for name, old in _fields(data).items() if (new := _masked(old, hidden)) is not old}
    if not changed:
        return data
    shown = dict(data) if isinstance(data, Mapping) and not isinstance(data, dict) else copy(data)
    for name, value in changed.items():
        shown.__setitem__(name, value) if isinstance(shown, dict) else object.__setattr__(shown, name, value)
    return shown
