"""Commands on other people's stores."""

import os
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter, validators

from memtend.cli.options import DEFAULTS, Shared
from memtend.cli.output import count, print_json, progress_bar, say
from memtend.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from memtend.tending.report import Report

_FAILURES = 20
_SOURCE = Parameter(help="A path, a database URL, mem0:CONFIG_FILE, letta:URL or module:object.")
SourceName = Annotated[str, _SOURCE]
Model = Annotated[str | None, Parameter(help="A language model that reads the memory and proposes changes.")]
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
    repo: Annotated[str | None, Parameter(help="Files: the repository to check paths against.")] = None
    encoding: Annotated[str | None, Parameter(help="Files: such as utf-16 or cp1252.")] = None


@Parameter(name="*", group="As a check")
@dataclass(frozen=True, kw_only=True)
class CheckOptions:
    fail_on: Annotated[str | None, Parameter(help="Exit with 1 on findings of these kinds: KIND,KIND or any.")] = None
    accept: Annotated[bool, Parameter(help="Add all present findings to the list of known ones.")] = False
    accepted: Annotated[Path, Parameter(help="The list of known findings, which are left out.")] = Path(
        ".memtend-accepted"
    )
    github: Annotated[bool | None, Parameter(help="Print annotations for GitHub. On by default in its Actions.")] = None


_USUAL, _NO_CHECK = SourceOptions(), CheckOptions()


def audit(
    source: Annotated[str | None, _SOURCE] = None,
    /,
    *,
    html: Annotated[Path | None, Parameter(help="Also write the report as one self-contained page.")] = None,
    examples: Examples = 3,
    format: Annotated[
        Literal["jsonl", "json", "csv", "text"] | None, Parameter(help="For a file of notes whose name does not say.")
    ] = None,
    date_order: Annotated[Literal["dmy", "mdy"] | None, Parameter(help="For dates such as 01/02/2026.")] = None,
    background_model: Model = None,
    ci: CheckOptions = _NO_CHECK,
    options: SourceOptions = _USUAL,
    shared: Shared = DEFAULTS,
) -> int:
    """Report what is wrong with a memory that lives elsewhere, or without SOURCE with this project's. It only reads."""
    from memtend.cli import audit_checks
    from memtend.cli.tend_output import show_audit
    from memtend.tending.page import page
    from memtend.tending.stores.files import work_tree

    failing, known = audit_checks.kinds_named(ci.fail_on), audit_checks.read_accepted(ci.accepted)
    sources = [source] if source is not None else _project_memories(quietly=shared.json)
    if html:
        _check_page(html, sources)
    given = asdict(options) | {"format": format, "date_order": date_order, "memory_id": shared.memory_id}
    given["background_model"] = background_model
    if source is None and (project := work_tree(Path.cwd())):  # Claude Code keeps its memory outside the project
        given["repo"] = options.repo or str(project)
    reports = [_audit(one, given, shared) for one in sources]
    for one, report in zip(sources, reports, strict=True):
        audit_checks.leave_out(report, known)
        if html:
            html.write_text(page(report), encoding="utf-8", errors="replace")
        if not shared.json:
            if report is not reports[0]:
                say()
            show_audit(report, examples, html)
        if ci.github or (ci.github is None and os.environ.get("GITHUB_ACTIONS") == "true" and not shared.json):
            for line in audit_checks.annotations(report, one, failing):
                print(line, file=sys.stderr if shared.json else sys.stdout)
    if shared.json:
        print_json(reports[0].to_dict() if source is not None else {"reports": [one.to_dict() for one in reports]})
    findings = [finding for report in reports for finding in report.findings]
    failed = [finding for finding in findings if finding.kind in failing and not ci.accept]
    if ci.accept:
        audit_checks.accept(ci.accepted, known, findings)
    if not shared.json and ci.accept:
        say(f"Accepted {count(len(findings), 'finding')} in {ci.accepted}.")
    elif not shared.json and failed:
        say((f"Failed on {count(len(failed), 'finding')}. To accept them as known, add --accept.", "red"))
        for finding in failed[:_FAILURES]:
            say(f"  {finding.place}: {finding.kind}: {finding.reason}")
    return int(bool(failed or any(report.errors or (failing and report.remaining) for report in reports)))


def _audit(source: str, given: dict[str, Any], shared: Shared) -> "Report":
    from memtend.tending import auditing

    with progress_bar() as progress:
        if shared.is_new or (Path(source).exists() and shared.path.exists() and shared.path.samefile(source)):
            report = auditing.audit(source, progress=progress, **given)
        else:  # for its settings
            with shared.open(create=True) as agent:
                report = agent.audit(source, progress=progress, **given)
    report.command = _on_this_store(report.command, shared)
    return report


def _project_memories(*, quietly: bool) -> list[str]:
    from memtend.tending.discovery import project_memories

    here = Path.cwd().resolve()
    found = [str(path.relative_to(here) if path.is_relative_to(here) else path) for path in project_memories(here)]
    if not found:
        raise NotFoundError(
            "found no memory of this project, such as CLAUDE.md, .claude/memory or memory-bank; name a SOURCE"
        )
    if not quietly:
        say(("Found this project's memory in: ", "bold"), ", ".join(found))
        say()
    return found


def tend(
    source: SourceName,
    /,
    *,
    apply: Annotated[bool, Parameter(help="Write the certain changes back. The doubtful ones wait.")] = False,
    approve_all_by: Annotated[
        str | None, Parameter(help="With --apply: your name, to approve the doubtful changes as well.")
    ] = None,
    examples: Examples = 10,
    background_model: Model = None,
    options: SourceOptions = _USUAL,
    shared: Shared = DEFAULTS,
) -> int:
    """Plan the upkeep of a memory that lives elsewhere, and with --apply carry it out there."""
    from memtend.cli.tend_output import show_tend

    with shared.open_for(source) as agent, progress_bar() as progress:
        report = agent.tend(
            source,
            apply,
            approved_by=approve_all_by,
            background_model=background_model,
            memory_id=shared.memory_id,
            progress=progress,
            **asdict(options),
        )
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


def _check_page(html: Path, sources: list[str]) -> None:
    if len(sources) > 1:
        raise InputError(f"a page holds one report; name one of {', '.join(sources)}")
    if not html.parent.is_dir():
        raise InputError(f"cannot write {html}: the folder {html.parent} does not exist")
    if html.exists() and (html.suffix.lower() not in (".html", ".htm") or html.resolve() == Path(sources[0]).resolve()):
        raise InputError(f"{html} exists and is no page; name an .html file")


COMMANDS = (audit, tend)
