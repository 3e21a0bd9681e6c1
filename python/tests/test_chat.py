"""Chat, over HTTP and as `drawscope ask`."""

import contextlib
import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

from assistant_support import chat
from server_support import column, refusal
from stand_in_model import call, cut_off, hang, say
from support import eventually

COSTS = "SELECT api_id, clocks FROM draws WHERE snapshot_id = 1 ORDER BY clocks DESC LIMIT 2"
CHART = {"kind": "bar", "title": "Costs", "sql": COSTS, "label": "api_id", "y": "clocks"}


def results(answer):
    return [it["result"] for it in answer["tool_calls"]]


def test_three_questions_take_one_tool_call_each(project, model):
    project.add(draws=12)
    for draw in [2, 5]:
        project.run("label", 1, draw, "--category", "UI")

    def rows(question, name, **arguments):
        model.script = [call((name, {"snapshot_id": 1, **arguments})), say("There.")]
        project.run("ask", question)
        system = model.requests[-1].body["messages"][0]["content"]
        assert f"{name} with {'='.join(next(iter(arguments.items())))}" in system
        [result] = model.requests[-1].results()
        return result["data"]

    costliest = rows("The five costliest?", "get_draw_calls", sort="cost", order="desc", limit=5)
    assert column(costliest, "clocks") == [12000, 11000, 10000, 9000, 8000]
    groups = rows("What does UI cost?", "get_cost_groups", by="category")
    assert [(it["clocks"], it["draw_count"]) for it in groups if it["name"] == "UI"] == [(7000, 2)]
    stalled = rows("Stalls?", "get_draw_calls", sort="shaders_stalled_pct", order="desc", limit=2)
    assert [(it["api_id"], it["shaders_stalled_pct"]) for it in stalled] == [(8, 96), (5, 85)]


def test_a_turn_of_several_rounds_streams_and_is_saved(project, model, server):
    project.add()
    project.add(name="later", draws=5)
    model.script = [
        call(("get_findings", {"snapshot_id": 1}), ("get_draw", {"snapshot_id": 1, "api_id": 4})),
        call(("get_shader_source", {"snapshot_id": 1, "api_id": 4, "form": "disassembly"})),
        call(("compare_snapshots", {"base": "1", "new": "2"})),
        call(("make_chart", CHART)),
        call(("save_report", {"title": "../Costs", "content": "Draw 4: 4,000 clocks."})),
        say("Draw 4 takes 4,000 clocks, or 12.34 ms. 水"),
    ]
    events = chat(server, message="Why is it slow?", snapshot_ids=[1], api_id=4)
    of = {name: [it for other, it in events if other == name] for name, _ in events}
    assert list(of) == ["started", "tool_call", "tool_result", "token", "done"]
    assert "".join(column(of["token"], "content")) == "Draw 4 takes 4,000 clocks, or 12.34 ms. 水"
    assert column(of["tool_result"], "error") == [None] * 6
    assert [(it["label"], it["y"]) for it in of["tool_result"][4]["chart"]["points"]] == [
        ("4", 4000),
        ("3", 3000),
    ]
    assert "a language model (chat)" in (project.dir / "reports/chat-costs.md").read_text()
    [done] = of["done"]
    assert (done["unsupported_figures"], done["usage"]["prompt_tokens"]) == (["12.34 ms"], 600)
    system, _, asking, *_ = model.requests[-1].body["messages"]
    assert '"selected_draw":{"api_id":4,' in system["content"]
    assert len(asking["tool_calls"]) == 2
    assert model.requests[-1].results() == column(of["tool_result"], "result")

    # The command line goes on with it, pin and all.
    model.script = [say("Yes.")]
    assert project.run("ask", "--continue", "Sure?")[0] == "Yes.\n"
    assert model.requests[-1].body["messages"][1:-2] == model.requests[-2].body["messages"][1:]
    route = f"/api/chat/sessions/{done['session_id']}"
    saved = server.request("GET", route)[1]
    assert (saved["title"], saved["pinned_snapshot_ids"]) == ("Why is it slow?", [1])
    assert column(saved["messages"], "content")[-2:] == ["Sure?", "Yes."]
    assert server.request("PATCH", route, {"title": "Ours"})[1]["title"] == "Ours"
    assert column(project.json("ask", "--list")["sessions"], "title") == ["Ours"]
    assert [server.request("DELETE", route)[0] for _ in range(2)] == [200, 404]


