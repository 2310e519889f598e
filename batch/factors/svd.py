"""svd and lsa: truncated singular value decompositions."""

import numpy as np
import scipy.sparse.linalg

from pgreel.batch.factors.build import BYTES_PER_BLOCK_ENTRY, LARGEST_BLOCK, SIMILAR_PER_ITEM, Build
from pgreel.database import fetch_value
from pgreel.matrices.best import SMALLEST_VECTOR_SCORE, best_in_rows, most_rows
from pgreel.matrices.lists import Array, Lists, Matrix, join_lists, split


def svd(build: Build) -> None:
    """V of the centred ratings."""
    catalogue = build.read_catalogue()
    _, rows = build.read_rows(may_sample=True)
    neutral = fetch_value(build.connection, "SELECT reel_core.neutral_rating()")
    ratings = Lists(rows.sizes, catalogue.columns(rows.columns), rows.scores - neutral)
    del rows
    matrix = ratings.matrix(catalogue.width)
    rated = np.flatnonzero(matrix.getnnz(axis=0)[: catalogue.unknown])
    vectors = right_singular_vectors(build, matrix[:, rated])
    write_items(build, catalogue.keys[rated], vectors)
    # A long vector can score high with any profile, even of dislikes, so these are always tried.
    build.connection.execute(
        """INSERT INTO reel_core.charts (version, rank, item_key, score)
           SELECT version, row_number() OVER (ORDER BY norm DESC, item_key), item_key, norm
           FROM reel_core.item_vectors WHERE version = %s ORDER BY 2 LIMIT 100""",
        [build.version],
    )


def lsa(build: Build) -> None:
    """U of the item-content matrix, and each item as U'd (eq. 3)."""
    item_keys, rows = build.read_rows(may_sample=False)
    content = rows.matrix(int(rows.columns.max(initial=0)) + 1)
    term_vectors = right_singular_vectors(build, content)
    if term_vectors.size:
        build.write_term_vectors(np.arange(1, len(term_vectors)), term_vectors[1:])
        write_items(build, item_keys, np.ascontiguousarray(content @ term_vectors))


def right_singular_vectors(build: Build, matrix: Matrix) -> Array:
    """As float32 columns, by Lanczos on the Gram matrix of the shorter side. The rank is clamped to
    the matrix's own: directions beyond it are noise."""
    height, width = matrix.shape
    side = min(height, width)
    rank = min(build.params["factors"], side)
    is_small = side <= max(500, 2 * rank)
    basis = 3 * side if is_small else 2 * (2 * rank + 1)
    build.reserve(8 * side * basis + 20 * width * rank, f"{rank} factors")
    if not np.any(matrix.data):
        return np.zeros((width, 0), np.float32)

    tall = (matrix if width == side else matrix.T).astype(np.float64)
    if is_small:
        values, vectors = np.linalg.eigh((tall.T @ tall).toarray())
    else:
        gram = scipy.sparse.linalg.LinearOperator(
            (side, side), matvec=lambda x: tall.T @ (tall @ x), dtype=np.float64
        )
        start = np.random.default_rng(0).standard_normal(side)
        values, vectors = scipy.sparse.linalg.eigsh(gram, rank, v0=start, tol=1e-8)
    kept = np.argsort(-values)[:rank]
    kept = kept[values[kept] > 1e-10 * values.max()]
    vectors = (
        vectors[:, kept] if width == side else tall @ (vectors[:, kept] / np.sqrt(values[kept]))
    )
    vectors[np.abs(vectors) < 1e-20] = 0  # PostgreSQL raises an error where a product underflows
    return np.ascontiguousarray(vectors, np.float32)


def write_items(build: Build, keys: Array, vectors: Array) -> None:
    """Items come in order of item_id. Their similar lists are made here, since SQL would need hours
    for every pair of a catalogue."""
    if not vectors.size:
        return
    count = len(keys)
    build.reserve(20 * vectors.size + 16 * SIMILAR_PER_ITEM * count, "its items")
    block_size = max(count, min(LARGEST_BLOCK, build.room // BYTES_PER_BLOCK_ENTRY))
    build.reserve(block_size * BYTES_PER_BLOCK_ENTRY, "its similar lists")
    build.write_item_vectors(keys, vectors)

    exact = vectors.astype(np.float64)
    norms = np.linalg.norm(exact, axis=1)
    catalogue = build.read_catalogue()
    offered = np.flatnonzero(~catalogue.guide_only[catalogue.columns(keys)])
    if not len(offered):
        return
    candidates = exact[offered].T
    parts = []
    for rows in split(np.full(count, len(offered)), block_size, 0, most_rows(count)):
        scores = exact[rows] @ candidates
        if (shrink := build.params.get("shrink")) is not None:
            scores /= np.maximum(norms[rows, None] * norms[offered] + shrink, 1e-300)
        itself = np.arange(*np.searchsorted(offered, [rows.start, rows.stop]))
        scores[offered[itself] - rows.start, itself] = 0
        rounded = scores.astype(np.float32)
        parts.append(best_in_rows(rounded, SIMILAR_PER_ITEM, SMALLEST_VECTOR_SCORE))
    build.write_lists("similar_lists", keys, join_lists(parts).matrix(count), keys[offered])
