"""`serve --sdpcli`, against a stand-in."""

import pytest
from stand_in_sdpcli import StandIn
from support import eventually

from drawscope import SdpError, SdpJobError, SdpStateError, SdpValidationError


@pytest.fixture
def sdpcli(tmp_path):
    stand_in = StandIn(tmp_path / "run.sdp")
    yield stand_in
    stand_in.close()


@pytest.fixture
def server(start, sdpcli):
    return start("--sdpcli", sdpcli.url + "/")


def test_each_capture_of_the_growing_archive_becomes_one_snapshot(server, sdpcli):
    client = server.client
    assert server.trusted.connect("R5CT") == {"deviceId": "R5CT", "status": "Connected"}
    sdpcli.early_conflicts = 1
    app = {"packageActivity": "com.example.game/.Main", "renderingApi": 8}
    assert server.submit("/api/session/launch", app) == {"sessionId": "sess-1", "pid": 77} | app
    assert client.device_status() == {"status": "SessionActive"}

    first, second = client.capture("menu"), client.capture()
    assert [(it["captureId"], it["snapshotId"]) for it in (first, second)] == [(2, 1), (3, 2)]
    assert first["sdpPath"] == second["sdpPath"] == str(sdpcli.archive)
    sums = (
        "SELECT s.name, sum(d.clocks) AS clocks FROM snapshots s JOIN draws d USING (snapshot_id)"
    )
    assert client.query(sums + " GROUP BY snapshot_id") == [
        {"name": "menu", "clocks": 201 + 202},
        {"name": "run", "clocks": 301 + 302 + 303},
    ]

    # The archive lies outside the project, but a capture named it.
    assert client.analyze(first["sdpPath"], 3)["snapshotIds"] == [2]
    both = client.analyze(first["sdpPath"], 1)
    assert (both["captureIds"], "captureDir" in both) == ([2, 3], False)
    with pytest.raises(SdpJobError, match="holds no capture 9, only these: 2, 3"):
        client.analyze(first["sdpPath"], 9)

    client.disconnect()
    assert sdpcli.state == "Disconnected"
    assert [token for *_, token in sdpcli.requests if token] == []


def test_its_refusals_failures_and_progress_come_through(server, sdpcli):
    client = server.client
    with pytest.raises(SdpStateError, match="Cannot capture from state 'Disconnected'"):
        client.capture()
    sdpcli.failure = "No device found"
    with pytest.raises(SdpJobError, match="No device found"):
        client.connect()
    sdpcli.failure, sdpcli.state = None, "SessionActive"
    with pytest.raises(SdpValidationError, match="own layer"):
        client.try_shader(1, "void main() {}")

    sdpcli.named_archive = "C:\\prof\\run.sdp"
    with pytest.raises(SdpJobError, match="run.sdp, which this machine cannot read"):
        client.capture()

    sdpcli.is_held = True
    job_id = client.submit_capture()
    eventually(lambda: client.get_job(job_id)["phase"] == "waiting_data")
    assert client.get_job(job_id)["progress"] == 35
    client.cancel_job(job_id)
    with pytest.raises(SdpJobError, match="Cancelled"):
        client.wait_for_job(job_id)
    assert sdpcli.jobs["job-003"]["status"] == "Cancelled"


def test_forwarding_keeps_status_and_body_and_says_when_it_is_down(server, sdpcli):
    submitted = {"ok": True, "data": {"jobId": "job-001"}}
    assert server.request("POST", "/api/sdpcli/connect") == (202, submitted)
    missing = {"ok": False, "error": "Not found"}
    assert server.request("GET", "/api/sdpcli/jobs/nothing") == (404, missing)
    for prefix in ["/api/sdpcli", "/api/snapshot"]:
        reply = server.request("GET", f"{prefix}/app/activities?package=a%26b.c")[1]
        assert reply["data"] == ["com.example.game/.Main"]
        assert sdpcli.requests[-1][1] == "/api/app/activities?package=a%26b.c"

    sdpcli.close()
    assert server.request("GET", "/api/sdpcli/device")[0] == 503
    with pytest.raises(SdpError, match="does not answer") as down:
        server.client.connect()
    assert down.value.status == 503
