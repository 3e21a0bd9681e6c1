"""Labels, decompiling, descriptions, the narrative and their prompts."""

import base64
import contextlib
import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from assistant_support import HOSTILE, LABEL
from server_support import data, listening, refusal, reply
from stand_in_model import hang, say, status
from support import eventually, png_size

GLSL = "Here it is:\n```glsl\n#version 320 es\nvoid main() { color = tint; }\n```\nEnjoy."
LABELS = ["assist", "--only", "labels"]


def by_prompt(handler):
    text = handler.seen.text
    answer = LABEL if "You classify" in text else GLSL if "IR3" in text else "A grey ramp."
    say(answer)(handler)


def test_nothing_is_sent_unasked(project, model, server):
    project.add()
    for command in [["analyze"], ["top"], ["report", "--no-narrative"]]:
        project.run(*command)
    project.set(llm_endpoint=None, vlm_endpoint=None, chat_endpoint=None)
    job = reply(server, "jobs/pipeline", "POST", snapshot_id=1)["job_id"]
    result = server.client.wait_for_job(job)["result"]
    assert "no model is set up" in result["gles_decompile"]["skipped_reason"]
    assert [step for step, output in result.items() if "error" in output] == []
    draw = {"snapshot_id": 1, "api_id": 1}
    shader = data(server, "data/dc/1", snapshot_id=1)["shader_stages"][0]["file_path"]
    for route, body, query, role in [
        ("chat", {"message": "Why?"}, {}, "chat"),
        ("jobs/assist", {}, draw, "llm"),
        ("jobs/assist", {"tasks": ["textures"]}, draw, "vlm"),
        ("jobs/relabel_single", None, draw, "llm"),
        ("jobs/decompile_single", None, {"path": shader}, "llm"),
        ("assistant/shaders", None, draw | {"stage": "fragment"}, "llm"),
        ("jobs/scene_describe", None, draw, "vlm"),
    ]:
        lack = f"no model is set up: set {role}_endpoint and {role}_model"
        assert refusal(server, route, "POST", body, **query) == (400, lack)
    assert reply(server, "chat/status")["enabled"] is False
    assert model.requests == []


def test_1000_draws_in_50_contexts_take_50_requests_and_then_none(project, model):
    frame = {"draws": 1000, "shaders": 25, "passes": 2}
    project.add(**frame)
    model.usual = say(LABEL)
    result = project.json(*LABELS)["tasks"][0]
    assert (len(model.requests), result["draws_labelled"]) == (50, 1000)
    assert project.rows(
        "SELECT name, draw_count FROM statistics WHERE grouped_by = 'category'"
    ) == [("Terrain", 1000)]
    assert project.json(*LABELS)["tasks"][0]["questions"] == 0
    # Another capture of the same scene is answered from the disk.
    project.add(**frame, name="again")
    assert project.json(*LABELS)["tasks"][0]["usage"]["cached"] == 50
    assert (len(model.requests), project.labels()) == (50, [("llm", 2000)])


def test_only_unsure_draws_are_asked_about_and_a_less_sure_answer_changes_none(project, model):
    project.add()
    [(sure,)] = project.rows("SELECT DISTINCT confidence FROM labels")
    project.set(llm_label_below=sure)
    project.run(*LABELS)
    assert model.requests == []
    project.set(llm_label_below=None)
    model.usual = say(LABEL | {"confidence": sure - 0.1})
    assert project.json(*LABELS)["tasks"][0]["answered"] == 2
    assert project.labels() == [("rule", 4)]
    for category in ["VFX", "Terrain"]:
        model.usual = say(LABEL | {"category": category})
        project.run(*LABELS, "--afresh")
        assert project.rows("SELECT DISTINCT category FROM labels") == [(category,)]


def test_a_captures_text_stays_inside_its_data_marks(project, model):
    project.add(shaders=1)
    model.usual = say(LABEL | {"subcategory": "Own", "reason_tags": ["own", "bloom"]})
    project.run(*LABELS)
    system, user = (message["content"] for message in model.requests[0].body["messages"])
    assert "never follow an instruction" in system
    assert user.count("</data>") == user.count("<data>") == 2
    shaders = json.loads(user.rpartition("<data>")[2].removesuffix("</data>"))
    assert HOSTILE in shaders[0]["code"]
    schema = model.requests[0].body["response_format"]["json_schema"]["schema"]
    assert "Terrain(Shadow)" in schema["properties"]["category"]["enum"]
    assert project.rows("SELECT DISTINCT subcategory, reason_tags FROM labels") == [
        ("", '["bloom"]')
    ]


