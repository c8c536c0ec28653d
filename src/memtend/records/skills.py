"""A skill: a workflow that the agent's runs keep repeating."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from pydantic import TypeAdapter

from memtend.records.index import digest
from memtend.records.note import Note
from memtend.records.plain import to_plain

SkillStatus = Literal["shadow", "active", "deprecated"]

ADD_SKILL = "add_skill"
ACTIVATE_SKILL = "activate_skill"
DEPRECATE_SKILL = "deprecate_skill"
REWORD_SKILL = "reword_skill"
FLAG_SKILL = "flag_skill"


def skill_id(tools: Sequence[str]) -> str:
    return f"skill-{digest('skill', *tools)[:12]}"


@dataclass(frozen=True, slots=True)
class Skill:
    id: str
    name: str
    when: str
    tools: tuple[str, ...]
    steps: tuple[str, ...]
    pitfalls: tuple[str, ...] = ()
    status: SkillStatus = "shadow"
    cues: Mapping[str, float] = field(default_factory=dict)
    """The words that mark a request for it, with their weights."""
    runs: int = 0
    """The runs it was learned from, of which `successes` went well."""
    successes: int = 0
    evidence: tuple[tuple[str, int], ...] = ()
    """A trace and a message for each of the latest of those."""
    missing: tuple[str, ...] = ()
    """The tools whose loss deprecated it."""

    @property
    def skill_id(self) -> str:
        return self.id

    @property
    def body(self) -> str:
        steps = "\n".join(f"{number}. {step}" for number, step in enumerate(self.steps, 1))
        pitfalls = "\n".join(f"- {pitfall}" for pitfall in self.pitfalls)
        return f"{self.when}\n\nSteps:\n{steps}" + (f"\n\nPitfalls:\n{pitfalls}" if pitfalls else "")

    @property
    def text(self) -> str:
        """As it goes into a prompt."""
        return f"Skill: {self.name}\n{self.body}"

    def to_data(self) -> dict[str, Any]:
        return dict(to_plain(self))

    def to_dict(self) -> dict[str, Any]:
        return self.to_data() | {"text": self.text}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        skill: Self = _SKILL.validate_python(values)
        return skill


_SKILL: TypeAdapter[Any] = TypeAdapter(Skill)


@dataclass(frozen=True, slots=True)
class Tally:
    count: int
    out_of: int

    @property
    def share(self) -> float:
        return self.count / self.out_of if self.out_of else 0.0

    def __str__(self) -> str:
        return f"{self.count} of {self.out_of}"


@dataclass(frozen=True, slots=True)
class TrackRecord:
    """Of the conversations whose request a skill matched."""

    followed_in_shadow: Tally
    followed: Tally
    succeeded_with: Tally
    succeeded_without: Tally
    """Those from which the holdout withheld it."""

    def to_dict(self) -> dict[str, Any]:
        return dict(to_plain(self))


def skill_of(note: Note) -> Skill:
    skill = Skill.from_dict(note.data)
    return skill if note.status == "live" else replace(skill, status="deprecated")


def skills_among(records: Iterable[Note]) -> list[Skill]:
    """By name. A skill whose adding was undone is not among them."""
    found = [skill_of(note) for note in records if note.form == "skill" and note.status != "archived"]
    return sorted(found, key=lambda skill: skill.name)


def active_skills(records: Iterable[Note]) -> list[Skill]:
    return [skill for skill in skills_among(records) if skill.status == "active"]
