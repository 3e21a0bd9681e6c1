"""What a release stored opens whole in every later one, and what a later one stored is refused."""

import contextlib
import gzip
import json
import sqlite3
import zipfile
from pathlib import Path

import pytest
from server_support import column, command, data, fetch
from support import png_size, serve

FIXTURES = Path(__file__).parent / "fixtures/v1"
TIME = "gpu_ns, gpu_ns_low, gpu_ns_high, method"
# What was measured or made. A later release may judge differently, so findings are not here.
STORED = {
    "snapshots": f"snapshot_id, name, content_hash, gpu, draw_count, pass_count, {TIME}",
    "draws": f"snapshot_id, api_id, api_name, pass_id, marker, pipeline_id, fragments, {TIME}",
    "passes": f"snapshot_id, pass_id, marker, width, height, {TIME}",
    "experiments": "snapshot_id, kind, pass_id, saving_ns, saving_ns_low, saving_ns_high",
    "label_corrections": "snapshot_id, api_id, category, detail, reason_tags",
    "model_results": "snapshot_id, kind, subject, text",
    "model_usage": "role, requests, prompt_tokens",
    "dropped_files": "path",
    "questions": "id, title, model_name, model_params",
    "dashboards": "id, title, question_ids",
}


def contents(project):
    def rows(table, columns):
        found = command(project, "query", f"SELECT {columns} FROM {table}")
        return sorted(([*row.values()] for row in found), key=repr)

    return {table: rows(table, columns) for table, columns in STORED.items()}


def expected(name):
    return json.loads(gzip.decompress((FIXTURES / "contents.json.gz").read_bytes()))[name]


@pytest.fixture
def old(place):
    with zipfile.ZipFile(FIXTURES / "project.zip") as archive:
        archive.extractall(place.dir)
    return place


def test_a_capture_file_of_version_1_opens_whole(place):
    (added,) = place.run("import", FIXTURES / "valley.drawscope")
    assert (added["name"], added["draw_count"], added["failed_stages"]) == ("valley", 309, [])
    held, then = contents(place.dir), expected("valley")
    for table in ["snapshots", "draws", "passes", "experiments"]:
        assert held[table] == then[table] != []
    assert place.rows("SELECT count(*) > 0 FROM findings") == [(1,)]


@pytest.mark.parametrize("has_index", [True, False])
def test_a_project_of_version_1_opens_whole(old, has_index):
    if not has_index:
        old.lose_index()
    assert contents(old.dir) == expected("project")
    assert old.run("analyze", 1)[0]["failed_stages"] == []
    sources = "SELECT label_source, category FROM labels WHERE label_source IN ('user', 'llm')"
    assert sorted(old.rows(sources)) == [("llm", "Terrain"), ("user", "Größe")]
    (chat,) = (old.dir / "chat/sessions").iterdir()
    assert "The heavy cards." in json.dumps(old.run("ask", "--chat", chat.stem))
    with serve(old.dir) as server:
        fields = ["snapshot_id", "name", "project", "version", "rotation"]
        filed = sorted([it[key] for key in fields] for it in data(server, "data/snapshots"))
        assert filed == [[1, "cards", "Game", "1.0", 0], [3, "«renamed»", "Studio", "2.0", 90]]
        assert "Made by hand" in column(data(server, "data/projects"), "description")
        (mine,) = (it for it in data(server, "data/dashboards") if it["title"] == "Mine")
        run = f"data/questions/{mine['question_ids'][0]}/run"
        assert data(server, run, "POST", snapshot_id=3)["rows"] == [{"draws": 40}]
        assert png_size(fetch(server, "/api/images/screenshot", snapshot_id=1)[2]) == (64, 64)
        assert "Ours: {draws}" in str(server.request("GET", "/api/prompts/label_dc"))
        assert "/fog" in str(server.request("GET", "/api/chat/skills"))
    assert old.add("new") == 4


def test_a_capture_file_of_a_newer_release_is_refused_and_left_alone(old):
    newer = old.dir / "captures/newer.drawscope"
    with zipfile.ZipFile(newer, "w") as archive:
        archive.writestr("manifest.json", '{"format": "drawscope-capture", "version": 9999}')
    before = newer.read_bytes()
    for arguments in [["import", newer], ["top", newer]]:
        assert old.fails(*arguments).splitlines()[-1].endswith("install a newer drawscope")
    status, out, errors = old.attempt("list")
    assert (status, len(json.loads(out)), newer.read_bytes()) == (0, 2, before)
    assert "newer.drawscope has capture format 9999" in errors


@pytest.mark.parametrize("has_index", [True, False])
def test_a_project_of_a_newer_release_is_refused_and_left_alone(old, has_index):
    with contextlib.closing(sqlite3.connect(old.dir / "drawscope.db")) as index:
        index.execute("PRAGMA user_version = 9999")
    copy = old.dir / "user-data.json"
    copy.write_text(json.dumps(json.loads(copy.read_text()) | {"version": 9999}))
    if not has_index:
        old.lose_index()

    def files():
        return {it: it.read_bytes() for it in old.dir.rglob("[!.]*") if it.is_file()}

    before = files()
    for arguments in [["list"], ["delete", 1], ["serve", "--port", 0]]:
        assert "version 9999, and this drawscope knows up to" in old.fails(*arguments)
    assert files() == before
