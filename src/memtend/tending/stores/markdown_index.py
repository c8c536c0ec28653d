"""Checks MEMORY.md: what its agent never loads, and which links lead nowhere."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate, count
from urllib.parse import unquote

from memtend.tending.source import Notice
from memtend.tending.stores.text_files import split_lines, unified_diff

INDEX = "MEMORY.md"
LOAD_LINES = 200
LOAD_BYTES = 25_000
_LOAD_CHARACTERS = 20_000  # OpenClaw's, for each of these files
_CUT_SHORT = ("memory.md", "soul.md", "user.md", "agents.md")
_LINK = re.compile(r"\[[^\]\n]*\]\(<?([^)>#\n]+\.md)(?:#[^)\n]*)?>?\)", re.I)
_ENTRY = re.compile(r"[-*+] +[*_]*\[")


def link_target(text: str) -> str | None:
    """The Markdown file that `text` starts with a link to."""
    found = _LINK.match(text.lstrip("*_"))
    return found[1] if found else None


def surely_loaded(file: str, lines: Sequence[str]) -> int:
    """How many of its lines are within the limits of every client."""
    if (name := posixpath.basename(file).casefold()) not in _CUT_SHORT:
        return len(lines)
    fitting = sum(size <= _LOAD_CHARACTERS for size in accumulate(len(line) + 1 for line in lines))
    return min(fitting, LOAD_LINES) if name == INDEX.casefold() else fitting


def index_notices(texts: Mapping[str, str], present: Collection[str]) -> Iterator[Notice]:
    """`texts` are the files that were read, and `present` all that are in the folder."""
    index = next((file for file in texts if file.casefold() == INDEX.casefold()), None)
    if index is None:
        return
    lines = [line + (end or "") for line, end in split_lines(texts[index])]
    loaded = _loaded(lines)
    if unseen := [f"{index}:{n}: {line.strip()}" for n, line in enumerate(lines, 1) if n > loaded and line.strip()]:
        yield Notice(
            "index_overflow",
            f"{index} is past Claude Code's load limit of {LOAD_LINES} lines or {LOAD_BYTES // 1000} KB: "
            f"the agent never sees {len(unseen):,} of its lines",
            tuple(unseen),
            _shorter_index(index, lines, present),
        )
    linked = _links(index, texts[index])
    if broken := [file for file in linked if file not in present and not file.startswith(("..", "/"))]:
        yield Notice("broken_link", f"{index} links to files that are not there", tuple(broken))
    reached = [index]
    for file in reached:
        reached += [target for target in _links(file, texts[file]) if target in texts and target not in reached]
    topics = [file for file, text in texts.items() if "/" not in file and text.lstrip("\ufeff").startswith("---")]
    if linked and (orphans := [file for file in topics if file not in reached and file not in texts[index]]):
        yield Notice("unlisted_file", f"no link from {index} leads to these topic files", tuple(orphans))


def _links(file: str, text: str) -> list[str]:
    targets = (unquote(target) for target in _LINK.findall(text) if "://" not in target)
    return list(dict.fromkeys(posixpath.normpath(posixpath.join(posixpath.dirname(file), t)) for t in targets))


def _loaded(lines: list[str]) -> int:
    return sum(size <= LOAD_BYTES for size in accumulate(len(line.encode()) for line in lines[:LOAD_LINES]))


def _shorter_index(index: str, lines: list[str], present: Collection[str]) -> str:
    """Move the first links, which are the oldest, to a second index. Empty if that is not enough."""
    second = next(name for n in count(2) if (name := f"{index[:-3]}-{n}.md") not in present)
    ending = split_lines(lines[0])[0][1] or "\n"
    pointer = f"- [Older entries]({second}) - the rest of this index{ending}"
    alone = [
        n for n, line in enumerate(lines) if _ENTRY.match(line) and not "".join(lines[n + 1 : n + 2])[:1].isspace()
    ]
    alone += [n for n, line in enumerate(lines[:-1]) if _ENTRY.match(line) and not lines[n + 1].strip()]
    excess_lines = len(lines) + 1 - LOAD_LINES
    excess_bytes = len("".join([*lines, pointer]).encode()) - LOAD_BYTES
    moved: list[int] = []
    for n in sorted(alone):
        moved.append(n)
        excess_bytes -= len(lines[n].encode())
        if len(moved) >= excess_lines and excess_bytes <= 0:
            gone = set(moved[1:])
            kept = "".join(pointer if n == moved[0] else line for n, line in enumerate(lines) if n not in gone)
            older = "".join(lines[n].rstrip("\r\n") + ending for n in moved)
            return unified_diff(index, "".join(lines), kept) + unified_diff(second, None, older)
    return ""
