"""Where in their sources waiting changes would land, and what they would make of the files. Nothing here writes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from pydantic import TypeAdapter

from memtend.errors import MemtendError
from memtend.records.change import Change
from memtend.store.browsing import Browser
from memtend.store.mirrors import Link, Mirror
from memtend.store.store import Store, Transaction
from memtend.tending.opening import Options, open_source
from memtend.tending.rot.offers import Files
from memtend.tending.source import PLANNED_FIX, Record, RecordConflict, SourceError
from memtend.tending.stores.markdown import MarkdownFolder
from memtend.tending.stores.planned import Planned
from memtend.tending.stores.text_files import BOM, split_lines
from memtend.tending.withholding import hidden, known_secrets

_PLANNED = TypeAdapter(Planned)
_FILE_SOURCES = ("Markdown ", "MCP memory file ")  # how their names start
_STALE = "its lines were edited or removed since planning, so an approval would skip it"


@dataclass(frozen=True)
class Landing:
    """Where an approval would write."""

    source: str
    file: str = ""
    lines: tuple[int, ...] = ()
    """The first and, if it is another, the last: as the file stands now."""
    record_id: str = ""
    """In a store that is no file."""
    problem: str = ""


@dataclass(frozen=True)
class FileChange:
    """A file's lines, with any credential hidden."""

    file: str
    before: list[str] | None
    """None for a new file."""
    after: list[str]


@dataclass(frozen=True)
class _Target:
    change: Change
    link: Link
    planned: Planned | None


def is_files(mirror: Mirror) -> bool:
    """Only these are opened for a look: any other source could mean a connection, or running its owner's code."""
    return bool(mirror.address and "folder" not in mirror.address and mirror.name.startswith(_FILE_SOURCES))


def landings(store: Store, changes: Sequence[Change]) -> dict[str, Landing]:
    """By change id, for those that are made to a mirror."""
    found: dict[str, Landing] = {}
    for mirror, targets in _by_mirror(store, changes):
        if not is_files(mirror):
            found |= {one.change.change_id: Landing(mirror.name, record_id=one.link.record_id) for one in targets}
            continue
        try:
            with _opened(store, mirror, targets) as source, source.editing():
                found |= {one.change.change_id: _landing(source, one) for one in targets}
        except MemtendError as error:
            unread = Landing(mirror.name, problem=f"its source cannot be read: {error}")
            found |= {one.change.change_id: unread for one in targets}
    return found


def file_changes(store: Store, changes: Sequence[Change]) -> list[FileChange]:
    """What approving these changes to files, and no others, would do."""
    found = []
    for mirror, targets in _by_mirror(store, changes):
        with _opened(store, mirror, targets) as source:
            texts = {one.link.record_id: next((note.text for note in one.change.added), None) for one in targets}
            preview = source.preview(texts)
            known = known_secrets(source.texts())
        for file, (before, after) in preview.items():
            found.append(FileChange(file, None if before is None else _lines(before, known), _lines(after, known)))
    return found


def turns(store: Store, changes: Sequence[Change]) -> dict[str, int]:
    """By change id, the order in which one write-back would make them."""
    targets = (one for _, own in _by_mirror(store, changes) for one in own)
    return {one.change.change_id: 1 + one.planned.turn for one in targets if one.planned}


def _by_mirror(store: Store, changes: Sequence[Change]) -> Iterable[tuple[Mirror, list[_Target]]]:
    by_memory = defaultdict(list)
    for change in (change for change in changes if change.edits):
        by_memory[change.memory_id or ""].append(change)
    found: dict[int, tuple[Mirror, list[_Target]]] = {}
    with store.read() as transaction:
        for memory_id, own in by_memory.items():
            if mirror := transaction.mirrors.of_memory(memory_id):
                found.setdefault(mirror.key, (mirror, []))[1].extend(_targets(transaction, memory_id, own))
    return found.values()


def _targets(transaction: Transaction, memory_id: str, changes: Sequence[Change]) -> Iterator[_Target]:
    links = transaction.mirrors.links(memory_id)
    notes = Browser(transaction).by_ids(memory_id, [change.targets[0] for change in changes])
    for change in changes:
        if link := links.get(change.targets[0]):
            planned = notes[link.note_id].data.get(PLANNED_FIX)
            yield _Target(change, link, _PLANNED.validate_python(planned) if planned else None)


@contextmanager
def _opened(store: Store, mirror: Mirror, targets: Sequence[_Target]) -> Iterator[Files]:
    """With no lease, so that looking holds up no `tend`."""
    address = mirror.address or {}
    with open_source(address["source"], Options.read(address["options"]), writable=False) as source:
        if not isinstance(source, Files) or source.name != mirror.name:
            raise SourceError(f"{address['source']} now names another store")
        with store.read() as transaction:
            source.gaps = transaction.mirrors.gaps(mirror)
        source.planned |= {one.planned.id: one.planned for one in targets if one.planned}
        yield source


def _landing(source: Files, target: _Target) -> Landing:
    try:
        record = source.get(target.link.record_id)
    except RecordConflict:
        record = None
    if record is None or record.fingerprint != target.link.fingerprint:
        return Landing(source.name, problem=_STALE)
    file = record.original["file"]
    numbers = _numbers(source, target.planned, record) if target.planned else _numbers_in(record.place, file)
    return Landing(source.name, file, tuple(sorted({min(numbers), max(numbers)})) if numbers else ())


def _numbers(source: Files, planned: Planned, record: Record) -> list[int]:
    """Of the lines that it edits. Each approval moves the rest, so those of the planning may no longer hold."""
    if isinstance(source, MarkdownFolder):
        page = source.documents[planned.file]
        lines = page.edits.lines_at(planned.where) if planned.action == "lines" else None
        moved = set() if lines else set(record.original["texts"])
        numbers = lines or [number for number, line in enumerate(page.lines) if line in moved]
        return [number + 1 for number in numbers if page.lines[number].strip()]
    graph = source.documents[planned.file]
    if planned.action != "observations":
        return [entity.line for entity in graph.entities if entity.key == planned.where[0]]
    return [number for id in planned.where for number in _numbers_in(graph.records[id].place, planned.file)]


def _numbers_in(place: str, file: str) -> list[int]:
    lines = place.removeprefix(f"{file}:").partition(" ")[0]
    return [int(number) for number in lines.split("-") if number.isdecimal()]


def _lines(text: str, known: set[str]) -> list[str]:
    return [hidden(line, known) for line, _ in split_lines(text.removeprefix(BOM))]
