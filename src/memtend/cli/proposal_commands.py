"""Commands for a model that tends a memory: it gets work, and hands in proposals."""

import json
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from memtend.cli.options import DEFAULTS, Shared
from memtend.cli.output import count, print_json, progress_bar, say
from memtend.cli.tend_commands import SourceOptions
from memtend.errors import InputError

if TYPE_CHECKING:
    from memtend.records.proposal import Receipt

Source = Annotated[str | None, Parameter(help="As for `tend`. Without it, a memory in --db.")]
_USUAL = SourceOptions()
_MAX_BYTES = 10_000_000
_STYLES = {"applied": "green", "would_apply": "green", "refused": "red"}


def work(
    source: Source = None,
    /,
    *,
    page: Annotated[int, Parameter(help="The first also lists what memtend has found by itself.")] = 1,
    options: SourceOptions = _USUAL,
    shared: Shared = DEFAULTS,
) -> None:
    """Print one page of a memory for a model to read, with the ids that `propose` takes."""
    with shared.open_for(source) as agent, progress_bar() as progress:
        sheet = agent.work(source, page=page, memory_id=shared.memory_id, progress=progress, **asdict(options))
    if shared.json:
        return print_json(sheet)
    for line in sheet.as_lines():
        say(line.expandtabs(4))
    say()
    return say(f"Next: the same command with --page {page + 1}." if page < sheet.pages else "This is the last page.")


def propose(
    source: Source = None,
    /,
    *,
    by: Annotated[str, Parameter(help="The proposer, such as a model's name.")],
    file: Annotated[Path | None, Parameter(help="A JSON list, or JSON Lines. By default standard input.")] = None,
    dry_run: Annotated[bool, Parameter(help="Only check them.")] = False,
    apply: Annotated[bool, Parameter(help="With a SOURCE: write what is certain, as `tend --apply` does.")] = False,
    options: SourceOptions = _USUAL,
    shared: Shared = DEFAULTS,
) -> int:
    """Hand in a model's proposals. Code checks each, and all that the local judge is not sure of wait for a person."""
    proposals = _parsed(_read(file))
    with shared.open_for(source) as agent, progress_bar() as progress:
        given = {"memory_id": shared.memory_id, "progress": progress, **asdict(options)}
        receipt = agent.propose(proposals, by, source, apply=apply or None, dry_run=dry_run, **given)
    receipt.command = shared.command(receipt.command.removeprefix("memtend "))
    print_json(receipt) if shared.json else _show(receipt, shared, dry_run=dry_run)
    return int(bool(receipt.of("refused")))


def _read(file: Path | None) -> bytes:
    if file is None and sys.stdin.isatty():
        raise InputError("name the proposals with --file, or pipe them in")
    try:
        with sys.stdin.buffer if file is None else file.open("rb") as stream:
            content = stream.read(_MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {file or 'standard input'}: {error.strerror}") from None
    if len(content) > _MAX_BYTES:
        raise InputError(f"the proposals are larger than the limit of {_MAX_BYTES:,} bytes")
    return content


def _parsed(content: bytes) -> object:
    """One JSON value, or several in a row."""
    values, decoder, position = [], json.JSONDecoder(), 0
    try:
        text = content.decode(json.detect_encoding(content))
        while rest := text[position:].lstrip():
            value, position = decoder.raw_decode(text, len(text) - len(rest))
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(
            f"the proposals are not JSON: line {error.lineno}, column {error.colno}: {error.msg}"
        ) from None
    except (ValueError, RecursionError):
        raise InputError("the proposals are not UTF-8 text, or are too large a JSON value") from None
    if not values:
        raise InputError("there are no proposals in the input")
    return values[0] if len(values) == 1 else values


def _show(receipt: "Receipt", shared: Shared, *, dry_run: bool) -> None:
    for verdict in receipt.verdicts:
        fate = verdict.fate.replace("_", " "), _STYLES.get(verdict.fate, "yellow")
        say(f"{verdict.number:>3}  ", fate, f": {verdict.detail}" * bool(verdict.detail))
    fates = Counter(verdict.fate.replace("_", " ") for verdict in receipt.verdicts)
    tally = "".join(f", {number:,} {fate}" for fate, number in fates.items())
    say((f"{count(len(receipt.verdicts), 'proposal')}{tally}.", "bold"), " Nothing was stored." * dry_run)
    if receipt.of("applied"):
        say("To take back what was applied: ", (shared.command(f"undo {receipt.run_id}"), "cyan"))
    if not dry_run and receipt.of("waiting", "would_apply", "noted"):
        say("A person decides on the rest: ", (receipt.command, "cyan"))


COMMANDS = (work, propose)
