"""The client's rows, each checked against SQL on the same capture."""

import pytest
from support import png_size

from drawscope import SdpError, SdpValidationError


def column(rows, name):
    return [row[name] for row in rows]


def test_lists_agree_with_the_tables(recorded):
    server, capture = recorded
    client, snapshot = server.client, capture["snapshotId"]
    assert column(client.snapshots(), "name") == ["valley"]
    for rows, name, sql in [
        (client.passes(snapshot), "gpu_ns", "passes ORDER BY pass_id"),
        (client.findings(snapshot), "key", "findings ORDER BY rank"),
        (client.draws(snapshot), "api_id", "draws ORDER BY api_id"),
        (
            client.draws(snapshot, category="UI"),
            "api_id",
            "draws WHERE category = 'UI' ORDER BY api_id",
        ),
        (
            client.draws(snapshot, sort="cost", order="desc", limit=3, offset=1),
            "gpu_ns",
            "draws ORDER BY gpu_ns DESC LIMIT 3 OFFSET 1",
        ),
    ]:
        assert column(rows, name) == column(client.query(f"SELECT {name} FROM {sql}"), name) != []


def test_one_draw_its_shaders_and_the_picture(recorded):
    server, capture = recorded
    client, snapshot = server.client, capture["snapshotId"]
    (lake,) = client.draws(snapshot, search="pass/lake")
    assert client.draw(snapshot, lake["api_id"])["marker"] == lake["marker"]
    shaders = client.shader_source(snapshot, lake["api_id"], form="hlsl")
    assert column(shaders, "stages") == [["vertex"], ["fragment"]]
    assert "SV_Target" in shaders[1]["text"]
    assert png_size(client.screenshot(snapshot, max_side=80)) == (80, 48)


def test_text_stays_text_and_a_refusal_names_its_cause(recorded):
    server, capture = recorded
    client = server.client
    assert client.draws(capture["snapshotId"], search="水 &limit=1 #'") == []
    assert client.query("SELECT '水 \"a\"' AS text, NULL AS none") == [
        {"text": '水 "a"', "none": None}
    ]
    with pytest.raises(SdpValidationError, match="may only read"):
        client.query("DELETE FROM labels")
    with pytest.raises(SdpError, match="99") as missing:
        client.findings(99)
    assert missing.value.status == 404
