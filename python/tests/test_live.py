"""Live capture of the demo, through the client, on the machine's Vulkan driver."""

import json
import os
import shlex
import signal
from pathlib import Path

import pytest
from support import CARDS, PROGRAM, SMALL_DEMO, eventually, is_running, png_size

from drawscope import SdpError, SdpJobError, SdpStateError, SdpValidationError

RED = """#version 450
layout(location = 0) out vec4 colour;
void main() { colour = vec4(1, 0, 0, 1); }
"""


def launched(server, app=CARDS):
    client = server.client
    client.connect()
    return client, client.launch(app)["pid"]


def frames(client):
    return client.device_status()["session"]["frames"]


def test_connect_launch_capture_twice_analyze_and_disconnect(server):
    client = server.client
    assert client.device_status() == {"status": "Disconnected"}
    assert client.connect() == {"deviceId": "local", "status": "Connected"}
    launch = client.launch(CARDS)
    assert launch["packageActivity"] == CARDS
    assert is_running(launch["pid"])

    seen = []
    job = client.wait_for_job(client.submit_capture("first"), lambda *step: seen.append(step))
    first = job["result"]
    assert (job["type"], job["status"], job["progress"]) == ("Capture", "Completed", 100)
    assert [percent for _, percent in seen] == sorted(percent for _, percent in seen)
    assert (first["name"], first["sessionId"], first["warnings"]) == (
        "first",
        launch["sessionId"],
        [],
    )

    drawn = frames(client)
    eventually(lambda: frames(client) > drawn + 2)
    second = client.capture()
    session = client.device_status()["session"]
    assert (session["pid"], session["captureIds"]) == (launch["pid"], [1, 2])
    early, late = client.query("SELECT * FROM snapshots ORDER BY snapshot_id")
    assert early["draw_count"] == late["draw_count"] == second["drawCount"] == 40
    assert late["name"] == "demo"
    assert late["snap_index"] > drawn + 2 >= early["snap_index"]

    analysis = client.analyze(second["sdpPath"], second["captureId"], "dc,label")
    assert (analysis["captureId"], analysis["snapshotIds"]) == (2, [2])
    assert Path(analysis["captureDir"]) == Path(analysis["sessionDir"], "snapshot_2")
    draws = json.loads(Path(analysis["captureDir"], "dc.json").read_text())["draw_calls"]
    assert len(draws) == second["drawCount"]
    assert len(client.snapshots()) == 2

    assert client.disconnect() == {"disconnected": True}
    assert not is_running(launch["pid"])
    assert client.device_status() == {"status": "Disconnected"}
    kinds = [job["type"] for job in client.list_jobs()]
    assert kinds == ["Analysis", "Capture", "Capture", "Launch", "Connect"]


def test_a_shader_edit_gives_its_gain_and_pictures_and_leaves_no_trace(server):
    client, _ = launched(server, SMALL_DEMO)
    before = client.capture()["snapshotId"]
    (lake,) = client.draws(before, search="pass/lake")
    (shader,) = client.shader_source(before, lake["api_id"], stage="fragment")

    red = client.try_shader(shader["shader_id"], RED, measure_for=1)
    (changed,) = red["passes"]
    assert red["savingNsLow"] <= red["savingNs"] == changed["savingNs"] <= red["savingNsHigh"]
    assert red["savingShare"] == pytest.approx(red["savingNs"] / red["frameNs"])
    assert changed["passId"] == lake["pass_id"]
    assert 0 < changed["difference"]["changedPixels"] < changed["difference"]["pixels"] == 160 * 96
    old, new = (client.trial_picture(changed[key]) for key in ("beforePicture", "afterPicture"))
    assert old != new
    assert png_size(old) == png_size(new) == (160, 96)

    # The source that a client is shown is the same shader.
    (same,) = client.try_shader(shader["shader_id"], shader["text"], measure_for=1)["passes"]
    assert same["difference"]["maxDifference"] < 0.01
    assert client.trial_picture(same["beforePicture"]) == old

    with pytest.raises(SdpJobError, match="shader:3: 'vec5'") as failure:
        client.try_shader(shader["shader_id"], RED.replace("vec4(1", "vec5(1"))
    assert str(server.project) not in failure.value.error
    with pytest.raises(SdpJobError, match="no draw of the frame uses"):
        client.try_shader(7, RED)
    with pytest.raises(SdpValidationError, match="cannot read files"):
        client.try_shader(shader["shader_id"], RED + '#include "notes.txt"')
    assert client.device_status()["status"] == "SessionActive"
    assert len(client.snapshots()) == 1