def test_a_chart_is_printed_from_its_querys_rows(project, model):
    project.add()
    losses = CHART | {"kind": "pie", "sql": "SELECT api_id, -clocks AS clocks FROM draws"}
    model.script = [call(("make_chart", CHART), ("make_chart", losses)), say("There.")]
    out, errors = project.run("ask", "Show me")
    rows = [line.split() for line in out.splitlines()[2:4]]
    assert [(name, value, len(bar)) for name, value, bar in rows] == [
        ("4", "4,000", 14),
        ("3", "3,000", 11),
    ]
    assert "a pie cannot show a null or a negative value" in errors


def test_figures_of_the_models_own_are_refused_or_named(project, model):
    project.add()
    report = {"title": "x", "content": "Draw 4 costs 3 ms; fixing it saves 95% and 2 GB."}
    own = "SELECT 'UI' api_id, 123456789 clocks"
    attempts = [
        ("save_report", report, "figures: 3 ms; 95%; 2 GB."),
        ("make_chart", CHART | {"sql": own}, "must read a table"),
        ("make_chart", CHART | {"sql": f"{own} FROM draws"}, "123456789 stands in the query"),
        ("make_chart", CHART | {"sql": "SELECT api_id, 7 clocks FROM draws"}, "7 stands in"),
        ("make_chart", CHART | {"sql": "SELECT api_id, clocks * 0.7 clocks FROM draws"}, "0.7 sta"),
    ]
    shares = "SELECT api_id, round(100.0 * clocks / (SELECT sum(clocks) FROM draws), 1) pct "
    shares += "FROM draws WHERE clocks >= 3000"
    model.script = [
        call(("get_draw_calls", {"snapshot_id": 1}), ("query_sql", {"sql": own})),
        call(*[it[:2] for it in attempts], ("make_chart", CHART | {"sql": shares, "y": "pct"})),
        say("UI takes 123,456,789 clocks. Draw 3 takes 3,000 clocks, or 30.0%, and not 3 ms."),
    ]
    answer = project.json("ask", "Go")
    *refused, chart = results(answer)[2:]
    for (*_, cause), result in zip(attempts, refused, strict=True):
        assert cause in result["error"]
    assert column(chart["data"], "pct") == [30, 40]
    assert answer["unsupported_figures"] == ["123,456,789 clocks", "3 ms"]


def test_thoughts_are_not_shown_saved_sent_back_or_checked(project, model, server):
    model.script = [cut_off("<think>Perhaps"), say("<think>Perhaps 9.87 ms</think>\n\nIt is fog.")]
    answer = server.client.ask("Why?")
    assert (answer["answer"], answer["unsupported_figures"]) == ("It is fog.", [])
    model.script = [say("Perhaps, with no opening tag\n</think>\n\nYes."), say("Fine.")]
    for question in ["Sure?", "Good"]:
        project.run("ask", "--continue", question)
    said = column(model.requests[-1].body["messages"][1:], "content")
    assert said == ["Why?", "It is fog.", "Sure?", "Yes.", "Good"]
    assert "Perhaps" not in project.run("ask", "--continue")[0]