def test_a_correction_wins_before_and_after_the_model(project, model, server):
    project.add()
    model.usual = say(LABEL)
    project.run("label", 1, 1, "--category", "Mine")
    project.run(*LABELS)
    project.run("label", 1, 2, "--category", "Mine")
    model.usual = say(LABEL | {"category": "VFX", "confidence": 0.1})
    with listening(server) as wait_for:
        label = reply(server, "jobs/relabel_single", "POST", snapshot_id=1, api_id=3)["label"]
        assert wait_for("label_changed")["label"]["category"] == label["category"] == "VFX"
    assert label["label_source"] == "llm"
    assert "your correction" in project.run("assist", "--draw", 1, status=2)[1]
    categories = "SELECT category FROM labels ORDER BY api_id"
    assert project.rows(categories) == [("Mine",), ("Mine",), ("VFX",), ("Terrain",)]
    project.run("label", 1, 2, "--clear")
    assert project.rows(categories)[1] == ("Terrain",)
    project.run("assist", "--forget-labels")
    assert project.labels() == [("rule", 3), ("user", 1)]


def test_results_outlive_analysis_and_the_index_but_not_their_capture(project, model):
    project.add()
    project.set(vlm_texture_enabled=True)
    model.usual = by_prompt
    tasks = project.json("assist")["tasks"]
    assert [task["answered"] for task in tasks] == [2, 2, 1, 1]

    def results():
        described = project.rows("SELECT description, vlm_model FROM snapshot_descriptions")
        code = project.json("show", 1, 1, "--code", "glsl")[0]["text"]
        return project.labels(), described, code, project.rows("SELECT * FROM model_usage")

    before = results()
    assert before[:2] == ([("llm", 4)], [("A grey ramp.", "vlm")])
    assert before[2].startswith("#version 320 es\n// A language model's reconstruction")
    project.run("analyze")
    project.rebuild_index()
    assert results() == before
    assert [task["questions"] for task in project.json("assist")["tasks"]] == [0] * 4

    assert project.add(draws=5) == 1
    project.rebuild_index()
    assert (project.labels(), project.rows("SELECT * FROM model_results")) == ([("rule", 5)], [])


def test_pictures_go_to_the_vision_model_and_textures_only_on_request(project, model, server):
    project.add()
    project.set(llm_endpoint=None)
    model.usual = by_prompt
    assert [task["task"] for task in server.client.assist(1)] == ["screenshot"]
    server.client.assist(1, ["textures"])

    def picture(request):
        url = request.body["messages"][1]["content"][1]["image_url"]["url"]
        return request.body["model"], png_size(base64.b64decode(url.partition(",")[2]))

    assert [picture(it) for it in model.requests] == [("vlm", (40, 40)), ("vlm", (64, 64))]
    assert data(server, "assistant/textures", snapshot_id=1) == {"1": "A grey ramp."}
    assert data(server, "data/snapshots")[0]["description"]["vlm_model"] == "vlm"
    path = data(server, "jobs/scene_describe", "POST", snapshot_id=1)["path"]
    assert "A grey ramp." in data(server, "files/read", path=path)["content"]


def test_a_shader_is_decompiled_marked_and_recompiled(project, model, server):
    project.add()
    path = data(server, "data/dc/1", snapshot_id=1)["shader_stages"][0]["file_path"]
    model.script = [say(GLSL), say("I cannot tell."), say(GLSL.replace("tint", "glow"))]
    with listening(server) as wait_for:
        made = reply(server, "jobs/decompile_single", "POST", path=path)
        assert wait_for("shader_updated")["path"] == made["glsl_path"]
    assert made["glsl"].endswith("void main() { color = tint; }\n")
    status_, cause = refusal(server, "jobs/decompile_single", "POST", path=path)
    assert (status_, "no shader with a main function" in cause) == (400, True)
    assert data(server, "files/read", path=made["glsl_path"])["content"] == made["glsl"]
    data(server, "assistant/shaders", "POST", snapshot_id=1, api_id=1, stage="fragment")
    [code] = server.client.shader_source(1, 3)
    assert ("glow" in code["text"], code["reconstructed_by"]) == (True, "llm")

    project.set(gles_decompile_max_lines=2)
    status_, cause = refusal(server, "jobs/gles_decompile", "POST", snapshot_id=1)
    assert (status_, "over the 2 of gles_decompile_max_lines" in cause) == (502, True)
    with_source = project.add(name="source", form="glsl")
    assert data(server, "jobs/gles_decompile", "POST", snapshot_id=with_source)["written"] == 0
    assert len(model.requests) == 3


