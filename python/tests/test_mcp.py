"""The official MCP SDK lists and calls every tool, over both transports."""

import asyncio
import base64
import json
from pathlib import Path
from urllib.request import urlopen

import jsonschema
import pytest
from mcp import Client, MCPError, StdioServerParameters
from support import PROGRAM, SMALL_DEMO, environment, is_running, png_size

PYSDP_TOOLS = [
    "get_snapshots",
    "get_draw_calls",
    "get_dc_detail",
    "get_available_metrics",
    "get_clock_correlation",
    "get_label_correlations",
    "get_label_agg",
    "get_label_agg_all",
    "get_label_agg_multi",
    "get_label_metrics",
    "get_models",
    "get_questions",
    "get_question",
    "get_dashboards",
    "get_dashboard",
    "get_file_read",
    "get_file_raw",
    "get_file_image",
]
CONTROL_TOOLS = {"get_app_status", "launch_app", "capture_frame", "try_shader", "close_app"}
MAX_BYTES = 20_000


def over_stdio(project, *flags):
    arguments = ["--project-dir", str(project), "mcp", *flags]
    return StdioServerParameters(
        command=PROGRAM, args=arguments, env=environment(), cwd=project.parent
    )


def talk(target, conversation, mode="auto"):
    async def run():
        async with Client(target, mode=mode) as client:
            tools = (await client.list_tools()).tools
            return await conversation(Agent(client, {it.name: it.input_schema for it in tools}))

    return asyncio.run(run())


