import json

import pytest
from support.api import client_of
from support.guide import airing, hour
from support.reel import event, ids, views

from pgreel.app.list_schemas import Tile
from pgreel.app.record_schemas import Airing
from pgreel.keys import Scope, create_key


def detail(response, status):
    assert (response.status_code, response.mimetype) == (status, "application/problem+json")
    assert response.json["status"] == status
    return response.json["detail"]


def test_items_and_events_in_and_lists_out(reel, client):
    odd = "a/b%20&Ünï"
    items = [
        {"item_id": name, "title": f"<{name}>", "genres": [name]} for name in ("007", odd, "c")
    ]
    assert client.put("/v1/items", json=items).json["stored"] == 3
    assert (
        client.post("/v1/events", json=views({"1": f"007 {odd}", odd: "007"})).json["stored"] == 3
    )
    reel.refresh()

    answer = client.get("/v1/recommendations", query_string={"user_id": odd}).json
    assert answer["items"] == reel.recommend(odd)
    assert ids(answer["items"]) == [odd, "c"]
    assert ids(client.get("/v1/similar?item_id=007&n=1").json["items"]) == [odd]
    filtered = client.get("/v1/similar?item_id=x&user_id=1&genres=007&genres=c").json
    assert ids(filtered["items"]) == ["c"]
    assert filtered["request_id"] != answer["request_id"]
    assert client.get("/v1/recommendations?user_id=1&max_age=0").json["items"] == []


def test_preferences_count_from_the_next_list(reel, client):
    reel.upsert({"item_id": "a", "genres": "Drama"}, {"item_id": "b", "genres": "Kids"})
    stored = client.put("/v1/preferences", json={"user_id": "u", "genres": ["kids"]}).json
    assert stored == {"user_id": "u", "actors": [], "directors": [], "genres": ["kids"]}
    assert ids(client.get("/v1/recommendations?user_id=u").json["items"]) == ["b", "a"]
    assert "moods" in detail(client.put("/v1/preferences", json={"user_id": "u", "moods": []}), 400)
    for body in "[]", "{", "null", '"u"':
        detail(client.put("/v1/preferences", data=body, content_type="application/json"), 400)


def test_limits_and_withdrawals_count_from_the_next_list(reel, client):
    def listed():
        return ids(client.get("/v1/recommendations?user_id=7").json["items"])

    reel.upsert({"item_id": "1", "min_age": 0}, {"item_id": "2", "min_age": 16})
    client.put("/v1/households", json={"user_id": 7, "max_age": 12})
    stored = client.put("/v1/households", json={"user_id": "7", "packages": ["a"]}).json
    assert stored == {"user_id": "7", "max_age": 12, "packages": ["a"], "shared": None}
    assert "age" in detail(client.put("/v1/households", json={"user_id": 7, "age": 18}), 400)
    assert listed() == ["1"]
    client.put("/v1/households", json={"user_id": 7, "max_age": None})
    client.put("/v1/withdrawals", json={"item_id": 1, "withdrawn": True})
    assert listed() == ["2"]
    client.put("/v1/withdrawals", json={"item_id": 1, "withdrawn": False})
    assert listed() == ["1", "2"]


def test_withdrawing_an_unknown_item_says_so(reel, client):
    reel.upsert({"item_id": "heat"})
    mistyped, known = (
        client.put("/v1/withdrawals", json={"item_id": name, "withdrawn": True}).json
        for name in ("haet", "heat")
    )
    assert "not known" in mistyped["warning"]
    assert known == {"item_id": "heat", "withdrawn": True, "warning": None}


def test_every_route_with_a_body_names_what_is_wrong_with_it(client):
    routes = [
        (method, rule.rule)
        for rule in client.application.url_map.iter_rules()
        for method in rule.methods & {"POST", "PUT"}
        if rule.rule.startswith("/v1")
    ]
    assert len(routes) >= 9
    for method, path in routes:
        stray = client.open(f"{path}?max_age=6", method=method, json={"user_id": "kid"})
        assert "query" in detail(stray, 400)
        for body in '{"user_id": "kid",}', "[" * 100_000:
            broken = client.open(path, method=method, data=body, content_type="application/json")
            assert "not JSON" in detail(broken, 400)
    assert "Content-Type" in detail(client.put("/v1/households", data='{"user_id": "kid"}'), 400)


