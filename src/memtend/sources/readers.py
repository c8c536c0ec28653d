"""Reads the rows of a JSON Lines, JSON, CSV or plain text file, each with its line number."""

import csv
import json
import re
import string
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, Literal, TextIO, get_args

from memtend.errors import InputError
from memtend.records.entry import MAX_NESTING
from memtend.records.plain import unknown
from memtend.sources.fields import TEXT_KEYS, key_name, known_keys

Format = Literal["jsonl", "json", "csv", "text"]
Rows = Iterator[tuple[int, Any]]

STDIN = Path("/dev/stdin")
MAX_LINE = 10_000_000
MAX_JSON_FILE = 200_000_000
_BY_SUFFIX: dict[str, Format] = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json", ".csv": "csv", ".tsv": "csv"}
_BY_SUFFIX |= {".txt": "text", ".text": "text", ".af": "json"}
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30
_UNDECODED = re.compile("[\0\udc80-\udcff]")
_WRAPPERS = ("notes", "memories", "results", "items", "data", "edges", "passages", "conversations")
_FENCE = re.compile(r" {0,3}(?:`{3,}|~{3,}) ?[a-zA-Z]*\s*")
_SPACE = re.compile(r"\s*")


class LineError(InputError):
    def __init__(self, line: int, problem: object) -> None:
        super().__init__(f"line {line}: {problem}")


class Page(dict[str, Any]):
    """What a JSON object says beside the list that it wraps. It comes before the list's rows."""


def read_rows(path: Path, format: Format | None, encoding: str, main_column: str | None = None) -> Rows:
    """A CSV file's header is the line that names `main_column`, or else a note's text."""
    format = format or _BY_SUFFIX.get(path.suffix.lower())
    if format is None:
        raise InputError(
            f"its name does not say what it holds; pass --format with one of {', '.join(get_args(Format))}"
        )
    if format not in get_args(Format):
        raise unknown("format", format, get_args(Format))
    try:
        # Node and others give a child a socket for its input, which cannot be opened again by name.
        with open(
            0 if path == STDIN else path, encoding=encoding, errors="surrogateescape", closefd=path != STDIN
        ) as file:
            yield from _csv(file, main_column) if format == "csv" else _READERS[format](file)
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None
    except (LookupError, UnicodeError) as error:
        raise InputError(f"cannot be read as {encoding}: {error}") from None


def _lines(file: TextIO, limit: int = MAX_LINE) -> Iterator[str]:
    for number, line in enumerate(iter(partial(file.readline, limit + 1), ""), 1):
        if len(line) > limit:
            raise LineError(number, f"is longer than the limit of {limit:,} characters")
        if _UNDECODED.search(line):
            encoding = file.encoding.removesuffix("-sig")
            raise LineError(
                number,
                f"holds a NUL or bytes that are not {encoding} text; "
                "pass the file's encoding, as in --encoding utf-16 or cp1252",
            )
        yield line.removeprefix("\ufeff")  # files that were joined keep their byte-order marks


def _unfenced(lines: Iterator[str]) -> Iterator[str]:
    """A table that was copied from a chat stands in a code fence. The other lines keep their numbers."""
    top = list(islice(lines, _HEADER_WITHIN))
    start = next((number for number, line in enumerate(top) if _FENCE.fullmatch(line)), None)
    if start is None or any('"' in line for line in top[:start]):  # it may be inside a quoted cell
        yield from chain(top, lines)
        return
    closing, quotes = top[start].strip().rstrip(string.ascii_letters).strip(), 0
    yield from (*top[:start], "\n")
    for number, line in enumerate(rest := chain(top[start + 1 :], lines), start + 2):
        if line.strip() == closing and not quotes % 2:
            if any(map(str.strip, rest)):
                raise LineError(number, "closes a code fence, but more follows; keep only the table in the file")
            return
        quotes += line.count('"')
        yield line


def _text(file: TextIO) -> Rows:
    return ((number, {"text": line.strip()}) for number, line in enumerate(_lines(file), 1) if line.strip())


