"""An audit is a `tend` that writes nothing back, on a mirror that is thrown away."""

import shlex
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from memtend.context import Context
from memtend.errors import InputError
from memtend.jobs import ORDER
from memtend.jobs.job import Job
from memtend.language.index import index
from memtend.language.secrets import masked_data
from memtend.models.background import Background
from memtend.models.choosing import EmbedderChoice, JudgeChoice, Models, Saved, check_choice, choose_models
from memtend.models.providers import ModelChoice
from memtend.records.progress import Progress, no_progress
from memtend.records.settings import Settings
from memtend.records.times import Clock, system_clock
from memtend.sources import gathering, importing
from memtend.store.database import Database
from memtend.store.store import Store
from memtend.tending.findings import fill
from memtend.tending.opening import ImportOnly, Options, open_source
from memtend.tending.planning import run_cycle, useful
from memtend.tending.report import Report
from memtend.tending.session import open_session
from memtend.tending.source import Notice, Record
from memtend.tending.tend import tend
from memtend.tending.withholding import without_secrets

_FOR_IMPORT = ("format", "date_order")


def audit(
    source: object,
    *,
    memory_id: str | None = None,
    embedder: EmbedderChoice = Saved.SETTING,
    judge: JudgeChoice = Saved.SETTING,
    background_model: "ModelChoice | None" = None,
    clock: Clock = system_clock,
    progress: Progress = no_progress,
    **options: Any,
) -> Report:
    """What is wrong with a store, by the default settings. It changes nothing, and keeps nothing."""
    check_choice("embedder", embedder, "name", "dimensions", "embed")
    check_choice("judge", judge, "name", "compare")
    with scratch(Settings(), choose_models(Settings(), embedder, judge, None), clock) as context:
        return audit_in(context, ORDER, source, memory_id, options, progress, background_model)


@contextmanager
def scratch(settings: Settings, models: Models, clock: Clock) -> Iterator[Context]:
    with tempfile.TemporaryDirectory(prefix="memtend-") as folder, closing(Database(Path(folder, "audit.db"))) as db:
        store = Store(db, "audit", index, masked_data)
        store.change_settings(lambda _: settings)
        yield Context(store, replace(models, background=None, strong=None), clock)


def audit_in(
    context: Context,
    jobs: Sequence[Job],
    source: object,
    memory_id: str | None,
    given: dict[str, Any],
    progress: Progress,
    model: "ModelChoice | None",
) -> Report:
    context = context if model is None else context.with_background(Background(model))
    reading = {key: given[key] for key in _FOR_IMPORT if given.get(key)}
    options = Options.read({key: value for key, value in given.items() if key not in _FOR_IMPORT})
    try:
        if reading:
            raise ImportOnly(Path(str(source)))
        with (
            open_source(source, options, writable=False) as opened,
            open_session(context, opened, None, progress) as session,
        ):
            report = tend(session, jobs, memory_id, apply=False)
    except ImportOnly as file:
        report = _audit_file(
            context, jobs, file.path, memory_id, reading | options.only("a file", "encoding"), progress
        )
    report.findings = [replace(finding, change_id=None, plan_id=None) for finding in report.findings]
    report.run_id, report.pending = None, []
    named = {
        "memory_id": memory_id,
        **reading,
        **options.given(),
        **model_option(None if report.import_only else model),
    }
    report.command = command(source, report, named)
    return report


def model_option(model: "ModelChoice | None") -> dict[str, str]:
    return {"background_model": model} if isinstance(model, str) else {}


def _audit_file(
    context: Context,
    jobs: Sequence[Job],
    path: Path,
    memory_id: str | None,
    options: dict[str, Any],
    progress: Progress,
) -> Report:
    encoding = options.get("encoding", "utf-8-sig")
    try:
        bundle = gathering.read_files(
            [path], memory_id, options.get("format"), encoding, options.get("date_order"), context.now()
        )
        importing.store_bundle(context, bundle, progress)
    except InputError as error:
        raise InputError(
            f"{str(error).removesuffix(' Nothing was imported.')}\nIt was read as a file of notes, since it is not "
            "Markdown, the MCP memory server's file or a SQLite database."
        ) from None
    with context.store.read() as transaction:
        names = transaction.memory_ids()
        talks = {name: {talk.id for talk in transaction.conversations(name).find()} for name in names}
        notes = {name: list(transaction.notes(name, "live", form="note")) for name in names}
    mirrored = {
        name: {
            note.id: Record(
                note.id,
                note.text,
                at=note.at,
                conversation_id=next(
                    (s.conversation_id for s in note.sources if s.conversation_id in talks[name]), None
                ),
                place=bundle.places.get((name, note.id), "").replace(f"{path}: ", ""),
            )
            for note in notes[name]
        }
        for name in names
    }
    run, report = (
        run_cycle(context, useful(jobs), names, progress, dry_run=True),
        Report(f"File {path}", import_only=True),
    )
    with context.store.read() as transaction:
        fill(report, transaction, run, mirrored)
    if (conversations := sum(map(len, talks.values()))) and not report.notes:
        message = f"it holds no notes, but conversations ({conversations:,}); once imported, a cycle reads their facts"
        report.notices.append(Notice("conversations", message))
    if bundle.warnings:
        report.notices.append(Notice("reading", "while reading it", tuple(bundle.warnings)))
    return without_secrets(report, (note.text for own in notes.values() for note in own))


def command(source: object, report: Report, options: dict[str, Any]) -> str:
    """The line that goes on from an audit. It shows no password."""
    if not isinstance(source, str | Path):
        return "MemAgent(db='memtend.db').tend(source, apply=True)"
    scheme, sign, rest = str(source).partition("://")
    login, at, place = rest.rpartition("@")
    named = f"{scheme}{sign}{login.partition(':')[0]}{':***' * (':' in login)}{at}{place}" if sign else str(source)
    flags = [word for key, value in options.items() if value for word in (f"--{key.replace('_', '-')}", str(value))]
    words = ["import", named, *flags] if report.import_only else ["tend", named, *flags, "--apply"]
    return shlex.join(["memtend", *words])
