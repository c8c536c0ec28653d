"""Settings of the language models and the persona."""

from typing import Annotated

from pydantic import AfterValidator, Field

from memtend.records.model_names import check_model_name
from memtend.records.persona import Persona
from memtend.records.settings.base import Count, Limit, Strict

_Seconds = Annotated[float, Field(gt=0, le=3_600)]
_Minutes = Annotated[float, Field(ge=0, le=525_600)]
_LanguageModel = Annotated[str, AfterValidator(check_model_name)]


class ModelTuning(Strict):
    max_model_calls: Count = 20
    max_model_calls_per_day: Count = 1_000
    max_tokens_per_cycle: Count = 200_000
    max_tokens_per_day: Count = 1_000_000
    max_answer_tokens: Limit = 1_000
    model_timeout_seconds: _Seconds = 60
    max_model_failures: Limit = 3
    model_backoff_minutes: _Minutes = 5
    max_model_backoff_minutes: _Minutes = 360
    merge_model_exam: bool = True
    model_proposals: bool = True
    goal_conversations: Limit = 3
    goal_window: Annotated[int, Field(ge=1, le=10_000)] = 200
    rule_conversations: Limit = 2


class ModelSettings(Strict):
    model: _LanguageModel | None = None
    background_model: _LanguageModel | None = None
    strong_model: _LanguageModel | None = None
    persona: Persona | None = None
    run_recall: Annotated[int, Field(ge=0, le=100)] = 8
    run_max_requests: Limit = 20
    run_timeout_seconds: _Seconds = 120
