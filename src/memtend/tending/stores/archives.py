"""The files that lines are moved to. Each move is one entry, which an undo takes out again."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

from memtend.tending.source import SourceError
from memtend.tending.stores.letta_folder import is_lettas
from memtend.tending.stores.text_files import read_exactly, replacement

_STAMP = "<!-- memtend moved this from "
_SUFFIX = "-archive"
_ALL_LOADED = {"rules", ".clinerules", "steering", "system"}  # folders whose every Markdown file is loaded


def archive_of(file: str, root: Path) -> str:
    """Beside the file, so that the links in moved lines still lead where they did."""
    # Letta would load it too, or refuse to commit it for lack of frontmatter.
    loaded = is_lettas(root) or not _ALL_LOADED.isdisjoint([root.name, *file.split("/")[:-1]])
    return posixpath.splitext(file)[0] + _SUFFIX + (".txt" if loaded else ".md")


def is_archive(file: str, text: str) -> bool:
    return posixpath.splitext(file)[0].endswith(_SUFFIX) and _STAMP in text


def entry(id: str, file: str, headings: Sequence[str], lines: Sequence[str], ending: str) -> str:
    """With the headings that the lines stood under."""
    parts = [f"{_STAMP}{posixpath.basename(file)}: {id[-8:]} -->", "", *(x for line in headings for x in (line, ""))]
    return ending.join([*parts, *lines, *[""] * bool(lines[-1].strip()), ""])


def with_entries(text: str, entries: Sequence[str]) -> str:
    """After a kill, an entry may be there already."""
    for new in entries:
        if new not in text:
            text += "\n" * (text[-1:] not in "\r\n") + new
    return text


def add_entries(path: Path, entries: Sequence[str], encoding: str, like: Path) -> None:
    """A new file gets the permissions of the one that it is `like`."""
    if path.is_symlink():
        raise SourceError(f"{path} is a symbolic link, and memtend writes through none")
    text = read_exactly(path, encoding)[1] if path.exists() else ""
    with replacement(path, with_entries(text, entries).encode(encoding), like=None if path.exists() else like):
        pass


def remove_entries(path: Path, entries: Sequence[str], encoding: str) -> None:
    """An entry that was edited since stays. A file with nothing left goes."""
    if path.is_symlink() or not path.is_file():
        return
    text = before = read_exactly(path, encoding)[1]
    for old in entries:
        text = text.replace(old, "", 1)
    if not text:
        path.unlink()
    elif text != before:
        with replacement(path, text.encode(encoding)):
            pass
