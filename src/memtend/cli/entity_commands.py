"""Commands on entities."""

from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from memtend.cli.options import DEFAULTS, Shared
from memtend.cli.output import print_json, say

if TYPE_CHECKING:
    from memtend.records.entity import Entity


def entities(
    name: Annotated[str | None, Parameter(help="One entity's name or id, to see its earlier values too.")] = None,
    /,
    *,
    as_of: Annotated[str | None, Parameter(help="Show the values that held at this time.")] = None,
    shared: Shared = DEFAULTS,
) -> None:
    """List one memory's entities, or show one with its history."""
    with shared.open() as agent:
        shared.require_memory(agent, "default")
        memory_id = shared.memory_id
        found = [agent.entity(name, memory_id, as_of=as_of)] if name else agent.entities(memory_id, as_of=as_of)
    if shared.json:
        return print_json(found[0] if name else found)
    for entity in found:
        _show(entity, with_history=bool(name))
    return None if found else say("No entities yet. Try ", (shared.command("set-attribute Acme city Oslo"), "cyan"))


def set_attribute(
    entity: Annotated[str, Parameter(help="A name or an id; `user` is the memory's user.")],
    attribute: str,
    value: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    at: Annotated[str | None, Parameter(help="When it became true.")] = None,
    trust: Literal["host", "user", "inferred"] | None = None,
    type: Annotated[str | None, Parameter(help="Such as person or company.")] = None,
    many: Annotated[bool, Parameter(help="Add to the attribute's values.")] = False,
    shared: Shared = DEFAULTS,
) -> None:
    """Set a value of an entity, under the source rule."""
    with shared.open(create=True) as agent:
        result = agent.set_attribute(
            entity, attribute, value, shared.memory_id, at=at, trust=trust, type=type, many=many
        )
    return print_json(result) if shared.json else _show(result, with_history=True)


def _show(entity: "Entity", *, with_history: bool) -> None:
    from memtend.language.secrets import masked_data

    entity = masked_data(entity)  # as a whole: an earlier value is shown without its attribute
    about = [entity.type, *(f"also {alias}" for alias in entity.aliases), entity.id]
    say((entity.name, "bold"), ("  " + "  ".join(filter(None, about)), "dim"))
    for attribute in sorted({*entity.values, *([*entity.history, *entity.offered] if with_history else ())}):
        present = ", ".join(str(value.value) for value in entity.values.get(attribute, ()))
        say(f"  {attribute}: ", present or ("none at present", "dim"))
        for value in entity.history.get(attribute, ()) if with_history else ():
            say((f"    was {value.value}, {value.at:%Y-%m-%d} to {value.until:%Y-%m-%d}", "dim"))
        for value in entity.offered.get(attribute, ()) if with_history else ():
            say((f"    offered and not applied: {value.value} ({value.trust}, {value.at:%Y-%m-%d})", "dim"))


COMMANDS = (entities, set_attribute)