class Agent:
    """Remembers which tools it has called with success, and checks each call against its schema."""

    def __init__(self, client, schemas):
        self.client, self.schemas, self.called, self.progress = client, schemas, set(), []

    async def content(self, tool, **arguments):
        async def on_progress(done, total, message):
            self.progress.append((tool, done, message))

        jsonschema.validate(arguments, self.schemas[tool])
        result = await self.client.call_tool(tool, arguments, progress_callback=on_progress)
        assert not result.is_error, (tool, result.content)
        self.called.add(tool)
        return result.content

    async def reply(self, tool, **arguments):
        text = (await self.content(tool, **arguments))[0].text
        assert len(text.encode()) <= MAX_BYTES, tool
        return json.loads(text)

    async def data(self, tool, **arguments):
        return (await self.reply(tool, **arguments))["data"]

    async def pages(self, tool, **arguments):
        pages, offset = [], 0
        while offset is not None:
            reply = await self.reply(tool, offset=offset, **arguments)
            pages.append(reply["data"])
            offset = reply.get("next_offset")
        return pages

    async def rows(self, tool, **arguments):
        return [row for page in await self.pages(tool, **arguments) for row in page]

    async def picture(self, tool, **arguments):
        (image,) = await self.content(tool, **arguments)
        assert (image.type, image.mime_type) == ("image", "image/png")
        return base64.b64decode(image.data)

    async def error(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text


@pytest.fixture(params=["http", "stdio"])
def reader(request, recorded):
    server, _ = recorded
    return f"{server.url}/mcp" if request.param == "http" else over_stdio(server.project)


def test_every_reading_tool_gives_what_its_route_gives(reader, recorded):
    server, capture = recorded
    of = {"snapshot_id": capture["snapshotId"]}
    (lake,) = server.client.draws(of["snapshot_id"], search="pass/lake")
    draw, in_pass = of | {"api_id": lake["api_id"]}, of | {"pass_id": lake["pass_id"]}

    def route(path, **query):
        query = "&".join(f"{name}={value}" for name, value in query.items())
        data = server.request("GET", f"/api/data/{path}?{query}")[1]["data"]
        assert data, path
        return data

    rank = next(it["rank"] for it in route("findings", **of) if it["cause"] == "unused_work")
    with urlopen(f"{server.url}/api/images/finding?snapshot_id=1&rank={rank}") as picture:
        finding_picture = picture.read()

    async def conversation(agent):
        assert set(PYSDP_TOOLS) <= set(agent.schemas)
        assert not CONTROL_TOOLS & set(agent.schemas)
        for schema in agent.schemas.values():
            jsonschema.Draft202012Validator.check_schema(schema)
            assert "$ref" not in json.dumps(schema)

        for name in ["snapshots", "models", "questions", "dashboards"]:
            assert await agent.rows(f"get_{name}") == route(name)
        for name in [
            "draw_calls",
            "available_metrics",
            "label_agg_all",
            "label_agg_multi",
            "label_metrics",
            "findings",
            "passes",
        ]:
            assert await agent.rows(f"get_{name}", **of) == route(name, **of), name
        for tool, path, arguments in [
            ("get_label_agg", "label_agg", {"metric": "gpu_ns", "agg": "max"}),
            # So brief a capture has too few measured times to correlate, but every count.
            ("get_clock_correlation", "clock_correlation", {"against": "primitives"}),
            (
                "get_label_correlations",
                "label_correlations",
                {"metric": "vertices", "against": "primitives"},
            ),
            ("get_cost_groups", "groups", {"by": "shader"}),
            ("get_draw_calls", "draw_calls", {"category": "UI", "sort": "cost"}),
        ]:
            assert await agent.rows(tool, **of, **arguments) == route(path, **of, **arguments)
        for tool, path, arguments in [
            ("get_dc_detail", f"dc/{lake['api_id']}", draw),
            ("get_draw", f"draws/{lake['api_id']}", draw),
            ("get_telemetry", "telemetry", of),
            ("get_pass", f"passes/{lake['pass_id']}", in_pass),
            (
                "get_question",
                "questions/builtin-label-quality",
                {"question_id": "builtin-label-quality"},
            ),
            ("get_dashboard", "dashboards/builtin-overview", {"dashboard_id": "builtin-overview"}),
        ]:
            assert await agent.data(tool, **arguments) == route(path, **of)
        sql = "SELECT api_id, marker FROM draws ORDER BY draw_index"
        assert await agent.rows("query_sql", sql=sql) == server.client.query(sql)

        (source,) = server.client.shader_source(*draw.values(), stage="fragment")
        pages = await agent.pages("get_shader_source", **draw, stage="fragment", limit=700)
        assert len(pages) > 1
        assert "".join(page[0]["text"] for page in pages) == source["text"]
        path = (await agent.data("get_dc_detail", **draw))["shader_stages"][1]["file_path"]
        for tool in ["get_file_read", "get_file_raw"]:
            text = "".join(page["content"] for page in await agent.pages(tool, path=path))
            assert "main" in text
        archive = Path(capture["sdpPath"])
        start = await agent.data("get_file_raw", path=str(archive), limit=400)
        assert base64.b64decode(start["content"]) == archive.read_bytes()[:300]

        screenshot = await agent.picture("get_screenshot", **of)
        assert screenshot == server.client.screenshot(**of)
        path = route("snapshots")[0]["screenshot"]
        assert png_size(await agent.picture("get_file_image", path=path, rotate=90)) == (96, 160)
        assert png_size(await agent.picture("get_file_raw", path=path)) == (160, 96)
        for tool in ["get_pass_image", "get_overdraw_image"]:
            assert png_size(await agent.picture(tool, **in_pass, max_side=80)) == (80, 48)
        assert await agent.picture("get_finding_image", **of, rank=rank) == finding_picture
        await look_at_a_costly_and_a_textured_draw(agent, server.client, of)
        await compare_a_snapshot_with_itself(agent, server.client, of["snapshot_id"])

        assert agent.called == set(agent.schemas)

    talk(reader, conversation)


async def compare_a_snapshot_with_itself(agent, client, snapshot_id):
    side = str(snapshot_id)
    compared = await agent.data("compare_snapshots", base=side, new=side)
    assert compared == client.diff(snapshot_id, [snapshot_id])
    assert compared["counts"]["paired"] == len(client.draws(snapshot_id))
    assert (compared["draws"], compared["frame"]["verdict"]) == ([], "within_noise")
    assert len(client.diff(snapshot_id, side, count=7, unchanged=True)["draws"]) == 7

    budget = "[frame]\ndraws = 5"
    checked = await agent.data("check_snapshot", snapshot=side, budget=budget)
    assert (checked["outcome"], checked["junit"]) == ("failed", None)
    reported = client.check(snapshot_id, budget=budget)
    assert reported["cases"] == checked["cases"]
    assert "<failure" in reported["junit"]

    projects = {it["snapshot_id"]: it["project_id"] for it in client.snapshots()}
    project_id = projects[snapshot_id]
    trend = await agent.data("get_trend", project_id=project_id)
    assert trend == client.trend(project_id)
    assert trend["versions"]


async def look_at_a_costly_and_a_textured_draw(agent, client, of):
    costliest = (it["api_id"] for it in client.draws(**of, sort="cost", order="desc"))
    covered = next(it for it in costliest if client.draw(**of, api_id=it)["has_coverage"])
    assert png_size(await agent.picture("get_draw_image", **of, api_id=covered))
    (title,) = client.draws(**of, search="text ember lake")
    font = client.draw(**of, api_id=title["api_id"])["texture_levels"][0][0]
    picture = await agent.picture("get_texture_image", **of, api_id=title["api_id"], index=0)
    assert png_size(picture) == (font["width"], font["height"])


# "legacy" is the handshake of older clients.
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_wrong_call_gets_words_that_a_model_can_act_on(reader, mode, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("private")

    async def conversation(agent):
        for tool, arguments, cause in [
            ("get_findings", {}, "needs the argument snapshot_id"),
            ("get_findings", {"snapshot_id": "first"}, "snapshot_id"),
            ("get_findings", {"snapshot_id": 99}, "99"),
            ("get_draw_calls", {"snapshot_id": 1, "categroy": "UI"}, "no argument categroy"),
            ("get_passes", {"snapshot_id": 1, "limit": 0}, "limit is 0"),
            ("get_question", {"question_id": "../snapshots"}, '"../snapshots"'),
            ("query_sql", {"sql": "DROP TABLE labels"}, "may only read"),
            ("get_file_read", {"path": str(outside)}, "outside the project folder"),
        ]:
            assert cause in await agent.error(tool, **arguments)
        with pytest.raises(MCPError, match="no tool launch_app"):
            await agent.client.call_tool("launch_app", {})
        with pytest.raises(MCPError, match="no tool run_shader"):
            await agent.client.call_tool("run_shader", {"module": "m"})

        wide = await agent.reply("query_sql", sql="SELECT printf('%.*c', 90000, 'x') AS x")
        assert wide["shortened"] == {"/data/0/x": 90000}
        assert await agent.data("get_passes", snapshot_id=1, offset=10**6) == []

    talk(reader, conversation, mode)


@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_with_the_flag_an_agent_launches_captures_and_tries_a_shader(transport, start, tmp_path):
    if transport == "http":
        target = start("--mcp-allow-launch").url + "/mcp"
    else:
        target = over_stdio(tmp_path / "project", "--allow-launch")

    async def conversation(agent):
        assert await agent.data("get_app_status") == {"status": "Disconnected", "apps": ["demo"]}
        assert "needs the token" in await agent.error("launch_app", app="sleep 600")
        assert "Cannot capture" in await agent.error("capture_frame")
        pid = (await agent.data("launch_app", args=SMALL_DEMO.split()[1:]))["pid"]
        capture = await agent.data("capture_frame", name="by an agent", measure_for=0.5)
        assert (await agent.data("get_snapshots"))[0]["name"] == "by an agent"
        steps = [done for tool, done, _ in agent.progress if tool == "capture_frame"]
        assert steps == sorted(set(steps)) != []

        of = {"snapshot_id": capture["snapshotId"]}
        (lake,) = await agent.data("get_draw_calls", **of, search="pass/lake")
        (shader,) = await agent.data(
            "get_shader_source", **of, api_id=lake["api_id"], stage="fragment"
        )
        darker = shader["text"].rstrip().removesuffix("}") + "colour *= 0.25; }"
        text, before, after = await agent.content(
            "try_shader", shader_id=shader["shader_id"], source=darker, measure_for=0.5
        )
        assert json.loads(text.text)["data"]["passes"][0]["difference"]["changedPixels"] > 0
        assert (before.type, after.type, before.data == after.data) == ("image", "image", False)

        assert (await agent.data("close_app"))["status"] == "Disconnected"
        assert not is_running(pid)
        assert CONTROL_TOOLS <= agent.called

    talk(target, conversation)


@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_with_the_flag_an_agent_extracts_edits_and_compares_a_dispatch(transport, start, tmp_path):
    if transport == "http":
        target = start("--mcp-allow-launch").url + "/mcp"
    else:
        target = over_stdio(tmp_path / "project", "--allow-launch")

    async def conversation(agent):
        module = (await agent.data("extract_dispatch", dispatch_id=0))["module"]
        source = "".join(it["text"] for it in await agent.pages("get_module_source", module=module))

        async def outputs_of(edit):
            report = await agent.data("run_shader", module=module, source=edit, measure_for=0.05)
            assert report["expected"]["result"] == "exact"
            comparison = report["comparison"]
            assert comparison["speed_up_low"] <= comparison["speed_up_high"]
            return comparison["outputs"]["result"]

        assert await outputs_of(source.replace("void main()\n{", "void main()\n{ return;")) == (
            "different"
        )
        for edit, cause in [("oops", "does not compile"), ('#include "a"', "cannot read files")]:
            assert cause in await agent.error("run_shader", module=module, source=edit)
        assert "with no path" in await agent.error("run_shader", module=f"../shaders/{module}")
        assert "either" in await agent.error("extract_dispatch")
        assert await outputs_of(source) == "exact"

    talk(target, conversation)


def test_an_app_neither_reads_the_protocol_nor_outlives_its_client(tmp_path):
    # The wrapper would wait for ever if `cat` had the client's messages to read.
    script = f'cat; echo not json; exec "{PROGRAM}" demo-app --scene blended --size 64x64'
    target = over_stdio(tmp_path / "project", "--allow-launch", "--", "sh", "-c", script)

    async def conversation(agent):
        launch = await agent.data("launch_app")
        assert (launch["packageActivity"], is_running(launch["pid"])) == ("sh", True)
        return launch["pid"], (await agent.data("capture_frame", measure_for=0))["drawCount"]

    pid, draws = talk(target, conversation)
    assert (draws, is_running(pid)) == (40, False)
