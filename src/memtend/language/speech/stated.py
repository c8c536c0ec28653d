"""One thing that a message states."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

LIKES, DISLIKES, GOAL = "likes", "dislikes", "goal"


@dataclass(frozen=True, slots=True)
class Claim:
    """The speaker has, or does not have, this value for a known attribute."""

    attribute: str
    value: str
    wording: str
    """What follows the speaker's name in a note: " lives in Porto". Empty where their own sentence is kept."""
    many: bool = False
    """Other values of the attribute can hold beside this one."""
    denied: bool = False
    only_retracts: bool = False
    """It is worth a note only if it ends one: "I do not live in Porto"."""
    changed: bool = False
    """The speaker says that it was otherwise before."""
    tentative: bool = False
    """It need not replace the earlier value: "I am a photographer" may be a hobby."""


@dataclass(frozen=True, slots=True)
class Stated:
    text: str
    quote: str
    """An exact part of the message."""
    kind: Literal["semantic", "episodic"] = "semantic"
    claim: Claim | None = None
    at: datetime | None = None
    """When it happened, or else when it was said."""
    feedback: bool = False
    """It is a complaint about the agent's answers."""
