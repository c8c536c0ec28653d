"""What forks of the MCP memory server write otherwise: `_type` for `type`, and observations as stamped objects."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from memtend.tending.stores.markdown_stamps import first_date
from memtend.tending.stores.text_files import BOM

SPACE = re.compile(rf"[\s{BOM}]*")
PUNCTUATION = re.compile(r"\s*[,:]?\s*")
_DECODER = json.JSONDecoder()
_WORDS = ("text", "content", "observation")
_TIMES = ("timestamp", "createdAt", "created_at")
_BOOKKEEPING = re.compile(r"(?i)_?(?:type|timestamp|(?:created|updated).*|saved_?at)")


@dataclass(frozen=True, slots=True)
class Span:
    value: Any
    start: int
    end: int
    next: int


def spans(text: str, start: int, between: re.Pattern[str]) -> Iterator[Span]:
    """The JSON values from `start` up to a closing bracket or the end. An object's keys count as values."""
    position = past(SPACE, text, start)
    while position < len(text) and not (start and text[position] in "]}"):
        value, end = _DECODER.raw_decode(text, position)
        yield Span(value, position, end, following := past(between, text, end))
        position = following


def past(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def member(text: str, start: int, key: str) -> Span:
    """The value of a key in the object that opens at `start`."""
    members = list(spans(text, start + 1, PUNCTUATION))
    return [value for name, value in zip(members[::2], members[1::2], strict=True) if name.value == key][-1]


def type_of(value: Mapping[str, Any]) -> Any:
    return value.get("_type", value.get("type"))


def words_of(observation: Any) -> str | None:
    """None if it has no text that memtend knows."""
    if key := _words_key(observation):
        return str(observation[key])
    return observation if isinstance(observation, str) else None


def time_of(value: Any) -> datetime | None:
    stamps = (first_date(str(value.get(key, ""))) for key in _TIMES) if isinstance(value, Mapping) else ()
    return next(filter(None, stamps), None)


def own_fields(value: Any, *usual: str) -> dict[str, Any]:
    """What an object says beyond its words, the `usual` keys and the server's bookkeeping."""
    fields = value.items() if isinstance(value, Mapping) else ()
    known = usual or (_words_key(value),)
    return {key: field for key, field in fields if key not in known and not _is_bookkeeping(key, field)}


def _is_bookkeeping(key: str, field: Any) -> bool:
    """A version that counts saves is the server's. One such as "2.1" is the thing's own."""
    return bool(_BOOKKEEPING.fullmatch(key)) or (key.lstrip("_") == "version" and isinstance(field, int))


def reworded(written: str, words: str) -> str:
    """The JSON of an observation with other words, and each other byte as it was."""
    new = json.dumps(words, ensure_ascii=written.isascii())
    if not (key := _words_key(json.loads(written))):
        return new
    old = member(written, 0, key)
    return written[: old.start] + new + written[old.end :]


def written_like(model: Any, words: str) -> str:
    """The JSON of a new observation in the form of `model`, since a fork cannot read the other."""
    key = _words_key(model)
    stamps = {name: model[name] for name in _TIMES if name in model} if key else {}
    return json.dumps({key: words} | stamps if key else words, ensure_ascii=False, separators=(",", ":"))


def _words_key(observation: Any) -> str | None:
    keys = _WORDS if isinstance(observation, Mapping) else ()
    return next((key for key in keys if isinstance(observation.get(key), str)), None)
