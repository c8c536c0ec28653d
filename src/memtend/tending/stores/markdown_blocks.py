"""Finds the bullets and paragraphs of a Markdown file, and what each stands under."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from memtend.tending.stores.markdown_front import frontmatter
from memtend.tending.stores.markdown_unread import unread

_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
LISTS = ("bullet_list", "ordered_list")
MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s*")
_TYPED_BULLET = re.compile(r"^(\s*)[•◦▪‣–]\s")
_LEADS_IN = re.compile(r":[*_]*\s*$")
_EXPLAINS = re.compile(r"[*_]*(?:why|how to apply|reason|because|example)[*_]*:", re.I)
_HOLDS_NO_NOTES = ("fence", "html_block", "table", "blockquote")
_SEPARATOR = re.compile(r"(?:[§¶%@^;/\\•·…※⁂—–\u2500-\u27bf\x1c-\x1f]\s*)+|(?:\+{2,}|\.{3,}|:{3,}|\|{3,})\s*")
_BANNER = re.compile(r"(?![-= ]*$)[-=%§─━═]{2}.*[-=%§─━═]{2}\s*")


@dataclass(frozen=True, slots=True)
class Block:
    text: str
    start: int
    end: int
    """The lines that go with it, counted from 0."""
    headings: tuple[str, ...]
    lead_in: str = ""
    """The sentence or bullet that its list hangs from."""
    numbered: bool = False
    fixed: bool = False
    """It makes no sense without its neighbours, or they without it."""
    explained: bool = False

    @property
    def is_statement(self) -> bool:
        """A lead-in, or an agent's "Why:" and "How to apply:", was never said in a conversation."""
        return not (self.fixed or _EXPLAINS.search(self.text))


class Outline:
    """A file's lines, parsed. Line numbers count from 0."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.front, self.skip, closed = frontmatter(lines)
        self._lines = [""] * self.skip + [_as_markdown(line) for line in lines[self.skip :]]
        tokens = _PARSER.parse("\n".join(self._lines))
        self.nodes = SyntaxTreeNode(tokens).children
        self.unread = [(0, "the frontmatter is never closed")] * (not closed) + list(unread(tokens, self._lines))
        rules = (node.map[0] for node in self.nodes if node.type == "hr" and node.map)
        self.separators = [n for n in rules if _SEPARATOR.fullmatch(lines[n])]
        """The lines, such as "§", that part entries."""
        self.closed = [range(*node.map) for node in self.nodes if node.type in _HOLDS_NO_NOTES and node.map]
        """The lines of each block that a note must not be put into."""

    def blocks(self) -> Iterator[Block]:
        """Code, tables, quotations and comments hold no notes, unless they are inside a bullet."""
        return _blocks(self.nodes, self._lines)

    def headings_at(self, number: int) -> list[str]:
        """Those that a line stands under, as Markdown."""
        above: dict[int, str] = {}
        for node in (node for node in self.nodes if node.type == "heading" and node.map and node.map[0] <= number):
            level = int(node.tag[1])
            above = {n: title for n, title in above.items() if n < level}
            if node.map and node.map[0] < number:
                above[level] = f"{'#' * level} {words_of(node)}"
        return list(above.values())


def _as_markdown(line: str) -> str:
    return "***" if _SEPARATOR.fullmatch(line) or _BANNER.fullmatch(line) else _TYPED_BULLET.sub(r"\1- ", line)


def _blocks(nodes: Sequence[SyntaxTreeNode], lines: Sequence[str]) -> Iterator[Block]:
    headings: dict[int, str] = {}
    for place, node in enumerate(nodes):
        under = tuple(headings.values())
        before, after = nodes[place - 1] if place else None, nodes[place + 1] if place + 1 < len(nodes) else None
        if node.type == "heading":
            level = int(node.tag[1])
            headings = {n: title for n, title in headings.items() if n < level} | {level: words_of(node)}
        elif node.type in LISTS:
            yield from _items(node, lines, under, words_of(before) if before and introduces(before, node) else "")
        elif node.type == "paragraph" and any(map(str.isalnum, words_of(node))):
            text = words_of(node)
            fixed = bool(_EXPLAINS.match(text) or (after and introduces(node, after)))
            fixed |= bool(before and introduces(before, node))
            explained = bool(after and after.type == "paragraph" and _EXPLAINS.match(words_of(after)))
            yield Block(text, *span(node, lines), under, fixed=fixed, explained=explained)


def introduces(node: SyntaxTreeNode, following: SyntaxTreeNode) -> bool:
    if node.type != "paragraph" or following.type in ("heading", "hr"):
        return False
    text = words_of(node)
    title = following.type in LISTS and (len(text.split()) <= 4 and not text.endswith("."))
    return bool(_LEADS_IN.search(text)) or title or following.type in ("fence", "code_block", "table")


def _items(node: SyntaxTreeNode, lines: Sequence[str], headings: tuple[str, ...], lead_in: str) -> Iterator[Block]:
    for item in node.children:
        start, end = span(item, lines)
        sublists = [child for child in item.children if child.type in LISTS]
        own = lines[start : sublists[0].map[0] if sublists and sublists[0].map else end]
        text = MARKER.sub("", " ".join(" ".join(own).split()), count=1)
        block = Block(text, start, end, headings, lead_in, numbered=node.type == "ordered_list")
        if text and [child.type for child in item.children] != ["hr"]:  # "- ***" sets entries apart
            yield replace(block, end=start + len(own), fixed=True) if sublists else block
        for sublist in sublists if own else ():
            yield from _items(sublist, lines, headings, f"{lead_in} {text}".strip())


def words_of(node: SyntaxTreeNode) -> str:
    return " ".join(node.children[0].content.split())


def span(node: SyntaxTreeNode, lines: Sequence[str]) -> tuple[int, int]:
    """Blank lines after it go with it only if one stands before it, so that its neighbours never run together."""
    start, end = node.map or (0, 0)
    while end > start + 1 and not lines[end - 1].strip():
        end -= 1
    if start == 0 or not lines[start - 1].strip():
        while end < len(lines) and not lines[end].strip():
            end += 1
    return start, end
