"""Turns the `embedder` and `judge` arguments and settings into models."""

import os
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, lru_cache
from typing import TypeAlias

from memtend.errors import InputError
from memtend.models.background import Background
from memtend.models.embedder import Embedder, OnnxEmbedder
from memtend.models.judge import Judge, OnnxJudge
from memtend.models.providers import ModelChoice
from memtend.models.relation_model import RelationJudge
from memtend.records.settings import Settings


class Saved(Enum):
    """The default of an argument that falls back on the agent's saved setting."""

    SETTING = "saved setting"


EmbedderChoice = Embedder | str | os.PathLike[str] | Saved | None
JudgeChoice = Judge | str | os.PathLike[str] | Saved | None
BackgroundChoice: TypeAlias = "ModelChoice | Saved | None"

# Agents in one process share a loaded model.
_embedder_at = lru_cache(maxsize=2)(OnnxEmbedder)
_judge_at = lru_cache(maxsize=2)(OnnxJudge)


@dataclass(frozen=True)
class Models:
    embedder: Embedder | None
    judge: Judge | None
    background: Background | None = None
    strong: Background | None = None

    @cached_property
    def relating(self) -> RelationJudge | None:
        """The judge, if it is trained to say how two notes are related."""
        return self.judge if isinstance(self.judge, RelationJudge) and self.judge.relation_name else None


def choose_models(
    settings: Settings, embedder: EmbedderChoice, judge: JudgeChoice, background: BackgroundChoice = Saved.SETTING
) -> Models:
    background = settings.background_model if isinstance(background, Saved) else background
    embedder = settings.embedder if isinstance(embedder, Saved) else embedder
    judge = settings.judge if isinstance(judge, Saved) else judge
    return Models(
        _embedder_at(os.fspath(embedder)) if isinstance(embedder, str | os.PathLike) else embedder,
        _judge_at(os.fspath(judge)) if isinstance(judge, str | os.PathLike) else judge,
        None if background is None else Background(background),
        None if background is None or settings.strong_model is None else Background(settings.strong_model),
    )


def check_choice(role: str, choice: object, *members: str) -> None:
    if choice is None or isinstance(choice, str | os.PathLike | Saved):
        return
    if not set(members) <= set(dir(choice)):
        raise InputError(f"{role} must be a model's name or folder, None, or an object with {', '.join(members)}")