def test_an_app_that_dies_is_reported_and_another_can_be_launched(server):
    client, pid = launched(server)
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: client.device_status()["status"] == "Connected")
    status = client.device_status()
    assert status["appEnded"].endswith("was ended by signal 9 (SIGKILL)")
    assert "session" not in status
    with pytest.raises(SdpStateError, match="Cannot capture from state 'Connected': .*SIGKILL"):
        client.capture()

    client.launch(CARDS)
    assert "appEnded" not in client.device_status()
    assert client.capture()["drawCount"] == 40


def test_a_launch_that_fails_says_why_and_stays_connected(server):
    client = server.trusted
    client.connect()
    for app, cause in [
        ("sh -c 'exit 3'", "sh exited with status 3 before anything could be captured"),
        (str(server.project / "missing"), "was not found"),
    ]:
        with pytest.raises(SdpJobError, match=cause):
            client.launch(app)
        assert client.device_status() == {"status": "Connected", "connectedDevice": "local"}


def measuring(client):
    """A capture that is in the middle of its frame, and has far more time than it will get."""
    job_id = client.submit_capture(measure_for=3600)
    eventually(lambda: client.get_job(job_id)["phase"] == "measuring")
    return job_id


def test_a_cancelled_capture_stores_nothing_and_the_app_can_be_captured_again(server):
    client, pid = launched(server, SMALL_DEMO)
    job_id = measuring(client)
    with pytest.raises(SdpStateError, match="Cannot capture from state 'Capturing'"):
        client.capture()
    with pytest.raises(SdpStateError):
        client.delete_job(job_id)
    assert client.cancel_job(job_id)["cancelled"]
    with pytest.raises(SdpJobError, match="Cancelled"):
        client.wait_for_job(job_id)
    assert client.snapshots() == []

    again = client.capture()
    assert (again["warnings"], client.device_status()["session"]["pid"]) == ([], pid)
    assert again["drawCount"] > 100
    assert client.delete_job(job_id) == {"deleted": True, "jobId": job_id}


def test_a_disconnect_cancels_a_capture_and_the_next_connection_is_untouched(server):
    client, pid = launched(server, SMALL_DEMO)
    job_id = measuring(client)
    client.disconnect()
    client.connect()
    with pytest.raises(SdpJobError, match="Cancelled"):
        client.wait_for_job(job_id)
    eventually(lambda: not is_running(pid))
    assert client.device_status() == {"status": "Connected", "connectedDevice": "local"}


def test_a_server_that_stops_leaves_no_app_behind(server):
    _, pid = launched(server)
    server.process.terminate()
    assert server.process.wait() == 0
    assert not is_running(pid)


def test_only_the_demo_and_the_named_command_start_without_the_token(start, tmp_path):
    named = [PROGRAM, "demo-app", *CARDS.split()[1:]]
    server = start("--", *named)
    client = server.client
    assert client.apps() == [Path(PROGRAM).name, "demo"]
    client.connect()
    mark = tmp_path / "mark"
    for app, args in [
        (f"touch {mark}", None),
        (Path(PROGRAM).name, ["--screenshot", str(mark)]),
        (f"{CARDS} --screenshot={mark}", None),
    ]:
        with pytest.raises(SdpError, match="token") as refusal:
            client.launch(app, args)
        assert refusal.value.status == 403
    assert not mark.exists()

    for who, app in [
        (client, Path(PROGRAM).name),
        (server.trusted, shlex.join([*named, "--animate"])),
    ]:
        assert is_running(who.launch(app)["pid"])
        client.disconnect()
        client.connect()


def test_a_capture_is_filed_under_the_version_asked_for(server):
    launched(server)
    project = server.request("POST", "/api/data/projects", {"name": "Game"})[1]["data"]
    versions = f"/api/data/projects/{project['id']}/versions"
    version = server.request("POST", versions, {"name": "1.2"})[1]["data"]
    assert server.request("POST", "/api/capture", {"versionId": "none"})[0] == 404
    server.submit("/api/capture", {"versionId": version["id"]})
    (snapshot,) = server.client.snapshots()
    assert (snapshot["project_id"], snapshot["version_id"]) == (project["id"], version["id"])
