"""A fix that was planned with a model's help, as plain data: any process can find its place again and make it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from memtend.language import secrets
from memtend.records.index import digest
from memtend.records.note import FIX
from memtend.tending.source import Fix, Record
from memtend.tending.stores.layout import mark

PLANNED = f"{FIX}planned-"
"""Starts the id of such a fix."""
_SHOWN = 300  # characters


@dataclass(frozen=True)
class Planned:
    kind: str
    file: str
    action: Literal["lines", "fit", "observations", "merge_copy", "merge"]
    """Replace lines; move what is past a load limit; remove observations; merge entities of one name, or of two."""
    where: tuple[str, ...] = ()
    """For lines, the first one's mark, how many such stand before it, their number and their digest. Otherwise keys."""
    new: tuple[str, ...] = ()
    archive: str = ""
    """The file that the lines move to."""
    needs: tuple[tuple[str, str], ...] = ()
    """The file and the mark or id of each line that has to be there still."""

    @cached_property
    def id(self) -> str:
        return PLANNED + digest(self.kind, self.file, self.action, self.where, self.new)[:16]

    @cached_property
    def merged(self) -> frozenset[tuple[str, str]]:
        """The lines that it writes for several copies, as other fixes' `needs` name them."""
        lines = self.new if self.kind == "duplicate" and not self.archive else ()
        return frozenset((self.file, mark(line)) for line in lines if line.strip())

    @property
    def turn(self) -> int:
        """What moves things comes after what rests on them, and what takes a file as it finds it comes last."""
        return {"merge_copy": 2, "merge": 3, "fit": 4}.get(self.action, int(bool(self.archive)))

    def record(self, text: str, memory_id: str, **original: object) -> Record:
        shown = secrets.masked(text).strip()
        return Record(
            self.id,
            shown if len(shown) <= _SHOWN else shown[: _SHOWN - 1] + "…",
            memory_id,
            original={"file": self.file, **original},
            category=self.id,
            pinned=True,
            fix=Fix(self.kind, ""),
        )
