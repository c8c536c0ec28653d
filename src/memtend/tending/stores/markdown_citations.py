"""Which files and lines of a folder its other files cite."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote

from memtend.language.dates import ISO_DAY
from memtend.tending.stores.markdown_index import link_target

_CITATION = re.compile(
    r"(?:(?<![\w./%-])(?P<path>[\w./%-]+\.(?:md|markdown)\b|[\w./-]*/\d{4}-\d\d-\d\d\b(?![\w-]))|\[\[(?P<wiki>[^\]|#\n]{1,200}))"
    r"(?:[`)]?(?:#L?|:L?|,? \(?(?:lines? |L))(?P<first>\d{1,7})(?:[-–:]L?(?P<last>\d{1,7}))?\b)?",
    re.I,
)
_DATED = re.compile(ISO_DAY)


class Citation(NamedTuple):
    by: str
    lines: range
    """Counted from 0. Empty if the file is cited as a whole."""


def citations(texts: Mapping[str, str]) -> dict[str, list[Citation]]:
    """For each cited file. An index's entry for a topic file lists it, and does not rest on it."""
    named = defaultdict(list)
    for file in texts:
        named[posixpath.basename(file).rpartition(".")[0]].append(file)
    found: dict[str, dict[Citation, None]] = defaultdict(dict)
    for file, text in texts.items():
        for line in text.splitlines():
            listed = link_target(line.lstrip("-*+ \t"))
            for match in _CITATION.finditer(line):
                target, first = unquote(match["path"] or match["wiki"]), match["first"]
                if listed and listed.endswith(match["path"] or "/") and not (first or _DATED.search(target)):
                    continue
                lines = range(int(first) - 1, max(int(first), int(match["last"] or 0))) if first else range(0)
                for cited in _resolved(target, file, named):
                    if cited != file or lines:
                        found[cited][Citation(file, lines)] = None
    return {file: list(own) for file, own in found.items()}


def _resolved(target: str, by: str, named: Mapping[str, list[str]]) -> list[str]:
    """The file that the path leads to, or else every file of that name: a path can start outside the folder."""
    stem = re.sub(r"(?i)\.(md|markdown)$", "", target)
    files = named.get(posixpath.basename(stem), [])
    for start in (posixpath.dirname(by), ""):
        if exact := [f for f in files if f.rpartition(".")[0] == posixpath.normpath(posixpath.join(start, stem))]:
            return exact
    return files
