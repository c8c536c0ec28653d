"""Everything that a user's program can name, one fact a line.

At a release, `python tests/public_surface.py > tests/released_surface.txt` adds what is new to the promise.
"""

import asyncio
import dataclasses
import inspect
import tempfile
from importlib import import_module
from pathlib import Path

from memtend import MemAgent
from memtend.cli import app
from memtend.mcp.server import _server
from memtend.mcp.tools import Tools
from memtend.records.settings import Settings
from memtend.web.pages import ROUTERS

REQUIRES = " requires "


def arguments(name, function):
    """A position, a keyword and a default are each a promise. A required argument is a demand on the caller."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name not in ("self", "cls")]
    for place, parameter in enumerate(parameters):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"{name} takes {'*' if parameter.kind is parameter.VAR_POSITIONAL else '**'}"
            continue
        position = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {place}"
        required = parameter.default is parameter.empty
        yield f"{name}{REQUIRES if required else ' takes '}{parameter.name}{position}"


def members(name, kind):
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    ours = [base for base in kind.__mro__ if base.__module__.startswith("memtend")]
    named = {*fields, *getattr(kind, "model_fields", ()), *(member for base in ours for member in vars(base))}
    for member in sorted(named - {"model_config"}):
        if not member.startswith("_") or member in ("__enter__", "__exit__"):
            yield f"{name}.{member}"
            value = inspect.getattr_static(kind, member, None)
            if isinstance(value, property) and value.fset:
                yield f"{name}.{member} can be set"
            elif inspect.isfunction(value) and not member.startswith("_"):
                yield from arguments(f"{name}.{member}", value)


def library(agent):
    for module in map(import_module, ("memtend", "memtend.tending", "memtend.testing")):
        for name in module.__all__:
            value, name = getattr(module, name), f"{module.__name__}.{name}"
            yield name
            if inspect.isclass(value):
                yield from members(name, value)
            if inspect.isfunction(value) or inspect.isfunction(getattr(value, "__init__", None)):
                yield from arguments(name, value)
    yield from (f"agent.{name}" for name in dir(agent) if not name.startswith("_") and name not in dir(MemAgent))
    yield from members("agent.browse", type(agent.browse))
    yield from (f"setting {name}" for name in Settings.model_fields)
    yield from (f"setting memory_consolidation.{name}" for name in agent.memory_consolidation)


def commands(name, command):
    yield name
    if command.default_command:
        for argument in command.assemble_argument_collection():
            if not argument.children:
                yield from (f"{name} {flag}" for flag in argument.names)
    for word in command:
        if not word.startswith("-"):
            yield from commands(f"{name} {word}", command[word])


def mcp_tools(agent):
    for tool in asyncio.run(_server(agent, Tools(agent, lambda: None)).list_tools()):
        yield f"mcp {tool.name}"
        for name in tool.input_schema["properties"]:
            yield f"mcp {tool.name}{REQUIRES if name in tool.input_schema.get('required', ()) else ' takes '}{name}"


def routes():
    for route in (route for router in ROUTERS for route in router.routes):
        for name in (f"desk {method} {route.path}" for method in route.methods):
            yield name
            sent = [*route.dependant.query_params, *route.dependant.body_params]
            yield from (f"{name} takes {parameter.alias}" for parameter in sent)


def surface():
    with tempfile.TemporaryDirectory() as folder, MemAgent(db=Path(folder, "m.db"), embedder=None, judge=None) as agent:
        return {*library(agent), *commands("$ memtend", app), *mcp_tools(agent), *routes()}


if __name__ == "__main__":
    print("\n".join(sorted(surface())))
