"""Matrix code that the worker and PL/Python share.

`pgreel init` inlines these modules into functions, all in one namespace. So they need only numpy
and scipy, and are imported only as `from pgreel.matrices.MODULE import NAME`.
"""
