"""Nearest vectors, for many notes at once."""

import math

import numpy as np
from numpy.typing import NDArray

from memtend.records.index import Vectors

_EXACT_UP_TO = 150_000_000  # comparisons
_PROBED_CELLS = 12


def nearest(queries: Vectors, corpus: Vectors, k: int) -> tuple[Vectors, NDArray[np.int64]]:
    """Cosines and rows of the `k` nearest for each query; the row is -1 where there are fewer."""
    import faiss  # slow to load, and most commands never need it

    if len(queries) * len(corpus) > _EXACT_UP_TO:
        return approximately(queries, corpus, k)
    cosines, rows = faiss.knn(queries, corpus, k, metric=faiss.METRIC_INNER_PRODUCT)
    return cosines, rows


def approximately(queries: Vectors, corpus: Vectors, k: int) -> tuple[Vectors, NDArray[np.int64]]:
    import faiss

    width = corpus.shape[1]
    index = faiss.IndexIVFFlat(faiss.IndexFlatIP(width), width, math.isqrt(len(corpus)), faiss.METRIC_INNER_PRODUCT)
    index.cp.niter, index.cp.max_points_per_centroid, index.nprobe = 8, 64, _PROBED_CELLS
    index.train(corpus)
    index.add(corpus)
    cosines, rows = index.search(queries, k)
    return cosines, rows
