"""Finding a typed answer in what a model wrote."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from memtend.errors import ModelError
from memtend.models.tasks import T

_OBJECT = re.compile(r'\{\s*"')
_DECODER = json.JSONDecoder(strict=False)
_MAX_CHARACTERS = 200_000


def read_answer(text: str, shape: type[T]) -> T:
    """The one object of that shape in the text, which may stand in prose or a code fence."""
    if len(text) > _MAX_CHARACTERS:
        raise ModelError(f"the answer is longer than {_MAX_CHARACTERS:,} characters")
    objects = list(_objects(text))
    if not objects:
        raise ModelError("the answer holds no JSON object")
    if objects[-1] is None:
        raise ModelError("the answer's JSON is broken or cut off")
    answers = [answer for found in objects if found and (answer := _validated(found, shape))]
    if not answers:
        raise ModelError("the answer does not have the fields that were asked for")
    if any(answer != answers[0] for answer in answers):
        raise ModelError("the answer holds several objects that disagree")
    return answers[0]


def _objects(text: str) -> Iterator[dict[str, Any] | None]:
    """Each outermost object, or None for one that is broken."""
    position = 0
    while start := _OBJECT.search(text, position):
        try:
            found, position = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            found, position = None, _end_of_braces(text, start.start())
        yield found


def _end_of_braces(text: str, start: int) -> int:
    # A whole object inside a broken one is a fragment, and must not pass for the answer.
    depth = 0
    for position in range(start, len(text)):
        depth += (text[position] == "{") - (text[position] == "}")
        if not depth:
            return position + 1
    return len(text)


def _validated(found: dict[str, Any], shape: type[T]) -> T | None:
    try:
        answer = shape.model_validate(found)
        answer.model_dump_json()  # half a surrogate pair is valid JSON, and cannot be stored
    except (ValidationError, ValueError):
        return None
    # With defaults for every field, any stray object would read as "nothing found".
    return answer if answer.model_fields_set else None
