"""The judge behind its cache and its budget."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from memtend.drafts.allowance import Allowance
from memtend.errors import ModelError
from memtend.models.judge import Verdict
from memtend.models.relation_model import Odds
from memtend.records.index import digest
from memtend.records.progress import Progress
from memtend.store.verdicts import Cached, Pair, VerdictCache

Answer = TypeVar("Answer", Verdict, Odds)
Model = Callable[[list[Pair]], Sequence[Sequence[float]]]
_PAIRS_PER_CALL = 64


class Judging(Generic[Answer]):
    def __init__(
        self,
        ask: Model,
        answer: type[Answer],
        cache: VerdictCache,
        *,
        dry_run: bool,
        progress: Progress,
    ) -> None:
        self._model, self._cache, self._dry_run, self._progress = ask, cache, dry_run, progress
        self._answer: type[Answer] = answer
        self._known: dict[Pair, Answer] = {}
        self._unsaved: dict[Pair, Cached] = {}
        self._unanswered: set[Pair] = set()

    def answers(self, pairs: Sequence[Pair], allowance: Allowance) -> list[Answer | None]:
        keys = [(digest(first), digest(second)) for first, second in pairs]
        wanted = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in self._known}
        if not wanted or (not allowance.judge_passes and self._unanswered.issuperset(wanted)):
            return [self._known.get(key) for key in keys]
        cached = self._cache.read(list(wanted))
        # A verdict that only a dry run has used is charged again, so the real run stops where the preview did.
        charged = [key for key in wanted if key not in cached or cached[key].previewed][: allowance.judge_passes]
        allowance.judge_passes -= len(charged)
        self._learn({key: cached[key].shares for key in wanted if key in cached and not cached[key].previewed})
        for start in range(0, len(charged), _PAIRS_PER_CALL):
            part = charged[start : start + _PAIRS_PER_CALL]
            asked = [key for key in part if key not in cached]
            self._learn({key: cached[key].shares for key in part if key in cached})
            self._learn(dict(zip(asked, self._ask([wanted[key] for key in asked], allowance), strict=True)))
            self._unsaved |= {key: Cached(self._known[key], self._dry_run) for key in part}
            if len(self._unsaved) >= _PAIRS_PER_CALL:
                self.save()
        self._unanswered = {key for key in wanted if key not in self._known}  # a batch is asked again, pair by pair
        return [self._known.get(key) for key in keys]

    def save(self) -> None:
        """Many questions come one by one, and a durable commit for each would take longer than the rest of the work."""
        if unsaved := self._unsaved:
            self._unsaved = {}
            self._cache.write(unsaved)

    def _learn(self, found: dict[Pair, tuple[float, ...]]) -> None:
        self._known |= {key: self._answer._make(shares) for key, shares in found.items()}

    def _ask(self, pairs: list[Pair], allowance: Allowance) -> list[tuple[float, ...]]:
        if not pairs:
            return []
        self._progress("Judging pairs", allowance.report.judge_passes, 0)
        allowance.report.judge_passes += len(pairs)
        found, width = [tuple(map(float, shares)) for shares in self._model(pairs)], len(self._answer._fields)
        if len(found) != len(pairs) or not all(len(s) == width and all(0 <= p <= 1 for p in s) for s in found):
            raise ModelError(f"the judge {self._cache.judge} must return {width} probabilities for each pair")
        return found
