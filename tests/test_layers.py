"""The shape of sql/, as docs/architecture.md gives it."""

import re

from support.components import CHECKOUT
from support.sql_tree import DEFINITION, SQL, code_by_file, homes, is_override

from pgreel.routines import LAYERS


def folders(parent):
    return {path.name for path in parent.iterdir() if path.is_dir() and path.name != "__pycache__"}


def files_with(pattern):
    return {str(path) for path, code in code_by_file().items() if re.search(pattern, code)}


def test_the_folders_of_sql_and_of_the_tests_are_the_layers():
    assert folders(SQL) == set(LAYERS) == folders(CHECKOUT / "tests") - {"support"}


def test_a_layer_calls_only_itself_and_those_before_it():
    layer_of = {name: LAYERS.index(path.parts[0]) for name, path in homes().items()}
    calls = [
        (str(path), name, layer_of[name] - LAYERS.index(path.parts[0]))
        for path, code in code_by_file().items()
        for name in re.findall(r"\breel\w*\.\w+", code)
        if name in layer_of
    ]
    assert ("serve/recommend.sql", "reel_core.check_request", -2) in calls
    assert [call for call in calls if call[2] > 0] == []


def test_citus_only_overrides_the_store_and_one_view_over_it():
    home = homes()
    overridden = {
        name
        for path, code in code_by_file().items()
        if is_override(path)
        for name in DEFINITION.findall(code) + re.findall(r"ALTER FUNCTION (\S+)", code)
    }
    elsewhere = {name for name in overridden if home[name].parts[0] != "store"}
    assert elsewhere == {"reel_core.current_profiles"}


def test_only_the_store_its_kernels_and_distribution_know_about_shards():
    aware = ("store/", "models/kernels/shards/", "operate/cluster/")
    others = {name for name in files_with(r"shard|citus") if not name.startswith(aware)}
    assert others == {"operate/rebuilds.sql"}  # drops what an earlier schema had


def test_the_rating_scale_is_stated_once():
    assert files_with(r"\b2\.5\b|(rating|opinion|\]\)?) (>=|<) 3\b") == {"base/rating_scale.sql"}


def test_only_its_own_folder_names_a_model_that_differs_from_the_others():
    for model in "lsa", "realtime":
        naming = {
            str(path.parent.relative_to(SQL))
            for path in SQL.rglob("*.sql")
            if re.search(rf"(= |\(|WHEN |THEN )'\{{?{model}\}}?'", path.read_text())
        }
        assert naming == {f"models/{model}"}


def test_batch_imports_nothing_from_sql():
    modules = list((CHECKOUT / "batch").rglob("*.py"))
    assert modules and not [path for path in modules if "pgreel.sql" in path.read_text()]
