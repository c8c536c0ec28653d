"""Puts a view's models behind `relate`."""

from collections.abc import Callable, Sequence

from memtend.compare.questions import Asker, Questions
from memtend.compare.relate import relate
from memtend.compare.relation import Relation, Said
from memtend.models.choosing import Models
from memtend.models.judge import Verdict
from memtend.models.relation_model import Odds, longer_first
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
        asked = [longer_first(pair) for pair in pairs]
        found = zip(pairs, asked, self._weigh(asked), strict=True)
        return [odds and (odds if pair == turned else odds.turned()) for pair, turned, odds in found]