def test_no_tool_reaches_outside_the_project_or_changes_it(project, model):
    project.add()
    outside = project.folder / "outside.drawscope"
    outside.write_bytes(next((project.dir / "captures").iterdir()).read_bytes())
    attempts = [
        ("execute_python", {"code": "1"}, "no tool execute_python"),
        ("get_file_read", {"path": str(outside)}, "no tool get_file_read"),
        ("compare_snapshots", {"base": str(outside), "new": "1"}, "no snapshot"),
        ("query_sql", {"sql": "DELETE FROM labels"}, "may only read"),
        ("query_sql", {"sql": f"ATTACH '{outside}' AS it"}, "may only read"),
        ("make_chart", CHART | {"sql": "VACUUM INTO 'copy.db'"}, "may only read"),
        ("make_chart", CHART | {"points": [1]}, "no argument points"),
        ("save_report", {"title": "x", "content": "It saves 9.87 ms."}, "figures: 9.87 ms"),
        ("save_report", {"title": "x", "content": "![](//a.invalid/b)"}, "may hold no picture"),
        ("get_findings", "{broken", "arguments are malformed"),
    ]
    reports = [("save_report", {"title": "/../../x", "content": text}) for text in "ab"]
    model.script = [call(*[it[:2] for it in attempts], *reports), say("No.")]
    answer = project.json("ask", "Try")
    for (*_, cause), result in zip(attempts, results(answer), strict=False):
        assert cause in result["error"]
    assert column(results(answer)[-2:], "filename") == ["chat-x.md", "chat-x-2.md"]
    assert {it.name for it in project.folder.iterdir()} == {
        *["drawscope.toml", "outside.drawscope", "project", "run"]
    }
    assert project.labels() == [("rule", 4)]


def test_a_turn_ends_after_six_rounds_or_two_failed_ones(project, model):
    model.usual = call(("get_snapshots", {}))
    assert "no answer after 6 rounds" in project.run("ask", "Go", status=2)[1]
    assert [it.body["tool_choice"] for it in model.requests] == ["auto"] * 6 + ["none"]
    model.usual = call(("query_sql", {"sql": "SELECT nothing FROM draws"}))
    assert "failed twice in a row" in project.run("ask", "Go", status=2)[1]
    assert len(model.requests) == 9


def test_slash_commands_built_in_and_the_users_own(project, model, server):
    project.add()
    model.usual = say("Fine.")

    def asked(*arguments):
        project.run("ask", *arguments)
        return model.requests[-1].body["messages"][-1]["content"]

    assert asked("/explain", 3, "briefly").startswith("Explain draw 3 of snapshot 1")
    assert "/explain needs a draw" in project.run("ask", "/explain", status=2)[1]
    assert "needs two snapshots" in project.run("ask", "/compare", status=2)[1]
    assert "no command /nothing, only: /bottlenecks" in project.run("ask", "/nothing", status=2)[1]
    project.add(name="later", draws=5)
    assert "snapshot 1 with its baseline, snapshot 2" in asked("-s", "later", "-s", 1, "/compare")

    folder = project.dir / "chat/skills"
    folder.mkdir()
    own = '---\nname: "Fog: cost"\nslash_command: /fog\ndescription: >\n  Of fog,\n  in all\n---\n'
    own += "Fog in {snapshot_ids} at {height} {arguments}"
    (folder / "mist.md").write_text(own, encoding="utf-8-sig", newline="\r\n")
    (folder / "open.md").write_text("---\nname: x\n")
    listed = server.request("GET", "/api/chat/skills")[1]
    built_in = ["bottlenecks", "breakdown", "compare", "correlate", "explain", "mesh_ratio"]
    assert column(listed["skills"], "id") == [*built_in, "mist"]
    assert [listed["skills"][-1][it] for it in ["name", "description"]] == [
        "Fog: cost",
        "Of fog, in all",
    ]
    assert "open.md: its front matter does not end" in listed["problems"][0]
    assert asked("/fog now") == "Fog in 2 at {height} now"
    chat(server, skill_id="mist", skill_params={"height": 3}, snapshot_ids=[1, 2])
    assert model.requests[-1].body["messages"][-1]["content"] == "Fog in 1, 2 at 3"


