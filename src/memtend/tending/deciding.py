"""Writes an approval, an undo or a restore back to the sources it concerns."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import replace
from pathlib import Path

from memtend.changes import editing
from memtend.context import Context
from memtend.errors import MemtendError
from memtend.records.entry import check_name
from memtend.records.note import Note
from memtend.records.progress import no_progress
from memtend.records.run import Outcome
from memtend.store.mirrors import Mirror
from memtend.tending.opening import Options, open_source
from memtend.tending.session import open_session
from memtend.tending.source import Source, SourceError
from memtend.tending.write_back import Written, mark_unwritten, write_back

owns_process = threading.Event()
"""Set by the desk. In another program, a thread that changed the working folder would surprise the others."""
_one_folder = threading.RLock()


def carry_over(context: Context, decided_id: str, outcome: Outcome, live: Mapping[str, Source]) -> Outcome:
    """After the approval or undo of a run, a plan or a change."""
    with context.store.read() as transaction:
        find, by_ids = transaction.journal.find, transaction.journal.by_ids
        # With nothing done, this may be the second try of a write-back that was cut short.
        changes = outcome.done or find(plan_id=decided_id) or by_ids([decided_id]) or find(run_id=decided_id)
    return _write_to_sources(context, {change.memory_id or "" for change in changes}, outcome, live)


def restore(context: Context, note_id: str, memory_id: str | None, by: str | None, live: Mapping[str, Source]) -> Note:
    """A mirrored note is only restored if its record is."""
    with context.store.read() as transaction:
        memory_id = transaction.locate(check_name("note_id", note_id), memory_id)
        if (link := transaction.mirrors.links(memory_id).get(note_id)) and link.state == "gone":
            raise SourceError(f"{note_id} was removed or rewritten in its source, and can only be put back there")
    note = editing.restore(context, note_id, memory_id, by)
    if failures := _write_to_sources(context, [memory_id], Outcome(), live).failures:
        raise SourceError(f"{note.id} is not back in its source. {failures[0]}")
    return note


def _write_to_sources(
    context: Context, memory_ids: Iterable[str], outcome: Outcome, live: Mapping[str, Source]
) -> Outcome:
    """A change that did not reach its source moves to `skipped`. `live` are the objects tended in this process."""
    with context.store.read() as transaction:
        mirrors = transaction.mirrors
        concerned = {mirror.key: mirror for name in memory_ids if (mirror := mirrors.of_memory(name))}
        behind = [mirror for mirror in concerned.values() if mirrors.out_of_step(mirror)]
    for mirror in behind:
        written = Written()
        try:
            with _reopened(mirror, live) as source, open_session(context, source, None, no_progress) as session:
                write_back(session, written)
        except MemtendError as error:
            mark_unwritten(context, mirror)
            with context.store.read() as transaction:
                unwritten = set(transaction.mirrors.out_of_step(mirror))
            detail = f"it is recorded, but not yet written to its source: {error}"
            outcome.skipped += [
                replace(c, state="unwritten" if c.state == "applied" else c.state, detail=detail)
                for c in outcome.done
                if c.memory_id in unwritten
            ]
            outcome.done = [change for change in outcome.done if change.memory_id not in unwritten]
            outcome.fail(f"Not written to {mirror.name}: {error}. `tend` with --apply finishes it.")
        _report(written, mirror, outcome)
    return outcome


def _report(written: Written, mirror: Mirror, outcome: Outcome) -> None:
    lost = {(note.memory_id, note.id): why for note, why in written.not_restored}
    left = {change.change_id: change for change in written.skipped}
    for change in outcome.done:
        if why := lost.get((change.memory_id or "", next(iter(change.targets), ""))):
            left[change.change_id] = replace(change, state="applied", detail=f"its record could not be restored: {why}")
    outcome.done = [change for change in outcome.done if change.change_id not in left]
    outcome.skipped += left.values()
    for verb, number in (("Retired", len(written.retired)), ("Restored", len(written.restored))):
        if number:
            outcome.remarks.append(f"{verb} {number:,} in {mirror.name}.")
    if written.not_restored:
        outcome.fail(f"Could not restore {len(lost):,} in {mirror.name}: {next(iter(lost.values()))}.")


@contextmanager
def _reopened(mirror: Mirror, live: Mapping[str, Source]) -> Iterator[Source]:
    if mirror.name in live:
        yield live[mirror.name]
        return
    if mirror.address is None:
        raise SourceError("it was tended as a Python object, which this process does not have")
    with ExitStack() as stack:
        # A configuration or a module may name its store by a relative path.
        if "folder" in mirror.address:
            stack.enter_context(_working_in(Path(mirror.address["folder"])))
        options = Options.read(mirror.address["options"])
        source = stack.enter_context(open_source(mirror.address["source"], options, writable=True))
        if source.name != mirror.name:
            raise SourceError(f"{mirror.address['source']} now names another store")
        yield source


@contextmanager
def _working_in(folder: Path) -> Iterator[None]:
    with _one_folder:
        may_move = owns_process.is_set() or threading.current_thread() is threading.main_thread()
        if folder != Path.cwd() and not (may_move and folder.is_dir()):
            raise SourceError(f"it can only be opened from {folder}")
        with chdir(folder):
            yield
