"""How much of a file its client loads, and what to move out of one that is longer."""

import os
import re
from collections.abc import Sequence
from itertools import accumulate, count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from memtend.tending.stores.markdown_blocks import LISTS, Outline, words_of


class Limit(NamedTuple):
    client: str
    characters: int
    lines: int | None = None
    counts_comments: bool = True
    """And the frontmatter."""

    def __str__(self) -> str:
        lines = f"{self.lines} lines or " if self.lines else ""
        return f"{self.client}'s load limit of {lines}{self.characters:,} characters"


CLAUDE_CODE = Limit("Claude Code", 25_000, 200, counts_comments=False)
OPENCLAW = Limit("OpenClaw", 20_000)
CUT_BY_OPENCLAW = ("memory.md", "soul.md", "user.md", "agents.md")
_ENTRY = re.compile(r"[-*+] +[*_]*\[[^\]]*\]\(")
_TITLES = 400  # characters of headings in the link to what was moved
_FILLED = 0.8  # a cut at a heading is better than a later one, if it leaves this share of what could stay


def limit_of(folder: Path, file: str) -> Limit | None:
    """An OpenClaw workspace is known by its SOUL.md, or its folder of dated logs."""
    name, home = file.rpartition("/")[2].casefold(), (folder / file).parent
    if name not in CUT_BY_OPENCLAW:
        return None
    if (home / "SOUL.md").is_file() or any(home.glob("memory/????-??-??*.md")):
        return OPENCLAW
    return CLAUDE_CODE if file.casefold() == "memory.md" else None


def loaded(lines: Sequence[str], limit: Limit) -> int:
    """How many of the lines, which have no endings, the client gets to."""
    return _fitting(_sizes(lines, limit), limit)


def overflows(lines: Sequence[str], limit: Limit) -> bool:
    return any(line.strip() for line in lines[loaded(lines, limit) :])


def move_to_fit(lines: Sequence[str], limit: Limit, name: str) -> tuple[list[int], list[str]]:
    """The lines to move to the file `name`, and those that link to it in their place. Nothing, if they all fit."""
    if not overflows(lines, limit):
        return [], []
    sizes = _sizes(lines, limit)
    return _oldest_links(lines, sizes, limit, quote(name)) or _tail(lines, sizes, limit, quote(name))


def _oldest_links(
    lines: Sequence[str], sizes: Sequence[int], limit: Limit, link: str
) -> tuple[list[int], list[str]] | None:
    """An index of links grows at its end, so its first entries are the oldest."""
    pointer = f"- [Older entries]({link}) - the rest of this index"
    followed = zip(lines, [*lines[1:], ""], strict=True)
    alone = [n for n, (line, after) in enumerate(followed) if _ENTRY.match(line) and not re.match(r"\s+\S", after)]
    excess_lines = sum(map(bool, sizes)) + 1 - (limit.lines or len(lines) + 1)
    excess = sum(sizes) + len(pointer) + 1 - limit.characters
    for number, freed in enumerate(accumulate(sizes[n] for n in alone), 1):
        if number >= excess_lines and freed >= excess:
            return alone[:number], [pointer]
    return None


def _tail(lines: Sequence[str], sizes: Sequence[int], limit: Limit, link: str) -> tuple[list[int], list[str]]:
    """The agent keeps nearly all that it loaded before, and learns what the rest is about."""
    room = limit._replace(characters=limit.characters - _TITLES - 200, lines=limit.lines and limit.lines - 4)
    most, nodes = _fitting(sizes, room), Outline(lines).nodes
    headings = [
        (int(node.tag[1]), node.map[0], words_of(node)) for node in nodes if node.type == "heading" and node.map
    ]
    late = [(level, -start) for level, start, _ in headings if most * _FILLED <= start <= most]
    blocks = (inner for node in nodes for inner in (node.children if node.type in LISTS else [node]))
    starts = [block.map[0] for block in blocks if block.map and 0 < block.map[0] <= most]
    cut = -min(late)[1] if late else max(starts, default=0)
    if not cut:
        return [], []
    moved = [(level, title) for level, start, title in headings if start >= cut]
    titles = "; ".join(dict.fromkeys(title for level, title in moved if level <= max(min(moved)[0], 2)))
    titles = titles if len(titles) <= _TITLES else titles[:_TITLES].rpartition("; ")[0] + "; …"
    pointer = f"[More of this memory]({link})" + f": {titles}" * bool(titles)
    return list(range(cut, len(lines))), [*[""] * bool(lines[cut - 1].strip()), "## More", "", pointer]


def _sizes(lines: Sequence[str], limit: Limit) -> list[int]:
    """With its ending; 0 for a line that is not counted."""
    sizes = [len(line) + 1 for line in lines]
    if not limit.counts_comments:
        outline = Outline(lines)
        comments = (
            n for n in outline.nodes if n.type == "html_block" and re.fullmatch(r"(?s)\s*<!--.*-->\s*", n.content)
        )
        for number in (*range(outline.skip), *(n for node in comments if node.map for n in range(*node.map))):
            sizes[number] = 0
        for number in range(len(lines)):  # the client trims what is left
            if sizes[number] and lines[number].strip():
                break
            sizes[number] = 0
    return sizes


def _fitting(sizes: Sequence[int], limit: Limit) -> int:
    used = zip(accumulate(sizes), accumulate(map(bool, sizes)), strict=True)
    return sum(size <= limit.characters + 1 and number <= (limit.lines or number) for size, number in used)


def continuation(folder: Path, file: str) -> str:
    """A free name for what does not fit into `file`."""
    return next(name for n in count(2) if not os.path.lexists(folder / (name := f"{file[:-3]}-{n}.md")))
