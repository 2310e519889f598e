"""item_knn's count, normalise and prune, as in models/item_knn/neighbours.sql."""

from typing import Any

import numpy as np
import scipy.sparse

from pgreel.matrices.blocks import split
from pgreel.matrices.catalogue import Catalogue
from pgreel.matrices.lists import Array, Lists, Matrix, join_lists, lists_of
from pgreel.sql.models.kernels.plpython.job import LARGEST_BLOCK, Job
from pgreel.sql.models.kernels.plpython.product import Product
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
        baskets, audiences = baskets.astype(np.float64), audiences.astype(np.float64)
        audiences.data = weights.astype(np.float32).astype(np.float64)[audiences.indices]
    itself = scipy.sparse.identity(catalogue.width, format="csr")
    coviews = Product(audiences, baskets, itself, block_size)  # eq. 8
    symmetric = params["beta"] == params["gamma"] and not params["normalise"]

    def best(block: Any, own_norms: Array, other_norms: Array) -> Lists:
        norms = block.by_row(own_norms) * block.by_column(other_norms) + params["shrink"]
        similarities = (np.maximum(block.values, 0) / norms).astype(np.float32)  # eq. 9
        lists: Lists = block.best(similarities, params["k"], params["threshold"])
        return lists

    def prune(task: slice) -> tuple[Lists, dict[str, list[str]]]:
        inward, outward = [], []
        for rows, block in coviews.blocks(task):
            inward.append(best(block, as_candidate[rows], as_watched))
            if not symmetric:
                outward.append(best(block, as_watched[rows], as_candidate))
        kept = normalised(join_lists(inward)) if params["normalise"] else join_lists(inward)
        tables = {"neighbours": list_arguments(kept, catalogue.keys)}
        if not symmetric:
            tables["similar_lists"] = list_arguments(join_lists(outward), catalogue.keys)
        return kept, tables

    tasks, parts = coviews.tasks(params["k"]), []
    for task, (kept, tables) in zip(tasks, job.run(prune, tasks), strict=True):
        parts.append(kept)
        for table, lists in tables.items():
            write_lists(plpy, table, version, catalogue.keys[task], lists)
    if symmetric:
        plpy.execute(
            f"""INSERT INTO reel_core.similar_lists
                SELECT * FROM reel_core.neighbours WHERE version = {version:d}"""
        )

    votes = join_lists(parts).matrix(catalogue.width).T.tocsr()

    def vote_arguments(rows: slice) -> list[str]:
        return list_arguments(lists_of(votes[rows]), catalogue.keys)

    tasks = list(split(np.diff(votes.indptr), block_size // 8))
    for task, lists in zip(tasks, job.run(vote_arguments, tasks), strict=True):
        write_lists(plpy, "votes", version, catalogue.keys[task], lists)
    return True


def plan_blocks(plpy: Database, job: Job, width: int) -> int:
    """The size of a block, or 0 if the build does not fit."""
    per_rating = BYTES_PER_RATING * (3 if job.params["alpha"] else 1)  # floats for bytes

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


def normalised(lists: Lists) -> Lists:
    """Eq. 7: each list divided by its sum."""
    rows = np.repeat(np.arange(len(lists.sizes)), lists.sizes)
    shares = lists.scores / np.bincount(rows, lists.scores)[rows]
    return lists._replace(scores=shares.astype(np.float32))
