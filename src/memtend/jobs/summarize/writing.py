"""Words a pattern: in its most typical episode's own words, or in a background model's if they pass the check."""

from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel, Field

from memtend.jobs.job import View
from memtend.jobs.summarize.clusters import Episodes
from memtend.jobs.summarize.patterns import Pattern
from memtend.language.patterns.episodes import is_high_impact, tells_how
from memtend.language.patterns.grounding import grounded
from memtend.language.support.wording import plain
from memtend.models.tasks import Task, numbered
from memtend.records.note import Kind, Note
from memtend.records.settings import Consolidation

_MAX_CLAIMS, _MAX_CLAIM_LENGTH = 3, 300


class SummaryClaim(BaseModel):
    text: str = Field(description="One plain sentence that each of its episodes bears out")
    episodes: list[int] = Field(description="The numbers of those episodes")
    quote: str = Field(description="Words copied exactly from one of them")


class Summary(BaseModel):
    kind: Literal["semantic", "procedural"] = Field(description="procedural for a how-to, else semantic")
    claims: list[SummaryClaim] = Field(description="Empty if there is no consistent pattern")


SUMMARIZE_TASK = Task(
    "summarize_episodes",
    "You are given episodes from an agent's memory. If most of them show one lasting preference, habit or lesson, "
    f"state it in at most {_MAX_CLAIMS} short claims, in the episodes' language. Add no reason, name or number of your "
    "own. Finding no consistent pattern is normal.",
    Summary,
)


@dataclass(frozen=True)
class Draft:
    text: str
    kind: Kind
    cited: list[Note]


class Writer:
    def __init__(self, view: View, episodes: Episodes, settings: Consolidation) -> None:
        self._view, self._episodes, self._least = view, episodes, settings.summary_min_episodes

    def write(self, pattern: Pattern) -> Draft | None:
        """None if there is no pattern, or if a model has failed and the work stays due."""
        related = list(filter(self._episodes.is_free, pattern.related))
        if self._view.models.background is None or len(related) < self._least:
            return self._extract(pattern)
        task = replace(SUMMARIZE_TASK, strong=any(is_high_impact(note.text) for note in related))
        self._episodes.settle(related)
        answer = self._view.ask(task, numbered("Episodes, oldest first", (note.text for note in related)))
        if answer is None:
            return None
        if not answer.claims:
            return self._no_pattern()
        backed = [(claim, self._backing(claim, related)) for claim in answer.claims[:_MAX_CLAIMS]]
        if any(backing is None for _, backing in backed):
            return None
        kept = {" ".join(claim.text.split()): backing for claim, backing in backed if backing}
        self._view.count("claims_refused", len(backed) - len(kept))
        cited = [note for note in related if any(note in backing for backing in kept.values())]
        if len(cited) < self._least:
            return self._extract(pattern)
        return Draft(" ".join(text if text[-1] in ".!?。" else f"{text}." for text in kept), answer.kind, cited)

    def _extract(self, pattern: Pattern) -> Draft | None:
        cited = list(filter(self._episodes.is_free, pattern.agreeing))
        if not pattern.is_consistent or len(cited) < self._least:
            return self._no_pattern()
        lead = pattern.lead if pattern.lead in cited else cited[-1]
        until = f" by {cited[-1].when:%Y-%m-%d}" if all(note.dated for note in cited) else ""
        how_to = 2 * sum(tells_how(note.text) for note in cited) > len(cited)
        text = f"{self._episodes.read(lead).text} (Typical of a recurring pattern: {len(cited)} episodes{until}.)"
        return Draft(text, "procedural" if how_to else "semantic", cited)

    def _no_pattern(self) -> Draft | None:
        self._view.count("no_consistent_pattern")
        return None

    def _backing(self, claim: SummaryClaim, related: list[Note]) -> list[Note] | None:
        """The cited episodes that bear the claim out; none unless most do. None is past the judge's budget."""
        cited = [related[number - 1] for number in dict.fromkeys(claim.episodes) if 0 < number <= len(related)]
        quote = plain(claim.quote)
        quoted = [note for note in cited if quote and quote in plain(note.text)]
        if not quoted or not 0 < len(claim.text.strip()) <= _MAX_CLAIM_LENGTH:
            return []
        judge = self._view.judge if self._view.models.judge else None
        verdicts = grounded([(note.text, claim.text) for note in cited], judge)
        if None in verdicts:
            return None
        backing = [note for note, verdict in zip(cited, verdicts, strict=True) if verdict]
        enough = len(backing) > 1 and 2 * len(backing) >= len(cited) and any(note in backing for note in quoted)
        return backing if enough else []
