"""Finds credentials in text, by shape and by context, and masks them. Nothing here uses the network."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from memtend.language.secret_context import by_context
from memtend.language.secret_shapes import by_shape

MASK = "[secret]"
_PLACEHOLDER = re.compile(
    r"^(?:[<\[{]|\$[{(]|%[(s]|(?-i:\$[A-Z_][A-Z0-9_]*$|\$[a-z_]+$|%\w+%$))|\.\.\.|…|\*{3}|•{3}|x{5}|^x+$|^(?:your|my)[_ -]"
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
    for start, end, kind in sorted([*by_shape(text), *by_context(text)], key=lambda span: span[0]):
        if _PLACEHOLDER.search(text[start:end]) or text.startswith(("...", "…"), end):
            continue
        if found and start < found[-1].end:
            found[-1] = Secret(found[-1].start, max(end, found[-1].end), found[-1].kind)
        else:
            found.append(Secret(start, end, kind))
    return found


def values(*texts: str) -> set[str]:
    return {text[secret.start : secret.end] for text in texts for secret in find(text)}


def masked(text: str, known: Iterable[str] = ()) -> str:
    """`text` with `MASK` for each credential. `known` are `values` of related texts, which may stand bare in this."""
    hidden = {*known}
    for secret in reversed(find(text)):
        hidden.add(text[secret.start : secret.end])
        text = text[: secret.start] + MASK + text[secret.end :]
    for value in sorted(hidden, key=len, reverse=True):
        if len(value) > 3 and value in text:
            text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", MASK, text)
    return text


def masked_data(data: Any, known: Iterable[str] = ()) -> Any:
    """Plain data with its strings masked. A value that one of them gives away is masked in all."""
    hidden = {*known, *values(*_strings(data))}
    return _masked(data, hidden) if hidden else data


def _strings(data: Any) -> Iterable[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, Mapping):
        for key, value in data.items():
            yield from [f"{key}: {value}"] if isinstance(value, str) else _strings(value)
    elif isinstance(data, list | tuple):
        for item in data:
            yield from _strings(item)


def _masked(data: Any, hidden: set[str]) -> Any:
    if isinstance(data, str):
        return masked(data, hidden) if any(value in data for value in hidden) else data
    if isinstance(data, Mapping):
        return {key: _masked(value, hidden) for key, value in data.items()}
    return [_masked(item, hidden) for item in data] if isinstance(data, list | tuple) else data
