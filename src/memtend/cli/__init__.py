"""The `memtend` command. Its modules import the library only when a command runs, so that help is quick."""

import io
import os
import re
import sys
from collections.abc import Sequence
from typing import Any

from cyclopts import App, CycloptsError, Group, Parameter

from memtend.cli import (
    chat_commands,
    check_commands,
    conversation_commands,
    cycle_commands,
    entity_commands,
    file_commands,
    flag_commands,
    note_commands,
    proposal_commands,
    schedule_commands,
    server_commands,
    setting_commands,
    skill_commands,
    tend_commands,
)
from memtend.cli.output import plain
from memtend.errors import InputError, MemtendError

_SECTIONS: dict[str, tuple[Any, ...]] = {
    "Other stores": tend_commands.COMMANDS,
    "Notes": (*note_commands.COMMANDS, *entity_commands.COMMANDS, *conversation_commands.COMMANDS),
    "Upkeep": (*cycle_commands.COMMANDS, *flag_commands.COMMANDS, *check_commands.COMMANDS),
    "For a model": proposal_commands.COMMANDS,
    "Unattended": schedule_commands.COMMANDS,
    "The agent": (*chat_commands.COMMANDS, *skill_commands.COMMANDS),
    "Servers": server_commands.COMMANDS,
    "Files": file_commands.COMMANDS,
    "Settings": setting_commands.COMMANDS,
}
_SHARED_WITH_VALUE = ("--db", "--agent-id", "--memory-id")
_TAKE_TEXT = ("remember", "recall", "correct")
_OPTION_OR_NUMBER = re.compile(r"--\w[\w-]*(=.*)?|-[a-z](=?\d+)?|-[\d.]+", re.DOTALL)
_HELP = """Keeps an AI agent's long-term memory small, current and true.

To look at a memory that you have, start with `memtend audit`. To keep one here, start with `memtend import FILE`.

Before or after any command: --db FILE (or MEMTEND_DB), --agent-id, --memory-id, --json."""

app = App(
    name="memtend",
    help=_HELP,
    help_format="plaintext",
    default_parameter=Parameter(negative=(), json_list=False, json_dict=False),
    result_action="return_value",
)
for _title, _commands in _SECTIONS.items():
    _group = Group.create_ordered(_title)
    for _place, _command in enumerate(_commands):
        if isinstance(_command, App):  # one with subcommands
            _command.group, _command.sort_key = _group, _place
            app.command(_command)
        else:
            app.command(_command, group=_group, sort_key=_place)


def _command_first(arguments: list[str]) -> list[str]:
    """Let the shared options stand before the command, as in `memtend --db x.db refine`."""
    at = 0
    while at < len(arguments) and arguments[at].partition("=")[0] in (*_SHARED_WITH_VALUE, "--json"):
        at += 2 if arguments[at] in _SHARED_WITH_VALUE else 1
    command, following = (*arguments[at:], "", "")[:2]
    end = at + 1 + (command in app and not following.startswith("-") and following in app[command])
    return [*arguments[at:end], *arguments[:at], *arguments[end:]] if command else []


def _text_last(arguments: list[str]) -> list[str]:
    """Move text such as "- buy milk" behind `--`, where it cannot be taken for options."""
    if not arguments or arguments[0] not in _TAKE_TEXT or "--" in arguments:
        return arguments
    texts = [word for word in arguments if word.startswith("-") and not _OPTION_OR_NUMBER.fullmatch(word)]
    return [*(word for word in arguments if word not in texts), "--", *texts] if texts else arguments


def _complain(error: Exception) -> None:
    print("memtend: " + "\n".join(map(plain, str(error).split("\n"))), file=sys.stderr)


def run(arguments: Sequence[str]) -> int:
    """0: done. 1: failed, wholly or in part. 2: bad input, and nothing was changed."""
    try:
        return int(app(_text_last(_command_first(list(arguments))), exit_on_error=False) or 0)
    except CycloptsError:  # it has printed its message
        return 2
    except MemtendError as error:
        _complain(error)
        return 2 if isinstance(error, InputError) else 1
    except BrokenPipeError:  # as with `| head`; the redirect keeps Python from failing again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:  # a full disk, a path that is too long
        _complain(error)
        return 1


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # not every terminal's encoding has every note's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))
