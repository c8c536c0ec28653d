"""Prints for people and for programs. Memory text is never read as markup or as terminal control codes."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.text import Text

    from memtend.records.progress import Progress

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def say(*parts: "str | tuple[str, str] | Text") -> None:
    """Print one line from strings and (string, style) pairs."""
    import rich
    from rich.text import Text

    safe = [plain(p) if isinstance(p, str) else (plain(p[0]), p[1]) if isinstance(p, tuple) else p for p in parts]
    rich.get_console().print(Text.assemble(*safe), soft_wrap=True)


def print_json(value: object) -> None:
    from memtend.records.plain import to_plain

    print(json.dumps(to_plain(value), indent=2))


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """On standard error, and only on a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[tally]}"), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        tasks = {"Starting": bar.add_task("Starting", total=None, tally="")}

        def show(task: str, done: int, total: int) -> None:
            if task not in tasks:
                bar.remove_task(tasks.popitem()[1])
                tasks[task] = bar.add_task(plain(task), total=total or None, tally="")
            bar.update(
                tasks[task], completed=done, tally=f"{done:,}/{total:,}" if total else f"{done:,}" if done else ""
            )

        yield show
