"""EASE (Steck, 2019): the weight from watched i to candidate j is -P_ij / P_jj, with
P = (X'X + lambda I)^-1."""

import math

import numpy as np
from scipy.linalg import lapack

from pgreel.batch.factors.build import BYTES_PER_BLOCK_ENTRY, LARGEST_BLOCK, SIMILAR_PER_ITEM, Build
from pgreel.errors import PgreelError
from pgreel.matrices.best import best_in_rows, most_rows, sort_and_cut
from pgreel.matrices.lists import Array, Lists, Matrix, join_lists, lists_of, split

SMALLEST_WEIGHT = 1e-9
BYTES_PER_KEPT_WEIGHT = 48


def ease(build: Build) -> None:
    catalogue = build.read_catalogue()
    _, rows = build.read_rows(may_sample=True)
    columns = catalogue.columns(rows.columns)
    baskets = Lists(rows.sizes, columns, np.ones(len(columns), np.float32)).matrix(catalogue.width)
    del rows, columns

    block_size = min(LARGEST_BLOCK, build.room // 8 // BYTES_PER_BLOCK_ENTRY)
    build.reserve(block_size * BYTES_PER_BLOCK_ENTRY, "its blocks")
    # The most n with 4 n^2 + per_item n <= room.
    per_item = BYTES_PER_KEPT_WEIGHT * build.params["k"]
    fitting = (math.isqrt(per_item**2 + 16 * build.room) - per_item) // 8
    audience = baskets.getnnz(axis=0)[: catalogue.unknown]
    size = int(min(build.params["max_items"], fitting, np.count_nonzero(audience)))
    covered = np.sort(np.argsort(-audience, kind="stable")[:size])
    if size < 2:
        return

    blocks = list(split(np.full(size, size), block_size, 0, most_rows(size)))
    inverse = invert_gram(baskets[:, covered], build.params["lambda"], blocks)
    votes = strongest_weights(inverse, build.params["k"], blocks)
    del inverse
    keys = catalogue.keys[covered]
    build.write_lists("votes", keys, votes, keys)
    positive = votes.multiply(votes > 0).tocsr()
    positive.eliminate_zeros()
    # Reasons read `neighbours`, where a hit would otherwise list nearly every item.
    for table, weights, length in (
        ("similar_lists", positive, SIMILAR_PER_ITEM),
        ("neighbours", positive.T.tocsr(), build.params["k"]),
    ):
        best = [sort_and_cut(lists_of(weights[rows]), length, size) for rows in blocks]
        build.write_lists(table, keys, join_lists(best).matrix(size), keys)


def invert_gram(baskets: Matrix, regularisation: float, blocks: list[slice]) -> Array:
    """In float32 and in place, by Cholesky. Only the upper triangle is right."""
    size = baskets.shape[1]
    audiences = baskets.T.tocsr()
    gram: Array = np.empty((size, size), np.float32, order="F")
    for rows in blocks:
        gram.T[rows] = (audiences[rows] @ baskets).toarray()
    gram[np.diag_indices(size)] += regularisation
    gram, failure = lapack.spotrf(gram, overwrite_a=True, clean=False)
    if not failure:
        gram, failure = lapack.spotri(gram, overwrite_c=True)
    if failure:
        raise PgreelError(
            f"ease cannot invert its matrix with lambda {regularisation}. Raise lambda."
        )
    return gram


def strongest_weights(inverse: Array, k: int, blocks: list[slice]) -> Matrix:
    """For each watched item, the k largest weights of either sign."""
    size = len(inverse)
    scale = -1 / inverse.diagonal()
    parts = []
    for rows in blocks:
        places = np.arange(rows.start, rows.stop)
        weights = (
            np.where(np.arange(size) < places[:, None], inverse.T[rows], inverse[rows]) * scale
        )
        weights[np.arange(len(places)), places] = 0
        strength = np.ascontiguousarray(np.abs(weights))
        best = best_in_rows(strength, k, SMALLEST_WEIGHT)
        owners = np.repeat(np.arange(len(places)), best.sizes)
        parts.append(best._replace(scores=weights[owners, best.columns]))
    return join_lists(parts).matrix(size)
