-- `pgreel init` replaces the import by the module's text. False, with nothing written, means that
-- the step would not fit the memory budget.
CREATE FUNCTION reel_core.python_follows(version integer, arguments text[]) RETURNS boolean
LANGUAGE plpython3u AS $python$
from pgreel.sql.models.kernels.plpython.follows import build_follows
return build_follows(plpy, version)
$python$;
