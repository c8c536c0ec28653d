"""The persona that the host gives an agent. It is a setting, so no cycle can write to it."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from memtend.errors import InputError
from memtend.records.entry import check_text
from memtend.records.plain import explain

_Text = Annotated[str, BeforeValidator(lambda value: check_text(value).strip())]
_Lines = Annotated[tuple[_Text, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Persona(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: _Text | None = None
    role: _Text | None = None
    description: _Text | None = None
    guardrails: _Lines = ()
    goals: _Lines = ()
    rules: _Lines = ()
    """The host's own, for every user."""
    auto_apply: bool = True
    """Whether a cycle may apply the goals sentence that it learned."""

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise explain(error, Persona.model_fields) from None

    @model_validator(mode="before")
    @classmethod
    def _from_any_form(cls, value: object) -> object:
        return persona_fields(value)


def persona_fields(value: object) -> dict[str, Any]:
    """From text, a dict, or an object with some of the same attributes."""
    if isinstance(value, str):
        return {"description": value}
    if isinstance(value, Mapping):
        return {key: item for key, item in value.items() if item is not None}
    found = {name: item for name in Persona.model_fields if (item := getattr(value, name, None)) is not None}
    if not found:
        raise InputError(f"a persona is text, a dict or a memtend.Persona, not {type(value).__name__}")
    return found
