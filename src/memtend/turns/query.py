"""A recall from the store."""

from functools import partial

from memtend.language.terms import query_terms
from memtend.records.index import Vectors
from memtend.records.note import Hit
from memtend.store.cache import SnapshotCache
from memtend.store.rivals import rivals
from memtend.turns.recall import Query, Wanted, find


def search(cache: SnapshotCache, memory_id: str, query: str, vector: Vectors | None, wanted: Wanted) -> list[Hit]:
    with cache.open(memory_id) as (memory, transaction):
        if not memory.notes:
            return []
        postings = [memory.holding(term, transaction.notes_with) for term in query_terms(query)]
        asked = Query(query, vector, cache.embedder, postings)
        return find(memory, asked, wanted, partial(rivals, transaction, memory_id))
