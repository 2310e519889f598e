"""item_knn's count, normalise and prune, as in models/item_knn/neighbours.sql."""

from typing import Any

import numpy as np

from pgreel.matrices.catalogue import Catalogue
from pgreel.matrices.lists import Lists, Matrix, join_lists, lists_of, split
from pgreel.sql.models.kernels.plpython.job import LARGEST_BLOCK, Job
from pgreel.sql.models.kernels.plpython.rows import Product, identity, rows_of
from pgreel.sql.models.kernels.plpython.transfer import (
    Database,
    list_arguments,
    read_catalogue,
    write_lists,
)

BYTES_PER_RATING = 16  # the baskets as read, as a matrix, and transposed
BYTES_PER_WEIGHT = 32  # the pruned matrix, while it is joined and transposed
MOST_RATINGS = 250_000_000  # they are read as one bytea, which holds 1 GB


def build_neighbours(plpy: Database, version: int) -> bool:
    job = Job(plpy, version)
    catalogue = read_catalogue(plpy)
    params = job.params
    block_size = plan_blocks(plpy, job, catalogue.width)
    if not block_size:
        return False

    baskets = read_baskets(plpy, job, catalogue)
    audiences = baskets.T.tocsr()
    audience = np.maximum(np.diff(audiences.indptr), 1).astype(np.float64)
    as_watched, as_candidate = audience ** params["beta"], audience ** params["gamma"]
    as_watched[catalogue.unknown] = as_candidate[catalogue.unknown] = np.inf
    if params["alpha"]:
        weights = np.maximum(np.diff(baskets.indptr), 1) ** -float(params["alpha"])
        audiences.data = weights.astype(np.float32)[audiences.indices]
    coviews = Product(  # eq. 8
        rows_of(audiences, bool(params["alpha"])),
        rows_of(baskets, False),
        identity(catalogue.width),
        catalogue.width,
    )
    k, width = params["k"], catalogue.width

    def prune(table: str, product: Product, above: float, norms: Any, normalise: bool) -> Lists:
        def work(rows: slice) -> tuple[Lists, list[str]]:
            best = product.best(rows, k, above, norms)
            best = as_shares(best) if normalise else best  # eq. 7
            return best, list_arguments(best, catalogue.keys)

        tasks, parts = list(product.tasks(k, block_size)), []
        for task, (best, lists) in zip(tasks, job.run(work, tasks), strict=True):
            parts.append(best)
            write_lists(plpy, table, version, catalogue.keys[task], lists)
        return join_lists(parts)

    inward, outward = [  # eq. 9
        (coviews, params["threshold"], (own, other, params["shrink"]))
        for own, other in [(as_candidate, as_watched), (as_watched, as_candidate)]
    ]
    if params["shares"]:
        offers = as_shares(prune("similar_lists", *outward, False)).matrix(width).T.tocsr()
        by_candidate = Product(identity(width), rows_of(offers), identity(width), width)
        kept = prune("neighbours", by_candidate, 0, None, params["normalise"])
    else:
        kept = prune("neighbours", *inward, params["normalise"])
        if params["beta"] != params["gamma"] or params["normalise"]:
            prune("similar_lists", *outward, False)
        else:
            plpy.execute(
                f"""INSERT INTO reel_core.similar_lists
                    SELECT * FROM reel_core.neighbours WHERE version = {version:d}"""
            )
    votes = kept.matrix(width).T.tocsr()

    def vote_arguments(rows: slice) -> list[str]:
        return list_arguments(lists_of(votes[rows]), catalogue.keys)

    tasks = list(split(np.diff(votes.indptr), block_size // 8))
    for task, lists in zip(tasks, job.run(vote_arguments, tasks), strict=True):
        write_lists(plpy, "votes", version, catalogue.keys[task], lists)
    return True


def plan_blocks(plpy: Database, job: Job, width: int) -> int:
    """The size of a block, or 0 if the build does not fit."""
    per_rating = BYTES_PER_RATING * (2 if job.params["alpha"] else 1)  # with their weights

    def block_size(ratings: int, pairs: int) -> int:
        weights = min(width * min(job.params["k"], width), pairs)
        resident = ratings * per_rating + weights * BYTES_PER_WEIGHT
        return job.block_size(resident, width) if ratings <= MOST_RATINGS else 0

    # The table's size bounds its ratings, which saves counting them unless memory is tight.
    most = plpy.execute("SELECT pg_table_size('reel_core.profiles') / 14 AS ratings")[0]["ratings"]
    if (size := block_size(most, most * job.params["max_history"])) >= LARGEST_BLOCK:
        return size
    totals = plpy.execute(
        f"""SELECT coalesce(sum(size + 1), 0) AS ratings,
                coalesce(sum(size::bigint * size), 0) AS pairs
            FROM (SELECT least(length(liked) / 4, {job.params["max_history"]:d}) AS size
                  FROM reel_core.profiles) baskets"""
    )[0]
    return block_size(totals["ratings"], int(totals["pairs"]))


def read_baskets(plpy: Database, job: Job, catalogue: Catalogue) -> Matrix:
    row = plpy.execute(
        f"""SELECT coalesce(string_agg(basket, int4send(0)), '') AS keys
            FROM reel_core.packed_baskets(
                {job.as_of}, {job.study}, {job.fold}, {job.params["max_history"]:d})"""
    )[0]
    keys = np.frombuffer(row.pop("keys"), ">i4")
    is_key = keys.view(np.int32) != 0  # no item has the key 0
    sizes = np.diff(np.flatnonzero(~is_key), prepend=-1, append=len(keys)) - 1
    columns = catalogue.columns(keys[is_key])
    return Lists(sizes, columns, np.ones(len(columns), np.int8)).matrix(catalogue.width)


def as_shares(lists: Lists) -> Lists:
    """Each list divided by its sum."""
    rows = np.repeat(np.arange(len(lists.sizes)), lists.sizes)
    shares = lists.scores / np.bincount(rows, lists.scores)[rows]
    return lists._replace(scores=shares.astype(np.float32))