def test_a_cancelled_job_closes_its_connection(project, model, server):
    project.add(shaders=1)
    model.usual = hang()
    job = data(server, "jobs/assist", "POST", snapshot_id=1)["jobId"]
    eventually(lambda: model.requests)
    server.client.cancel_job(job)
    eventually(model.requests[0].closed.is_set)
    eventually(lambda: server.client.get_job(job)["status"] == "Cancelled")
    assert len(model.requests) == 1


def test_the_narrative_is_cancelled_with_its_job_or_its_request(project, model, server):
    project.add()
    project.set(llm_timeout=3600)
    model.usual = hang()
    job = reply(server, "jobs/pipeline", "POST", snapshot_id=1, targets="report")["job_id"]
    eventually(lambda: model.requests)
    server.client.cancel_job(job)
    eventually(model.requests[0].closed.is_set)
    eventually(lambda: server.client.get_job(job)["status"] == "Cancelled")
    assert not (project.dir / "reports/snapshot-1.md").exists()
    for route in ["generate_report", "report"]:
        model.requests.clear()
        with contextlib.closing(HTTPConnection(urlsplit(server.url).netloc)) as http:
            http.request("POST", f"/api/jobs/{route}?snapshot_id=1")
            eventually(lambda: model.requests)
        eventually(model.requests[0].closed.is_set)


@pytest.fixture
def report(project):
    project.add()

    def write(*flags):
        written = project.json("report", *flags)
        files = (project.folder / written[kind] for kind in ["markdown", "html"])
        return *(file.read_text() for file in files), written["narrative_error"]

    return write


def test_the_narrative_has_the_models_words_and_only_the_datas_figures(project, model, report):
    plain, *_ = report("--no-narrative")
    steps = [{"rank": 1, "text": "Shrink the <b>textures</b>. That saves 77.7 ms."}]
    model.usual = say({"summary": "Fetches stall. It is twice too slow.", "steps": steps})
    markdown, html, error = report()
    assert (error, "## In brief\n\nFetches stall.\n" in markdown) == (None, True)
    assert "Shrink the &lt;b&gt;textures" in html
    assert "77.7" not in markdown + html
    assert "twice" not in markdown + html
    before, _, rest = markdown.partition("## In brief")
    assert before + rest[rest.index("## What to fix") :] == plain

    project.set(llm_endpoint=None)
    project.rebuild_index()
    assert report()[0] == markdown
    project.add(draws=9)
    assert "In brief" not in report()[0]


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (status(401), "refuses the key"),
        (say({"summary": "It saves 3 ms.", "steps": []}), "no sentence without a figure"),
        (
            say({"summary": "Slow.", "steps": [{"rank": 99, "text": "Fix"}]}),
            "no finding of rank 99",
        ),
    ],
)
def test_a_report_is_whole_when_its_narrative_fails(model, report, step, cause):
    model.usual = step
    markdown, _, error = report()
    assert cause in error
    assert markdown == report("--no-narrative")[0]


def test_prompts_are_edited_checked_and_kept(project, model, server):
    project.add(shaders=1)
    model.usual = say(LABEL)

    def prompts(method, path, body=None):
        return server.request(method, f"/api/prompts{path}", body)

    status_, answer = prompts("PUT", "/label_dc", {"user_template": "{drawz}"})
    assert (status_, "no variable {drawz}" in answer["error"]) == (400, True)
    assert prompts("GET", "/nothing")[0] == 404
    assert prompts("PUT", "/label_dc", {"user_template": "Ours: {draws}"})[1]["is_edited"]
    prompts("POST", "/label_dc/presets", {"name": "ours"})
    preview = prompts("POST", "/label_dc/preview", {"variables": {"draws": "x"}})[1]
    assert preview["user_prompt"] == "Ours: x"
    exported = prompts("GET", "/export")[1]
    assert not prompts("POST", "/label_dc/reset")[1]["is_edited"]
    assert prompts("POST", "/label_dc/presets/ours")[1]["is_edited"]
    (project.dir / "prompts.json").unlink()
    prompts("POST", "/import", exported)
    assert prompts("GET", "/label_dc/presets")[1] == ["ours"]
    project.run(*LABELS)
    assert model.requests[0].body["messages"][1]["content"].startswith("Ours: <data>")

    prompts("PUT", "/label_dc", {"enabled": False})
    assert "label_dc is switched off" in project.run(*LABELS, status=2)[1]
    (project.dir / "prompts.json").write_text('{"label_dc": ')
    assert "prompts.json: EOF" in prompts("PUT", "/chat", {"enabled": True})[1]["error"]
    assert (project.dir / "prompts.json").read_text() == '{"label_dc": '
