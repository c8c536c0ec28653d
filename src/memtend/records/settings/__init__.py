"""The settings saved with an agent."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError

from memtend.errors import InputError
from memtend.records.note import TOOL_OUTPUT, Kind
from memtend.records.plain import explain, unknown
from memtend.records.settings.base import Days, Limit, ModelName, Share, Strict
from memtend.records.settings.checks import CheckTuning
from memtend.records.settings.evidence import EvidenceTuning
from memtend.records.settings.models import ModelSettings, ModelTuning
from memtend.records.settings.schedule import ScheduleSettings, ScheduleTuning
from memtend.records.settings.skills import SkillTuning
from memtend.records.settings.speech import SpeechTuning


class Policy(Strict):
    """The settings that may differ by kind and category. None turns a rule off."""

    auto_apply: bool = True
    merge_similarity: Share = 0.92
    merge_confidence: Share = 0.97
    supersede_confidence: Share = 0.95
    propose_confidence: Share = 0.4
    decay_after_days: Days | None = 90
    decay_half_life_days: Annotated[float, Field(ge=0.01, le=36_500)] = 7
    decay_below_importance: Share = 0.6
    faded_weight: Annotated[float, Field(ge=0.0001, le=1)] = 0.05
    delete_faded_after_days: Days | None = 60
    delete_after_days: Days | None = None
    passing_state_days: Days | None = 7
    suppress_fragments: bool = True
    purge_after_days: Days = 30


_BY_KIND: Mapping[str, Mapping[str, Any]] = {
    "semantic": {"decay_after_days": 730, "decay_half_life_days": 730},
    # A bare command can be a whole how-to.
    "procedural": {"decay_after_days": None, "suppress_fragments": False, "passing_state_days": None},
}
_BY_CATEGORY: Mapping[str, Mapping[str, Any]] = {
    TOOL_OUTPUT: {"delete_after_days": 30, "suppress_fragments": False, "passing_state_days": None}
}


class Consolidation(CheckTuning, ScheduleTuning, ModelTuning, SkillTuning, EvidenceTuning, SpeechTuning, Policy):
    refine_compact: bool = True
    refine_drop_suppressed_vectors: bool = False
    tie_minutes: Annotated[float, Field(ge=0, le=525_600)] = 60
    max_changes: Limit = 20_000
    max_judge_passes: Annotated[int, Field(ge=2)] = 5_000
    max_vectors: Limit = 200
    attribute_history: Limit = 20
    undo_days: Days = 90
    retired_vector_days: Days | None = 90
    per_kind: dict[Kind, Policy] = Field(default={})
    per_category: dict[str, Policy] = Field(default={})

    def as_dict(self) -> dict[str, Any]:
        """Every setting, and of the overrides those that were set."""
        overrides = {"per_kind", "per_category"}
        return self.model_dump(exclude=overrides) | self.model_dump(include=overrides, exclude_unset=True)

    def policy(self, kind: Kind, category: str | None) -> Policy:
        """The most specific value wins: the category's, then the kind's, then the general one."""
        values = {name: getattr(self, name) for name in Policy.model_fields}
        values |= _BY_KIND.get(kind, {})
        values |= _BY_CATEGORY.get(category or "", {})
        for override in (self.per_kind.get(kind), self.per_category.get(category or "")):
            values |= override.model_dump(exclude_unset=True) if override else {}
        return Policy.model_construct(**values)


class Settings(ModelSettings, ScheduleSettings):
    embedder: ModelName | None = "Xenova/all-MiniLM-L6-v2"
    judge: ModelName | None = "cross-encoder/nli-deberta-v3-xsmall"
    memory_consolidation: Consolidation = Consolidation()

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            place = error.errors()[0]["loc"]
            if len(place) == 1 and place[0] in Consolidation.model_fields:
                raise unknown("setting", place[0], [f"memory_consolidation.{place[0]}"]) from None
            if len(place) == 2 and place[1] in cls.model_fields:
                raise InputError(f"the setting {place[1]!r} belongs outside memory_consolidation") from None
            level = cls if len(place) == 1 else Consolidation if len(place) == 2 else Policy
            raise explain(error, level.model_fields, "setting") from None

    def chosen(self) -> dict[str, Any]:
        """Only what the user set, so that the rest follows each release's defaults."""
        return self.model_dump(exclude_unset=True)

    def updated(self, changes: Mapping[str, Any]) -> Self:
        return self.read(_overlay(self.chosen(), changes))

    def without(self, keys: Iterable[str]) -> Self:
        values = self.chosen()
        for *parents, last in map(setting_path, keys):
            reduce(lambda branch, part: branch.get(part, {}), parents, values).pop(last, None)
        return self.read(values)

    def flat(self) -> dict[str, Any]:
        """Every setting under the key that `memtend config` takes, the built-in overrides included."""
        inner = self.memory_consolidation
        values = self.model_dump(exclude={"memory_consolidation"})
        values |= inner.model_dump(exclude={"per_kind", "per_category"})
        for group, built_in in (("per_kind", _BY_KIND), ("per_category", _BY_CATEGORY)):
            chosen = {name: p.model_dump(exclude_unset=True) for name, p in getattr(inner, group).items()}
            for name, policy in _overlay(built_in, chosen).items():
                values |= {f"{group}.{name}.{key}": value for key, value in policy.items()}
        return values


def setting_path(key: str) -> list[str]:
    """Where a key of `Settings.flat` lives in the nested settings."""
    key = key.removeprefix("memory_consolidation.")
    group, _, rest = key.partition(".")
    if group in ("per_kind", "per_category"):
        name, _, last = rest.rpartition(".")
        if not name:
            raise InputError(f"write this setting as {group}.NAME.KEY")
        if last not in Policy.model_fields:
            raise unknown("setting", last, Policy.model_fields)
        return ["memory_consolidation", group, name, last]
    known = Settings().flat()
    if key not in known:
        raise unknown("setting", key, known)
    return [key] if key in Settings.model_fields else ["memory_consolidation", key]


def _overlay(base: Mapping[str, Any], top: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in top.items():
        both = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _overlay(base[key], value) if both else value
    return merged
