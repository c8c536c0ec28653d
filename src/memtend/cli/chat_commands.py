"""The chat, and the persona."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from memtend.cli.options import DEFAULTS, Shared
from memtend.cli.output import print_json, say
from memtend.errors import InputError


def chat(
    *,
    model: Annotated[
        str | None, Parameter(help="openai:MODEL, anthropic:MODEL or MODEL@URL. It is saved with the agent.")
    ] = None,
    conversation_id: Annotated[str | None, Parameter(help="Go on with this conversation.")] = None,
    shared: Shared = DEFAULTS,
) -> int:
    """Talk to the agent. /help lists the commands, which need no model."""
    from memtend.cli.chatting import Chat
    from memtend.records.entry import check_memory, check_name
    from memtend.records.model_names import check_model_name

    if shared.json:
        raise InputError("chat prints no JSON; leave out --json")
    name = None if model is None else check_model_name(model)
    memory_id = check_memory(shared.memory_id)
    if conversation_id is not None:
        check_name("--conversation-id", conversation_id)
    with shared.open(create=True) as agent:
        if name:
            agent.configure(model=name)
        return Chat(agent, memory_id, conversation_id, shared).converse()


def persona(
    *,
    file: Annotated[
        Path | None, Parameter(help="Replace the persona with this file: .json, .yaml, or else plain text.")
    ] = None,
    shared: Shared = DEFAULTS,
) -> None:
    """Show the prompt prefix: persona, goals, tools, skills and one user's rules."""
    from memtend.records.persona import Persona, persona_fields

    new = None if file is None else Persona(**persona_fields(_read(file)))
    with shared.open(create=new is not None) as agent:
        if new is not None:
            agent.persona = new
        else:
            shared.require_memory(agent)
        prefix, rules, own = agent.prompt_prefix(shared.memory_id), agent.rules(shared.memory_id), agent.persona
    if shared.json:
        return print_json({"persona": own.model_dump(), "rules": rules, "prompt_prefix": prefix})
    for line in prefix.splitlines():
        say((line, "bold" if line.startswith("# ") else ""))
    return None if prefix else say("The prefix is empty. Set a persona: ", (shared.command("persona --file F"), "cyan"))


def _read(file: Path) -> Any:
    import json

    import yaml

    try:
        text = file.expanduser().read_text(encoding="utf-8-sig")
        if file.suffix.lower() in (".yaml", ".yml"):
            return yaml.safe_load(text)
        return json.loads(text) if file.suffix.lower() == ".json" else text
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8; save it as UTF-8") from None
    except (OSError, ValueError, RuntimeError, yaml.YAMLError) as error:
        raise InputError(f"{file} cannot be read: {error}") from None


COMMANDS = (chat, persona)
