"""What `relate` takes and gives."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

from memtend.models.relation_model import Odds
from memtend.records.note import Note
from memtend.records.reach import REACH, UNDER


class Said(NamedTuple):
    text: str
    under: str = ""
    """The heading, lead-in or entity that it stands under."""
    ordered: bool = False
    """True if the order of its sentences is part of what it says."""
    mirrored: bool = False
    """True for a document's line, or any other record of another store."""

    @classmethod
    def of(cls, note: Note) -> Self:
        return cls(
            note.text, note.data.get(UNDER, ""), note.kind != "semantic", REACH in note.data or UNDER in note.data
        )

    @property
    def for_judge(self) -> str:
        return " ".join((f"{self.under} :: {self.text}" if self.under else self.text).split())


@dataclass(frozen=True)
class Cover:
    """One note says all that the other says."""

    certain: bool
    evidence: str
    for_a_person: bool = False
    """Code has its doubts, which no model's opinion can lift."""
    lead: float = 0
    """How much surer this is than the other way round, where that is plain."""


@dataclass(frozen=True)
class Ending:
    """The newer note puts an end to the older."""

    certain: bool
    reason: str
    evidence: str = ""
    rest: str = ""
    """What the older note says that still holds."""
    order: Literal["as given", "turned"] | None = None
    """Which of the two is the later, if their words alone tell."""
    share: float = 1
    """The judge's probability, where it gave one."""

    def doubted(self, why: str) -> Self:
        return replace(self, certain=False, reason=f"{self.reason}, but {why}") if self.certain else self


@dataclass(frozen=True)
class Relation:
    """With nothing set, both hold."""

    covers: Cover | None = None
    """The newer says all that the older says."""
    covered: Cover | None = None
    """The older says all that the newer says."""
    ends: Ending | None = None
    odds: Odds | None = field(default=None, compare=False)
    """What the trained judge said of the two, before code had its word."""


BOTH_HOLD = Relation()
