"""The judge's second trained question: whether a statement is its writer's own word, given the talk around it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

WEIGHTS = Path(__file__).with_name("own_word_weights.safetensors")  # made by training/speech/own_word.py
TURNS_BEFORE = 4
_OF_THE_USER, _OF_THE_ASSISTANT, _OF_THE_MESSAGE = 140, 80, 240  # characters

Said = tuple[str, str]
"""A turn's role and text."""


@runtime_checkable
class OwnWordJudge(Protocol):
    def doubt(self, passages: list[str]) -> Sequence[float] | None:
        """For each `passage`, the odds that its statement is not the user's word. None if it is not trained to say."""


def passage(turns: Sequence[Said], turn: int, start: int, end: int) -> str:
    """The talk as the network reads it, with the statement at `start:end` of `turns[turn]` marked."""
    text = turns[turn][1]
    before, statement, after = (_short(part, _OF_THE_MESSAGE) for part in (text[:start], text[start:end], text[end:]))
    lines = [
        f"Me: {_short(t, _OF_THE_USER)}" if r == "user" else f"AI: {_short(t, _OF_THE_ASSISTANT)}" for r, t in turns
    ]
    lines[turn] = f"Me: {before} [ {statement} ] {after}"
    return " ".join(lines[max(turn - TURNS_BEFORE, 0) :])


def _short(text: str, most: int) -> str:
    """Its two ends, where people say what a text is. The tokenizer would drop line breaks."""
    text = text if len(text) <= most else f"{text[: most // 2]} ... {text[-most // 2 :]}"
    return re.sub(r"\n+", " / ", text).replace("[", "(").replace("]", ")").strip()