def _no_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(values := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice")
    return values


_DECODER = json.JSONDecoder(object_pairs_hook=_no_repeated_keys)


def _decode(text: str, start: int, line: int) -> tuple[Any, int]:
    """The value at `start`, which is on `line`, and where the next one may begin."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        place = line + text.count("\n", start, min(error.pos, len(text.rstrip())))
        raise LineError(place, f"is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}") from None
    except RecursionError:
        raise LineError(line, f"is nested more than {MAX_NESTING} levels deep") from None
    except ValueError as error:
        raise LineError(line, error) from None
    return value, _skip(text, end)


def _skip(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    return space.end() if space else start


def _json_lines(file: TextIO) -> Rows:
    for number, line in enumerate(_lines(file), 1):
        if text := line.strip():
            if text in ("[", "{"):
                raise LineError(number, "starts a JSON value that spans lines; pass --format json")
            value, end = _decode(text, 0, number)
            if end < len(text):
                raise LineError(number, f"has more after its JSON value, at column {end + 1}")
            yield number, value


def _json(file: TextIO) -> Rows:
    """An array, an object that wraps one, or objects one after another."""
    parts, size = [], 0
    for part in _lines(file, MAX_JSON_FILE):
        if (size := size + len(part)) > MAX_JSON_FILE:
            raise InputError(f"is larger than the limit of {MAX_JSON_FILE:,} characters for JSON; use JSON Lines")
        parts.append(part)
    text = "".join(parts)
    array, page = _array_start(text)
    if page:
        yield 1, page
    position, counted, line = _skip(text, array or 0), 0, 1
    while position < len(text) and not (array and text[position] == "]"):
        line, counted = line + text.count("\n", counted, position), position
        value, position = _decode(text, position, line)
        yield line, value
        if array and text[position] == ",":
            position = _skip(text, position + 1)


def _array_start(text: str) -> tuple[int | None, Page]:
    """Just past the bracket of the array of notes, which is then known to be valid; None if there is none."""
    start, page = _skip(text, 0), Page()
    if start == len(text):
        return None, page
    line = 1 + text.count("\n", 0, start)
    value, end = _decode(text, start, line)
    if isinstance(value, dict) and "text" not in known_keys(value):
        lists = [key for key in value if key_name(key) in _WRAPPERS and isinstance(value[key], list)]
        if not lists or "messages" in value:
            return None, page
        if len(lists) > 1:
            raise LineError(line, f"has both {lists[0]!r} and {lists[1]!r}; keep one list of notes to a file")
        for _ in range(2 * list(value).index(lists[0]) + 1):  # the keys and values before the list
            start = _decode(text, _skip(text, start + 1), line)[1]
        start, page = _skip(text, start + 1), Page({key: value[key] for key in value if key != lists[0]})
    elif not isinstance(value, list):
        return None, page
    if end < len(text):
        raise LineError(1 + text.count("\n", 0, end), "has more after the JSON array")
    return start + 1, page


def _csv(file: TextIO, main_column: str | None) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    lines = _unfenced(_lines(file))
    top = list(islice(lines, _HEADER_WITHIN))
    skipped, delimiter = _find_header(top, main_column)
    reader = csv.reader(chain(top[skipped:], lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    header: list[str] = []
    line = skipped + 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if not header:
                header = cells
                if len({key_name(name) for name in header if name}) < sum(map(bool, header)):
                    raise LineError(line, "the header has the same column twice")
            elif any(cells) and cells != header:
                if any(cell for name, cell in zip_longest(header, cells) if not name):
                    raise LineError(
                        line, f"has a value with no column name; put text that holds {delimiter!r} in quotes"
                    )
                yield line, {name: cell for name, cell in zip_longest(header, cells) if name}
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise LineError(line, f"has a quote that is not closed, or text after a closing one ({error})") from None


def _find_header(lines: list[str], main_column: str | None) -> tuple[int, str]:
    """How many lines stand above the header, and its delimiter. A title that is just "Note" is no header."""
    found, main = [], main_column or "text"
    for skipped, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            names = _filled_cells(line, delimiter)
            if main in (known := {main} & set(names) if main_column else known_keys(names)):
                plain = len(names) > 1 or main in names
                if plain or not any(map(str.strip, lines[:skipped])):
                    found.append((len(known), plain, -skipped, len(names), delimiter == ",", delimiter))
    if not found and main_column:
        raise LineError(1, f"no header with a column named {main_column}")
    if not found:
        raise LineError(
            1, f"no header with a column named {' or '.join(TEXT_KEYS)}; for one note per line pass --format text"
        )
    *_, place, width, _, delimiter = max(found)
    # A cell that merely reads "text" must not turn the rows above it into a title.
    for number, line in enumerate(lines[:-place], 1):
        if len(_filled_cells(line, delimiter)) >= width > 1:
            raise LineError(
                number, f"looks like a row, but the first header with a {main} column is on line {1 - place}"
            )
    return -place, delimiter


def _filled_cells(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [key_name(cell) for cell in cells if cell.strip()]


_READERS = {"jsonl": _json_lines, "json": _json, "text": _text}
