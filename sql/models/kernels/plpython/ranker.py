"""The ranker of models/auto, for many profiles at once."""

import json

import numpy as np

from pgreel.matrices.catalogue import Catalogue
from pgreel.matrices.lists import Array, Lists, bounds_of, join_lists
from pgreel.matrices.packing import packed, unpack
from pgreel.sql.models.kernels.plpython.compiled.histories import MISSING
from pgreel.sql.models.kernels.plpython.compiled.ranking import rank_titles
from pgreel.sql.models.kernels.plpython.job import Job
from pgreel.sql.models.kernels.plpython.profiles import DAY, Profiles, microseconds, places_in
from pgreel.sql.models.kernels.plpython.rows import as_rows, ranked_lists, rows_of, rows_of_lists
from pgreel.sql.models.kernels.plpython.transfer import Database


class Ranker:
    def __init__(self, plpy: Database, job: Job, catalogue: Catalogue) -> None:
        self._weights = job.params["weights"]
        self.row = plpy.execute(
            f"""SELECT *, {microseconds("newest_event_at")} AS newest,
                    reel_core.scaled_length() AS scaled_length,
                    (SELECT jsonb_object_agg(feature, scale) FROM reel_core.features) AS scales
                FROM reel_core.rankers WHERE version = {job.version:d}"""
        )[0]
        self._scales = json.loads(self.row["scales"])
        query = f"SELECT * FROM reel_core.genre_charts WHERE version = {job.version:d}"
        of_genre = {row["genre"]: row["item_keys"] for row in plpy.execute(query)}
        listed = [self.row["of_day"], self.row["of_weeks"]]
        listed += [of_genre.get(genre, []) for genre in range(1 + len(self.row["genre_shares"]))]
        charts = [catalogue.columns(np.array(keys, int)) for keys in listed]
        self._charts = as_rows(bounds_of(np.array([*map(len, charts)])), np.concatenate(charts))
        self._read_titles(plpy, job.version, catalogue)

    def _read_titles(self, plpy: Database, version: int, catalogue: Catalogue) -> None:
        row = plpy.execute(
            f"""SELECT {packed("ARRAY[item_key, cardinality(genres)]")} AS keys,
                    {packed("ARRAY[viewers, days] || features")} AS numbers,
                    {packed("genres")} AS genres
                FROM reel_core.title_signals WHERE version = {version:d}"""
        )[0]
        keys, sizes = unpack(row["keys"], "i4").reshape(-1, 2).T
        columns, unwatched = catalogue.columns(keys), [np.nan, np.nan, *self.row["unwatched"]]
        numbers = np.tile(np.array(unwatched, np.float32), (catalogue.width, 1))
        numbers[columns] = unpack(row["numbers"], "f4").reshape(-1, len(unwatched))
        self._viewers, self._days = numbers[:, :2].astype(np.float64).T
        self._features = np.ascontiguousarray(numbers[:, 2:])
        genres = unpack(row["genres"], "i4")
        by_title = Lists(np.append(sizes, 0), genres, np.ones(len(genres)))
        title_at = np.full(catalogue.width, len(keys))
        title_at[columns] = np.arange(len(keys))
        self._genres = by_title.matrix(1 + len(self.row["genre_shares"]))[title_at]
        self._genre_rows = rows_of(self._genres, False)

    def tastes(self, profiles: Profiles, users: slice) -> tuple[Array, Array]:
        """As household_signals, times the weights (see taste_sum), and the favourite genres."""
        sizes, entries = profiles.history
        sizes, bounds = sizes[users], bounds_of(sizes)
        entries = entries[bounds[users.start] : bounds[users.stop]]
        titles, times = profiles.columns[entries], profiles.begun[entries]
        places, numbers = places_in(sizes), np.arange(len(entries))
        is_tied = (places > 0) & (times == np.roll(times, 1))
        places = places[np.maximum.accumulate(np.where(is_tied, 0, numbers))]
        counts = (places < 100) & ~np.isnan(self._viewers[titles])
        weights, owners = counts * np.exp2(-places / 20), np.repeat(np.arange(len(sizes)), sizes)
        total = np.bincount(owners, weights, len(sizes))

        def mean(values: Array) -> Array:
            return np.bincount(owners, weights * np.nan_to_num(values), len(sizes)) / (total + 3)

        usual, newest = np.array([self.row["usual_popularity"], self.row["newest"]], float)
        days_out = self._days[titles] - (newest - np.where(times == MISSING, np.nan, times)) / DAY
        factors = {
            None: np.ones(len(sizes)),
            "use": np.log((1 + profiles.sizes[users]) / 10),
            "mainstream": mean(np.log(np.maximum(self._viewers[titles], 1)) - usual),
            "lateness": mean(np.log((1 + np.maximum(days_out, 0)) / 12)),
        }
        own = zip(self.row["features"], self.row["times"], strict=True)
        within = (Lists(sizes, titles, weights).matrix(len(self._days)) @ self._genres).toarray()
        u, p = within[:, 1:], np.array(self.row["genre_shares"])
        affinities = np.log((u / p + 5) / ((total[:, None] - u) / (1 - p) + 5))
        purity = (u / np.maximum(total, 1)[:, None]) ** 8
        affinities *= 1 + 2 * purity * np.clip(total - 1, 0, 1)[:, None]
        tastes = np.column_stack(
            [
                *(self._weights.get(name, 0) * factors[times] for name, times in own),
                np.zeros(len(sizes)),
                self._weights.get("genre", 0) * affinities.astype(np.float32).astype(np.float64),
            ]
        )
        favourites = np.column_stack([np.full(len(sizes), 0.001), u * affinities]).argmax(axis=1)
        devoted = np.flatnonzero(
            (within[np.arange(len(sizes)), favourites] > np.maximum(total - 1e-9, 1))
            & (np.append(1, p)[favourites] < 0.25)
            & (self._weights.get("genre", 0) > 0)
        )
        tastes[devoted, len(self.row["features"]) + favourites[devoted]] += 3
        return tastes.astype(np.float32), favourites

    def length_of(self, source: Job) -> int:
        is_scaled = self._scales.get(source.model)
        return int(self.row["scaled_length"]) if is_scaled else source.list_length

    def _as_feature(self, model: str, lists: Lists) -> Lists:
        scores = lists.scores.astype(np.float64)
        if scale := self._scales.get(model):
            values = np.log(1 + scale * scores)
        else:
            bounds, padded = bounds_of(lists.sizes), np.append(scores, 1)
            least = np.maximum(0.9 * padded[bounds[1:] - 1], padded[bounds[:-1]] / 100)
            values = np.log(np.maximum(1, scores / np.repeat(least, lists.sizes)))
        rounded = values.astype(np.float32).astype(np.float64)
        return lists._replace(scores=self._weights[model] * rounded)

    def rank(
        self, profiles: Profiles, users: slice, lists: dict[str, Lists]
    ) -> tuple[Lists, Array, Array]:
        """The ranked lists, each title's source, and the tastes."""
        tastes, favourites = self.tastes(profiles, users)
        sizes, ranks, sources = rank_titles(
            as_rows(profiles.bounds, profiles.columns),
            rows_of_lists(join_lists([self._as_feature(*named) for named in lists.items()])),
            self._charts,
            self._genre_rows,
            self._features,
            tastes,
            favourites,
            users.start,
            self.row["list_length"],
        )
        return ranked_lists(sizes, ranks), sources, tastes
