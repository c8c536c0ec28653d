"""The judge behind its cache and its budget."""

from collections.abc import Sequence

from memtend.drafts.allowance import Allowance
from memtend.errors import ModelError
from memtend.models.judge import Judge, Verdict
from memtend.records.index import digest
from memtend.records.progress import Progress
from memtend.store.verdicts import Cached, Pair, VerdictCache

_PAIRS_PER_CALL = 64


class Judging:
    def __init__(self, judge: Judge, cache: VerdictCache, *, dry_run: bool, progress: Progress) -> None:
        self._judge = judge
        self._cache = cache
        self._dry_run = dry_run
        self._progress = progress
        self._known: dict[Pair, Verdict] = {}

    def verdicts(self, pairs: Sequence[Pair], allowance: Allowance) -> list[Verdict | None]:
        keys = [(digest(premise), digest(hypothesis)) for premise, hypothesis in pairs]
        wanted = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in self._known}
        cached = self._cache.read(list(wanted)) if wanted else {}
        # A verdict that only a dry run has used is charged again, so the real run stops where the preview did.
        charged = [key for key in wanted if key not in cached or cached[key].previewed][: allowance.judge_passes]
        allowance.judge_passes -= len(charged)
        self._known |= {key: Verdict(*cached[key][:2]) for key in wanted if key in cached and not cached[key].previewed}
        for start in range(0, len(charged), _PAIRS_PER_CALL):
            part = charged[start : start + _PAIRS_PER_CALL]
            asked = [key for key in part if key not in cached]
            self._known |= {key: Verdict(*cached[key][:2]) for key in part if key in cached}
            self._known |= zip(asked, self._ask([wanted[key] for key in asked], allowance), strict=True)
            self._cache.write({key: Cached(*self._known[key], self._dry_run) for key in part})
        return [self._known.get(key) for key in keys]

    def _ask(self, pairs: list[Pair], allowance: Allowance) -> list[Verdict]:
        if not pairs:
            return []
        self._progress("Judging pairs", allowance.report.judge_passes, 0)
        allowance.report.judge_passes += len(pairs)
        verdicts = [Verdict(float(entails), float(contradicts)) for entails, contradicts in self._judge.compare(pairs)]
        if len(verdicts) != len(pairs) or not all(0 <= share <= 1 for verdict in verdicts for share in verdict):
            raise ModelError(f"the judge {self._judge.name} must return two probabilities for each pair")
        return verdicts
