"""The loops that Numba compiles. `pgreel init` joins these modules into one; see cache.py."""
