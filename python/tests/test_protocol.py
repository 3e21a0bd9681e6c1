"""SDPCLI's job protocol on the wire, as pysdp's own client and page use it."""

import re

import pytest
from support import CARDS, TOKEN

from drawscope import (
    SdpClient,
    SdpConnectionError,
    SdpError,
    SdpJobError,
    SdpTimeoutError,
)


@pytest.mark.parametrize(
    ("prefix", "launch"),
    [("/api", "session/launch"), ("/api/sdpcli", "session/launch"), ("/api/snapshot", "launch")],
)
def test_each_family_of_routes_runs_a_capture(server, prefix, launch):
    def run(route, body):
        status, reply = server.request("POST", f"{prefix}/{route}", body)
        assert (status, list(reply), list(reply["data"])) == (200, ["ok", "data"], ["jobId"])
        server.client.wait_for_job(reply["data"]["jobId"])
        return server.request("GET", f"{prefix}/jobs/{reply['data']['jobId']}")[1]["data"]

    devices = {"ok": True, "data": [{"serial": "local", "state": "device"}]}
    assert server.request("GET", f"{prefix}/devices") == (200, devices)
    jobs = [run("connect", {}), run(launch, {"packageActivity": CARDS}), run("capture", {})]
    for job, start in zip(jobs, ["con", "lnc", "cap"], strict=True):
        assert re.fullmatch(rf"{start}-\d{{8}}-\d{{6}}-\d{{3}}", job["id"])
        assert type(job["progress"]) is int
        assert None not in [*job.values(), *job["result"].values()]
        assert job["createdAt"] <= job["startedAt"] <= job["finishedAt"]
    assert {"sdpPath", "captureId", "sessionId"} <= set(jobs[2]["result"])
    session = server.request("GET", f"{prefix}/device")[1]["data"]["session"]
    assert re.fullmatch(r"sess-\d{8}-\d{6}", session["sessionId"])
    assert {"createdAt", "packageActivity", "pid", "captureIds"} <= set(session)
    assert server.request("POST", f"{prefix}/disconnect", {})[1]["data"] == {"disconnected": True}


def test_keys_match_loosely_and_a_final_slash_is_ignored(server):
    for path, body in [
        ("/api/connect/", {"DEVICEID": "R5CT", "unknown": 1}),
        ("/api/sdpcli/connect/", {"device_id": "R5CT"}),
        ("/api/snapshot/connect?deviceId=R5CT", None),
    ]:
        status, reply = server.request("POST", path, body)
        assert (status, reply["ok"]) == (400, False)
        assert 'cannot use the device "R5CT"' in reply["error"]


def test_a_wrong_request_is_named_and_changes_no_state(server, tmp_path):
    inside = str(server.project / "a.sdp")
    (server.project / "link").symlink_to(tmp_path)
    for path, body, status, cause in [
        ("connect", b"{not json", 400, "JSON"),
        ("connect", {"deviceId": 5}, 400, "deviceId"),
        ("session/launch", {}, 409, "Cannot launch from state 'Disconnected'"),
        ("session/launch", {"renderingApi": 4}, 400, "8 (OpenGL ES)"),
        ("session/launch", {"packageActivity": "demo 'a"}, 400, "quotation"),
        ("capture", {}, 409, "Cannot capture from state 'Disconnected'"),
        ("capture", {"measureFor": -1}, 400, "measureFor"),
        ("session/shader", {"source": "x"}, 400, "shaderId"),
        ("session/shader", {"shaderId": 1, "source": " "}, 400, "source is empty"),
        ("analysis", {}, 400, "sdpPath"),
        ("analysis", {"sdpPath": inside, "snapshotId": 0}, 400, "snapshotId"),
        ("analysis", {"sdpPath": "a.sdp", "snapshotId": 2}, 400, "absolute"),
        ("analysis", {"sdpPath": f"{server.project}/../a.sdp", "snapshotId": 2}, 400, ".."),
        ("analysis", {"sdpPath": inside + ".txt", "snapshotId": 2}, 400, ".sdp"),
        ("analysis", {"sdpPath": str(tmp_path / "a.sdp"), "snapshotId": 2}, 403, "sdpPath"),
        ("analysis", {"sdpPath": f"{server.project}/link/a.sdp", "snapshotId": 2}, 403, "sdpPath"),
        (
            "analysis",
            {"sdpPath": inside, "snapshotId": 2, "outputDir": f"{server.project}/link/new"},
            403,
            "outputDir",
        ),
    ]:
        got, reply = server.request("POST", f"/api/{path}", body)
        assert (got, cause in reply["error"]) == (status, True), (path, body, reply)
    assert server.request("GET", "/api/app/activities")[0] == 400
    assert server.request("GET", "/api/connect")[0] == 405
    assert server.client.device_status() == {"status": "Disconnected"}
    assert server.client.list_jobs() == []


def test_the_client_raises_what_pysdp_scripts_catch(server, capsys):
    with pytest.raises(SdpJobError) as failure:
        server.client.analyze(server.project / "missing.sdp", 2)
    assert "missing.sdp" in failure.value.error
    with pytest.raises(SdpError) as unknown:
        server.client.get_job("no/such job")
    assert (type(unknown.value), unknown.value.status) == (SdpError, 404)

    SdpClient(server.url + "/", verbose=True).connect()
    assert capsys.readouterr().out.endswith("[100%] connecting\n")
    impatient = SdpClient(server.url, timeout=0, token=TOKEN)
    with pytest.raises(SdpTimeoutError):
        impatient.launch("sleep 600")
    assert impatient.list_jobs()[0]["status"] == "Running"

    server.process.terminate()
    server.process.wait()
    with pytest.raises(SdpConnectionError):
        server.client.device_status()
