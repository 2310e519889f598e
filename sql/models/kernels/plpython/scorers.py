"""The personal scorers of models/scorers, for many profiles at once."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse

from pgreel.matrices.best import SMALLEST_VECTOR_SCORE, best_in_rows, most_rows
from pgreel.matrices.catalogue import Catalogue
from pgreel.matrices.lists import Array, Lists, Matrix, bounds_of, join_lists, split
from pgreel.matrices.packing import packed, unpack
from pgreel.sql.models.kernels.plpython.job import Job
from pgreel.sql.models.kernels.plpython.profiles import TIMES, Profiles
from pgreel.sql.models.kernels.plpython.rows import Product, as_rows, rows_of
from pgreel.sql.models.kernels.plpython.transfer import Database

BYTES_PER_ENTRY = 48  # of a model or of profiles, while they are read and unpacked
BYTES_PER_NULLABLE = 32
LARGEST_PART = 1_000_000  # ratings


def read_matrix(plpy: Database, table: str, version: int, catalogue: Catalogue) -> Matrix:
    """A table of each item's list, less the items that are gone."""
    row = plpy.execute(
        f"""SELECT {packed("ARRAY[item_key]")} AS owners, {packed("item_keys")} AS keys,
                {packed("ARRAY[cardinality(item_keys)]")} AS sizes, {packed("scores")} AS scores
            FROM reel_core.{table} WHERE version = {version:d}"""
    )[0]
    owners = np.repeat(catalogue.columns(unpack(row["owners"], "i4")), unpack(row["sizes"], "i4"))
    others = catalogue.columns(unpack(row.pop("keys"), "i4"))
    weights = unpack(row.pop("scores"), "f4").astype(np.float64)
    weights[(owners == catalogue.unknown) | (others == catalogue.unknown)] = 0
    return scipy.sparse.csr_matrix((weights, (owners, others)), (catalogue.width,) * 2)


class Votes:
    source, array = "votes", "item_keys"
    smallest_score = 1e-30

    def __init__(self, plpy: Database, job: Job, catalogue: Catalogue) -> None:
        self.job = job
        self.weights = read_matrix(plpy, self.source, job.version, catalogue)
        self.weights.data[catalogue.guide_only[self.weights.indices]] = 0

    def voters(self, profiles: Profiles) -> tuple[Array, Array | slice, Array]:
        """How many of each user's titles vote, their entries, and their weights in a reason."""
        return profiles.sizes, slice(None), profiles.centred

    def score_all(self, profiles: Profiles, block_size: int) -> Any:
        ratings = rows_of(profiles.ratings(self.job.half_life))
        return Product(ratings, rows_of(self.weights), ratings, profiles.width)  # eq. 6

    def taste(self, profile: Matrix) -> Array:
        summed: Array = (profile @ self.weights).toarray()
        return summed

    def score_without(self, taste: Array, columns: Array, ratings: Array) -> Array:
        """A row of scores for each of these ratings, as if the profile lacked it."""
        scores: Array = taste - ratings[:, None] * self.weights[columns].toarray()
        return scores


class Sequence(Votes):
    """Only the recent titles vote, as in recent_weights."""

    source = "similar_lists"

    def voters(self, profiles: Profiles) -> tuple[Array, Array | slice, Array]:
        sizes, entries, places = profiles.dated_history(self.job.params["recent_views"])
        times = profiles.begun[entries]
        ends = np.maximum(times[np.arange(len(times)) - places], self.job.ages_end_at)
        weights = np.exp2(-places / 4) / np.sqrt(np.sqrt(1 + (ends - times) / 3600e6))
        return sizes, entries, weights.astype(np.float32)

    def score_all(self, profiles: Profiles, block_size: int) -> Any:
        sizes, entries, weights = self.voters(profiles)
        recent = as_rows(bounds_of(sizes), profiles.columns[entries], weights)
        rated = as_rows(profiles.bounds, profiles.columns)
        return Product(recent, rows_of(self.weights), rated, profiles.width)


