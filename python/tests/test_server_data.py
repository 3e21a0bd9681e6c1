"""The data routes, against values worked out here."""

import statistics

import pytest
from server_support import add, column, data, draws, fetch, refusal, reply
from support import png_size, serve

UI = [row for row in draws() if row["category"] == "UI"]
MEASURED = [row for row in draws() if row["clocks"]]


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    """Snapshot 1 has counters, and snapshot 2 has times, of which half are estimates."""
    project = tmp_path_factory.mktemp("known") / "project"
    add(project)
    timed = [
        {
            "api_id": n,
            "draw_index": n - 1,
            "api_name": "vkCmdDraw",
            "gpu_ns": 1000 * (n if n % 2 else (n * 5) % 11 + 1),
            "method": "estimated" if n % 2 else "ablation",
            "work_fragments": n,
        }
        for n in range(1, 25)
    ]
    add(project, timed, "timed")
    with serve(project) as server:
        yield server


def test_snapshots_have_pysdps_fields_and_the_newest_comes_first(known):
    rows = data(known, "data/snapshots")
    assert column(rows, "snapshot_id") == [2, 1]
    pysdp = "snap_index sdp_name run_name snapshot_dir ingested_at project_id version_id"
    assert {*pysdp.split(), "screenshot", "description"} <= rows[0].keys()


def test_draws_are_filtered_sorted_and_paged(known):
    def ids(**query):
        page = reply(known, "data/draw_calls", snapshot_id=1, **query)
        return column(page["data"], "api_id"), page["total"]

    assert ids() == (list(range(86, 101)), 15)
    assert ids(sort="draw_index", limit=2, offset=1) == ([99, 98], 15)
    assert ids(sort="cost", order="desc", limit=3) == ([87, 88, 89], 15)
    assert ids(category="Scene", sort="fragments_shaded") == ([88, 87, 86], 3)
    assert ids(category="Scene", sort="fragments_shaded", order="desc") == ([87, 88, 86], 3)
    assert ids(category="Scene", tags="none, odd") == ([87], 1)
    assert ids(search="GRÖßE scene13") == ([87], 1)
    assert ids(search="95") == ([95], 1)
    assert ids(search="%") == ids(offset=15, pass_id=7) == ([], 0)


def test_columns_say_what_rows_say(known):
    rows = data(known, "data/draw_calls", snapshot_id=1, sort="draw_index")
    assert column(rows, "clocks") == column(draws(), "clocks")
    columns = data(known, "data/draw_columns", snapshot_id=1)
    for key in columns.keys() & rows[0].keys() - {"reason_tags"}:
        values = columns[key]
        if isinstance(values, dict):
            values = [None if at is None else values["values"][at] for at in values["indices"]]
        assert values == column(rows, key), key
    fewer = data(known, "data/draw_columns", snapshot_id=1, intervals="false")
    assert fewer == columns | {"gpu_ns_low": [], "gpu_ns_high": []}
    assert data(known, "data/draw_columns", snapshot_id=1) == columns
    (metric,) = data(known, "data/metric_columns", snapshot_id=1, keys="fragments_shaded")
    assert metric["values"] == column(draws(), "fragments_shaded")


@pytest.mark.parametrize(
    ("agg", "of_one", "of_all"),
    [
        ("sum", sum, sum),
        ("avg", statistics.mean, statistics.mean),
        ("median", statistics.median, statistics.median),
        ("min", min, min),
        ("max", max, max),
        ("variance", statistics.variance, statistics.pvariance),
    ],
)
def test_aggregates(known, agg, of_one, of_all):
    clocks = {"UI": column(UI, "clocks"), "Scene": [5000, 9000]}
    one = data(known, "data/label_agg", snapshot_id=1, agg=agg)
    assert one == [
        {"category": name, "value": round(of_one(clocks[name]), 2), "dc_count": len(clocks[name])}
        for name in ("Scene", "UI")
    ]
    scene, ui = data(known, "data/label_agg_all", snapshot_id=1, agg=agg)
    assert (scene["dc_count"], ui["clocks"]) == (3, round(of_all(clocks["UI"]), 2))
    if agg != "avg":
        spread = data(known, "data/label_agg_multi", snapshot_id=1)[1]["clocks"]
        assert spread[agg] == ui["clocks"]


def test_correlations(known):
    assert data(known, "data/available_metrics", snapshot_id=1) == [
        "clocks",
        "fragments_shaded",
        "shaders_busy_pct",
    ]
    found = data(known, "data/clock_correlation", snapshot_id=1)
    assert len(found) == 2 and found[0]["r2"] >= found[1]["r2"]
    for row in found:
        r = statistics.correlation(column(MEASURED, row["metric"]), column(MEASURED, "clocks"))
        assert (row["r"], row["r2"], row["n"]) == (round(r, 4), round(r * r, 4), 14)
    assert data(known, "data/label_correlations", snapshot_id=1) == [
        {"category": "UI", "r": 1, "n": 12},
        {"category": "Scene", "r": None, "n": 2},
    ]


