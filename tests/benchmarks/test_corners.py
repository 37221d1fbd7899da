from benchmarks.corners import untimed

PATHS = {"/v1/items": ["get", "post"], "/v1/items/{id}": ["get", "delete"]}


def test_a_route_counts_as_timed_only_by_its_own_method_and_path():
    missing = untimed(PATHS, ["POST /v1/items", "GET /v1/items/p1"])
    assert [name for name in missing if "/" in name] == ["GET /v1/items", "DELETE /v1/items/{id}"]


def test_a_command_does_not_stand_for_its_group_or_a_longer_name():
    missing = untimed({}, ["tagloom tags merge"])
    assert [name for name in missing if "tags" in name] == ["tagloom tags", "tagloom tags merges", "tagloom tags undo"]
