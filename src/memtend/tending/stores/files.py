"""What the sources that are files share: records by id, and edits made in batches."""

import os
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from memtend.errors import NotFoundError
from memtend.records.index import digest
from memtend.records.note import FIX
from memtend.tending.source import Record, RecordConflict, SourceError
from memtend.tending.stores.archives import add_entries, archive_of, remove_entries, with_entries
from memtend.tending.stores.layout import Layout, Saved, mark
from memtend.tending.stores.planned import PLANNED, Planned
from memtend.tending.stores.text_files import read_exactly, replacement, split_lines, unified_diff


class Gaps(Protocol):
    """Keeps each file's layouts between runs."""

    def get(self, key: str, /) -> Mapping[str, Any] | None: ...

    def __setitem__(self, key: str, value: Mapping[str, Any], /) -> None: ...


class Document(ABC):
    """One file, parsed."""

    records: dict[str, Record]
    layouts: dict[str, Layout]

    @abstractmethod
    def render(self) -> str: ...

    def settle(self) -> None:  # noqa: B027 (most formats have nothing to do)
        """Called before an edited file is rendered."""

    def retire(self, record: Record) -> None:
        self.layouts[record.original["layout"]].remove(record.id)
        del self.records[record.id]

    @abstractmethod
    def locate(self, planned: Planned) -> Record | None:
        """The record of a planned fix, if what it edits is still there."""

    @abstractmethod
    def make(self, record: Record) -> list[str]:
        """Makes the fix that was just located. Returns the ids of the records that went with it."""

    @abstractmethod
    def take_back(self, record: Record) -> None: ...

    def holds(self, key: str, but_for: str) -> bool:
        """Whether one of a planned fix's `needs` is there, and would stay."""
        return key in self.records

    def prepare_for(self, new: Record, old: Record) -> None:
        if new.id not in (layout := self.layouts[old.original["layout"]]):
            layout.make_gap(new.id, new.original["texts"], old.id)

    def restore(self, record: Record) -> None:
        if record.id in self.records:
            raise RecordConflict("it is there again")
        if record.original["layout"] not in self.layouts:
            raise RecordConflict("the entity that it belonged to was deleted")
        self.layouts[record.original["layout"]].put_back(record.id, record.original["texts"])
        self.records[record.id] = record


def work_tree(folder: Path) -> Path | None:
    """The git work tree around a folder. A home folder that is kept in git is no project."""
    around = (above for above in (folder.resolve(), *folder.resolve().parents) if (above / ".git").exists())
    return next((above for above in around if above != Path.home()), None)


D = TypeVar("D", bound=Document)


