-- `pgreel init` replaces the import by the module's text. False, with nothing written, means that
-- the step would not fit the memory budget.
CREATE FUNCTION reel_core.python_top_lists(version integer, arguments text[]) RETURNS boolean
LANGUAGE plpython3u AS $python$
from pgreel.sql.models.kernels.plpython.top_lists import fill_top_lists
return fill_top_lists(plpy, version, *arguments)
$python$;
