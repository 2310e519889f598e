-- Why this server's Python cannot run the fast path; null if it can. Importing takes a while, and
-- health asks often, so it only looks.
CREATE FUNCTION reel_core.python_obstacle() RETURNS text
LANGUAGE plpython3u STABLE AS $python$
from importlib.metadata import PackageNotFoundError, version
for name, oldest in ("numpy", (1, 24)), ("scipy", (1, 10)), ("numba", (0, 56)):
    try:
        found = version(name)
    except PackageNotFoundError:
        return f"the server's Python has no {name} (on Debian: python3-{name})"
    if tuple(map(int, found.split(".")[:2])) < oldest:
        return "the server's %s %s is older than %d.%d" % (name, found, *oldest)
return None
$python$;
