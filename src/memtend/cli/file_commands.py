"""Import and export."""

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from cyclopts import Parameter

from memtend.cli.options import DEFAULTS, Shared
from memtend.cli.output import count, print_json, progress_bar, say
from memtend.errors import InputError


def import_(
    files: Annotated[list[Path], Parameter(help="All are imported, or none. For a pipe, /dev/stdin with --format.")],
    /,
    *,
    format: Annotated[
        Literal["jsonl", "json", "csv", "text"] | None, Parameter(help="If the file's name does not say.")
    ] = None,
    encoding: Annotated[str, Parameter(help="Such as utf-16 or cp1252.")] = "utf-8-sig",
    date_order: Annotated[Literal["dmy", "mdy"] | None, Parameter(help="For dates such as 01/02/2026.")] = None,
    shared: Shared = DEFAULTS,
) -> None:
    """Import notes, conversations, or an export of Letta, Zep, mem0, Claude Code or ChatGPT."""
    if shared.is_new:  # a bad file must not leave an empty database behind
        from memtend.records.times import system_clock
        from memtend.sources.gathering import read_files

        rereadable = [path for path in files if not (path.is_fifo() or path.is_char_device())]
        read_files(rereadable, shared.memory_id, format, encoding, date_order, system_clock())
    with shared.open(create=True) as agent, progress_bar() as progress:
        report = agent.import_files(
            *files,
            memory_id=shared.memory_id,
            format=format,
            encoding=encoding,
            date_order=date_order,
            progress=progress,
        )
    if shared.json:
        return print_json(report)
    talks = f"{count(report.messages, 'message')} of {count(report.conversations, 'conversation')}"
    imported = [count(report.added, "note")] if report.added or not report.conversations else []
    parts = ["Imported " + " and ".join(imported + [talks] * bool(report.conversations))]
    parts += [f"{report.already_there:,} already there"] if report.already_there else []
    parts += [f"{report.erased:,} left out as erased earlier"] if report.erased else []
    say("; ".join(parts) + ".")
    if set(report.memories) - {"default", shared.memory_id}:
        say(f"Memories, for --memory-id: {', '.join(report.memories[:10])}{' …' * (len(report.memories) > 10)}")
    for warning in report.warnings:
        say((warning, "yellow"))
    if report.kept_as_metadata:
        say(f"Kept as metadata: {', '.join(report.kept_as_metadata[:20])}.")
    news = report.added or report.conversations
    return say("See what a cycle would do: ", (shared.command("refine --dry-run"), "cyan")) if news else None


def export(
    output: Annotated[
        Path | None, Parameter(alias="-o", help="The file to write; standard output if left out.")
    ] = None,
    *,
    notes_only: Annotated[bool, Parameter(help="Leave out the journal, plans, reports and settings.")] = False,
    shared: Shared = DEFAULTS,
) -> None:
    """Write the agent, or one memory, as JSON Lines that import back whole."""
    with shared.open() as agent:
        lines = (line.encode() for line in agent.export(shared.memory_id, notes_only=notes_only))
        if output is None:
            sys.stdout.buffer.writelines(lines)
            return None
        own = (Path(f"{shared.path.resolve()}{suffix}") for suffix in ("", "-wal", "-shm"))
        if output.exists() and any(path.exists() and output.samefile(path) for path in own):
            raise InputError(f"{output} is the database itself; name another file")
        try:
            _write_whole(output, lines)
        except OSError as error:
            raise InputError(f"cannot write {output}: {error.strerror}") from None
    return print_json({"file": str(output)}) if shared.json else say(f"Wrote {output}.")


def _write_whole(path: Path, lines: Iterable[bytes]) -> None:
    """A failure leaves an earlier export as it was."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file; leave it out to write to standard output")
    path = path.resolve()
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        with draft.open("wb") as file:
            file.writelines(lines)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():  # it keeps the mode that its owner gave it
            shutil.copymode(path, draft)
        draft.replace(path)


COMMANDS = (import_, export)
