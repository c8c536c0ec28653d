"""Reads and changes the agent's saved settings."""

import json
from typing import Annotated, Any

from cyclopts import Parameter

from memtend.cli.options import DEFAULTS, Shared
from memtend.cli.output import print_json, say
from memtend.errors import InputError


def config(
    *settings: Annotated[str, Parameter(help="KEY to show one, KEY=VALUE to change one; none shows all.")],
    reset: Annotated[list[str] | None, Parameter(help="Return this key to its default.")] = None,
    shared: Shared = DEFAULTS,
) -> None:
    """Show or change settings."""
    from memtend.records.settings import Settings, setting_path

    changes: dict[str, Any] = {}
    wanted = [key.removeprefix("memory_consolidation.") for key in reset or ()]
    for key, assigns, value in (setting.partition("=") for setting in settings):
        *parents, last = path = setting_path(key.strip())
        wanted.append(".".join(path).removeprefix("memory_consolidation."))
        if assigns:
            branch = changes
            for part in parents:
                branch = branch.setdefault(part, {})
            branch[last] = _value(last, value.strip())
    Settings().without(reset or ()).updated(changes)  # before a database is created
    with shared.open(create=bool(changes)) as agent:
        earlier = agent.settings.embedder
        if changes or reset:
            agent.configure(reset=reset or (), **changes)
        values, defaults = agent.settings.flat(), Settings().flat()
        outdated = values["embedder"] not in (None, earlier) and agent.memories()
    values = {key: value for key, value in values.items() if key in wanted or not wanted}
    if shared.json:
        return print_json(values)
    for key, current in values.items():
        changed = key not in defaults or defaults[key] != current
        say(f"{key} = ", (_spelled(current), "bold" if changed else ""), ("  (changed)" * changed, "dim"))
    for key in (key for key in wanted if key not in values):
        say(f"{key} is not set; the more general setting holds.")
    return say("To embed the stored notes with it: ", (shared.command("reembed"), "cyan")) if outdated else None


def _value(key: str, value: str) -> str | None:
    if value.lower() in ("none", "null"):
        return None
    if value and key in ("embedder", "judge"):
        from memtend.models.model_files import folder_of

        if folder := folder_of(value):
            if not folder.is_dir():
                raise InputError(f"{key}: {value} is neither a folder nor a Hugging Face name such as owner/model")
            return str(folder.resolve())  # later commands may run in another folder
    return value


def _spelled(value: object) -> str:
    return "none" if value is None else value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


COMMANDS = (config,)