def test_the_clock_is_written_like_an_events_time(reel, client):
    reel.configure("operator", timezone="Europe/Rome")
    reel.upsert({"item_id": "a", "available_from": "2025-01-01T00:00Z"})
    for at, shown in ("2025-01-01", []), ("2025-01-01 01:00", ["a"]), ("1735689600", ["a"]):
        answer = client.get("/v1/recommendations", query_string={"user_id": "u", "at": at})
        assert ids(answer.json["items"]) == shown
    assert "%2B" in detail(client.get("/v1/home?user_id=u&at=2025-01-01T00:00+01:00"), 400)


def test_a_guide_in_and_what_is_on_and_the_home_screen_out(reel, client):
    assert (
        client.put("/v1/channels", json=[{"channel_id": "one", "min_age": 0}]).json["stored"] == 1
    )
    guide = [airing("one", 20, None, "News"), airing("one", 21, 22, "Quiz")]
    assert client.put("/v1/guide", json=guide).json["mended"] == {"no end": 1}
    reel.upsert({"item_id": "film", "runtime_minutes": 90})
    reel.record(event("ann", "film", seconds=600))
    query = {"user_id": "ann", "at": hour(20)}
    later = client.get("/v1/whats-on", query_string=query | {"from": hour(21), "max_age": 6}).json
    assert [(tile["title"], tile["channel_id"]) for tile in later["items"]] == [("Quiz", "one")]
    rows = client.get("/v1/home", query_string=query).json["rows"]
    assert [row["row_name"] for row in rows] == ["continue_watching", "on_now"]
    assert rows[0]["items"][0]["position"] == 600
    assert set(rows[0]["items"][0]) == set(later["items"][0]) == set(Tile.model_fields)
    client.post("/v1/dismissals", json={"user_id": "ann", "item_id": "film"})
    assert client.get("/v1/continue-watching", query_string=query).json["items"] == []
    assert set(Airing.model_fields) == set(reel.value("SELECT reel_core.airing_fields()"))


def test_only_an_admin_key_erases_a_user(reel, client, anonymous):
    reel.record(event("a/b", "x"))
    assert "admin" in detail(client.delete("/v1/users?user_id=a%2Fb"), 403)
    admin = {"Authorization": f"Bearer {create_key(reel.connection, 'boss', Scope.ADMIN)}"}
    assert "2 times" in detail(
        anonymous.delete("/v1/users?user_id=a&user_id=b", headers=admin), 400
    )
    assert anonymous.delete("/v1/users?user_id=a%2Fb", headers=admin).json == {"erased_events": 1}
    assert reel.ratings() == {}


def test_every_v1_route_needs_a_valid_key(anonymous):
    routes = [rule for rule in anonymous.application.url_map.iter_rules() if "/v1" in rule.rule]
    assert len(routes) >= 6
    for rule in routes:
        (method,) = rule.methods - {"HEAD", "OPTIONS"}
        for header in None, "Bearer", "Bearer wrong", "Bearer é", "Basic dTpw":
            headers = {"Authorization": header} if header else {}
            response = anonymous.open(rule.rule, method=method, headers=headers)
            assert "key" in detail(response, 401)
            assert response.headers["WWW-Authenticate"] == "Bearer"


def test_a_key_is_scoped_hashed_and_revocable(reel, anonymous):
    key = create_key(reel.connection, "box", Scope.READ)
    headers = {"Authorization": f"Bearer {key}"}
    assert key not in reel.value("SELECT k::text FROM reel_core.api_keys k")
    assert anonymous.get("/v1/similar?item_id=x", headers=headers).status_code == 200
    assert "scope write" in detail(anonymous.post("/v1/events", json=[], headers=headers), 403)
    reel.execute("SELECT reel_core.revoke_key('box')")
    detail(anonymous.get("/v1/similar?item_id=x", headers=headers), 401)


