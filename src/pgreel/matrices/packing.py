"""Read PostgreSQL's arrays without a Python object for each element."""

import numpy as np

from pgreel.matrices.lists import Array


def packed(array: str) -> str:
    """SQL that joins the binary form of many arrays, less their 20-byte headers."""
    return f"coalesce(string_agg(substr(array_send({array}), 21), ''), '')"


def unpack(data: bytes, dtype: str) -> Array:
    """In that form each 4-byte element follows its length."""
    return np.frombuffer(data, ">" + dtype)[1::2].astype(dtype)
