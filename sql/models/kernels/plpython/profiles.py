"""Many users' ratings, end to end."""

from functools import cached_property

import numpy as np

from pgreel.matrices.catalogue import Catalogue
from pgreel.matrices.lists import Array, Lists, Matrix, bounds_of
from pgreel.matrices.packing import packed, unpack
from pgreel.sql.models.kernels.plpython.compiled.histories import (
    MISSING,
    newest_first,
    unpack_nullable,
)
from pgreel.sql.models.kernels.plpython.transfer import Database

TIMES = "rated_at", "begun_at"  # in microseconds from the year 2000
DAY = 86_400e6


class Profiles:
    def __init__(
        self, plpy: Database, catalogue: Catalogue, users: str, *arrays: str, named: bool = False
    ) -> None:
        """`users` is a query of profiles, and `arrays` are those of theirs that may have nulls."""
        more = [
            f"string_agg(array_send(coalesce({name}, '{{}}')), '') AS {name}" for name in arrays
        ]
        more += ["array_agg(user_id) AS ids", "array_agg(revision) AS revisions"] * named
        more += ["reel_core.neutral_rating() AS neutral", "reel_core.least_liked() AS least_liked"]
        row = plpy.execute(
            f"""SELECT {packed("ARRAY[cardinality(item_keys)]")} AS sizes,
                    {packed("item_keys")} AS keys, {packed("ratings")} AS ratings,
                    {", ".join(more)}
                FROM ({users}) u"""
        )[0]
        self.width = catalogue.width
        self.ids: list[str] = row.get("ids") or []
        self.revisions: list[int] = row.get("revisions") or []
        self.sizes = unpack(row["sizes"], "i4")
        self.bounds = bounds_of(self.sizes)
        self.columns = catalogue.columns(unpack(row.pop("keys"), "i4"))
        ratings, self._neutral = unpack(row.pop("ratings"), "f4"), row["neutral"]
        self.centred = ratings.astype(np.float64) - self._neutral
        self.is_liked = ratings >= row["least_liked"]
        self.arrays = {
            name: unpack_nullable(np.frombuffer(row.pop(name) or b"", np.uint8), self.bounds)
            for name in arrays
        }

    def ratings(self, half_life: float | None) -> Matrix:
        """Centred, and faded as by faded_ratings."""
        centred = self.centred
        if half_life:
            times = self.arrays["rated_at"]
            newest = self.spread(np.maximum.reduceat(np.append(times, MISSING), self.bounds[:-1]))
            ages = np.where(times == MISSING, 5, (newest - times) / 1e6 / half_life)
            fade = np.where(newest == MISSING, 1, np.maximum(0.05, 0.5 ** np.minimum(ages, 5)))
            faded = (self._neutral + centred * fade).astype(np.float32)
            centred = faded.astype(np.float64) - self._neutral
        return Lists(self.sizes, self.columns, centred).matrix(self.width)

    def spread(self, per_user: Array) -> Array:
        return np.repeat(per_user, self.sizes)

    def count(self, are_counted: Array) -> Array:
        """For each user."""
        return np.diff(bounds_of(are_counted)[self.bounds])

    @cached_property
    def begun(self) -> Array:
        first = self.arrays["begun_at"]
        return np.where(first == MISSING, self.arrays["rated_at"], first)

    @cached_property
    def history(self) -> tuple[Array, Array]:
        """How many titles each user likes, and their entries, in the order of newest_first. Undated
        ones come last."""
        sizes, entries = self.count(self.is_liked), np.flatnonzero(self.is_liked)
        newest_first(entries, bounds_of(sizes), self.begun, self.columns)
        return sizes, entries

    def dated_history(self, most: int) -> tuple[Array, Array, Array]:
        """The same of the newest dated ones, and each one's place from 0."""
        sizes, entries = self.history
        places = places_in(sizes)
        kept = (places < most) & (self.begun[entries] != MISSING)
        return np.diff(bounds_of(kept)[bounds_of(sizes)]), entries[kept], places[kept]


def places_in(sizes: Array) -> Array:
    places: Array = np.arange(sizes.sum()) - np.repeat(bounds_of(sizes)[:-1], sizes)
    return places


def microseconds(time: str) -> str:
    """SQL for a time as TIMES have it."""
    return f"(date_part('epoch', {time}::timestamptz) - 946684800) * 1e6"
