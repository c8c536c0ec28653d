"""Checks a note on its way in, from `remember`, a file or a job, against the stated limits."""

import json
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from memtend.errors import InputError
from memtend.records.note import AGENT_MEMORY, DEFAULT_MEMORY, TOOL_OUTPUT, Form, Kind, Note, Source, Status, Trust
from memtend.records.plain import explain
from memtend.records.times import to_utc

T = TypeVar("T")
MAX_TEXT = 100_000
MAX_NAME = 256
MAX_METADATA = 100_000
MAX_NESTING = 32


def check_text(value: object, limit: int = MAX_TEXT) -> str:
    if not isinstance(value, str):
        raise InputError(f"must be text, not {type(value).__name__}")
    if len(value) > limit:
        raise InputError(f"is {len(value):,} characters long; the limit is {limit:,}")
    if not value.strip():
        raise InputError("is empty")
    if "\0" in value or value != value.encode(errors="replace").decode():
        raise InputError("holds a NUL or half of a surrogate pair, which is not text")
    return value


def named(what: str, check: Callable[[object], T], value: object) -> T:
    """Run a check, and name what failed it."""
    try:
        return check(value)
    except InputError as error:
        raise InputError(f"{what} {error}") from None


def check_name(what: str, value: object) -> str:
    return named(what, lambda name: check_text(name, MAX_NAME), value)


def check_memory(memory_id: object) -> str:
    """The memory that a caller means."""
    if memory_id == AGENT_MEMORY:
        raise InputError(f"the memory_id {AGENT_MEMORY!r} is reserved for the agent's own records")
    return DEFAULT_MEMORY if memory_id is None else check_name("memory_id", memory_id)


def check_metadata(value: object) -> dict[str, Any]:
    """Return a private copy, as it will read back from the store."""
    if not isinstance(value, Mapping):
        raise InputError(f"must be an object, not {type(value).__name__}")
    level: list[Any] = [value]
    for _ in range(MAX_NESTING):
        children = (item.values() if isinstance(item, Mapping) else item for item in level)
        level = [x for group in children for x in group if isinstance(x, Mapping | list | tuple)][:MAX_METADATA]
    if level:
        raise InputError(f"is nested more than {MAX_NESTING} levels deep")
    try:
        encoded = json.dumps(dict(value), allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"must be plain JSON values: {error}") from None
    return dict(json.loads(check_text(encoded, MAX_METADATA)))


def _name(value: object) -> str:
    return check_text(str(value) if type(value) is int else value, MAX_NAME)


def _check_source(source: Source) -> Source:
    check_name("conversation_id", source.conversation_id)
    if source.quote:
        check_text(source.quote)
    return source


Name = Annotated[str, BeforeValidator(_name)]
Time = Annotated[datetime, BeforeValidator(to_utc)]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, le=2**31 - 1)]


class Entry(BaseModel):
    """The arguments of `remember`, and the further keys that an export adds."""

    model_config = ConfigDict(extra="forbid")

    text: Annotated[str, BeforeValidator(lambda value: check_text(value))]
    id: Name | None = None
    memory_id: Name | None = None
    kind: Kind = "semantic"
    category: Name | None = None
    at: Time | None = None
    source: Name | None = None
    importance: Share = 0.5
    pinned: bool = False
    trust: Trust | None = None
    metadata: Annotated[dict[str, Any], BeforeValidator(check_metadata)] = {}

    recorded_at: Time | None = None
    imported: bool | None = None
    sources: tuple[Annotated[Source, AfterValidator(_check_source)], ...] = ()
    derived_from: tuple[Name, ...] = ()
    weight: Annotated[float, Field(gt=0, le=1)] = 1.0
    confidence: Share = 1.0
    status: Status = "live"
    replaced_by: Name | None = None
    reason: Annotated[str, BeforeValidator(lambda value: check_text(value))] | None = None
    retired_at: Time | None = None
    retired_by: Name | None = None
    valid_until: Time | None = None
    faded_at: Time | None = None
    mentions: Count = 1
    recall_count: Count = 0
    recalled_at: Time | None = None
    version: Count = 1
    form: Form = "note"
    about: Name | None = None
    data: Annotated[dict[str, Any], BeforeValidator(check_metadata)] = {}

    @model_validator(mode="after")
    def _replacement_fits_status(self) -> Self:
        if (self.status in ("merged", "superseded")) != (self.replaced_by is not None):
            raise InputError("replaced_by goes with the statuses merged and superseded, and only with them")
        return self

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`, in which None means "not given"."""
        try:
            return cls.model_validate({key: value for key, value in values.items() if value is not None})
        except ValidationError as error:
            raise explain(error, cls.model_fields) from None

    def to_note(self, *, id: str, memory_id: str, now: datetime, imported: bool = False) -> Note:
        values: dict[str, Any] = {name: getattr(self, name) for name in Note.__slots__}
        values |= {
            "id": self.id or id,
            "memory_id": memory_id,
            "recorded_at": self.recorded_at or now,
            "imported": imported if self.imported is None else self.imported,
            "trust": self.trust or ("inferred" if self.category == TOOL_OUTPUT else "user"),
            "sources": (Source(self.source), *self.sources) if self.source else self.sources,
        }
        return Note(**values)
