"""A note may say several things, and goes only if each of them is said again or ended."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from memtend.compare.alike import ending_alike, relate_alike
from memtend.compare.judged import can_judge, relate_judged
from memtend.compare.paragraph import Paragraph
from memtend.compare.questions import Questions
from memtend.compare.relation import BOTH_HOLD, Cover, Ending, Relation, Said
from memtend.language.claims import Claim, is_heading, pieces, remainder
from memtend.models.relation_model import Odds

Found = TypeVar("Found", Cover, Ending)
_SAME_WORDS = Cover(True, "the same words")
_SHOWN = 200  # characters of a claim in the evidence
_LEAST_WORDS = 2
_MARGIN = 0.1


def relate_by_claims(older: Said, newer: Said, questions: Questions) -> Relation:
    if questions.paragraph(older).wording == questions.paragraph(newer).wording:
        return Relation(_SAME_WORDS, _SAME_WORDS)
    comparison = _Comparison(older, newer, questions)
    whole = comparison.whole
    odds = whole.odds or Odds()
    covers = comparison.cover(newer, older, whole.covers, odds.covers)
    covered = comparison.cover(older, newer, whole.covered, odds.covered)
    return Relation(covers, covered, None if covers or covered else comparison.ending(), whole.odds)


class _Comparison:
    def __init__(self, older: Said, newer: Said, questions: Questions) -> None:
        self._older, self._newer, self._questions = older, newer, questions
        self._before, self._after = questions.paragraph(older), questions.paragraph(newer)
        self._plain = len(self._before.claims) == len(self._after.claims) == 1
        self._read_whole = can_judge(older, newer, questions)
        self.whole = self._relate(older, newer) if self._plain or self._read_whole else BOTH_HOLD

    def _relate(self, older: Said, newer: Said) -> Relation:
        return (relate_judged if self._questions.weigh else relate_alike)(older, newer, self._questions)

    def _ends(self, older: Said, newer: Said) -> Ending | None:
        if self._questions.weigh:
            return relate_judged(older, newer, self._questions).ends
        return ending_alike(older, newer, self._questions)

    def cover(self, survivor: Said, copy: Said, whole: Cover | None, share: float) -> Cover | None:
        if is_heading(copy.text):  # it belongs to what stands under it
            return None
        if self._plain:
            return whole
        kept, retired = self._questions.paragraph(survivor), self._questions.paragraph(copy)
        if (len(retired.stems) < _LEAST_WORDS and len(retired.claims) == 1) or kept.misplaces(retired, copy.ordered):
            return None
        if all(map(kept.has, retired.claims)) and survivor.under == copy.under:
            return Cover(True, _all_there(retired))
        if self._read_whole and not whole and share < self._questions.policy.propose_confidence:
            return None
        parts = []
        for claim in retired.claims:
            if not (part := self._claim_in(survivor, kept, claim, copy)):
                return replace(whole, certain=False) if whole else None
            parts.append(part)
        certain = all(part.certain for part in parts)
        if whole and (whole.certain or not certain):
            return whole
        # One sentence that only resembles part of a paragraph is not worth a person's time.
        return Cover(certain, _all_there(retired), not certain) if certain or len(parts) > 1 else None

    def _claim_in(self, survivor: Said, kept: Paragraph, claim: Claim, copy: Said) -> Cover | None:
        if kept.has(claim):
            return _SAME_WORDS
        said = copy._replace(text=claim.text)
        options = [other.text for other in kept.closest(claim) if kept.stands_like(other, claim)]
        # The judge loses track of who "she" is, so it reads the names that code has put in.
        if self._read_whole and not any(other.leans for other in kept.claims[1:]):
            named = all(other.text in survivor.text for other in kept.claims)
            options.insert(0, survivor.text if named else " ".join(other.text for other in kept.claims))
        return _surest(self._relate(said, survivor._replace(text=text)).covers for text in options)

    def ending(self) -> Ending | None:
        if is_heading(self._older.text) or not (self.whole.ends or self._by_parts()):
            return None
        told = self._before.claims
        if len(told) == 1 and self.whole.ends and (self.whole.ends.certain or len(pieces(told[0])) == 1):
            return self._in_its_setting(self.whole.ends)
        ended, left = self._ended_claims()
        if not ended:
            return self.whole.ends and self.whole.ends.doubted("a part of it may still hold")
        if not any(left.values()) and all(i in ended or self._said_again(claim) for i, claim in enumerate(told)):
            weakest = min(ended.values(), key=lambda ending: ending.certain)
            return self._in_its_setting(self.whole.ends if self.whole.ends and self.whole.ends.certain else weakest)
        # Among the many sentences of two paragraphs, some pair always looks a little like a conflict.
        if not self._read_whole:
            ended = {i: ending for i, ending in ended.items() if ending.certain}
        if not ended:
            return None
        shown = "; ".join(f'"{told[i].text[:_SHOWN]}" ({ending.evidence})' for i, ending in list(ended.items())[:3])
        rest = remainder(self._older.text, told, {i: left[i] for i in ended})
        return Ending(False, "a later note outdates part of it", shown, rest)

    def _by_parts(self) -> bool:
        """The judge has not ruled out that a part is ended. One claim among several weighs less in its verdict."""
        if self.whole.odds and len(self._before.claims) > 1:
            return self.whole.odds.conflict >= self._questions.policy.propose_confidence / 2
        if self._plain and self._before.is_one_piece and self._after.is_one_piece:
            return False
        return not self._read_whole and not (self._plain and self._questions.weigh)

    def _ended_claims(self) -> tuple[dict[int, Ending], dict[int, str]]:
        """By the place of each claim that gives way: what ends it, and what is left of it."""
        found = {
            place: [(piece, self._ending_of(piece)) for piece in pieces(claim)]
            for place, claim in enumerate(self._before.claims)
            if not (self._after.has(claim) or (claim.leans and not self._read_whole))
        }
        # An approval must not take along a claim that only looks a little ended.
        least = max((ending.share for parts in found.values() for _, ending in parts if ending), default=0) - _MARGIN
        ended, left = {}, {}
        for place, parts in found.items():
            endings = {piece: one for piece, one in parts if one and (one.certain or one.share >= least)}
            if endings:
                ended[place] = min(endings.values(), key=lambda ending: ending.certain)
                left[place] = " ".join(piece.text for piece, _ in parts if piece not in endings)
        return ended, left

    def _ending_of(self, claim: Claim) -> Ending | None:
        said = self._older._replace(text=claim.text)
        whole = [self._ends(said, self._newer)] if self._read_whole else []
        by_claim = self._against_claims(said, claim) if len(self._after.claims) > 1 or not whole else ()
        return _surest(chain(whole, by_claim))

    def _against_claims(self, said: Said, claim: Claim) -> Iterator[Ending | None]:
        for rival in self._after.rivals(claim):
            if self._after.stands_like(rival, claim) and not self._before.has(rival):
                yield self._ends(said, self._newer._replace(text=rival.text))

    def _said_again(self, claim: Claim) -> bool:
        found = self._claim_in(self._newer, self._after, claim, self._older)
        return bool(found and found.certain)

    def _in_its_setting(self, ending: Ending) -> Ending:
        framed = any(claim.under for claim in (*self._before.claims, *self._after.claims))
        return ending.doubted("the sentences around it may give it another sense") if framed else ending


def _surest(found: Iterable[Found | None]) -> Found | None:
    """Stops at the first that is certain, since each may cost a pass of the judge."""
    first = None
    for one in filter(None, found):
        if one.certain:
            return one
        first = first or one
    return first


def _all_there(retired: Paragraph) -> str:
    count = len(retired.claims)
    return f"each of its {count} claims is there" if count > 1 else "its one claim is there"
