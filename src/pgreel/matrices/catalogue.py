"""Which item each column of a matrix stands for."""

import numpy as np

from pgreel.matrices.lists import Array
from pgreel.matrices.packing import packed, unpack


class Catalogue:
    """Items as matrix columns, in order of item_id, so that a column's number breaks ties."""

    _SIGNED_KEYS = """ARRAY(
        SELECT CASE WHEN guide_only THEN -item_key ELSE item_key END FROM reel_core.items
        WHERE NOT guide_only OR title_key = item_key ORDER BY item_id)"""
    QUERY = f"SELECT {packed(_SIGNED_KEYS)} AS keys"

    def __init__(self, packed_keys: bytes) -> None:
        signed_keys = unpack(packed_keys, "i4")
        self.keys = np.abs(signed_keys)
        # Titles known only from the guide count as watched, but are no candidates.
        self.guide_only = np.append(signed_keys < 0, False)
        # One more column takes the keys of items that were created or dropped meanwhile.
        self.unknown = len(self.keys)
        self.width = self.unknown + 1
        self._columns = np.full(self.keys.max(initial=0) + 2, self.unknown, np.int32)
        self._columns[self.keys] = np.arange(self.unknown)

    def columns(self, keys: Array) -> Array:
        # take() first widens its argument, which is quick only while that fits the cache.
        parts = np.array_split(keys, 1 + len(keys) // 50_000)
        return np.concatenate([self._columns.take(part, mode="clip") for part in parts])
