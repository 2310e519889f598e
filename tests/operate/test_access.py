import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from support.api import client_of
from support.guide import airing, load
from support.reel import Reel, event, pgreel, views

from pgreel.install import install
from pgreel.keys import Scope, create_key

DUTIES = ["serving", "ingest", "privacy", "pseudonymous", "analysis", "administration"]
LISTS = {"recommend", "similar_items", "whats_on", "continue_watching", "home", "arm"}
REPORTS = {"empirical_recall", "funnel", "experiment_report"}
WRITES = {
    *["record_events", "upsert_items", "load_guide", "upsert_channels", "withdraw_item"],
    *["set_household", "set_preferences", "set_consent", "dismiss", "restore_item"],
    "upsert_households",
}
ROUTINES = {
    "serving": LISTS | {"log_impressions"},
    "ingest": WRITES,
    "privacy": {"export_user", "forget_user"},
    "pseudonymous": REPORTS,
    "analysis": LISTS | REPORTS | {"why", "audience", "export_user"},
}


@pytest.fixture
def roles(reel, superuser):
    reel.record(*views({"secret-ann": "a b", "secret-bob": "a"}))
    load(reel, airing("one", 20, 21, "News"))
    reel.refresh()
    reel.value("SELECT reel.log_impressions('secret-bob', '{b}')")
    reel.record(event("secret-bob", "c"))
    names = [name for (name,) in superuser.execute("SELECT reel.create_roles('t_')").fetchall()]
    clients = {}
    for duty, name in zip(DUTIES, names, strict=True):
        superuser.execute(f"ALTER ROLE {name} LOGIN")
        clients[duty] = Reel(make_conninfo(reel.url, user=name))
    install(reel.url)
    yield clients
    for client in clients.values():
        client.connection.close()
    superuser.execute(f"DROP OWNED BY {', '.join(names)}; DROP ROLE {', '.join(names)}")


def granted(reel, role, privilege):
    return {
        name
        for (name,) in reel.execute(
            """SELECT oid::regclass::text FROM pg_class WHERE relkind IN ('r', 'v')
                   AND relnamespace::regnamespace::text ~ '^reel'
                   AND has_table_privilege(%s, oid, %s)""",
            [role, privilege],
        )
    }


def callable_by(reel, role):
    query = """SELECT array_agg(proname::text) FROM pg_proc
               WHERE pronamespace = 'reel'::regnamespace
                   AND has_function_privilege(%s, oid, 'EXECUTE')"""
    return set(reel.value(query, role) or [])


def test_each_role_by_each_object(reel, roles):
    everything = granted(reel, "postgres", "SELECT")
    readable = {
        "serving": set(),
        "ingest": set(),
        "privacy": set(),
        "pseudonymous": {
            *(f"reel_pseudonymous.{name}" for name in ("events", "ratings", "impressions")),
            *(
                f"reel.{name}"
                for name in ("items", "channels", "experiments", "lifts", "lift_weeks")
            ),
            *["reel.long_tail", "reel.profile_lengths", "reel.neighbours", "reel.factors"],
        },
        "analysis": everything - {"reel_core.api_keys", "reel_core.pseudonym_key"},
    }
    for duty, expected in readable.items():
        assert callable_by(reel, f"t_{duty}") == ROUTINES[duty]
        assert granted(reel, f"t_{duty}", "SELECT") == expected
        assert granted(reel, f"t_{duty}", "INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER") == set()
        for name in expected:
            roles[duty].execute(f"SELECT t::text FROM (TABLE {name}) t")
    assert callable_by(reel, "t_administration") == callable_by(reel, "postgres")
    assert granted(reel, "t_administration", "TRIGGER, REFERENCES") == set()
    assert callable_by(reel, "public") == granted(reel, "public", "SELECT") == set()
    unpinned = "prosecdef AND ('search_path=pg_catalog, pg_temp' = ANY (proconfig)) IS NOT TRUE"
    assert (
        reel.count(f"pg_proc WHERE pronamespace::regnamespace::text ~ '^reel' AND {unpinned}") == 0
    )


def test_each_role_can_do_its_work(reel, roles, tmp_path):
    assert (
        roles["serving"].recommend("secret-bob") == roles["analysis"].recommend("secret-bob") != []
    )
    assert roles["serving"].screen("home", "secret-bob")
    assert roles["analysis"].why("secret-bob", "b")["shown"]
    assert roles["ingest"].record(event("cat", "a"))["stored"] == 1
    assert load(roles["ingest"], airing("one", 21, 22, "Quiz"))["stored"] == 1
    assert len(roles["pseudonymous"].rows("SELECT * FROM reel.empirical_recall()")) == 15
    admin = roles["administration"]
    (tmp_path / "e.csv").write_text("user_id,item_id\ndan,a\ndan,b\n")
    admin.load("events", tmp_path / "e.csv")
    pgreel("refresh", "--model", "svd", "--db", admin.url)
    admin.execute("CALL reel.upkeep()")
    assert roles["privacy"].value("SELECT reel.export_user('cat')")["events"]
    assert roles["privacy"].forget("cat") == 1
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        admin.execute("SELECT reel.set_duties('t_serving', '{analysis}')")


def test_commands_need_only_their_duty_and_say_when_it_is_lacking(roles):
    database = "--db", roles["serving"].url
    for command in "recommend", "similar", "home", "whats-on":
        pgreel(command, "a", "--at", "2025-03-01T20:00Z", *database)
    assert "lacks the duty" in pgreel("evaluate", *database, check=False).stderr


def test_each_duty_that_the_api_may_have_can_tell_that_it_is_ready(roles):
    for duty in set(DUTIES) - {"pseudonymous"}:
        for client in client_of(roles[duty].url):
            assert client.get("/readyz").status_code == 200, duty


def test_pseudonyms_join_up_and_give_no_id_away(reel, roles):
    analyst = roles["pseudonymous"]
    found = [
        analyst.rows(f"TABLE reel_pseudonymous.{v}") for v in ("events", "ratings", "impressions")
    ]
    assert "secret" not in str(found)
    events, ratings, impressions = ({row["pseudonym"] for row in rows} for rows in found)
    assert len(events) == 2 and events == ratings > impressions


def test_the_api_runs_with_only_its_duties_and_they_can_be_taken_away(reel, roles):
    headers = {"Authorization": f"Bearer {create_key(reel.connection, 'k', Scope.ADMIN)}"}
    for client in client_of(roles["serving"].url):
        assert client.get("/v1/home?user_id=secret-bob", headers=headers).status_code == 200
        assert client.post("/v1/events", json=[], headers=headers).status_code == 403
        reel.execute("SELECT reel.set_duties('t_serving', '{ingest}')")
        assert client.get("/v1/home?user_id=secret-bob", headers=headers).status_code == 403
        assert client.post("/v1/events", json=[], headers=headers).status_code == 200
        reel.execute("SELECT reel.set_duties('t_serving', '{serving}')")
    assert reel.count("reel.impressions") > 1
