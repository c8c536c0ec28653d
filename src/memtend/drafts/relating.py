"""Puts a view's models behind `relate`."""

from collections.abc import Callable, Sequence

from memtend.compare.questions import Asker, Questions
from memtend.compare.relate import relate
from memtend.compare.relation import Relation, Said
from memtend.models.choosing import Models
from memtend.models.judge import Verdict
from memtend.models.relation_model import Odds
from memtend.records.note import Note
from memtend.records.settings import Policy


class Relating:
    def __init__(
        self, models: Models, weigh: Asker[Odds], infer: Asker[Verdict], cosine: Callable[[str, str], float]
    ) -> None:
        self._weigh = weigh
        self._questions = Questions(
            Policy(), self._either_way if models.relating else None, infer if models.judge else None, cosine
        )

    def relate(self, pairs: Sequence[tuple[Note, Note]], policy: Policy) -> list[Relation | None]:
        self._questions.policy = policy
        return relate([(Said.of(older), Said.of(newer)) for older, newer in pairs], self._questions)

    def _either_way(self, pairs: Sequence[tuple[str, str]]) -> list[Odds | None]:
        """The judge is not told which note is the newer, so one answer serves both orders."""
        found = self._weigh([(min(pair), max(pair)) for pair in pairs])
        return [
            odds and (odds if one <= other else odds.turned()) for (one, other), odds in zip(pairs, found, strict=True)
        ]
