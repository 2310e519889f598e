-- Why this server's Python cannot run the fast path; null if it can.
CREATE FUNCTION reel_core.python_obstacle() RETURNS text
LANGUAGE plpython3u STABLE AS $python$
from importlib import import_module
for name, oldest in ("numba", (0, 56)), ("numpy", (1, 24)), ("scipy", (1, 10)):
    try:
        found = import_module(name).__version__
    except ImportError as error:
        return f"the server's Python cannot import {name} (on Debian: python3-{name}): {error}"
    if tuple(map(int, found.split(".")[:2])) < oldest:
        return "the server's Python has %s %s, which is older than %d.%d" % (name, found, *oldest)
return None
$python$;
