"""follows' count, normalise and prune, as in models/follows/build.sql."""

import numpy as np
import scipy.sparse

from pgreel.matrices.blocks import SparseBlock, most_rows, split
from pgreel.matrices.lists import Array, Lists, Matrix, lists_of
from pgreel.matrices.packing import packed, unpack
from pgreel.sql.models.kernels.plpython.job import Job
from pgreel.sql.models.kernels.plpython.transfer import (
    Database,
    list_arguments,
    read_catalogue,
    write_lists,
)

BYTES_PER_VIEW = 48  # as read, on the line below, and sorted by item


def build_follows(plpy: Database, version: int) -> bool:
    job = Job(plpy, version)
    catalogue = read_catalogue(plpy)
    params, width = job.params, catalogue.width
    reach = params["max_lag"]
    totals = plpy.execute(
        f"""SELECT coalesce(sum(length(liked) / 4), 0) AS views, count(*) AS users,
                reel_core.lag_weights({reach:d}) AS weights FROM reel_core.profiles"""
    )[0]
    resident = totals["views"] * BYTES_PER_VIEW + totals["users"] * reach * 4
    if not (block_size := job.block_size(resident, width + 2 * reach)):
        return False

    row = plpy.execute(
        f"""WITH sequences AS MATERIALIZED (
                SELECT * FROM reel_core.sequences({job.as_of}, {job.study}))
            SELECT {packed("ARRAY[cardinality(item_keys)]")} AS sizes, {packed("item_keys")} AS keys
            FROM sequences"""
    )[0]
    sizes, columns = unpack(row["sizes"], "i4"), catalogue.columns(unpack(row.pop("keys"), "i4"))
    # All users' titles on one line, with a gap between users that no lag reaches across.
    places = np.arange(len(columns)) + reach * np.repeat(np.arange(1, len(sizes) + 1), sizes)
    line = np.full(len(columns) + reach * (len(sizes) + 1), catalogue.unknown, np.int32)
    line[places] = columns
    places = places[np.argsort(columns, kind="stable")]
    viewers = np.bincount(columns, minlength=width)
    bounds, roots = np.append(0, np.cumsum(viewers)), np.sqrt(np.maximum(viewers, 1))
    lags, weights = np.arange(-reach, reach + 1), np.array(totals["weights"])

    def counts(rows: slice) -> Matrix:
        shape = (rows.stop - rows.start, width)
        total = scipy.sparse.csr_matrix(shape)
        step = max(1, block_size // len(lags))
        for first in range(bounds[rows.start], bounds[rows.stop], step):  # a hit takes several
            here = places[first : min(first + step, bounds[rows.stop])]
            others: Array = line[here[:, None] + lags]
            pair, lag = np.nonzero(others != catalogue.unknown)
            cells = (line[here][pair] - rows.start, others[pair, lag])
            total = total + scipy.sparse.csr_matrix((weights[lag], cells), shape)
        return total

    def prune(rows: slice) -> list[str]:
        block = SparseBlock(lists_of(counts(rows)), width)
        norms = block.by_row(roots[rows]) * block.by_column(roots) + params["shrink"]
        best: Lists = block.best((block.values / norms).astype(np.float32), params["k"], 0)
        return list_arguments(best, catalogue.keys)

    tasks = list(split(viewers[:-1] * len(lags), block_size, longest=most_rows(width)))
    for task, lists in zip(tasks, job.run(prune, tasks), strict=True):
        write_lists(plpy, "similar_lists", version, catalogue.keys[task], lists)
    return True
