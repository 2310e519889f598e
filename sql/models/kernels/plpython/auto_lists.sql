-- `pgreel init` replaces the import by the module's text. False, with nothing written, means that
-- the step would not fit the memory budget.
CREATE FUNCTION reel_core.python_auto_lists(version integer, arguments text[]) RETURNS boolean
LANGUAGE plpython3u AS $python$
from pgreel.sql.models.kernels.plpython.auto_lists import fill_auto_lists
return fill_auto_lists(plpy, version, *arguments)
$python$;
