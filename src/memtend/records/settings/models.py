"""Settings of the language models and the persona."""

from typing import Annotated

from pydantic import Field

from memtend.records.settings.base import Count, Limit, ModelName, Strict


class ModelTuning(Strict):
    max_model_calls: Count = 20
    max_model_calls_per_day: Count = 1_000
    max_tokens_per_cycle: Count = 200_000
    max_tokens_per_day: Count = 1_000_000
    max_answer_tokens: Limit = 1_000
    model_timeout_seconds: Annotated[float, Field(gt=0, le=3_600)] = 60


class ModelSettings(Strict):
    model: ModelName | None = None
    background_model: ModelName | None = None
    strong_model: ModelName | None = None
