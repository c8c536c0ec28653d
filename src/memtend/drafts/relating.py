"""Puts a view's models behind `relate`, each judge with its cache."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from memtend.compare.questions import Questions
from memtend.compare.relate import relate
from memtend.compare.relation import Relation, Said
from memtend.drafts.allowance import Allowance
from memtend.drafts.judging import Answer, Judging, Model
from memtend.errors import ModelError
from memtend.models.choosing import Models
from memtend.models.judge import Verdict
from memtend.models.relation_model import Odds, longer_first
from memtend.records.note import Note
from memtend.records.progress import Progress
from memtend.records.settings import Policy
from memtend.store.verdicts import VerdictCache

Known = dict[tuple[Said, Said], Relation | None]


@dataclass
class Relating:
    models: Models
    cache_of: Callable[[str], VerdictCache]
    """By a judge's name."""
    allowance: Callable[[], Allowance]
    cosine: Callable[[str, str], float]
    dry_run: bool
    progress: Progress
    _in_use: list[Judging[Any]] = field(default_factory=list)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict | None]:
        with self._saving():
            return self._infer(pairs)

    def relate(self, pairs: Sequence[tuple[Note, Note]], policy: Policy, known: Known | None) -> list[Relation | None]:
        """`known` holds earlier answers under this policy, and is given the new ones."""
        self._questions.policy = policy
        said = [(Said.of(older), Said.of(newer)) for older, newer in pairs]
        with self._saving():
            if known is None:
                return relate(said, self._questions)
            can_ask = self.allowance().judge_passes > 0
            new = [pair for pair in said if pair not in known or (can_ask and known[pair] is None)]
            known.update(zip(new, relate(new, self._questions), strict=True))
        return [known[pair] for pair in said]

    @contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        finally:
            for judging in self._in_use:
                judging.save()

    @cached_property
    def _questions(self) -> Questions:
        weigh, infer = self._either_way if self.models.relating else None, self._infer if self.models.judge else None
        return Questions(Policy(), weigh, infer, self.cosine)

    def _infer(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict | None]:
        return self._inference.answers(pairs, self.allowance())

    def _either_way(self, pairs: Sequence[tuple[str, str]]) -> list[Odds | None]:
        """The judge is not told which note is the newer, so one answer serves both orders."""
        asked = [longer_first(pair) for pair in pairs]
        found = zip(pairs, asked, self._weighing.answers(asked, self.allowance()), strict=True)
        return [odds and (odds if pair == turned else odds.turned()) for pair, turned, odds in found]

    @cached_property
    def _inference(self) -> Judging[Verdict]:
        if (judge := self.models.judge) is None:
            raise ModelError("the judge is turned off")
        return self._judging(judge.name, judge.compare, Verdict)

    @cached_property
    def _weighing(self) -> Judging[Odds]:
        judge = self.models.relating
        assert judge and judge.relation_name
        return self._judging(judge.relation_name, judge.weigh, Odds)

    def _judging(self, name: str, model: Model, answer: type[Answer]) -> Judging[Answer]:
        judging = Judging(model, answer, self.cache_of(name), dry_run=self.dry_run, progress=self.progress)
        self._in_use.append(judging)
        return judging
