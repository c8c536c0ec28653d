"""The models as `relate` asks them, and each text read once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from memtend.compare.paragraph import Paragraph
from memtend.compare.relation import Said
from memtend.language.reading import Reading
from memtend.models.judge import Verdict
from memtend.models.relation_model import Odds
from memtend.records.settings import Policy

Answer = TypeVar("Answer")
Asker = Callable[[Sequence[tuple[str, str]]], Sequence[Answer | None]]
"""Answers None past its budget."""


class OutOfBudgetError(Exception):
    pass


@dataclass
class Questions:
    policy: Policy
    weigh: Asker[Odds] | None = None
    """The trained judge."""
    infer: Asker[Verdict] | None = None
    """Any other judge."""
    cosine: Callable[[str, str], float] = lambda one, other: 0
    _paragraphs: dict[str, Paragraph] = field(default_factory=dict)

    @property
    def has_judge(self) -> bool:
        return self.infer is not None

    def paragraph(self, said: Said) -> Paragraph:
        if said.text not in self._paragraphs:
            self._paragraphs[said.text] = Paragraph(said.text)
        return self._paragraphs[said.text]

    def reading(self, said: Said) -> Reading:
        return self.paragraph(said).reading

    def odds(self, older: Said, newer: Said) -> Odds:
        assert self.weigh
        return _one(self.weigh([(newer.for_judge, older.for_judge)]))

    def verdict(self, premise: Reading, hypothesis: Reading) -> Verdict:
        assert self.infer
        return _one(self.infer([(premise.for_judge, hypothesis.for_judge)]))


def _one(answers: Sequence[Answer | None]) -> Answer:
    if answers[0] is None:
        raise OutOfBudgetError
    return answers[0]
