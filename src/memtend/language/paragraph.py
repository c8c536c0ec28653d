"""A note's claims, indexed so that two long notes are never compared sentence by sentence in all pairs."""

from collections import Counter, defaultdict
from functools import cached_property

from memtend.language.claims import Claim, claims
from memtend.language.index import TURNING, claim_topics

_CLOSEST = 3
_MOST_HOLDERS = 50  # a word in more claims than this does not tell them apart


class Paragraph:
    def __init__(self, text: str) -> None:
        self.claims = claims(text)

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset().union(*(claim.reading.stems for claim in self.claims))

    @cached_property
    def periods(self) -> set[str]:
        """See `Reading.relative_period`."""
        return {claim.reading.relative_period for claim in self.claims} - {""}

    def has(self, claim: Claim) -> bool:
        """It has that very sentence, about the same thing."""
        twins = (self.claims[i] for i in self._worded.get(claim.wording, ())[:_MOST_HOLDERS])
        return any(twin.under == claim.under and not twin.elsewhere(claim) for twin in twins)

    def taken_back(self, place: int) -> bool:
        return place + 1 < len(self.claims) and self.claims[place + 1].takes_back

    def like(self, claim: Claim, after: int | None) -> list[int]:
        """The places of the claims that may say the same, with the one that follows `after` first."""
        following = [after + 1] if after is not None and after + 1 < len(self.claims) else []
        worded = self._worded.get(claim.wording, [])[:_MOST_HOLDERS]
        return list(dict.fromkeys([*following, *(worded or self._closest(claim))]))

    def rivals(self, claim: Claim) -> list[int]:
        """The places of the claims that may put an end to it."""
        topical = [i for key in sorted(claim_topics(claim) - {TURNING}) for i in self._topics.get(key, ())[-_CLOSEST:]]
        return sorted({*topical, *self._closest(claim)})

    def _closest(self, claim: Claim) -> list[int]:
        shared: Counter[int] = Counter()
        for stem in claim.reading.stems:
            shared.update(self._holders.get(stem, ())[:_MOST_HOLDERS])
        return sorted(shared, key=lambda i: (-shared[i], i))[:_CLOSEST]

    @cached_property
    def _worded(self) -> dict[str, list[int]]:
        return _places([{claim.wording} for claim in self.claims])

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        return _places([set(claim.reading.stems) for claim in self.claims])

    @cached_property
    def _topics(self) -> dict[str, list[int]]:
        return _places([claim_topics(claim) for claim in self.claims])


def _places(keys_by_claim: list[set[str]]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for i, keys in enumerate(keys_by_claim):
        for key in keys:
            places[key].append(i)
    return places
