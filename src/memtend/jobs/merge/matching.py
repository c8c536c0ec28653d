"""Decides which of two notes can stand in for the other, and how surely."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memtend.jobs.merge.candidates import Group
from memtend.jobs.merge.covering import Cover, close_enough, covers
from memtend.jobs.standing_in import objection, standing
from memtend.language.claims import is_heading
from memtend.language.duplicates import Fit, core, fit, fit_by_facts, worth_judging
from memtend.language.updates import find_update
from memtend.language.vetoes import differs_in_negation
from memtend.records.note import Note

_MOST_WORDINGS = 8
# How many times less sure than `merge_confidence` the judge may be, where the words do part of the work.
_CONTAINED_LEEWAY = 3
_BACK_LEEWAY = {Fit.REWORDED: 10, Fit.REBUILT: 2}


@dataclass(frozen=True)
class Match:
    survivor: Note
    copy: Note
    fit: Fit
    reversible: bool = False
    """The words would allow the other direction just as well."""
    certain: bool = False
    evidence: str = ""
    claims: tuple[Cover, ...] = ()
    """Where either note has several claims, it is these that are compared."""


def survivor_rank(group: Group, note: Note) -> tuple[float, ...]:
    """Among equals the one of best standing survives, then the most often said, then the first."""
    return *standing(note), note.mentions, -note.when.timestamp(), -group.place(note.id)


def loses_trust(survivor: Note, copy: Note) -> bool:
    """A pin is inherited, but trust is not."""
    return copy.authority > survivor.authority and replace(copy, pinned=False).authority > survivor.authority


def _parts(survivor: Note, copy: Note, claims: Sequence[Cover]) -> list[Match]:
    """Each pair of claims as a pair of notes."""
    return [Match(replace(survivor, text=c.kept.text), replace(copy, text=c.retired.text), c.fit) for c in claims]


class Matcher:
    def __init__(self, group: Group) -> None:
        self._group, self._policy = group, group.policy
        self._judged = group.view.models.judge is not None
        self.out_of_passes = False

    def candidate(self, one: Note, other: Note, cosine: float) -> Match | None:
        """The better direction that the words allow, if there is one."""
        if not (self._judged or cosine > self._policy.merge_similarity or self._group.has_paragraph(one, other)):
            return None
        ways = [way for way in (self._way(one, other, cosine), self._way(other, one, cosine)) if way]
        if not ways:
            return None
        best = max(ways, key=self._preference)
        if best.claims:
            return best
        if not self._judged:
            statements = [self._group.statement(note) for note in (best.copy, best.survivor)]
            if find_update(*statements) or differs_in_negation(*(statement.reading for statement in statements)):
                return None
        return replace(best, reversible=len(ways) == 2 and ways[0].fit is ways[1].fit)

    def decide(self, matches: Sequence[Match]) -> list[Match]:
        """The matches that hold, marked as certain or not."""
        by_claims = (self._by_claims(match) for match in matches if match.claims)
        return self._decide([match for match in matches if not match.claims]) + list(filter(None, by_claims))

    def holding(self, survivor: Note, copy: Note, claims: Sequence[Cover]) -> list[Match | None]:
        """For each pair of claims, the match between them if it holds."""
        parts = [part if close_enough(self._group, c) else None for c in claims for part in _parts(survivor, copy, [c])]
        if not self._judged:
            return [part and replace(part, certain=part.fit > Fit.REBUILT) for part in parts]
        held = {(m.survivor.text, m.copy.text): m for m in self._decide(list(filter(None, parts)))}
        return [part and held.get((part.survivor.text, part.copy.text)) for part in parts]

    def _by_claims(self, match: Match) -> Match | None:
        parts = self.holding(match.survivor, match.copy, match.claims)
        certain = all(part and part.certain for part in parts)
        # One sentence that only resembles part of a paragraph is not worth a person's time.
        if not all(parts) or not (certain or len(parts) > 1):
            return None
        evidence = f"each of its {len(parts)} claims is there" if len(parts) > 1 else "its one claim is there"
        return replace(match, certain=certain, evidence=evidence)

    def _decide(self, matches: Sequence[Match]) -> list[Match]:
        """The second direction is asked only where it matters."""
        if not self._judged:
            return [self._by_cosine(match) for match in matches]
        decided = [replace(m, certain=True, evidence="the same words or value") for m in matches if m.fit is Fit.SAME]
        asked = [match for match in matches if match.fit is not Fit.SAME]
        least = min(self._policy.propose_confidence, self._policy.merge_confidence)
        reworded = []
        for match, forward in zip(asked, self._follows([(m.survivor, m.copy) for m in asked]), strict=True):
            if forward is not None and forward >= least:
                if match.fit is Fit.CONTAINED:
                    certain = 1 - forward <= _CONTAINED_LEEWAY * (1 - self._policy.merge_confidence)
                    decided.append(replace(match, certain=certain, evidence=f"judge {forward:.2f}"))
                else:
                    reworded.append((match, forward))
        cores = [core(self._group.reading(match.survivor), self._group.reading(match.copy)) for match, _ in reworded]
        backs = self._ask([(self._text(match.copy), text) for (match, _), text in zip(reworded, cores, strict=True)])
        reworded = [
            (replace(match, reversible=match.reversible and text == self._text(match.survivor)), forward)
            for (match, forward), text in zip(reworded, cores, strict=True)
        ]
        both = (self._both_ways(*pair, back) for pair, back in zip(reworded, backs, strict=True) if back is not None)
        return decided + [match for match in both if match]

    def covers_earlier_copies(self, match: Match) -> bool | None:
        """Similarity is not transitive: what was merged into the copy must follow from the survivor too.

        None if the judge's budget ran out first.
        """
        group = self._group
        wordings = {group.keys(note.id)[0]: note for note in group.view.copies(match.copy)}
        earlier = [note for key, note in wordings.items() if key != group.keys(match.copy.id)[0]]
        if len(earlier) > _MOST_WORDINGS:
            return False
        ways = [way for note in earlier if (way := self._way(match.survivor, note, cosine=1))]
        if len(ways) < len(earlier) or not all(way.fit > Fit.DOUBTFUL for way in ways):
            return False
        if not self._judged:
            return all(w.claims or group.cosine(w.survivor, w.copy) > self._policy.merge_similarity for w in ways)
        parts = [part for way in ways for part in _parts(way.survivor, way.copy, way.claims) or [way]]
        follows = self._follows([(part.survivor, part.copy) for part in parts if part.fit is not Fit.SAME])
        return None if None in follows else all(share and share >= self._policy.merge_confidence for share in follows)

    def _way(self, survivor: Note, copy: Note, cosine: float) -> Match | None:
        group = self._group
        if loses_trust(survivor, copy) or ((doubt := objection(survivor, copy)) and doubt.final):
            return None
        if group.view.flagged(survivor) and not group.view.flagged(copy):
            return None
        if group.has_paragraph(survivor, copy):
            return self._claim_by_claim(survivor, copy)
        if is_heading(copy.text):  # it belongs to what stands under it
            return None
        kept, retired = group.reading(survivor), group.reading(copy)
        if self._judged and not worth_judging(kept, retired, cosine):
            return None
        if survivor.text.casefold() == copy.text.casefold() and group.keys(survivor.id)[0] != group.keys(copy.id)[0]:
            return None  # they are no exact repeat, so their case matters: a password, or Mb and MB
        if not (fitness := fit(kept, retired)):
            return None
        if fitness is not Fit.SAME:
            fitness = fit_by_facts(fitness, group.statement(survivor).facts, group.statement(copy).facts)
        return Match(survivor, copy, fitness)

    def _claim_by_claim(self, survivor: Note, copy: Note) -> Match | None:
        claims = covers(self._group, survivor, copy)
        if not claims or (copy.pinned > survivor.pinned and len(claims) < len(self._group.paragraph(survivor).claims)):
            return None  # the pin would pass to claims that nobody pinned
        return Match(survivor, copy, min(cover.fit for cover in claims), claims=tuple(claims))

    def _preference(self, way: Match) -> tuple[object, ...]:
        size = len(self._group.paragraph(way.survivor).stems)
        return (
            not objection(way.survivor, way.copy),
            way.fit,
            way.survivor.authority,
            size,
            survivor_rank(self._group, way.survivor),
        )

    def _by_cosine(self, match: Match) -> Match:
        cosine = self._group.cosine(match.survivor, match.copy)
        return replace(match, certain=match.fit > Fit.REBUILT, evidence=f"cosine {cosine:.2f}")

    def _both_ways(self, match: Match, forward: float, back: float) -> Match | None:
        sure = self._policy.merge_confidence
        if match.reversible and forward < sure <= back:
            match, forward, back = replace(match, survivor=match.copy, copy=match.survivor), back, forward
        mutual = back >= min(self._policy.propose_confidence, sure)
        lacking = self._group.reading(match.copy).stems - self._group.reading(match.survivor).stems
        if not mutual and (forward < sure or len(lacking) > 2):
            return None
        certain = match.fit > Fit.DOUBTFUL and forward >= sure and 1 - back <= _BACK_LEEWAY[match.fit] * (1 - sure)
        return replace(match, certain=certain, evidence=f"judge {forward:.2f}, and {back:.2f} the other way")

    def _text(self, note: Note) -> str:
        return self._group.reading(note).for_judge

    def _follows(self, pairs: list[tuple[Note, Note]]) -> list[float | None]:
        return self._ask([(self._text(premise), self._text(hypothesis)) for premise, hypothesis in pairs])

    def _ask(self, pairs: list[tuple[str, str]]) -> list[float | None]:
        verdicts = self._group.view.judge(pairs)
        self.out_of_passes |= None in verdicts
        return [None if verdict is None else verdict.entails for verdict in verdicts]