def test_a_long_chat_is_trimmed_to_fit_and_can_be_recalled(project, model, server):
    project.add(draws=200)
    project.set(chat_context_tokens=6000)
    session = None
    for number in range(8):
        model.script = [call(("get_draw_calls", {"snapshot_id": 1})), say("word " * 400)]
        answer = server.client.ask(f"Topic{number}", chat=session)
        session = answer["session_id"]
    model.script = [call(("recall_history", {"query": "topic0"})), say("Found.")]
    answer = server.client.ask("What came first?", chat=session)
    assert (answer["answer"], answer["turns_left_out"] > 0) == ("Found.", True)
    assert "Topic0" not in model.requests[-2].text
    assert column(model.requests[-1].results()[-1]["data"], "question") == ["Topic0"]
    for request in model.requests:
        messages = request.body["messages"]
        sent = json.dumps([messages, request.body["tools"]], separators=",:", ensure_ascii=False)
        assert len(sent) <= 3 * 6000 + 100
        assert messages[1]["role"] == "user"
        calls = [it["id"] for message in messages for it in message.get("tool_calls", [])]
        assert calls == [it["tool_call_id"] for it in messages if it["role"] == "tool"]
    assert "chat_context_tokens" in project.run("ask", "long " * 5000, status=2)[1]


def test_leaving_cancels_the_model_and_a_broken_chat_goes_on(project, model, server):
    model.script = [hang("So far"), cut_off("And"), say("Whole.")]
    with contextlib.closing(HTTPConnection(urlsplit(server.url).netloc, timeout=200)) as http:
        http.request("POST", "/api/chat", json.dumps({"message": "One"}))
        with http.getresponse() as stream:
            assert any(b"So far" in line for line in stream)
    eventually(model.requests[0].closed.is_set)
    eventually(lambda: "So far\nerror: cancelled" in project.run("ask", "--continue")[0])
    assert "cut off" in project.json("ask", "-c", "Two", status=2)["error"]
    project.run("ask", "-c", "Three")
    said = column(model.requests[-1].body["messages"][1:], "content")
    assert said == ["One", "So far", "Two", "And", "Three"]


def test_a_stateless_chat_and_a_refused_question_save_nothing(project, model, server):
    model.usual = say("Two.")
    said = [("user", "One"), ("assistant", "Yes"), ("user", "More")]
    said = [{"role": role, "content": content} for role, content in said]
    assert chat(server, messages=said)[-1][1]["session_id"] is None
    assert model.requests[0].body["messages"][1:] == said
    for request, status in [
        ({"message": " "}, 400),
        ({"message": "x", "snapshot_ids": [7]}, 404),
        ({"message": "x", "session_id": "../.."}, 404),
    ]:
        assert refusal(server, "chat", "POST", request)[0] == status
    assert server.request("GET", "/api/chat/sessions")[1]["sessions"] == []


def test_a_chat_in_pysdps_layout_goes_on_along_its_active_branch(project, model):
    tree = [
        ("msg_001", None, "user", "text", "Old"),
        ("msg_002", "msg_001", "assistant", "text", "Dropped"),
        ("msg_003", "msg_001", "tool", "tool_result", {"rows": 1}),
        ("msg_004", "msg_003", "assistant", "text", "Kept"),
    ]
    names = ["id", "parent", "role", "type", "content"]
    messages = {it[0]: dict(zip(names, it, strict=True)) | {"metadata": {"a": 1}} for it in tree}
    saved = {"title": "Old", "updated_at": 1.7e9, "active_leaf": "msg_004", "messages": messages}
    for name, text in [("s_1_abcd", json.dumps(saved)), ("s_2_abcd", "{")]:
        (project.dir / "chat/sessions" / name).mkdir(parents=True)
        (project.dir / "chat/sessions" / name / "session.json").write_text(text)
    assert "s_2_abcd/session.json: EOF" in project.json("ask", "--list")["problems"][0]
    model.usual = say("\x1b[2JNew")
    assert project.run("ask", "--chat", "s_1_abcd", "Next")[0] == "\\u{1b}[2JNew\n"
    assert column(model.requests[0].body["messages"][1:], "content") == ["Old", "Kept", "Next"]
    after = json.loads((project.dir / "chat/sessions/s_1_abcd/session.json").read_text())
    assert (len(after["messages"]), after["messages"]["msg_002"]["metadata"]["a"]) == (6, 1)
