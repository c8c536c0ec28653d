"""Prints for people and for programs. Memory text is never read as markup or as terminal control codes."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.text import Text

    from memtend.records.progress import Progress

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_DOWNLOAD = re.compile(r"([\w.-]+): +(\d+)%\|")


def plain(text: str) -> str:
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def say(*parts: "str | tuple[str, str] | Text") -> None:
    """Print one line from strings and (string, style) pairs, with credentials masked. A `Text` goes as it is."""
    import rich
    from rich.text import Text

    from memtend.language.secrets import masked_data

    parts = masked_data(parts)
    safe = [plain(p) if isinstance(p, str) else (plain(p[0]), p[1]) if isinstance(p, tuple) else p for p in parts]
    rich.get_console().print(Text.assemble(*safe), soft_wrap=True)


def print_json(value: object, *, exact: bool = False) -> None:
    """Credentials are masked, unless the data is what the caller came for."""
    from memtend.language.secrets import masked_data
    from memtend.records.plain import to_plain

    print(json.dumps(to_plain(value if exact else masked_data(value)), indent=2))


class _Downloads(io.StringIO):
    """Stands in for standard error under our bar, where the hub client's own would print a line per update."""

    def __init__(self, progress: "Progress", print_line: Callable[[str], None]) -> None:
        super().__init__()
        self._progress, self._print_line = progress, print_line

    def isatty(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if found := _DOWNLOAD.search(text):
            self._progress(f"Downloading {found[1]}", int(found[2]), 100)
        elif text.strip() and not text.startswith(("\r", "\x1b[A")):
            self._print_line(text.rstrip())
        return len(text)


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """On standard error, and only on a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[tally]}"), TimeElapsedColumn())
    console, visible = Console(file=sys.stderr, highlight=False), sys.stderr.isatty()
    with Progress(*columns, console=console, transient=True, disable=not visible) as bar:
        tasks = {"Starting": bar.add_task("Starting", total=None, tally="")}

        def show(task: str, done: int, total: int) -> None:
            if task not in tasks:
                bar.remove_task(tasks.popitem()[1])
                tasks[task] = bar.add_task(plain(task), total=total or None, tally="")
            bar.update(
                tasks[task], completed=done, tally=f"{done:,}/{total:,}" if total else f"{done:,}" if done else ""
            )

        with redirect_stderr(_Downloads(show, console.out) if visible else sys.stderr):
            yield show
