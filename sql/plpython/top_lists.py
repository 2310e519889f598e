"""item_knn's scores for many users at once, as in models/item_knn/score.sql."""

import numpy as np

from pgreel.sql.plpython.blocks import Job, best_per_row, row_sums, split_rows
from pgreel.sql.plpython.transfer import (
    LIST_BOUNDS,
    LIST_SLICES,
    LIST_TYPES,
    Catalogue,
    Database,
    Lists,
    Matrix,
    list_arguments,
    packed,
    unpack,
)

BYTES_PER_ENTRY = 64  # of the weights and the ratings, while they are read and unpacked
SMALLEST_SCORE = 1e-30


def fill_top_lists(plpy: Database, version: int, after_user: str, last_user: str) -> bool:
    job = Job(plpy, version)
    catalogue = Catalogue(plpy)
    in_range = "FROM reel_core.profiles WHERE user_id > $1 AND user_id <= $2"
    of_version = f"FROM reel_core.votes WHERE version = {version:d}"
    entries = plpy.prepare(
        f"""SELECT (SELECT coalesce(sum(cardinality(item_keys)), 0) {of_version})
            + (SELECT coalesce(sum(cardinality(item_keys)), 0) {in_range}) AS entries""",
        ["text", "text"],
    ).execute([after_user, last_user])[0]["entries"]
    block_size = job.block_size(entries * BYTES_PER_ENTRY, catalogue.width)
    if not block_size:
        return False

    votes = read_votes(plpy, of_version, catalogue)
    users = plpy.prepare(
        f"""SELECT array_agg(user_id) AS ids, array_agg(revision) AS revisions,
                {packed("ARRAY[cardinality(item_keys)]")} AS sizes,
                {packed("item_keys")} AS keys, {packed("ratings")} AS ratings
            FROM (SELECT * {in_range} ORDER BY user_id) p""",
        ["text", "text"],
    ).execute([after_user, last_user])[0]
    centred = unpack(users.pop("ratings"), "f4").astype(np.float64) - 2.5
    profiles = Lists(unpack(users["sizes"], "i4"), catalogue.columns(users.pop("keys")), centred)
    ratings = profiles.matrix(catalogue.width)

    def score(rows: slice) -> list[str]:
        block = ratings[rows]
        scores = with_rated_marks(block) @ votes  # eq. 6
        best = best_per_row(scores, scores.data.astype(np.float32), job.list_length, SMALLEST_SCORE)
        return list_arguments(best, catalogue.keys)

    write = plpy.prepare(
        f"""INSERT INTO reel_core.top_lists (version, user_id, revision, item_keys, scores)
            SELECT {version:d}, user_id, revision, {LIST_SLICES}
            FROM unnest({LIST_BOUNDS}, $5, $6) AS lists (first, last, user_id, revision)""",
        [*LIST_TYPES, "text[]", "bigint[]"],
    )
    reach = np.minimum(row_sums(ratings, np.diff(votes.indptr) + 1), catalogue.width)
    blocks = list(split_rows(reach, block_size, catalogue.width))
    for rows, lists in zip(blocks, job.run(score, blocks), strict=True):
        write.execute([*lists, users["ids"][rows], users["revisions"][rows]])
    return True


def with_rated_marks(block: Matrix) -> Matrix:
    """Each rating, and beside it a mark in the same column of a second half."""
    width = block.shape[1]
    columns = np.column_stack([block.indices, block.indices + width]).ravel()
    values = np.column_stack([block.data, np.ones_like(block.data)]).ravel()
    return Lists(2 * np.diff(block.indptr), columns, values).matrix(2 * width)


def read_votes(plpy: Database, source: str, catalogue: Catalogue) -> Matrix:
    """Weights from watched item to candidate, over a diagonal that takes a marked item out."""
    row = plpy.execute(
        f"""SELECT {packed("ARRAY[item_key]")} AS watched, {packed("item_keys")} AS keys,
                {packed("ARRAY[cardinality(item_keys)]")} AS sizes, {packed("scores")} AS weights
            {source}"""
    )[0]
    width = catalogue.width
    watched = np.repeat(catalogue.columns(row["watched"]), unpack(row["sizes"], "i4"))
    candidates = catalogue.columns(row.pop("keys"))
    known = np.flatnonzero((watched != catalogue.unknown) & (candidates != catalogue.unknown))
    order = known[np.argsort(watched[known], kind="stable")]
    return Lists(
        np.concatenate([np.bincount(watched[known], minlength=width), np.ones(width, np.int64)]),
        np.concatenate([candidates[order], np.arange(width, dtype=np.int32)]),
        np.concatenate([unpack(row.pop("weights"), "f4")[order], np.full(width, -np.inf)]),
    ).matrix(width)
