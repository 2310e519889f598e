-- `pgreel init` replaces the import by the module's text. False, with nothing written, means that
-- the step would not fit the memory budget.
CREATE FUNCTION reel_core.python_hits(version integer, arguments text[]) RETURNS boolean
LANGUAGE plpython3u AS $python$
from pgreel.sql.models.kernels.plpython.hits import find_hits
return find_hits(plpy, version, int(arguments[0]))
$python$;
