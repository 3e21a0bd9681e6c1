"""Who is served, what stays private, and where settings come from."""

import json
import subprocess
import sys

import pytest
from assistant_support import LABEL
from server_support import add, column, data, draws, fetch, refusal
from stand_in_model import say
from support import PROGRAM, TOKEN, environment


def test_foreign_hosts_and_sites_are_refused(server):
    def status(**headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return fetch(server, "/api/jobs", headers=named)[0]

    assert status() == status(Origin=server.url) == status(Host="localhost:1") == 200
    for host in ("example.invalid", "localhost.example.invalid", "example.invalid@localhost", ""):
        assert status(Host=host) == 403
    for origin in ("http://example.invalid", "http://127.0.0.1:1", "null"):
        assert status(Origin=origin) == 403
    assert status(Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="image") == 403
    assert len(data(server, "logs", level="warning")) == 8


def test_a_server_that_others_can_reach_needs_its_token(start, tmp_path):
    for flags in (["--host", "0.0.0.0"], ["--allow-host", "lab.invalid"]):
        line = [PROGRAM, "--project-dir", tmp_path / "project", "serve", "--port", "0", *flags]
        ended = subprocess.run(
            line, check=False, env=environment(), capture_output=True, timeout=100
        )
        assert ended.returncode == 2 and b"needs a token" in ended.stderr
    server = start("--allow-host", "lab.invalid")
    for route in ("/", "/api/jobs", "/mcp", "/api/docs"):
        assert fetch(server, route, headers={"Authorization": "Bearer wrong"})[0] == 401
    bearer = {"Authorization": f"Bearer {TOKEN}", "Host": "lab.invalid"}
    assert fetch(server, "/api/jobs", headers=bearer)[0] == 200
    status, headers, _ = fetch(server, "//example.invalid", token=TOKEN)
    assert (status, headers["Location"]) == (303, "/example.invalid")
    cookie = {"Cookie": headers["Set-Cookie"].split(";")[0]}
    assert fetch(server, "/api/jobs", headers=cookie)[0] == 200


def test_file_routes_stay_inside_the_project(server, tmp_path):
    project, outside = server.project, tmp_path / "outside.txt"
    outside.write_text("private")
    (project / "notes.txt").write_bytes("one\r\ntwö\r\nthree".encode("utf-16"))
    (project / "link.txt").symlink_to(outside)
    (project / "up").symlink_to(tmp_path)
    (project / ".env").write_text("DRAWSCOPE_LLM_KEY=private")
    (project / "alias.txt").symlink_to(project / ".env")
    assert data(server, "files/read", path="notes.txt", lines=2)["content"] == "one\r\ntwö\r\n"
    paths = [outside, "../outside.txt", "link.txt", "up/outside.txt", "up/absent", "alias.txt"]
    for path in map(str, [*paths, ".env", "drawscope.db"]):
        for route in ("files/read", "files/raw", "files/image"):
            assert refusal(server, route, path=path)[0] == 403, (route, path)
        assert refusal(server, "files/import", "POST", {"path": path})[0] == 403
        assert refusal(server, "jobs/ingest", "POST", snapshot_dir=path)[0] == 403
    assert refusal(server, "files/read", path="absent")[0] == 404
    listed = column(data(server, "files/results", dir=""), "name")
    assert listed == ["captures", "notes.txt", "user-data.json"]


def test_bodies_have_limits(server):
    status, error = refusal(server, "data/query", "POST", b" " * (2**20 + 1))
    assert status == 413 and "1 MiB" in error
    huge = {"Content-Length": str(2**33 + 1)}
    assert fetch(server, "/api/files/upload", "POST", headers=huge, name="a.sdp")[0] == 413


def test_settings_count_in_order_and_keys_stay_hidden(start, tmp_path):
    (tmp_path / ".env").write_text(
        "DRAWSCOPE_PORT=1\nexport PYSDP_LLM_API_KEY='k#one' # mine\nPYSDP_LLM_MODEL=a # note\n"
        "PYSDP_VLM_MODEL=\nPYSDP_SDP_DIR=C:\\new\\$run\n"
    )
    (tmp_path / "drawscope.toml").write_text('llm_model = "b"\nvlm_model = "b"\n')
    (tmp_path / "config.ini").write_text(
        "VlmModel=c\r\nChatModel = c\r\n;ChatModel=d\r\nChatApiKey=k-two\r\n"
        "LlmApiEndpoint=https://me:k-three@llm.invalid/v1?key=k-four\r\n",
        encoding="utf-8-sig",
    )
    server = start()
    settings = {it["name"]: it for it in data(server, "settings")["settings"]}
    names = ["port", "llm_model", "vlm_model", "chat_model", "sdp_dir", "llm_endpoint"]
    values = ["0", "a", "b", "c", "C:\\new\\$run", "https://llm.invalid/v1"]
    assert [settings[name]["value"] for name in names] == values
    assert [settings[f"{it}_key"]["is_set"] for it in ("llm", "vlm", "chat")] == [True, False, True]
    refusal(server, "data/label_agg", snapshot_id=1, agg=f"k#one k-two k-three k-four {TOKEN}")
    shown = json.dumps([settings, data(server, "logs")])
    assert shown.count("[hidden]") == 5
    assert not any(key in shown for key in ("k#one", "k-two", "k-three", "k-four", TOKEN))


@pytest.mark.parametrize("address", ["me:k-one@127.0.0.1:1", "127.0.0.1:1?k-one", "me:k/k-one@x"])
def test_sdpclis_address_may_hold_no_key(tmp_path, address):
    line = [PROGRAM, "--project-dir", tmp_path, "serve", "--port", "0"]
    line += ["--sdpcli", f"http://{address}"]
    ended = subprocess.run(
        line, check=False, env=environment(), capture_output=True, text=True, timeout=100
    )
    assert ended.returncode == 2 and "must be a plain URL" in ended.stderr
    assert "k-one" not in ended.stdout + ended.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [('prot = "1"', 'no setting "prot"'), ("\nllm_key = k-one", "line 2"), ("port = 1e9", "port")],
)
def test_a_faulty_settings_file_is_named(tmp_path, text, cause):
    (tmp_path / "drawscope.toml").write_text(text)
    line = [PROGRAM, "--project-dir", "project", "serve"]
    ended = subprocess.run(
        line, check=False, cwd=tmp_path, env=environment(), capture_output=True, text=True
    )
    assert ended.returncode == 2 and "drawscope.toml" in ended.stderr and cause in ended.stderr
    assert "k-one" not in ended.stderr


