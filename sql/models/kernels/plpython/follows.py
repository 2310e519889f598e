"""follows' count, normalise and prune, as in models/follows/build.sql."""

import numpy as np

from pgreel.matrices.lists import Lists
from pgreel.sql.models.kernels.plpython.job import Job
from pgreel.sql.models.kernels.plpython.profiles import TIMES, Profiles
from pgreel.sql.models.kernels.plpython.rows import Product, as_rows, identity, rows_of
from pgreel.sql.models.kernels.plpython.transfer import (
    Database,
    list_arguments,
    read_catalogue,
    write_lists,
)

BYTES_PER_VIEW = 110  # as read, in order, and with its window


def build_follows(plpy: Database, version: int) -> bool:
    job, catalogue = Job(plpy, version), read_catalogue(plpy)
    params, width, reach = job.params, catalogue.width, job.params["max_lag"]
    users = f"SELECT * FROM reel_core.training_profiles({job.as_of}, {job.study}, NULL)"
    totals = plpy.execute(
        f"""SELECT coalesce(sum(cardinality(item_keys)), 0) AS views,
                reel_core.lag_weights({reach:d}) AS weights FROM ({users}) u"""
    )[0]
    if not (block_size := job.block_size(totals["views"] * BYTES_PER_VIEW, width)):
        return False

    profiles = Profiles(plpy, catalogue, users, *TIMES)
    sizes, entries, places = profiles.dated_history(width)
    titles = profiles.columns[entries]
    del profiles, entries
    # Each view is a row: the titles around it, with the weights of their lags.
    views, later = np.arange(len(titles)), np.minimum(places, reach)
    ends = views + np.minimum(np.repeat(sizes, sizes) - places, reach + 1)
    unsigned = as_rows(views[:1], titles)[2]
    around = views - later, ends, unsigned, reach - later, np.array(totals["weights"])
    ones = np.ones(len(titles), np.int8)
    views_of = Lists(ones, titles, ones).matrix(width).T.tocsr()
    roots = np.sqrt(np.maximum(np.diff(views_of.indptr), 1))
    roots[catalogue.unknown] = np.inf
    counts = Product(rows_of(views_of, False), around, identity(width), width)

    def prune(rows: slice) -> list[str]:
        best = counts.best(rows, params["k"], 0, (roots, roots, params["shrink"]))
        return list_arguments(best, catalogue.keys)

    tasks = list(counts.tasks(params["k"], block_size))
    for task, lists in zip(tasks, job.run(prune, tasks), strict=True):
        write_lists(plpy, "similar_lists", version, catalogue.keys[task], lists)
    return True