class Vectors:
    source, array = "item_vectors", "factors"
    smallest_score = SMALLEST_VECTOR_SCORE
    voters = Votes.voters

    def __init__(self, plpy: Database, job: Job, catalogue: Catalogue) -> None:
        row = plpy.execute(
            f"""SELECT {packed("ARRAY[item_key]")} AS keys, {packed("factors")} AS factors,
                    coalesce(max(cardinality(factors)), 0) AS rank
                FROM reel_core.item_vectors WHERE version = {job.version:d}"""
        )[0]
        columns = catalogue.columns(unpack(row["keys"], "i4"))
        self.job = job
        self._factors = np.zeros((catalogue.width, row["rank"]))
        self._factors[columns] = unpack(row.pop("factors"), "f4").reshape(len(columns), row["rank"])
        self._factors[catalogue.unknown] = 0
        self._norms = np.linalg.norm(self._factors, axis=1)
        self._guide_only = np.flatnonzero(catalogue.guide_only)
        self._shrink = job.params.get("shrink")

    def score_all(self, profiles: Profiles, block_size: int) -> Any:
        return VectorProduct(self, profiles.ratings(self.job.half_life), block_size)

    def taste(self, profiles: Matrix) -> Array:
        summed: Array = profiles @ self._factors
        return summed

    def scores(self, tastes: Array) -> Array:
        scores: Array = tastes @ self._factors.T  # eq. 17
        if self._shrink is not None:  # eq. 5
            lengths = np.linalg.norm(tastes, axis=1)[:, None] * self._norms
            scores /= np.maximum(lengths + self._shrink, 1e-300)
        scores[:, self._guide_only] = 0
        return scores

    def score_without(self, taste: Array, columns: Array, ratings: Array) -> Array:
        return self.scores(taste - ratings[:, None] * self._factors[columns])


class VectorProduct:
    """What Product is to votes."""

    def __init__(self, model: Vectors, ratings: Matrix, block_size: int) -> None:
        self._model, self._ratings, self._block_size = model, ratings, block_size
        self._height, self._width = map(int, ratings.shape)

    def tasks(self, k: int, block_size: int) -> Iterator[slice]:
        return split(np.full(self._height, k), block_size // 8)

    def best(self, task: slice, k: int, above: float) -> Lists:
        costs, parts = np.full(task.stop - task.start, self._width), []
        for rows in split(costs, self._block_size, task.start, most_rows(self._width)):
            profiles = self._ratings[rows]
            scores = self._model.scores(self._model.taste(profiles))
            users = np.repeat(np.arange(len(scores)), np.diff(profiles.indptr))
            scores[users, profiles.indices] = 0
            parts.append(best_in_rows(scores.astype(np.float32), k, above))
        return join_lists(parts)


SCORERS: dict[str, Any] = {"votes": Votes, "sequence": Sequence, "vectors": Vectors}


def load_scoring(
    plpy: Database, step: Job, jobs: list[Job], catalogue: Catalogue, users: str, *arrays: str
) -> tuple[list[Any], Iterator[Profiles], int] | None:
    """If they fit: the jobs' models, a query's users in parts and with these arrays too, and the
    block size."""
    if any(job.half_life or job.scorer == "sequence" for job in jobs):
        arrays = tuple({*arrays, *TIMES})
    resident = 0
    for job in jobs:
        scorer = SCORERS[job.scorer]
        sizes = plpy.execute(
            f"""SELECT coalesce(sum(cardinality({scorer.array})), 0) AS entries,
                    coalesce(max(cardinality({scorer.array})), 0) AS longest
                FROM reel_core.{scorer.source} WHERE version = {job.version:d}"""
        )[0]
        dense = catalogue.width * sizes["longest"] * 8 if scorer is Vectors else 0
        resident += sizes["entries"] * BYTES_PER_ENTRY + dense
    per_rating = BYTES_PER_ENTRY + len(arrays) * BYTES_PER_NULLABLE
    part = min(LARGEST_PART, max(1, (step.budget - resident) // 2 // per_rating))
    if not (block_size := step.block_size(resident + part * per_rating, catalogue.width)):
        return None
    queries = in_parts(plpy, users, part)
    parts = (Profiles(plpy, catalogue, query, *arrays, named=True) for query in queries)
    return [SCORERS[job.scorer](plpy, job, catalogue) for job in jobs], parts, block_size


def in_parts(plpy: Database, users: str, ratings: int) -> list[str]:
    """Queries that divide these users among them, each with about this many ratings."""
    row = plpy.execute(
        f"""SELECT array_agg(user_id) AS ids, string_agg(int4send(size), '') AS sizes
            FROM (SELECT user_id, cardinality(item_keys) AS size FROM ({users}) u ORDER BY 1) u"""
    )[0]
    ids, quote = row["ids"], plpy.quote_literal
    return [
        f"""{users} AND user_id BETWEEN {quote(ids[part.start])} AND {quote(ids[part.stop - 1])}
            ORDER BY user_id"""
        for part in split(np.frombuffer(row["sizes"] or b"", ">i4"), ratings)
    ]
