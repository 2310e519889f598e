-- `pgreel init` replaces the import by the module's text. False, with nothing written, means that
-- the step would not fit the memory budget.
CREATE FUNCTION reel_core.python_neighbours(version integer, arguments text[]) RETURNS boolean
LANGUAGE plpython3u AS $python$
from pgreel.sql.models.kernels.plpython.neighbours import build_neighbours
return build_neighbours(plpy, version)
$python$;
