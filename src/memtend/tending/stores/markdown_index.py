"""Checks MEMORY.md: what its agent never loads, and which links lead nowhere."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from urllib.parse import unquote

from memtend.tending.source import Notice
from memtend.tending.stores.markdown_limits import CLAUDE_CODE, CUT_BY_OPENCLAW, OPENCLAW, Limit, loaded, move_to_fit
from memtend.tending.stores.text_files import BOM, split_lines, unified_diff

INDEX = "MEMORY.md"
_LINK = re.compile(r"\[[^\]\n]*\]\(<?([^)>#\n]+\.md)(?:#[^)\n]*)?>?\)", re.I)


def link_target(text: str) -> str | None:
    """The Markdown file that `text` starts with a link to."""
    found = _LINK.match(text.lstrip("*_"))
    return found[1] if found else None


def surely_loaded(file: str, lines: Sequence[str]) -> int:
    """How many of its lines are within the limits of every client."""
    name = posixpath.basename(file).casefold()
    limits = [OPENCLAW] * (name in CUT_BY_OPENCLAW) + [CLAUDE_CODE] * (name == INDEX.casefold())
    return min((loaded(lines, limit) for limit in limits), default=len(lines))


def index_notices(texts: Mapping[str, str], present: Collection[str]) -> Iterator[Notice]:
    """`texts` are the files that were read, and `present` all that are in the folder."""
    index = next((file for file in texts if file.casefold() == INDEX.casefold()), None)
    if index is None:
        return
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


def overflow_notice(file: str, text: str, limit: Limit, second: str) -> Iterator[Notice]:
    """`second` is a free name for the file that takes the rest."""
    ended = split_lines(text.removeprefix(BOM))
    lines, ending = [line for line, _ in ended], next((end for _, end in ended if end), "\n")
    seen = loaded(lines, limit)
    if unseen := [f"{file}:{n}: {line.strip()}" for n, line in enumerate(lines, 1) if n > seen and line.strip()]:
        moved, pointer = move_to_fit(lines, limit, posixpath.basename(second))
        new = dict.fromkeys(moved, "") | dict.fromkeys(moved[-1:], "".join(line + ending for line in pointer))
        kept = BOM * text.startswith(BOM) + "".join(
            new.get(n, line + (end or "")) for n, (line, end) in enumerate(ended)
        )
        rest = "".join(lines[n] + ending for n in moved)
        diff = unified_diff(file, text, kept) + unified_diff(second, None, rest) if moved else ""
        message = f"{file} is past {limit}: the agent never sees {len(unseen):,} of its lines"
        yield Notice("index_overflow", message, tuple(unseen), diff)
