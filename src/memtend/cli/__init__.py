"""The `memtend` command. Its modules import the library only when a command runs, so that help is quick."""

import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Group, Parameter

from memtend.cli import cycle_commands, file_commands, note_commands, setting_commands
from memtend.errors import InputError, MemtendError

_SECTIONS = {
    "Notes": note_commands.COMMANDS,
    "Upkeep": cycle_commands.COMMANDS,
    "Files": file_commands.COMMANDS,
    "Settings": setting_commands.COMMANDS,
}
_SHARED_WITH_VALUE = ("--db", "--agent-id", "--memory-id")

app = App(
    name="memtend",
    help="Keeps an AI agent's long-term memory small, current and true.",
    help_format="plaintext",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
for _title, _commands in _SECTIONS.items():
    _group = Group.create_ordered(_title)
    for _place, _command in enumerate(_commands):
        app.command(_command, group=_group, sort_key=_place)


def _command_first(arguments: list[str]) -> list[str]:
    """Let the shared options stand before the command, as in `memtend --db x.db refine`."""
    at = 0
    while at < len(arguments) and arguments[at].partition("=")[0] in (*_SHARED_WITH_VALUE, "--json"):
        at += 2 if arguments[at] in _SHARED_WITH_VALUE else 1
    return [*arguments[at : at + 1], *arguments[:at], *arguments[at + 1 :]] if at < len(arguments) else []


def run(arguments: Sequence[str]) -> int:
    """0: done. 1: failed, wholly or in part. 2: bad input, and nothing was changed."""
    try:
        return int(app(_command_first(list(arguments)), exit_on_error=False) or 0)
    except CycloptsError:  # it has printed its message
        return 2
    except MemtendError as error:
        print(f"memtend: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except BrokenPipeError:  # as with `| head`; the redirect keeps Python from failing again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def main() -> None:
    sys.exit(run(sys.argv[1:]))