def test_the_docs_page_needs_nothing_from_elsewhere(server):
    assert b"//" not in fetch(server, "/api/docs")[2]
    assert b"SwaggerUIBundle" in fetch(server, "/api/docs/swagger-ui.js")[2]
    assert b".swagger-ui" in fetch(server, "/api/docs/swagger-ui.css")[2]


def fuzz(server, folder, *flags):
    # Left to chance, few requests would name the snapshot or a draw, and one would delete it.
    (folder / "schemathesis.toml").write_text(
        "[parameters]\nsnapshot_id = 1\napi_id = 87\nmeasure_for = 1\n"
        '[[operations]]\ninclude-operation-id = "delete_snapshot"\n'
        "parameters = { snapshot_id = 2 }\n"
    )
    line = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/api/openapi.json"]
    line += ["--checks", "not_a_server_error,response_schema_conformance", "--seed", "1"]
    line += ["--phases", "fuzzing", "--max-examples", "8", *flags]
    line += ["--suppress-health-check", "all", "--request-timeout", "100"]
    seeded = environment() | {"PYTHONHASHSEED": "0"}
    ended = subprocess.run(
        line, check=False, cwd=folder, env=seeded, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stdout[-6000:] + ended.stderr


def test_generated_requests_get_no_server_error_and_replies_match_the_document(server, tmp_path):
    add(server.project)
    add(server.project, draws()[:3], "spare")
    # That stream never ends. Without the token, no program but the demo can be launched.
    fuzz(server, tmp_path, "--exclude-path", "/api/events")
    assert "spare" not in column(data(server, "data/snapshots"), "name")


def test_generated_requests_get_no_server_error_with_a_model(project, model, server, tmp_path):
    project.add(draws=87)
    model.usual = say(LABEL | {"detail": "void main() {}"})
    fuzz(server, tmp_path, "--include-tag", "assistant")
    assert {it.body["model"] for it in model.requests} == {"llm", "vlm", "chat"}
