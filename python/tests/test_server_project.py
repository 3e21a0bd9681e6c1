"""What users make, and what arrives in the project."""

from server_support import (
    add,
    column,
    command,
    data,
    draws,
    fetch,
    listening,
    refusal,
    reply,
    write_csv,
)
from support import serve


def test_what_users_make_survives_analysis_import_and_a_lost_database(tmp_path):
    project = tmp_path / "project"
    add(project)

    def everything(server):
        (snapshot,) = data(server, "data/snapshots")
        lists = [data(server, f"data/{kind}") for kind in ("projects", "questions", "dashboards")]
        label = data(server, "data/draws/87", snapshot_id=1)["label"]
        return [snapshot[key] for key in ("name", "project", "version", "rotation")], label, lists

    with serve(project) as server:
        game = data(server, "data/projects", "POST", {"name": "Game"})
        version = data(server, f"data/projects/{game['id']}/versions", "POST", {"name": "1.0"})
        change = {"name": "it's «new»", "version_id": version["id"], "rotation": -90}
        data(server, "data/snapshots/1", "PATCH", change)
        data(server, "data/draws/87/label", "PUT", {"category": "vfx"}, snapshot_id=1)
        sql = {"sql": "SELECT api_id FROM draws WHERE snapshot_id = {snapshot_id} LIMIT 2"}
        fields = {"title": "Two", "model_name": "sql", "model_params": sql}
        question = data(server, "data/questions", "POST", fields)["id"]
        data(server, "data/dashboards", "POST", {"title": "Mine", "question_ids": [question]})
        reply(server, "data/questions/builtin-label-quality", "DELETE")
        made = everything(server)
        assert made[0] == ["it's «new»", "Game", "1.0", 270]
        assert made[1]["category"] == "VFX"
        assert len(made[2][2][0]["question_ids"]) == 2
        assert data(server, "data/label_agg", snapshot_id=1)[0]["category"] == "VFX"
        assert (
            len(data(server, f"data/questions/{question}/run", "POST", snapshot_id=1)["rows"]) == 2
        )

        reply(server, "data/refresh_labels", "POST", snapshot_id=1)
        assert add(project, draws()[1:]) == 1
        assert reply(server, "data/draw_calls", snapshot_id=1)["total"] == 14
        assert everything(server) == made
    for file in project.glob("drawscope.db*"):
        file.unlink()
    with serve(project) as server:
        assert everything(server) == made


def test_deleting_a_project_keeps_its_snapshots(server):
    add(server.project)
    game = data(server, "data/projects", "POST", {"name": "Game"})["id"]
    assert refusal(server, "data/projects", "POST", {"name": " Game "})[0] == 409
    assert refusal(server, "data/projects", "POST", {"name": "x", "color": "red;"})[0] == 400
    assert data(server, "data/snapshots/1", "PATCH", {"project_id": game})["project"] == "Game"
    reply(server, f"data/projects/{game}", "DELETE")
    assert data(server, "data/snapshots/1")["project"] == "Default"
    assert refusal(server, f"data/projects/{game}/versions")[0] == 404


def test_another_process_is_noticed(server):
    with listening(server) as wait_for:
        add(server.project)
        assert wait_for("ingest_done")["snapshot_id"] == 1
        assert data(server, "data/draw_calls", snapshot_id=1, category="VFX") == []
        command(server.project, "label", 1, 87, "--category", "VFX")
        assert wait_for("labels_changed")["snapshot_id"] == 1
        rows = data(server, "data/draw_calls", snapshot_id=1, category="VFX")
        assert column(rows, "api_id") == [87]
        command(server.project, "delete", 1)
        assert wait_for("snapshot_deleted")["snapshot_id"] == 1


def test_a_dropped_file_appears_once(tmp_path):
    add(tmp_path / "a", name="first")
    add(tmp_path / "b", name="second")
    first, second = (next(tmp_path.glob(f"{name}/captures/*")).read_bytes() for name in "ab")
    project = tmp_path / "project"
    with serve(project) as server, listening(server) as wait_for:
        (project / "a.drawscope").write_bytes(first)
        wait_for("ingest_done")
        server.client.wait_for_job(data(server, "jobs")[0]["id"])
        reply(server, "data/snapshots/1", "DELETE")
    # Files are taken in the order of their names, so the first would come before this one.
    with serve(project) as server, listening(server) as wait_for:
        (project / "b.drawscope").write_bytes(second)
        wait_for("ingest_done")
        assert column(data(server, "data/snapshots"), "name") == ["second"]


def test_upload_and_download(server, tmp_path):
    def upload(name, body):
        job = data(server, "files/upload", "POST", body, name=name)["jobId"]
        return server.client.wait_for_job(job)["result"]["snapshotIds"]

    whole = write_csv(tmp_path / "a.csv", draws()).read_bytes()
    part = write_csv(tmp_path / "a.csv", draws()[:3]).read_bytes()
    assert [upload("a.csv", body) for body in (whole, part, whole)] == [[1], [2], [1]]
    data(server, "data/snapshots/1", "PATCH", {"name": 'a"/é'})
    _, headers, capture = fetch(server, "/api/files/download", snapshot_id=1)
    assert headers["Content-Disposition"] == "attachment; filename*=UTF-8''a%22-%C3%A9.drawscope"
    assert upload("again.drawscope", capture) == [1]
    assert refusal(server, "files/upload", "POST", whole, name="../a.csv")[0] == 400
    assert not list(server.project.glob(".uploads/*"))


def test_a_pipeline_writes_pysdps_files_and_the_report(server):
    add(server.project)
    folder = data(server, "data/snapshots/1")["snapshot_dir"]
    with listening(server) as wait_for:
        targets = "report,nonsense,status"
        started = reply(server, "jobs/pipeline", "POST", snapshot_dir=folder, targets=targets)
        assert wait_for("pipeline_done")["steps"] == started["steps"] == ["status", "report"]
    server.client.wait_for_job(started["job_id"])
    job = data(server, f"jobs/pipeline/{started['job_id']}")
    assert (job["status"], job["phase"], job["progress"]) == ("completed", "complete", 100)
    assert "21800" in data(server, "files/read", path=job["result"]["status"]["path"])["content"]
    _, headers, page = fetch(server, "/api/files/raw", path=job["result"]["report"]["html"])
    assert b"<html" in page and headers["Content-Security-Policy"].startswith("sandbox;")
    assert "snapshot-1.md" in column(data(server, "files/results"), "name")
    assert refusal(server, "jobs/pipeline", "POST", snapshot_id=1, targets="x")[0] == 400


def test_the_demo_can_be_cancelled(server):
    job = data(server, "jobs/demo", "POST", measure_for=600)["jobId"]
    assert refusal(server, "jobs/demo", "POST")[0] == 409
    assert refusal(server, f"jobs/{job}", "DELETE")[0] == 409
    with listening(server) as wait_for:
        assert data(server, f"jobs/{job}/cancel", "POST")["cancelled"]
        while wait_for("job_changed")["job"]["status"] != "Cancelled":
            pass
    assert data(server, f"jobs/{job}", "DELETE") == {"deleted": True, "jobId": job}
