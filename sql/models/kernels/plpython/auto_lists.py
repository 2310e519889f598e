"""auto's stored lists of many users at once, as list_to_store makes them."""

from functools import partial
from typing import Any

import numpy as np

from pgreel.matrices.catalogue import Catalogue
from pgreel.matrices.lists import Array, Lists, bounds_of, split
from pgreel.sql.models.kernels.plpython.compiled.histories import MISSING
from pgreel.sql.models.kernels.plpython.compiled.product import Rows
from pgreel.sql.models.kernels.plpython.compiled.ranking import BY_LIST, find_supporters
from pgreel.sql.models.kernels.plpython.job import Job
from pgreel.sql.models.kernels.plpython.profiles import TIMES, Profiles
from pgreel.sql.models.kernels.plpython.ranker import Ranker
from pgreel.sql.models.kernels.plpython.rows import as_rows, columns_in, rows_of, rows_of_lists
from pgreel.sql.models.kernels.plpython.scorers import load_scoring, read_matrix
from pgreel.sql.models.kernels.plpython.top_lists import (
    Packed,
    packed_column,
    packed_lists,
    users_between,
    write_top_lists,
)
from pgreel.sql.models.kernels.plpython.transfer import Database, read_catalogue

ENTRIES_PER_USER = 200  # what a user's lists take of a block


def read_support(plpy: Database, model: Any, catalogue: Catalogue) -> Rows:
    """What each watched title adds to each candidate, as a reason weighs it."""
    if table := model.job.supporters_in:
        return rows_of(read_matrix(plpy, table, model.job.version, catalogue).T.tocsr())
    return rows_of(model.weights)


class Reasons:
    """As because_keys."""

    def __init__(self, supports: dict[Any, Rows], profiles: Profiles, slot_count: int) -> None:
        slots = np.maximum(profiles.arrays["slots"], 0)
        is_favourite = profiles.is_liked & (profiles.arrays["grounds"] != MISSING)
        self._parts = []
        for model, support in supports.items():
            sizes, entries, weights = model.voters(profiles)
            weights = weights * is_favourite[entries]
            favourites = as_rows(bounds_of(sizes), profiles.columns[entries], weights)
            self._parts.append((favourites, slots[entries], support))
        used = np.bitwise_or.reduceat(np.append(slots, 0), profiles.bounds[:-1])
        self._versions = np.where(used & (used - 1), 1 + slot_count, 1)

    def columns(self, users: slice, lists: Lists, sources: Array) -> tuple[Array, Array]:
        sizes = lists.sizes * self._versions[users]
        bounds, listed = bounds_of(sizes), rows_of_lists(lists)
        ranks = np.zeros(bounds[-1], np.int64)
        for source, (favourites, slots, support) in enumerate(self._parts, start=BY_LIST):
            is_own = sources == source
            find_supporters(favourites, slots, support, users.start, listed, is_own, bounds, ranks)
        return columns_in(ranks), sizes  # a rank of 0 has the column -1


def fill_auto_lists(
    plpy: Database, version: int, after_user: str, last_user: str, *versions: str
) -> bool:
    """Of a ranker, or of one model alone. `versions` are those of its personal models."""
    job, catalogue = Job(plpy, version), read_catalogue(plpy)
    users = f"{users_between(plpy, job, after_user, last_user)} AND item_keys <> '{{}}'"
    jobs = [Job(plpy, int(source)) for source in versions]
    if not (loaded := load_scoring(plpy, job, jobs, catalogue, users, *TIMES, "slots", "grounds")):
        return False
    models, parts, block_size = loaded
    state = plpy.execute(
        f"""SELECT sources, counted_at IS NOT NULL AS is_ranker, cardinality(starts) AS slot_count
            FROM reel_core.auto_states, reel_core.slot_clock() WHERE version = {version:d}"""
    )[0]
    ranker = Ranker(plpy, job, catalogue) if state["is_ranker"] else None
    chart = "trending" if ranker and ranker.row["newest"] is not None else "popular"
    names = [chart, "genre", *(source.model for source in jobs)]
    codes = np.array([1 + state["sources"].index(name) for name in names], np.uint8)
    supports = {model: read_support(plpy, model, catalogue) for model in models}
    keys_or_none = np.append(catalogue.keys, [0, 0]).astype(np.int32)

    def offer(model: Any, product: Any, users: slice) -> Any:
        length = ranker.length_of(model.job) if ranker else model.job.list_length
        return product.best(users, length, model.smallest_score)

    def make(
        profiles: Profiles, products: dict[Any, Any], reasons: Reasons, users: slice
    ) -> Packed:
        offers = {model.job.model: offer(model, its, users) for model, its in products.items()}
        if ranker:
            lists, sources, tastes = ranker.rank(profiles, users, offers)
            more = {"taste": packed_column(tastes.ravel(), np.full(len(tastes), tastes.shape[1]))}
        else:
            (lists,), more = offers.values(), {}
            sources = np.full(len(lists.columns), BY_LIST)
        supporters, sizes = reasons.columns(users, lists, sources)
        more["because_keys"] = packed_column(keys_or_none[supporters], sizes)
        more["sources"] = packed_column(codes[sources], lists.sizes)
        return packed_lists(lists, catalogue) | more

    for profiles in parts:
        products = {model: model.score_all(profiles, block_size) for model in models}
        work = partial(make, profiles, products, Reasons(supports, profiles, state["slot_count"]))
        tasks = list(split(profiles.sizes + ENTRIES_PER_USER, block_size))
        for task, columns in zip(tasks, job.run(work, tasks), strict=True):
            write_top_lists(plpy, version, profiles, task, columns)
    return True
