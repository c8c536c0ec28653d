"""A folder of Markdown files, as Claude Code, OpenClaw and people keep them. A note is a bullet or a paragraph."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from rapidfuzz.distance import Postfix, Prefix

from memtend.errors import InputError, NotFoundError
from memtend.records.conversation import Message
from memtend.records.note import FIX
from memtend.records.times import system_clock
from memtend.sources.gathering import read_files
from memtend.tending.source import NOT_READ_IN_FULL, Notice, Record, RecordConflict
from memtend.tending.stores.files import FileSource
from memtend.tending.stores.layout import Saved, mark
from memtend.tending.stores.letta_folder import COMMIT, is_lettas
from memtend.tending.stores.line_edits import LineEdit
from memtend.tending.stores.markdown_index import index_notices, overflow_notice
from memtend.tending.stores.markdown_limits import continuation
from memtend.tending.stores.markdown_page import Page, Surroundings, stem
from memtend.tending.stores.markdown_secrets import masks
from memtend.tending.stores.planned import PLANNED

SUFFIXES = (".md", ".markdown")
FINDERS: tuple[Callable[[Mapping[str, Page]], Iterable[LineEdit]], ...] = (masks,)
"""Each reads all the pages, by file, and gives the same edits whenever they are the same."""
HIDDEN_HOMES = (".claude/memory", ".serena/memories")
MAX_FILES = 20_000
_NOT_MEMORY = ("node_modules", "__MACOSX")
_SESSION = re.compile(r"[\w-]{1,100}")


class MarkdownFolder(FileSource[Page]):
    """`path` is a folder or one file. Transcripts are looked for in it, beside it and in `transcripts`."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        transcripts: str | os.PathLike[str] | None = None,
        encoding: str = "utf-8",
        repo: str | os.PathLike[str] | None = None,
    ) -> None:
        self._path = Path(path).resolve()
        if not self._path.exists():
            raise NotFoundError(f"there is no file or folder {path}")
        if transcripts is not None and not Path(transcripts).is_dir():
            raise NotFoundError(f"there is no folder of transcripts at {transcripts}")
        super().__init__(self._path if self._path.is_dir() else self._path.parent, encoding, repo)
        self.name = f"Markdown {'folder' if self._path.is_dir() else 'file'} {self._path}"
        self.is_folder = self._path.is_dir()
        self._beside = [self.folder.parent, self.folder, *([Path(transcripts)] if transcripts else [])]
        self._transcripts: dict[str, Path] = {}
        self._links: list[str] = []
        self._fixes: list[Record] | None = None

    def files(self) -> list[str]:
        self._links = []
        found: dict[tuple[int, int], Path] = {}
        inside = list(self._walk(self.folder)) if self._path.is_dir() else [self._path]
        for path in inside:
            if path.suffix.lower() in SUFFIXES:  # a second name for a file would make each note its own duplicate
                found.setdefault((path.stat().st_dev, path.stat().st_ino), path)
        if len(found) > MAX_FILES:
            raise InputError(f"{self.folder} has {len(found):,} Markdown files; the limit is {MAX_FILES:,}")
        nearby = [*inside, *(path for folder in self._beside for path in folder.glob("*.jsonl"))]
        self._transcripts = {
            path.stem: path
            for path in nearby
            if path.suffix == ".jsonl" and _SESSION.fullmatch(path.stem) and not path.is_symlink()
        }
        return [path.relative_to(self.folder).as_posix() for path in found.values()]

    def _walk(self, folder: Path) -> Iterator[Path]:
        try:
            paths = sorted(folder.iterdir())
        except OSError as error:
            raise InputError(f"cannot read {folder}: {error.strerror}") from None
        for hidden in (folder / name for name in HIDDEN_HOMES):
            if hidden.is_dir() and hidden.resolve() == hidden:
                yield from self._walk(hidden)
        for path in (path for path in paths if not path.name.startswith(".") and path.name not in _NOT_MEMORY):
            if path.is_symlink():
                self._links.append(path.relative_to(self.folder).as_posix())
            elif path.is_dir():
                yield from self._walk(path)
            elif path.is_file():
                yield path

    def parse(self, file: str, text: str, saved: Mapping[str, Saved]) -> Page:
        return Page(file, text, saved.get("", []), self._around)

    def survey(self, texts: Mapping[str, str]) -> None:
        self._fixes = None
        self._around = Surroundings(self.folder, texts, self._transcripts)

    def fixes(self) -> list[Record]:
        """Looked for once after each reading, and only when they are asked for."""
        if self._fixes is None:
            self._fixes = []
            for edit in (edit for finder in FINDERS for edit in finder(self.documents)):
                page = self.documents[edit.file]
                self._fixes.append(record := page.editable.offer(edit, page.owner))
                page.records[record.id], self._homes[record.id] = record, edit.file
        return self._fixes

    def _look_for(self, ids: Iterable[str]) -> None:
        if any(id.startswith(FIX) and not id.startswith(PLANNED) for id in ids):
            self.fixes()

    def rewritten(self, record: Record, text: str) -> Record:
        return with_words_cut(record, text)

    def transcript(self, conversation_id: str) -> list[Message]:
        bundle = read_files([self._transcripts[conversation_id]], None, "jsonl", "utf-8-sig", None, system_clock())
        talks = [talk for talk in bundle.conversations if talk.id == conversation_id] or bundle.conversations
        return [message for talk in talks for message in talk.messages]

    def notices(self) -> Iterator[Notice]:
        pages = self.documents
        for file, page in pages.items():
            if page.limit:
                yield from overflow_notice(file, page.text, page.limit, continuation(self.folder, file))
        if self.is_folder:
            yield from index_notices({file: page.text for file, page in pages.items()}, {*pages, *self._links})
        if hidden := [f"{file}:{n + 1}: {why}" for file, page in pages.items() for n, why in page.outline.unread]:
            yield Notice(NOT_READ_IN_FULL, "these files were not read in full", tuple(hidden))
        if is_lettas(self.folder):
            yield COMMIT
        if self._links:
            yield Notice("link_not_followed", "symbolic links are not followed", tuple(self._links))
        if empty := [file for file, page in pages.items() if "description" in page.front and page.is_empty]:
            yield Notice("empty_file", "no bullet or paragraph is left in these topic files", tuple(empty))
        if lost := [file for file, page in pages.items() if page.session and page.session not in self._transcripts]:
            message = "the transcripts of these files were not found, so they are unchecked; see --transcripts"
            yield Notice("transcript_missing", message, tuple(lost))


def with_words_cut(record: Record, text: str) -> Record:
    """Only the words that differ are touched, so that the rest keeps its marker, its date and its line breaks."""
    raw, old, new = "\n".join(record.original["texts"]), record.text.split(), text.split()
    start = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[start:], new[start:])
    end, words = len(old) - tail, " ".join(new[start : len(new) - tail])
    found = re.search(r"\s+".join(f"({re.escape(word)})" for word in old), raw)
    if not found or not new or end <= start or "```" in raw:
        raise RecordConflict("it cannot be rewritten without harm to its layout")
    left, right = (
        (found.end(start), found.end(end)) if start else (found.start(), found.start(end + 1) if tail else found.end())
    )
    middle = words and (f" {words}" if start else words + " " * bool(tail))
    lines = (raw[:left] + middle + raw[right:]).split("\n")
    id = f"{stem(record.original['file'], lines)}-{mark(record.id)}"
    return replace(record, id=id, text=text, original={**record.original, "texts": lines})
