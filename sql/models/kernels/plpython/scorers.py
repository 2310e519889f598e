"""The personal scorers of models/scorers, for many profiles at once."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse

from pgreel.matrices.blocks import SMALLEST_VECTOR_SCORE, DenseBlock, most_rows, split
from pgreel.matrices.catalogue import Catalogue
from pgreel.matrices.lists import Array, Lists, Matrix
from pgreel.matrices.packing import packed, unpack
from pgreel.sql.models.kernels.plpython.job import Job
from pgreel.sql.models.kernels.plpython.product import Product
from pgreel.sql.models.kernels.plpython.transfer import Database

BYTES_PER_ENTRY = 48  # of a model or of profiles, while they are read and unpacked


class Votes:
    source, array = "votes", "item_keys"
    smallest_score = 1e-30

    def __init__(self, plpy: Database, job: Job, catalogue: Catalogue) -> None:
        row = plpy.execute(
            f"""SELECT {packed("ARRAY[item_key]")} AS watched, {packed("item_keys")} AS keys,
                    {packed("ARRAY[cardinality(item_keys)]")} AS sizes, {packed("scores")} AS scores
                FROM reel_core.{self.source} WHERE version = {job.weights_of:d}"""
        )[0]
        sizes = unpack(row["sizes"], "i4")
        watched = np.repeat(catalogue.columns(unpack(row["watched"], "i4")), sizes)
        candidates = catalogue.columns(unpack(row.pop("keys"), "i4"))
        weights = unpack(row.pop("scores"), "f4").astype(np.float64)
        weights[(watched == catalogue.unknown) | (candidates == catalogue.unknown)] = 0
        weights[catalogue.guide_only[candidates]] = 0
        shape = (catalogue.width, catalogue.width)
        self._weights = scipy.sparse.csr_matrix((weights, (watched, candidates)), shape)

    def score_all(self, ratings: Matrix, block_size: int) -> Any:
        return Product(ratings, self._weights, ratings, block_size)  # eq. 6

    def taste(self, profile: Matrix) -> Array:
        summed: Array = (profile @ self._weights).toarray()
        return summed

    def score_without(self, taste: Array, columns: Array, ratings: Array) -> Array:
        """A row of scores for each of these ratings, as if the profile lacked it."""
        scores: Array = taste - ratings[:, None] * self._weights[columns].toarray()
        return scores


class Sequence(Votes):
    """Only the recent titles vote, by their own weights."""

    source = "similar_lists"

    def read_recent(self, plpy: Database, job: Job, catalogue: Catalogue, users: str) -> None:
        row = plpy.execute(
            f"""SELECT {packed("ARRAY[coalesce(cardinality(keys), 0)]")} AS sizes,
                    {packed("keys")} AS keys, {packed("weights")} AS weights
                FROM (SELECT recent.* FROM ({users} ORDER BY user_id) u, LATERAL (
                    SELECT array_agg(item_key) AS keys, array_agg(weight) AS weights
                    FROM reel_core.recent_weights(ROW(u.*)::reel_core.profiles,
                        {job.params["recent_views"]:d}, {job.as_of})) recent OFFSET 0) listed"""
        )[0]
        columns = catalogue.columns(unpack(row["keys"], "i4"))
        weights = unpack(row["weights"], "f4").astype(np.float64)
        self._recent = Lists(unpack(row["sizes"], "i4"), columns, weights).matrix(catalogue.width)

    def score_all(self, ratings: Matrix, block_size: int) -> Any:
        return Product(self._recent, self._weights, ratings, block_size)


class Vectors:
    source, array = "item_vectors", "factors"
    smallest_score = SMALLEST_VECTOR_SCORE

    def __init__(self, plpy: Database, job: Job, catalogue: Catalogue) -> None:
        row = plpy.execute(
            f"""SELECT {packed("ARRAY[item_key]")} AS keys, {packed("factors")} AS factors,
                    coalesce(max(cardinality(factors)), 0) AS rank
                FROM reel_core.item_vectors WHERE version = {job.weights_of:d}"""
        )[0]
        columns = catalogue.columns(unpack(row["keys"], "i4"))
        self._factors = np.zeros((catalogue.width, row["rank"]))
        self._factors[columns] = unpack(row.pop("factors"), "f4").reshape(len(columns), row["rank"])
        self._factors[catalogue.unknown] = 0
        self._norms = np.linalg.norm(self._factors, axis=1)
        self._guide_only = np.flatnonzero(catalogue.guide_only)
        self._shrink = job.params.get("shrink")

    def score_all(self, ratings: Matrix, block_size: int) -> Any:
        return VectorProduct(self, ratings, block_size)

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

    def tasks(self, list_length: int) -> list[slice]:
        return list(split(np.full(self._height, list_length), self._block_size // 8))

    def blocks(self, task: slice) -> Iterator[tuple[slice, DenseBlock]]:
        costs = np.full(task.stop - task.start, self._width)
        for rows in split(costs, self._block_size, task.start, most_rows(self._width)):
            profiles = self._ratings[rows]
            scores = self._model.scores(self._model.taste(profiles))
            users = np.repeat(np.arange(len(scores)), np.diff(profiles.indptr))
            scores[users, profiles.indices] = 0
            yield rows, DenseBlock(scores)


def load_scoring(
    plpy: Database, job: Job, catalogue: Catalogue, users: str
) -> tuple[Any, dict[str, Any], Matrix, int] | None:
    """The model, a query's users, their centred ratings and the block size, if they fit."""
    scorer: Any = {"votes": Votes, "sequence": Sequence, "vectors": Vectors}[job.scorer]
    sizes = plpy.execute(
        f"""SELECT coalesce(sum(cardinality({scorer.array})), 0) AS entries,
                coalesce(max(cardinality({scorer.array})), 0) AS longest,
                (SELECT coalesce(sum(cardinality(item_keys)), 0) FROM ({users}) u) AS ratings
            FROM reel_core.{scorer.source} WHERE version = {job.weights_of:d}"""
    )[0]
    dense = catalogue.width * sizes["longest"] * 8 if scorer is Vectors else 0
    resident = (sizes["entries"] + sizes["ratings"]) * BYTES_PER_ENTRY + dense
    if not (block_size := job.block_size(resident, catalogue.width)):
        return None

    ratings = "ratings"
    if half_life := job.params.get("recency_half_life"):
        ratings = f"reel_core.faded_ratings(ratings, rated_at, {plpy.quote_literal(half_life)})"
    row = plpy.execute(
        f"""SELECT array_agg(user_id) AS ids, array_agg(revision) AS revisions,
                {packed("ARRAY[cardinality(item_keys)]")} AS sizes,
                {packed("item_keys")} AS keys, {packed(ratings)} AS ratings,
                reel_core.neutral_rating() AS neutral
            FROM ({users} ORDER BY user_id) u"""
    )[0]
    centred = unpack(row.pop("ratings"), "f4").astype(np.float64) - row["neutral"]
    columns = catalogue.columns(unpack(row.pop("keys"), "i4"))
    matrix = Lists(unpack(row["sizes"], "i4"), columns, centred).matrix(catalogue.width)
    model = scorer(plpy, job, catalogue)
    if scorer is Sequence:
        model.read_recent(plpy, job, catalogue, users)
    return model, row, matrix, block_size
