"""People seldom answer in the words of a later question. So what they said is also searched by its matter."""

from collections.abc import Sequence

from memtend.language.terms import query_terms
from memtend.models.matters import matters
from memtend.records.index import Vectors
from memtend.turns.clues import Question, rarity, unit

_LEAN = 1.0  # of the query's vector, towards the statements that are typical of its matter
_IMPERSONAL = 0.8


def question(query: str, vector: Vectors, holders: Sequence[int], rows: int) -> Question:
    """`holders` counts, for each of its terms, which of the memory's `rows` have it."""
    terms = query_terms(query)
    chances = matters().chances([terms], vector[None])[0]
    # People do not call themselves "the user".
    vector = unit(vector - _IMPERSONAL * max(float(vector @ matters().user), 0) * matters().user)
    rarities = {term: float(rarity(count, rows)) for term, count in zip(terms, holders, strict=True) if term != "user"}
    return Question(vector, chances, rarities)


def leaning(asked: Question) -> Vectors:
    """Towards what people say on the matter."""
    return unit(asked.vector + _LEAN * asked.matters @ matters().typical)
