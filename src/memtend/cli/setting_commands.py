"""Reads and changes the agent's saved settings."""

import json
from typing import Annotated, Any

from cyclopts import Parameter

from memtend.cli.options import DEFAULTS, Shared
from memtend.cli.output import print_json, say


def config(
    *settings: Annotated[str, Parameter(help="KEY to show one, KEY=VALUE to change one; none shows all.")],
    reset: Annotated[list[str] | None, Parameter(help="Return this key to its default.")] = None,
    shared: Shared = DEFAULTS,
) -> None:
    """Show or change settings."""
    from memtend.records.settings import Settings, setting_path

    changes: dict[str, Any] = {}
    named = []
    for key, assigns, value in (setting.partition("=") for setting in settings):
        *parents, last = path = setting_path(key.strip())
        named.append(".".join(path).removeprefix("memory_consolidation."))
        if assigns:
            branch = changes
            for part in parents:
                branch = branch.setdefault(part, {})
            branch[last] = None if value.strip().lower() in ("none", "null") else value.strip()
    with shared.open(create=bool(changes)) as agent:
        if changes or reset:
            agent.configure(reset=reset or (), **changes)
        values, defaults = agent.settings.flat(), Settings().flat()
    wanted = [*named, *(reset or ())]
    values = {key: value for key, value in values.items() if key in wanted or not wanted}
    if shared.json:
        return print_json(values)
    for key, current in values.items():
        changed = key not in defaults or defaults[key] != current
        say(f"{key} = ", (_spelled(current), "bold" if changed else ""), ("  (changed)" * changed, "dim"))
    return None


def _spelled(value: object) -> str:
    return "none" if value is None else value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


COMMANDS = (config,)
