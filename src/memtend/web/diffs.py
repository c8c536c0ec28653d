"""A file's change as rows: the lines that go and come, with their numbers and a little of what is around them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from memtend.tending.previews import FileChange
from memtend.web.marking import Span, differences

_AROUND = 2  # lines
_MOST_UNCHANGED = 240  # characters on end; a graph's file has a whole entity on each line


@dataclass(frozen=True)
class Row:
    tone: Literal["old", "new", "same"]
    number: int | None
    """In the file as it stands."""
    spans: list[Span]


@dataclass(frozen=True)
class Diff:
    file: str
    is_new: bool
    hunks: list[list[Row]]

    def count(self, tone: str) -> int:
        return sum(row.tone == tone for hunk in self.hunks for row in hunk)


def diff_of(change: FileChange) -> Diff:
    old, new = change.before or [], change.after
    hunks = [
        [row for step, a, b, c, d in steps for row in _rows(old[a:b], new[c:d], a + 1, same=step == "equal")]
        for steps in SequenceMatcher(None, old, new).get_grouped_opcodes(_AROUND)
    ]
    return Diff(change.file, change.before is None, hunks)


def _rows(old: Sequence[str], new: Sequence[str], first: int, *, same: bool) -> Iterator[Row]:
    if same:
        yield from (Row("same", number, [(_short(line), False)]) for number, line in enumerate(old, first))
        return
    gone, come = ([[(line, False)] for line in lines] for lines in (old, new))
    for place, pair in enumerate(zip(old, new, strict=True) if len(old) == len(new) else ()):
        gone[place], come[place] = (
            [(text if differs else _short(text), differs) for text, differs in spans] for spans in differences(*pair)
        )
    yield from (Row("old", number, spans) for number, spans in enumerate(gone, first))
    yield from (Row("new", None, spans) for spans in come)


def _short(text: str) -> str:
    half = _MOST_UNCHANGED // 2
    return text if len(text) <= _MOST_UNCHANGED else f"{text[:half]} … {text[-half:]}"