class FileSource(ABC, Generic[D]):
    name: str

    def __init__(self, folder: Path, encoding: str, repo: str | os.PathLike[str] | None = None) -> None:
        if repo is not None and not Path(repo).expanduser().is_dir():
            raise NotFoundError(f"there is no repository folder {repo}")
        self.repo = work_tree(folder) if repo is None else Path(repo).expanduser().resolve()
        """The repository that the memory is about, if there is one."""
        self.folder, self.encoding = folder, encoding.lower().removesuffix("-sig")
        self.gaps: Gaps = {}
        self.documents: dict[str, D] = {}
        self._read: dict[str, tuple[bytes, str]] = {}
        self._homes: dict[str, str] = {}
        self._consulted: set[str] = set()
        self._edited: set[str] | None = None
        self._stale = True
        self.planned: dict[str, Planned] = {}
        """The fixes that `get` can find, by id."""
        self._moved: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._moved_back: dict[str, list[str]] = defaultdict(list)

    @abstractmethod
    def files(self) -> Iterable[str]:
        """Paths inside `folder`."""

    @abstractmethod
    def parse(self, file: str, text: str, saved: Mapping[str, Saved]) -> D: ...

    def survey(self, texts: Mapping[str, str]) -> None:
        """Called with all the files, before any is parsed."""

    def _look_for(self, ids: Iterable[str]) -> None:
        """Called before records are taken by id."""

    def texts(self) -> list[str]:
        """Of the files as they were last read."""
        return [text for _, text in self._read.values()]

    def records(self) -> list[Record]:
        if self._edited is None or self._stale:
            self._load()
        return [
            record for document in self.documents.values() for record in document.records.values() if not record.fix
        ]

    def get(self, id: str) -> Record | None:
        with self._loaded():
            if planned := self.planned.get(id):
                return self.documents[planned.file].locate(planned) if planned.file in self.documents else None
            self._look_for([id])
            if id not in self._homes:
                return None
            self._consulted.add(self._homes[id])
            return self.documents[self._homes[id]].records.get(id)

    def retire(self, record: Record) -> None:
        with self._loaded() as edited:
            if self.get(record.id) is None:
                raise RecordConflict("it was edited or removed")
            if record.id in self.planned:
                self._writable(record)
                self._make(record)
            else:
                self._writable(record).retire(record)
            edited.add(record.original["file"])

    def restore(self, record: Record) -> None:
        with self._loaded() as edited:
            if record.id.startswith(PLANNED):
                self._writable(record).take_back(record)
                if moved := record.original.get("moved"):
                    self._moved_back[moved[0]].append(moved[1])
            else:
                self._writable(record).restore(record)
                self._homes[record.id] = record.original["file"]
            edited.add(record.original["file"])

    def replace(self, old: Record, new: Record) -> None:
        with self.editing():
            self.retire(old)
            self.documents[old.original["file"]].prepare_for(new, old)
            self.restore(new)

    @abstractmethod
    def rewritten(self, record: Record, text: str) -> Record: ...

    def diff(self, texts: Mapping[str, str | None]) -> str:
        """What giving these records these texts would do, as a unified diff. None retires one."""
        return "".join(unified_diff(file, *pair) for file, pair in sorted(self.preview(texts).items()))

    def preview(self, texts: Mapping[str, str | None]) -> dict[str, tuple[str | None, str]]:
        """The text before and after, of each file that would change."""
        self._load()
        before = {file: text for file, (_, text) in self._read.items()}
        files = set()
        self._look_for(texts)
        for record_id in sorted(self._homes.keys() & texts.keys(), key=lambda id: id.startswith(FIX)):
            document = self.documents[self._homes[record_id]]
            old, text = document.records[record_id], texts[record_id]
            with suppress(RecordConflict):  # of two changes to a line, the first is shown
                document.retire(old)
            if text is not None and not old.fix:
                document.prepare_for(new := self.rewritten(old, text), old)
                document.restore(new)
            files.add(self._homes[record_id])
        for planned in sorted((self.planned[id] for id in texts if id in self.planned), key=lambda one: one.turn):
            with suppress(RecordConflict):
                if planned.file in self.documents and (record := self.documents[planned.file].locate(planned)):
                    self._make(record)
                    files.add(planned.file)
        for file in files:
            self.documents[file].settle()
        after = {file: self.documents[file].render() for file in files}
        for file, moved in self._moved.items():
            after[file] = with_entries(before.get(file, ""), [entry for _, entry in moved])
        return {file: (before.get(file), text) for file, text in after.items()}

    @contextmanager
    def editing(self) -> Iterator[set[str]]:
        """Read the files once, and at the end write those that were edited, unless one moved meanwhile."""
        if self._edited is not None:
            yield self._edited
            return
        self._edited, self._consulted, self._stale = set(), set(), True
        self._moved.clear()
        self._moved_back.clear()
        try:
            yield self._edited
            for file in self._consulted - self._edited if self._edited else ():
                self._require_unmoved(file)
            # Moved lines are in their new place before they leave the old one, and so on the way back.
            for file, moved in self._moved.items():
                entries = [entry for _, entry in moved]
                add_entries(self.folder / file, entries, self.encoding, like=self.folder / moved[0][0])
            for file in sorted(self._edited):
                self._write(file)
            for file, entries in self._moved_back.items():
                remove_entries(self.folder / file, entries, self.encoding)
        finally:
            self._edited = None

    @contextmanager
    def _loaded(self) -> Iterator[set[str]]:
        with self.editing() as edited:
            if self._stale:
                self._load()
            yield edited

    def _make(self, record: Record) -> None:
        planned = self.planned[record.id]
        for file, key in planned.needs:
            is_there = file in self.documents and self.documents[file].holds(key, planned.id)
            if not (is_there or (file in self.documents and self._has_archived(file, key))):
                raise RecordConflict("a line that it rests on was edited or removed since planning")
            self._consulted.add(file)
        document = self.documents[planned.file]
        for id in document.make(record):
            document.records.pop(id, None)
        if moved := record.original.get("moved"):
            self._moved[moved[0]].append((planned.file, moved[1]))

    def _has_archived(self, file: str, key: str) -> bool:
        """A log is still evidence after another approval has moved it."""
        path = self.folder / archive_of(file, self.folder)
        text = read_exactly(path, self.encoding)[1] if path.is_file() and not path.is_symlink() else ""
        return any(mark(line) == key for line, _ in split_lines(text))

    def _writable(self, record: Record) -> D:
        file = record.original["file"]
        if file not in self.documents:
            raise RecordConflict(f"{file} was deleted or renamed")
        if not os.access(self.folder / file, os.W_OK):
            raise SourceError(f"{self.folder / file} is read-only")
        return self.documents[file]

    def _load(self) -> None:
        self._stale = False
        self._moved.clear()
        self._moved_back.clear()
        self._read = {file: self._fetch(file) for file in self.files()}
        self.survey({file: text for file, (_, text) in self._read.items()})
        self.documents = {file: self.parse(file, text, self._saved(file)) for file, (_, text) in self._read.items()}
        self._homes = {id: file for file, document in self.documents.items() for id in document.records}

    def _saved(self, file: str) -> Mapping[str, Saved]:
        state = self.gaps.get(digest(file)) or {}
        never_written = state.get("unless") == digest(self._read[file][1])
        return dict(state.get("earlier" if never_written else "layouts", {}))

    def _write(self, file: str) -> None:
        document, (_, text) = self.documents[file], self._read[file]
        document.settle()
        layouts = {key: saved for key, layout in document.layouts.items() if (saved := layout.saved())}
        earlier = self._saved(file)
        # An entity that was merged away has its gaps again when it comes back.
        layouts |= {key: saved for key, saved in earlier.items() if key not in document.layouts}
        # Both are kept across the write, so that after a kill the file itself says which one holds.
        self.gaps[digest(file)] = {"layouts": layouts, "unless": digest(text), "earlier": earlier}
        try:
            self._put(file, document.render())
        except SourceError:
            self.gaps[digest(file)] = {"layouts": earlier}
            raise
        self.gaps[digest(file)] = {"layouts": layouts}

    def _fetch(self, file: str) -> tuple[bytes, str]:
        return read_exactly(self.folder / file, self.encoding)

    def _put(self, file: str, text: str) -> None:
        with replacement(self.folder / file, text.encode(self.encoding)):
            self._require_unmoved(file)

    def _require_unmoved(self, file: str) -> None:
        path = self.folder / file
        if path.is_symlink() or not path.is_file() or path.read_bytes() != self._read[file][0]:
            raise SourceError(f"{path} changed while memtend was writing, and was left as it is")
