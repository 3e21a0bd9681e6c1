"""The telemetry routes, on a real capture and on the machine that the tests run on."""

import time

import pytest


def test_a_snapshot_s_series_agree_with_the_tables(recorded):
    server, capture = recorded
    client, snapshot = server.client, capture["snapshotId"]
    telemetry = client.telemetry(snapshot)
    (load,) = [series for series in telemetry["series"] if series["key"] == "cpu.load"]
    assert load["unit"] == "%"
    assert 0 < load["mean"] <= 100.001

    route = f"/api/data/telemetry/samples?snapshot_id={snapshot}&series_id="
    (samples,) = server.request("GET", f"{route}{load['series_id']}")[1]["data"]
    rows = client.query(
        f"SELECT value FROM series_samples WHERE series_id = {load['series_id']}"
        " ORDER BY sample_index"
    )
    assert samples["values"] == [row["value"] for row in rows]
    points = zip(samples["times_s"], samples["values"], strict=True)
    measured = [value for at, value in points if 0 <= at <= telemetry["measured_s"]]
    assert load["mean"] == pytest.approx(sum(measured) / len(measured))

    (thin,) = server.request("GET", f"{route}{load['series_id']}&max_points=4")[1]["data"]
    assert len(thin["values"]) <= 4
    assert max(thin["values"]) == max(samples["values"])
    assert server.request("GET", f"{route}999")[0] == 404
    assert server.request("GET", f"{route}0&max_points=1")[0] == 422


def test_live_samples_come_once_each(recorded):
    server, _ = recorded

    def later_than(after_ms):
        while True:
            route = f"/api/data/telemetry/live?details=true&after_ms={after_ms}"
            live = server.request("GET", route)[1]["data"]
            if live["times_ms"]:
                return live
            time.sleep(0.1)

    last = later_than(0)["times_ms"][-1]
    live = later_than(last)
    assert live["times_ms"][0] > last
    assert {len(series["values"]) for series in live["series"]} == {len(live["times_ms"])}
    backends = server.request("GET", "/api/data/telemetry/backends")[1]["data"]
    offered = [metric["key"] for backend in backends for metric in backend["metrics"]]
    assert [series["key"] for series in live["series"]] == offered
    assert "cpu.load" in offered