def test_which_scopes_may_read_and_that_an_unknown_one_opens_nothing(reel, anonymous):
    headers = {"Authorization": f"Bearer {create_key(reel.connection, 'box', Scope.READ)}"}
    expected = {"read": 200, "write": 200, "admin": 200, "analyst": 403, "unknown": 403}
    for scope, status in expected.items():
        reel.execute("UPDATE reel_core.api_keys SET scope = %s", [scope])
        assert anonymous.get("/v1/similar?item_id=x", headers=headers).status_code == status
    detail(anonymous.post("/v1/events", json=[], headers=headers), 403)
    assert anonymous.get("/console/", headers=headers).status_code == 401


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("", "user_id"),
        ("user_id=%00", "user_id"),
        ("user_id=u&n=0", "n:"),
        ("user_id=u&maxage=3", "unknown parameter 'maxage'; known: n,"),
        ("user_id=u&max_age=18&max_age=3", "given 2 times"),
        ("user_id=u&max_age=", "max_age"),
        ("user_id=u&model=best", "known: auto"),
        ("user_id=u&kinds=film", "known: movie"),
        ("user_id=u&at=2025-01-01T00:00", "timezone"),
        ("user_id=u&at=2027-02-30T00:00Z", "must exist"),
    ],
)
def test_a_bad_query_is_a_400_that_names_it(client, query, message):
    assert message in detail(client.get(f"/v1/recommendations?{query}"), 400)


def test_records_that_postgresql_cannot_hold_are_refused_alone(reel, client):
    events = [event("\0", "x"), event("\ud800", "x"), event("u", "x", seconds=float("nan"))]
    body = json.dumps([*events, event("u", "x"), event("u", None)])
    receipt = client.post("/v1/events", data=body).json
    assert (receipt["stored"], [refusal["line"] for refusal in receipt["refusals"]]) == (
        1,
        [1, 2, 3, 5],
    )
    assert "NUL" in reel.value("SELECT cause FROM reel.refusals WHERE line = 1")
    assert client.put("/v1/items", json=[{"item_id": "x", "title": "\0"}]).json["refused"] == 1


def test_bad_bodies_and_routes(client):
    assert "not JSON" in detail(client.post("/v1/events", data=b"\xff["), 400)
    assert "not JSON" in detail(client.post("/v1/events", data="[" * 100_000), 400)
    assert "array" in detail(client.post("/v1/events", json={}), 400)
    assert "10000" in detail(client.post("/v1/events", json=[{}] * 10_001), 413)
    assert "8 MiB" in detail(client.put("/v1/items", data=" " * (8 * 2**20 + 1)), 413)
    detail(client.get("/v1/nothing"), 404)
    detail(client.get("/v1/events"), 405)


def test_without_a_database_it_is_alive_but_not_ready(server):
    for client in client_of(server.url("no_such_database")):
        assert client.get("/healthz").status_code == 200
        assert "no_such" not in detail(client.get("/readyz"), 503)


def test_it_recovers_from_lost_connections(reel, client):
    assert client.get("/readyz").status_code == 200
    reel.execute("""SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
                    WHERE application_name = 'pgreel serve'""")
    assert [client.get("/readyz").status_code for _ in range(2)][1] == 200


def test_openapi_describes_the_routes_and_the_databases_fields(reel, anonymous):
    paths = anonymous.get("/openapi.json").json["paths"]
    assert set(paths) | {"/openapi.json", "/metrics"} == {
        rule.rule
        for rule in anonymous.application.url_map.iter_rules()
        if not rule.rule.startswith("/console")
    }

    def fields(operation):
        return set(
            operation["requestBody"]["content"]["application/json"]["schema"]["items"]["properties"]
        )

    assert fields(paths["/v1/events"]["post"]) == set(reel.value("SELECT reel_core.event_fields()"))
    assert fields(paths["/v1/items"]["put"]) == set(reel.value("SELECT reel_core.item_fields()"))
    parameters = {parameter["name"] for parameter in paths["/v1/similar"]["get"]["parameters"]}
    assert parameters > set(reel.value("SELECT reel_core.context_keys()"))
