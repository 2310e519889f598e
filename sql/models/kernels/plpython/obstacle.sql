-- Why this server's Python cannot run the fast path; null if it can.
CREATE FUNCTION reel_core.python_obstacle() RETURNS text
LANGUAGE plpython3u STABLE AS $python$
try:
    import numpy, scipy.sparse
    from scipy.sparse._sparsetools import csr_matmat, csr_scale_rows
except ImportError as error:
    return f"the server's Python cannot import numpy and scipy: {error}"
for module, oldest in (numpy, (1, 24)), (scipy, (1, 10)):
    if tuple(map(int, module.__version__.split(".")[:2])) < oldest:
        return "the server's %s %s is older than %d.%d" % (
            module.__name__, module.__version__, *oldest)
return None
$python$;
