"""Offers to mask the credentials in Markdown files: in code, tables and frontmatter too."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import accumulate

from memtend.language import secrets
from memtend.tending.stores.line_edits import LineEdit
from memtend.tending.stores.markdown_page import Page
from memtend.tending.withholding import reason_for

_DISTINCTIVE = re.compile(r"(?=.*\d)(?=.*[^\W\d])\S{8,}")  # so that it is the same credential wherever it stands


def masks(pages: Mapping[str, Page]) -> Iterator[LineEdit]:
    texts = {file: "\n".join(page.lines) for file, page in pages.items()}
    found = {file: secrets.find(text) for file, text in texts.items()}
    kinds = {texts[file][one.start : one.end]: one.kind for file, own in found.items() for one in own}
    repeated = sorted(filter(_DISTINCTIVE.fullmatch, kinds), key=len, reverse=True)
    bare = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, repeated)) or '(?!)'})(?!\w)")
    for file, text in texts.items():
        again = (secrets.Secret(*match.span(), kinds[match[0]]) for match in bare.finditer(text))
        yield from _edits(file, pages[file].lines, text, sorted({*found[file], *again}))


def _edits(file: str, lines: list[str], text: str, found: list[secrets.Secret]) -> Iterator[LineEdit]:
    """One for each line, or run of lines that a credential spans."""
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    runs: list[tuple[range, list[secrets.Secret]]] = []
    for secret in found:
        first, stop = bisect_right(starts, secret.start) - 1, bisect_right(starts, secret.end - 1)
        if runs and first < runs[-1][0].stop:
            run, held = runs.pop()
            runs.append((range(run.start, max(stop, run.stop)), [*held, secret]))
        else:
            runs.append((range(first, stop), [secret]))
    for run, held in runs:
        new, done = "", starts[run.start]
        for secret in held:
            new += text[done : secret.start] + secrets.MASK * (secret.start >= done)
            done = max(done, secret.end)
        new += text[done : starts[run.stop] - 1]
        yield LineEdit(
            file, run, tuple(new.split("\n")), "secret", reason_for(held[0].kind), "a mask replaces only the value"
        )
