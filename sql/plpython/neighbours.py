"""item_knn's count, normalise and prune, as in models/item_knn/neighbours.sql."""

import numpy as np

from pgreel.sql.plpython.blocks import Job, best_per_row, row_sums, split_rows
from pgreel.sql.plpython.transfer import (
    LIST_BOUNDS,
    LIST_SLICES,
    LIST_TYPES,
    Array,
    Catalogue,
    Database,
    Lists,
    Matrix,
    join_lists,
    list_arguments,
    packed,
    unpack,
)

BYTES_PER_RATING = 20  # the basket matrix and its transpose
BYTES_PER_WEIGHT = 32  # the pruned matrix, while it is joined and transposed
USERS_PER_READ = 50_000


def build_neighbours(plpy: Database, version: int) -> bool:
    job = Job(plpy, version)
    catalogue = Catalogue(plpy)
    k, max_history = job.params["k"], job.params["max_history"]
    totals = plpy.execute(
        f"""SELECT coalesce(sum(size), 0) AS ratings, coalesce(sum(size * size), 0)::bigint AS pairs
            FROM (SELECT least(cardinality(item_keys), {max_history:d})::bigint AS size
                  FROM reel_core.profiles) baskets"""
    )[0]
    weights = min(catalogue.width * min(k, catalogue.width), totals["pairs"])
    resident = int(totals["ratings"]) * BYTES_PER_RATING + weights * BYTES_PER_WEIGHT
    block_size = job.block_size(resident, catalogue.width)
    if not block_size:
        return False

    baskets = read_baskets(plpy, version, max_history, catalogue)
    audiences = baskets.T.tocsr()
    audiences.data = baskets.data  # all ones
    audience = np.diff(audiences.indptr).astype(np.float64)
    as_watched, as_candidate = audience ** job.params["beta"], audience ** job.params["gamma"]

    def prune(rows: slice) -> tuple[Lists, Lists]:
        coviews = audiences[rows] @ baskets  # eq. 8
        sizes, columns = np.diff(coviews.indptr), coviews.indices
        own_column = np.repeat(np.arange(rows.start, rows.stop, dtype=np.int32), sizes)
        coviews.data[(columns == own_column) | (columns == catalogue.unknown)] = 0

        def best(own_norms: Array, other_norms: Array) -> Lists:
            norms = np.repeat(own_norms[rows], sizes) * other_norms[columns] + job.params["shrink"]
            similarities = (coviews.data / norms).astype(np.float32)  # eq. 9
            return best_per_row(coviews, similarities, k, job.params["threshold"])

        inward = best(as_candidate, as_watched)
        symmetric = job.params["beta"] == job.params["gamma"]
        outward = inward if symmetric else best(as_watched, as_candidate)
        return normalised(inward) if job.params["normalise"] else inward, outward

    entries = np.concatenate(
        [
            np.minimum(row_sums(audiences[rows], np.diff(baskets.indptr)), catalogue.width)
            for rows in split_rows(np.diff(audiences.indptr), block_size, catalogue.width)
        ]
    )
    blocks = list(split_rows(entries[: catalogue.unknown], block_size, catalogue.width))
    kept = []
    for rows, (inward, outward) in zip(blocks, job.run(prune, blocks), strict=True):
        write_lists(plpy, "neighbours", version, rows, inward, catalogue)
        write_lists(plpy, "similar_lists", version, rows, outward, catalogue)
        kept.append(inward)

    votes = join_lists(kept).matrix(catalogue.unknown).T.tocsr()
    for rows in split_rows(np.diff(votes.indptr), block_size // 4, catalogue.width):
        part = votes[rows]
        lists = Lists(np.diff(part.indptr), part.indices, part.data)
        write_lists(plpy, "votes", version, rows, lists, catalogue)
    return True


def read_baskets(plpy: Database, version: int, max_history: int, catalogue: Catalogue) -> Matrix:
    sizes, columns = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
    after = ""
    next_users = plpy.prepare(
        "SELECT reel_core.last_of_next_users($1, $2) AS last_user", ["text", "integer"]
    )
    read = plpy.prepare(
        f"""SELECT {packed("ARRAY[cardinality(item_keys)]")} AS sizes, {packed("item_keys")} AS keys
            FROM (SELECT b.item_keys FROM reel_core.versions v, reel_core.baskets(v.as_of, $1) b
                  WHERE v.version = {version:d} AND b.user_id > $2 AND b.user_id <= $3
                  OFFSET 0) b""",
        ["integer", "text", "text"],
    )
    while last := next_users.execute([after, USERS_PER_READ])[0]["last_user"]:
        row = read.execute([max_history, after, last])[0]
        sizes.append(unpack(row["sizes"], "i4"))
        columns.append(catalogue.columns(row["keys"]))
        after = last
    joined = np.concatenate(columns)
    return Lists(np.concatenate(sizes), joined, np.ones_like(joined)).matrix(catalogue.width)


def normalised(lists: Lists) -> Lists:
    """Eq. 7: each list divided by its sum."""
    rows = np.repeat(np.arange(len(lists.sizes)), lists.sizes)
    shares = lists.scores / np.bincount(rows, lists.scores)[rows]
    return lists._replace(scores=shares.astype(np.float32))


def write_lists(
    plpy: Database, table: str, version: int, rows: slice, lists: Lists, catalogue: Catalogue
) -> None:
    plpy.prepare(
        f"""INSERT INTO reel_core.{table} (version, item_key, item_keys, scores)
            SELECT {version:d}, item_key, {LIST_SLICES}
            FROM unnest({LIST_BOUNDS}, $5) AS lists (first, last, item_key) WHERE first <= last""",
        [*LIST_TYPES, "integer[]"],
    ).execute([*list_arguments(lists, catalogue.keys), catalogue.keys[rows].tolist()])
