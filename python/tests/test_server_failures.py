"""A stage that fails is named and is no success, and the other stages' results stay."""

import json

import pytest
from assistant_support import png
from server_support import column, command, data, draws, refusal, reply, write_csv
from support import CARDS, eventually


def ended(server, job):
    eventually(lambda: server.client.get_job(job)["status"] != "Running")
    return server.client.get_job(job)


@pytest.fixture
def folder(server):
    """A pysdp snapshot of one draw, in the project folder."""
    folder = server.project / "analysis/run/snapshot_2"
    folder.mkdir(parents=True)
    calls = [{"api_id": 1, "api_name": "vkCmdDraw"}]
    (folder / "dc.json").write_text(json.dumps({"draw_calls": calls}))
    return folder


def test_an_import_whose_analysis_fails_keeps_its_snapshot(server, folder, tmp_path):
    (server.project / "thresholds.toml").write_text("[nonsense]")
    body = write_csv(tmp_path / "a.csv", draws()).read_bytes()
    job = ended(server, data(server, "files/upload", "POST", body, name="a.csv")["jobId"])
    assert (job["status"], job["result"]["snapshotIds"]) == ("Failed", [1])
    assert job["error"].startswith('snapshot 1 is stored, but the stage "thresholds" failed')

    status, error = refusal(server, "jobs/ingest", "POST", snapshot_dir=folder)
    assert status == 500
    assert error.startswith('snapshot 2 is stored, but the stage "thresholds" failed')
    assert sorted(column(data(server, "data/snapshots"), "draw_count")) == [1, 15]


def test_a_recording_whose_analysis_fails_keeps_its_snapshot(server):
    (server.project / "thresholds.toml").write_text("[nonsense]")
    demo = ended(server, data(server, "jobs/demo", "POST", measure_for=1)["jobId"])
    server.client.connect()
    server.client.launch(CARDS)
    live = ended(server, server.client.submit_capture(measure_for=0.1))
    for number, job in enumerate([demo, live], 1):
        assert job["status"] == "Failed"
        assert job["error"].startswith(f'snapshot {number} is stored, but the stage "thresholds"')
    assert live["result"]["drawCount"] == 40
    assert len(data(server, "data/snapshots")) == 2


def test_a_report_without_its_pictures_is_written_and_is_no_success(server, folder):
    # The size can be read, and the pixels cannot.
    whole = png(40)
    (folder / "snapshot.png").write_bytes(whole[: whole.index(b"IDAT") + 8])
    command(server.project, "import", folder)
    for route in ["generate_report", "report"]:
        status, error = refusal(server, f"jobs/{route}", "POST", snapshot_id=1)
        assert status == 500
        assert 'snapshot-1.html, but the stage "pictures" failed' in error
        (server.project / "reports/snapshot-1.html").unlink()

    started = reply(server, "jobs/pipeline", "POST", snapshot_id=1, targets="status,report")
    ended(server, started["job_id"])
    job = data(server, f"jobs/pipeline/{started['job_id']}")
    assert (job["status"], job["error"]) == (
        "failed",
        f"report: {job['result']['report']['error']}",
    )
    assert job["result"]["status"]["path"].endswith("status.json")
