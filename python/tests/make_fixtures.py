"""Makes a folder of fixtures with the binary at hand: `python tests/make_fixtures.py FOLDER`.

Run it once for each new format or schema version. Released fixtures are never made again.
"""

import gzip
import json
import os
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from assistant_support import LABEL, Project
from server_support import data, reply
from stand_in_model import say, stand_in_model
from support import PROGRAM, eventually, serve
from test_fixtures import contents

DEMO = ["--", "drawscope", "demo-app", "--size", "64x64", "--load", "0.1"]
RECORD = ["record", "--frame", "3", "--measure-for", "3"]
SKILL = "---\nslash_command: /fog\n---\nWhat does the fog cost?\n"


def fill(project, model):
    """Snapshot 2 is deleted, so that ids have a gap, and 3 is dropped into the folder."""
    cards = [*DEMO, "--scene", "blended"]
    project.run(*RECORD, "--name", "cards", "--project", "Game", "--version", "1.0", *cards)
    project.run(*RECORD, "--name", "deleted", *cards)
    project.run("delete", 2)
    other = ["--project-dir", project.folder / "other", "-o", project.dir / "dropped.drawscope"]
    project.run(*RECORD, *other, "--name", "opaque", *DEMO, "--scene", "opaque")
    first, second = (row[0] for row in project.rows("SELECT api_id FROM draws LIMIT 2"))
    project.run("label", 1, first, "--category", "Größe", "--detail", "it's mine", "--tag", "mine")
    (project.dir / "thresholds.toml").write_text("[advice]\nmin_cost_share = 0\n")
    (project.dir / "chat/skills").mkdir(parents=True)
    (project.dir / "chat/skills/fog.md").write_text(SKILL)
    model.script = [say(LABEL), say("Coloured cards."), say("The heavy cards.")]
    project.run("assist", 1, "--draw", second)
    project.run("assist", 1, "--only", "screenshot")
    project.run("ask", "What is slow?")
    with serve(project.dir) as server:
        eventually(lambda: project.rows("SELECT path FROM dropped_files"))
        (project.dir / "dropped.drawscope").unlink()
        fields = {"name": "Studio", "description": "Made by hand", "color": "#112233"}
        studio = data(server, "data/projects", "POST", fields)["id"]
        version = data(server, f"data/projects/{studio}/versions", "POST", {"name": "2.0"})["id"]
        change = {"name": "«renamed»", "version_id": version, "rotation": 90}
        data(server, "data/snapshots/3", "PATCH", change)
        sql = {"sql": "SELECT count(*) AS draws FROM draws WHERE snapshot_id = {snapshot_id}"}
        fields = {"title": "How many", "model_name": "sql", "model_params": sql}
        question = data(server, "data/questions", "POST", fields)["id"]
        data(server, "data/dashboards", "POST", {"title": "Mine", "question_ids": [question]})
        reply(server, "data/questions/builtin-label-quality", "DELETE")
        server.request("PUT", "/api/prompts/label_dc", {"user_template": "Ours: {draws}"})
    project.run("analyze", 1)


def main(out):
    out.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder, stand_in_model() as model:
        folder = Path(folder)
        # A capture holds its app's command line, which must name no folder of this machine.
        (folder / "drawscope").symlink_to(PROGRAM)
        os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
        alone = Project(folder, model.url)
        alone.dir = folder / "alone"
        alone.run(
            *RECORD, "--name", "valley", "--max-size", "400K", "-o", out / "valley.drawscope", *DEMO
        )
        project = Project(folder, model.url)
        fill(project, model)
        shutil.rmtree(project.dir / "llm_cache", ignore_errors=True)
        expected = {"valley": contents(alone.dir), "project": contents(project.dir)}
        # The last process to close the index empties its log into it.
        project.run("list")
        (out / "contents.json.gz").write_bytes(gzip.compress(json.dumps(expected).encode()))
        with zipfile.ZipFile(out / "project.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted(project.dir.rglob("*")):
                if file.is_file() and not file.name.startswith("."):
                    archive.write(file, file.relative_to(project.dir))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
