"""What the rules conclude about two notes, and what the judge still has to confirm."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from memtend.models.judge import Verdict


class Check(NamedTuple):
    """A question for the judge. It is only asked when the words leave something open that it can answer."""

    premise: str
    hypothesis: str
    expects: Literal["contradiction", "entailment", "no entailment"]
    least: float


@dataclass(frozen=True)
class Update:
    certain: bool
    reason: str
    evidence: str = ""
    checks: tuple[Check, ...] = ()
    rival_names: bool = False
    """The values are names or words, which may be one place or thing after all, like Paris and France."""
    partial: bool = False
    """The older note also says something that still holds."""
    unplaced: bool = False
    """One of the two claims stands under a heading, or after a subject, that the other lacks."""
    places: tuple[tuple[int, int], ...] = ((0, 0),)
    """Among the claims of the two notes: each that is ended, and the one that ends it."""

    def doubted(self, why: str) -> "Update":
        return replace(self, certain=False, reason=f"{self.reason}, but {why}") if self.certain else self

    def after(self, verdict: Verdict) -> "Update | None":
        """The update as the judge's answer to its first check leaves it."""
        answered = replace(self, checks=self.checks[1:])
        least = self.checks[0].least
        match self.checks[0].expects:
            case "entailment":
                return (
                    replace(answered, evidence=self.evidence or f"judge {verdict.entails:.2f}")
                    if verdict.entails >= least
                    else None
                )
            case "no entailment" if verdict.entails >= least:
                return replace(self, checks=()).doubted("the two values may be of different sorts")
            case "contradiction" if verdict.contradicts < least:
                return None if verdict.entails >= least else answered.doubted("the judge sees no contradiction")
        return answered

    def unjudged(self) -> "Update | None":
        """The update when the judge is off: structure alone decides."""
        return None if any(check.expects == "entailment" for check in self.checks) else replace(self, checks=())