def test_estimated_times_stay_out_of_correlations(known):
    answer = reply(known, "data/clock_correlation", snapshot_id=2)
    measured = range(2, 25, 2)
    r = statistics.correlation(measured, [(n * 5) % 11 for n in measured])
    (row,) = answer["data"]
    assert (answer["against"], row["r"], row["n"]) == ("gpu_ns", round(r, 4), 12)


def test_one_draw_in_pysdps_shape(known):
    draw = data(known, "data/dc/87", snapshot_id=1)
    assert (draw["label"]["category"], draw["label"]["label_source"]) == ("Scene", "llm")
    assert (draw["metrics"]["clocks"], draw["metrics"]["api_id"]) == (9000, 87)
    assert draw["metric_stats"]["clocks"] == {"median": 750, "min": 100, "max": 9000}


def test_the_built_in_dashboard(known):
    panels = data(known, "data/dashboards/builtin-overview/run", "POST", snapshot_id=1)["panels"]
    breakdown, top, quality = column(panels, "data")
    assert column(breakdown["rows"], "clocks_pct") == [64.22, 35.78]
    assert breakdown["summary"]["total_clocks"] == 21800
    assert (top["rows"][0]["api_id"], top["summary"]) == (87, {"returned": 14, "top_n": 20})
    assert column(quality["rows"], "count") == [12, 0, 3, 0]
    assert quality["summary"]["low_confidence_ratio"] == 0.2


def test_an_unknown_snapshot_has_empty_lists_and_no_detail(known):
    for route in ("draw_calls", "available_metrics", "label_agg", "label_metrics", "setpass/1"):
        assert data(known, f"data/{route}", snapshot_id=9) == []
    assert refusal(known, "data/overview", snapshot_id=9)[0] == 404


@pytest.mark.parametrize(
    ("route", "query", "status", "name"),
    [
        ("data/draw_calls", {"snapshot_id": "x"}, 422, "snapshot_id"),
        ("data/draw_calls", {"limit": -1}, 422, "limit"),
        ("data/draw_calls", {"sort": "1; DROP TABLE labels"}, 400, "sort"),
        ("data/dc/x", {}, 422, "api_id"),
        ("data/dc/1", {}, 404, "api_id"),
        ("data/label_agg", {"agg": "mode"}, 400, "agg"),
        ("data/label_agg", {"metric": "speed"}, 400, "metric"),
        ("images/screenshot", {"rotate": 45}, 400, "rotate"),
        ("images/screenshot", {"channels": "xyzw"}, 400, "channels"),
        ("logs", {"limit": 501}, 422, "limit"),
    ],
)
def test_a_bad_parameter_is_named(known, route, query, status, name):
    got, error = refusal(known, route, **{"snapshot_id": 1, **query})
    assert got == status and name in error


def test_sql_only_reads(known):
    count = {"sql": "SELECT count(*) AS n FROM draws WHERE snapshot_id = 1"}
    many = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
    for sql in ("DELETE FROM labels", "ATTACH 'x' AS x", "SELECT load_extension('x')", many):
        assert refusal(known, "data/query", "POST", {"sql": sql})[0] == 400
    assert data(known, "data/query", "POST", count) == [{"n": 15}]


def test_a_recorded_draw_has_its_pictures_code_and_mesh(recorded):
    server, capture = recorded
    of = {"snapshot_id": capture["snapshotId"]}

    def picture(kind, **query):
        status, _, body = fetch(server, f"/api/images/{kind}", **of, **query)
        assert status == 200, body
        return png_size(body)

    assert picture("screenshot") == picture("thumbnail") == picture("thumbnail") == (160, 96)
    assert picture("screenshot", rotate=-90, max_side=80) == (48, 80)
    rows = data(server, "data/draw_calls", **of, sort="cost", order="desc")
    views = (data(server, f"data/draws/{row['api_id']}", **of) for row in rows)
    draw = next(it for it in views if it["mesh"] and it["mesh"]["attributes"] and it["textures"])
    api_id, level = draw["api_id"], draw["texture_levels"][0][-1]
    size = picture("texture", api_id=api_id, index=0, mip=level["mip"], slice=0, channels="rrr1")
    assert size == (level["width"], level["height"])
    output = draw["outputs"][0]
    assert picture("pass", pass_id=draw["pass_id"], attachment=0)[0] == output["width"]
    mesh = fetch(server, f"/api/data/draws/{api_id}/mesh", **of)[2]
    assert mesh.count(b"\nf ") == draw["mesh"]["statistics"]["face_count"]

    (code,) = data(server, f"data/draws/{api_id}/code", **of, form="glsl", stage="fragment")
    stages = data(server, f"data/dc/{api_id}", **of)["shader_stages"]
    path = next(stage["file_path"] for stage in stages if stage["stage"] == "Fragment")
    assert "void main" in code["text"]
    assert data(server, "files/read", path=path)["content"] == code["text"]
