from support.reel import pgreel

STORED = "SELECT user_id, max_age, packages, shared FROM reel.households ORDER BY 1"


def test_a_batch_over_http_changes_only_the_named_settings(reel, client):
    reel.set_household("1", max_age=7)
    batch = [
        {"user_id": 1, "packages": ["a"]}, {"user_id": "2", "packages": [], "shared": True},
        {"user_id": "3", "max_age": "teen"}, {"max_age": 1}, {"user_id": "3", "age": 1},
    ]  # fmt: skip
    for stored in 2, 0:
        receipt = client.put("/v1/households", json=batch).json
        assert (receipt["stored"], receipt["unchanged"]) == (stored, 2 - stored)
    causes = [refusal["cause"][:18] for refusal in receipt["refusals"]]
    assert causes == ['max_age "teen" is ', "user_id is missing", 'unknown field "age']
    assert reel.execute(STORED).fetchall() == [("1", 7, ["a"], None), ("2", None, [], True)]
    reel.forget("3")
    assert reel.count("reel.refusals WHERE record ? 'user_id'") == 0


def test_a_batch_needs_a_key(anonymous, reel):
    assert anonymous.put("/v1/households", json=[{"user_id": 1, "max_age": 99}]).status_code == 401
    assert reel.count("reel.households") == 0


def test_a_file_loads_but_brings_no_erased_user_back(reel, tmp_path):
    path = tmp_path / "subscribers.csv"
    path.write_text('User ID,Max Age,packages,shared\n1,12.0,"a, b",Yes\n2,,[],f\ngone,6,a,\n')
    reel.forget("gone")
    output = pgreel("load", "households", path, "--db", reel.url).stdout
    assert "2 households stored, 0 unchanged, 1 refused" in output
    assert reel.execute(STORED).fetchall() == [("1", 12, ["a", "b"], True), ("2", None, [], False)]
    assert reel.set_household("gone", shared=True)["max_age"] == 6
    assert "cannot be undone" in pgreel("undo", 1, "--db", reel.url, check=False).stderr
