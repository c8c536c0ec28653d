"""One thing that a message states."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

LIKES, DISLIKES, GOAL = "likes", "dislikes", "goal"


@dataclass(frozen=True, slots=True)
class Avowal:
    """The speaker has, or does not have, this value for a known attribute."""

    attribute: str
    value: str
    wording: str
    """What follows the speaker's name in a note: " lives in Porto". Empty where their own words are kept."""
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
    claim: Avowal | None = None
    at: datetime | None = None
    """When it happened, or else when it was said."""
    feedback: bool = False
    """It is a complaint about the agent's answers."""
    changes: bool = False
    """It may well tell of a change."""
    wary: bool = False
    """It may not be the writer's own word, so it replaces nothing unasked."""
    until: datetime | None = None
    """For a plan: when its date is over."""


def new_values_first(facts: list[Stated]) -> list[Stated]:
    """In "I no longer live in Lisbon, I live in Porto", the new home is all there is to keep."""
    given = {fact.claim.attribute for fact in facts if fact.claim and not (fact.claim.denied or fact.claim.many)}
    kept, moot = [], []
    for fact in facts:
        if fact.claim and fact.claim.denied and (fact.claim.attribute in given or fact.claim.only_retracts):
            moot.append(replace(fact, claim=replace(fact.claim, only_retracts=True)))
        else:
            kept.append(fact)
    return [*kept, *moot]
