"""Makes the tree of parts from a Markdown page or a graph."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from markdown_it.tree import SyntaxTreeNode

from memtend.tending.rot.parts import Part
from memtend.tending.stores.graph_forms import time_of
from memtend.tending.stores.markdown_blocks import LISTS, MARKER, introduces, span, words_of
from memtend.tending.stores.markdown_page import Page
from memtend.tending.stores.markdown_stamps import dates_in, first_date, unstamped
from memtend.tending.stores.mcp_file import Graph

_FIELD = re.compile(r"\W{0,4}\*\*[^*]+\*\*")
_OUTPUT = ("", "text", "txt", "log", "console", "output", "plaintext")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_")


def read_page(page: Page) -> Part:
    named = first_date(PurePosixPath(page.file).name)
    at = named or first_date(page.front.get("date", "")) or first_date(page.front.get("modified", ""))
    root = Part("file", page.file, 0, len(page.lines), at=at)
    open_sections: list[tuple[int, Part]] = [(0, root)]
    nodes = page.outline.nodes
    holder: Part | None = None
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        if node.type == "heading":
            level, start = int(node.tag[1]), span(node, page.lines)[0]
            while open_sections[-1][0] >= level:
                open_sections.pop()[1].end = start
            above = open_sections[-1][1]
            dated = next((mention.at for mention in dates_in(words_of(node), above.at)), None)
            section = Part("section", page.file, start, len(page.lines), words_of(node), dated)
            open_sections.append((level, above.add(section)))
            holder = None
            continue
        parent = holder or open_sections[-1][1]
        _add(parent, node, page.lines)
        if holder:
            holder.end = span(node, page.lines)[1]
        holder = parent.children[-1] if following and _leads_to(node, following) and not holder else None
        if holder:
            holder.shape = "group"
    by_line = {line: record for record in page.records.values() for line in page.spans.get(record.id, ())}
    for part in root.walk():
        part.record = by_line.get(part.start)
    return root


def _leads_to(node: SyntaxTreeNode, following: SyntaxTreeNode) -> bool:
    hangs_from_it = following.type in LISTS and node.map and following.map and node.map[1] == following.map[0]
    return node.type == "paragraph" and (introduces(node, following) or bool(hangs_from_it))


def _add(parent: Part, node: SyntaxTreeNode, lines: Sequence[str]) -> None:
    start, end = span(node, lines)
    if node.type in LISTS:
        for item in node.children:
            _add_item(parent, item, lines, numbered=node.type == "ordered_list")
    elif node.type in ("fence", "code_block"):
        parent.add(Part("code", parent.file, start, end, node.content, is_source=node.info.strip() not in _OUTPUT))
    elif node.type == "table":
        table = parent.add(Part("table", parent.file, start, end, lines[start]))
        for number in (n for n in range(start + 2, end) if lines[n].strip()):
            table.add(Part("row", parent.file, number, number + 1, lines[number].strip().strip("|")))
    elif node.type in ("paragraph", "blockquote"):
        # Lines such as "**Status:** …" that follow one another are separate statements.
        starts = [n for n in range(start, end) if n == start or _FIELD.match(lines[n])]
        for first, last in zip(starts, [*starts[1:], end], strict=True):
            parent.add(Part("paragraph", parent.file, first, last, *unstamped(_joined(lines[first:last]))))


def _add_item(parent: Part, item: SyntaxTreeNode, lines: Sequence[str], *, numbered: bool) -> None:
    start, end = span(item, lines)
    inner = [child for child in item.children if child.type in (*LISTS, "fence")]
    own = lines[start : inner[0].map[0] if inner and inner[0].map else end]
    text, at = unstamped(MARKER.sub("", _joined(own), count=1))
    part = parent.add(Part("item", parent.file, start, end, text, at, numbered=numbered))
    for child in item.children[item.children.index(inner[0]) :] if inner and own else ():
        _add(part, child, lines)


def _joined(lines: Sequence[str]) -> str:
    return " ".join(" ".join(lines).split())


def read_graph(file: str, graph: Graph) -> Part:
    root = Part("file", file, 0, 0)
    for entity in graph.entities:
        at = time_of(entity.value)
        part = root.add(Part("entity", file, entity.line - 1, entity.line, spaced(entity.name), at))
        for record in (graph.records[id] for id in entity.observations if id in graph.records):
            text, stamp = unstamped(record.text)
            part.add(Part("observation", file, part.start, part.end, text, stamp or record.at, record=record))
    return root


def spaced(name: str) -> str:
    """A name such as "DataService" or "data_service", as words."""
    return " ".join(_WORD_BREAK.sub(" ", name).split())
