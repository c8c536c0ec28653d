"""Reads a text file exactly, replaces it atomically, and shows the difference."""

import difflib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from memtend.errors import InputError
from memtend.records.index import digest
from memtend.tending.source import SourceError

MAX_FILE = 50_000_000
BOM = "\ufeff"
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n)|([^\r\n]+)")


@contextmanager
def replacement(path: Path, content: bytes, *, like: Path | None = None) -> Iterator[None]:
    """Put `content` beside `path`, and in its place if the block ends normally. A new file is `like` one."""
    like = like or path
    draft = path.with_name(f".memtend-{digest(path.name)}")  # always the same, so that a kill leaves no pile
    try:
        draft.unlink(missing_ok=True)
        with open(draft, "xb", opener=partial(os.open, mode=0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        shutil.copymode(like, draft)
        with suppress(PermissionError, AttributeError):  # only root may give a file away, and not on Windows
            os.chown(draft, like.stat().st_uid, like.stat().st_gid)
        yield
        if like is path and path.stat().st_nlink > 1:
            _overwrite(path, content)
        else:
            draft.replace(path)
    except OSError as error:
        raise SourceError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _overwrite(path: Path, content: bytes) -> None:
    """A hard link would keep the old text if the file were replaced. It is cut last, so that a kill loses nothing."""
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())


def read_exactly(path: Path, encoding: str) -> tuple[bytes, str]:
    """The bytes, and the text that gives them back: line endings and a byte-order mark stay."""
    try:
        if path.stat().st_size > MAX_FILE:
            raise InputError(f"{path} is larger than the limit of {MAX_FILE:,} bytes")
        content = path.read_bytes()
        text = content.decode(encoding)
        if "\0" in text or (text and text.encode(encoding) != content):
            raise UnicodeError
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(
            f"{path} holds a NUL or is not {encoding} text; pass its encoding, as in --encoding utf-16 or cp1252"
        ) from None
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}") from None
    return content, text


def split_lines(text: str) -> list[tuple[str, str | None]]:
    """Each line and its ending. Unlike `str.splitlines`, only CR and LF end one."""
    return [(found[1], found[2]) if found[2] else (found[3], None) for found in _LINE.finditer(text)]


def unified_diff(file: str, before: str | None, after: str) -> str:
    """`before` is None for a new file."""
    old, new = ([line + (end or "") for line, end in split_lines(text)] for text in (before or "", after))
    lines = difflib.unified_diff(old, new, "/dev/null" if before is None else f"a/{file}", f"b/{file}", n=2)
    return "".join(line if line[-1] in "\r\n" else f"{line}\n\\ No newline at end of file\n" for line in lines)
