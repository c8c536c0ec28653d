"""The neighbour search against a plain sort."""

import numpy as np
import pytest

from memtend.jobs.merge.neighbours import approximately, exactly


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def test_the_exact_search_finds_what_a_sort_does_among_the_chosen_rows():
    vectors = unit(np.random.default_rng(1).standard_normal((4000, 16)))
    corpus = np.arange(1, 4000, 2)
    queries = corpus[:1100]
    found = exactly(vectors, queries, corpus, 5)
    best = np.sort(vectors[queries] @ vectors[corpus].T, axis=1)[:, -5:]
    assert np.allclose(np.sort(found.cosines, axis=1), best, atol=1e-5)
    assert np.allclose(np.einsum("qd,qkd->qk", vectors[queries], vectors[found.places]), found.cosines, atol=1e-5)
    assert (found.places % 2 == 1).all()


@pytest.mark.parametrize("search", [exactly, approximately])
def test_too_few_neighbours_are_marked(search):
    both = np.arange(2)
    assert np.sort(search(np.eye(2, dtype=np.float32), both, both, 3).places).tolist() == [[-1, 0, 1]] * 2


def test_the_approximate_search_finds_near_copies_and_the_same_ones_each_time():
    rng = np.random.default_rng(1)
    originals = rng.standard_normal((5000, 64))
    vectors = unit(np.vstack([originals, originals + 0.3 * rng.standard_normal(originals.shape)]))
    everything = np.arange(len(vectors))
    found = approximately(vectors, everything[:5000], everything, 3).places
    assert (found == everything[5000:, None]).any(axis=1).mean() > 0.99
    assert (found == approximately(vectors, everything[:5000], everything, 3).places).all()


def test_the_approximate_search_copes_with_equal_vectors():
    everything = np.arange(3000)
    assert np.allclose(approximately(unit(np.ones((3000, 8))), everything, everything, 4).cosines, 1)
