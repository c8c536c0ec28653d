"""Commands on other people's stores."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter, validators

from memtend.cli.options import DEFAULTS, Shared
from memtend.cli.output import print_json, progress_bar, say
from memtend.errors import InputError, MemtendError

SourceName = Annotated[str, Parameter(help="A path, a database URL, mem0:CONFIG_FILE or module:object.")]
Examples = Annotated[int, Parameter(validator=validators.Number(gte=0), help="How many findings of each kind to show.")]


@Parameter(name="*", group="Source options")
@dataclass(frozen=True, kw_only=True)
class SourceOptions:
    table: Annotated[str | None, Parameter(help="SQL: the table, if there are several.")] = None
    id_column: Annotated[str | None, Parameter(help="SQL: if it has no primary key.")] = None
    text_column: Annotated[str | None, Parameter(help="SQL and LangGraph: where the text is.")] = None
    user_column: Annotated[str | None, Parameter(help="SQL: what keeps users apart.")] = None
    time_column: Annotated[str | None, Parameter(help="SQL: when a row became true.")] = None
    retired_column: Annotated[str | None, Parameter(help="SQL: a flag or time to set, in place of deleting.")] = None
    transcripts: Annotated[str | None, Parameter(help="Markdown: a folder of Claude Code transcripts.")] = None
    encoding: Annotated[str | None, Parameter(help="Files: such as utf-16 or cp1252.")] = None


_USUAL = SourceOptions()


def audit(
    source: SourceName,
    /,
    *,
    html: Annotated[Path | None, Parameter(help="Also write the report as one self-contained page.")] = None,
    examples: Examples = 3,
    format: Annotated[
        Literal["jsonl", "json", "csv", "text"] | None, Parameter(help="For a file of notes whose name does not say.")
    ] = None,
    date_order: Annotated[Literal["dmy", "mdy"] | None, Parameter(help="For dates such as 01/02/2026.")] = None,
    options: SourceOptions = _USUAL,
    shared: Shared = DEFAULTS,
) -> int:
    """Report what is wrong with a memory that lives elsewhere. It only reads."""
    from memtend.cli.tend_output import show_audit
    from memtend.tending import auditing
    from memtend.tending.page import page

    if html:
        _check_page(html, source)
    given: dict[str, Any] = asdict(options) | {
        "format": format,
        "date_order": date_order,
        "memory_id": shared.memory_id,
    }
    with progress_bar() as progress:
        if shared.is_new or (Path(source).exists() and shared.path.exists() and shared.path.samefile(source)):
            report = auditing.audit(source, progress=progress, **given)
        else:  # for its settings
            with shared.open(create=True) as agent:
                report = agent.audit(source, progress=progress, **given)
    report.command = _on_this_store(report.command, shared)
    if html:
        html.write_text(page(report), encoding="utf-8", errors="replace")
    if shared.json:
        print_json(report.to_dict())
    else:
        show_audit(report, examples, html)
    return int(bool(report.errors))


def tend(
    source: SourceName,
    /,
    *,
    apply: Annotated[bool, Parameter(help="Write the certain changes back. The doubtful ones wait.")] = False,
    approve_all_by: Annotated[
        str | None, Parameter(help="With --apply: your name, to approve the doubtful changes as well.")
    ] = None,
    examples: Examples = 10,
    options: SourceOptions = _USUAL,
    shared: Shared = DEFAULTS,
) -> int:
    """Plan the upkeep of a memory that lives elsewhere, and with --apply carry it out there."""
    from memtend.cli.tend_output import show_tend

    was_new = shared.is_new
    with shared.open(create=True) as agent, progress_bar() as progress:
        try:
            report = agent.tend(
                source,
                apply,
                approved_by=approve_all_by,
                memory_id=shared.memory_id,
                progress=progress,
                **asdict(options),
            )
        except MemtendError:
            if was_new and not agent.memories():  # a bad source must not leave an empty database behind
                agent.close()
                shared.path.unlink()
            raise
    report.command = _on_this_store(report.command, shared)
    if shared.json:
        print_json(report.to_dict())
    else:
        show_tend(report, examples, shared)
    if report.errors and not shared.json:
        say(("Some jobs failed, so this is incomplete.", "red"))
    return int(bool(report.errors or report.of(None, "skipped")))


def _on_this_store(command: str | None, shared: Shared) -> str | None:
    return command and shared.command(command.removeprefix("memtend "))


def _check_page(html: Path, source: str) -> None:
    if not html.parent.is_dir():
        raise InputError(f"cannot write {html}: the folder {html.parent} does not exist")
    if html.exists() and (html.suffix.lower() not in (".html", ".htm") or html.resolve() == Path(source).resolve()):
        raise InputError(f"{html} exists and is no page; name an .html file")


COMMANDS = (audit, tend)
