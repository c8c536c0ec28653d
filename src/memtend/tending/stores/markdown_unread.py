"""Finds where a slip in a Markdown file keeps its text from being read."""

import re
from collections.abc import Iterator, Sequence

from markdown_it.token import Token

_DEEPEST = 19  # markdown-it stops reading below this level
_RAW_HTML = re.compile(r"\s*<(?:(!--)|(pre|script|style|textarea)\b)", re.I)
_BULLET = re.compile(r"^\s*(?:[-*+]|\d+[.)]) +\w", re.M)


def unread(tokens: Sequence[Token], lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Each line, counted from 0, at which something starts to hide text, and what that is."""
    for token in tokens:
        if not token.map:
            continue
        start, end = token.map
        if token.type == "fence" and (token.level == 0 or end >= len(lines)):
            closed = end - start > 1 and re.fullmatch(rf"[\s>]*{token.markup}+\s*", lines[end - 1])
            if token.content.strip() and not closed:
                yield start, "a code fence is never closed"
            elif re.search(rf"(?m)^ {{0,3}}{token.markup}+[\w+-]+\s*$", token.content):
                yield start, "a code fence is not closed before the next one opens"
        elif token.type == "html_block" and (problem := _hiding(token.content)):
            yield start, problem
        elif token.level >= _DEEPEST and token.type == "list_item_open":
            yield start, "a list is nested too deeply"


def _hiding(html: str) -> str | None:
    if not (raw := _RAW_HTML.match(html)):
        return "no blank line parts a list from the HTML tag above it" if _BULLET.search(html) else None
    if raw[1]:
        inside, closed, _ = html[raw.end() :].partition("-->")
        return "a comment is never closed" if not closed or "<!--" in inside else None
    return None if f"</{raw[2].lower()}>" in html.lower() else f"<{raw[2]}> is never closed"
