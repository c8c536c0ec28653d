"""A note's claims, indexed so that two long notes are never compared sentence by sentence in all pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from memtend.language.claims import Claim, claims, pieces
from memtend.language.index import claim_topics
from memtend.language.reading import Reading
from memtend.language.sentences import is_code
from memtend.language.wording import wording

_CLOSEST = 3
_MOST_HOLDERS = 50  # a word in more claims than this does not tell them apart


class Paragraph:
    def __init__(self, text: str) -> None:
        self._text = text
        self.claims = claims(text)

    @cached_property
    def wording(self) -> str:
        return wording(self._text)

    @cached_property
    def reading(self) -> Reading:
        first = self.claims[0]
        return first.reading if first.text == self._text else Reading("" if is_code(self._text) else self._text)

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset().union(*(claim.reading.stems for claim in self.claims))

    @cached_property
    def is_one_piece(self) -> bool:
        """No part of it can be related by itself."""
        return [piece.text for claim in self.claims for piece in pieces(claim)] == [self._text]

    def has(self, claim: Claim) -> bool:
        """It has that very sentence, in the same sense."""
        return self._twin(claim) is not None

    def misplaces(self, other: "Paragraph", ordered: bool) -> bool:
        """It has a sentence of `other` in another sense, or has its steps in another order."""
        twins = [(claim, self._twin(claim)) for claim in other.claims if claim.wording in self._worded]
        steps = [twin.place for claim, twin in twins if twin and (ordered or claim.is_step or twin.is_step)]
        return steps != sorted(steps) or not all(twin for _, twin in twins)

    def stands_like(self, own: Claim, other: Claim) -> bool:
        """Nothing around one of its claims gives it another sense than `other` has where that stands."""
        if own.under != other.under or (own.taken_back and not other.taken_back):
            return False
        if own.leans or other.leans:
            return own.after == other.after
        return not (
            own.setting - other.setting - other.reading.stems and other.setting - own.setting - own.reading.stems
        )

    def rivals(self, claim: Claim) -> list[Claim]:
        """The claims that may put an end to it."""
        topical = [own for key in sorted(claim_topics(claim)) for own in self._topics.get(key, ())[-_CLOSEST:]]
        return topical or self.closest(claim)[:1]

    def closest(self, claim: Claim) -> list[Claim]:
        shared: Counter[Claim] = Counter()
        for stem in sorted(claim.reading.stems):
            shared.update(self._holders.get(stem, ())[:_MOST_HOLDERS])
        return [own for own, _ in shared.most_common(_CLOSEST)]

    def _twin(self, claim: Claim) -> Claim | None:
        twins = self._worded.get(claim.wording, ())[:_MOST_HOLDERS]
        return next((twin for twin in twins if self.stands_like(twin, claim)), None)

    @cached_property
    def _worded(self) -> dict[str, list[Claim]]:
        return self._by_key({claim.wording} for claim in self.claims)

    @cached_property
    def _holders(self) -> dict[str, list[Claim]]:
        return self._by_key(claim.reading.stems for claim in self.claims)

    @cached_property
    def _topics(self) -> dict[str, list[Claim]]:
        return self._by_key(map(claim_topics, self.claims))

    def _by_key(self, keys_by_claim: Iterable[Iterable[str]]) -> dict[str, list[Claim]]:
        found = defaultdict(list)
        for claim, keys in zip(self.claims, keys_by_claim, strict=True):
            for key in keys:
                found[key].append(claim)
        return found
