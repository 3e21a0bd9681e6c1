"""A project to mistreat, and what must hold of it afterwards."""

import contextlib
import json
import os
import sqlite3
import subprocess
from pathlib import Path

from server_support import write_csv
from support import PROGRAM, environment

# Set by `cargo xtask bench faults`.
IS_FULL_RUN = "DRAWSCOPE_FAULTS_IN_FULL" in os.environ
DEMO = [PROGRAM, "demo-app", "--scene", "blended", "--size", "64x64", "--load", "0.1"]
RECORD = ["record", "--frame", "2", "--measure-for", "0"]
OWN_FILES = {"captures", "user-data.json", ".reserve", ".scratch.lock", ".upkeep.lock"}
OWN_FILES |= {"drawscope.db", "drawscope.db-wal", "drawscope.db-shm"}
# A row each, that a rebuilt index must have again.
KEPT = """SELECT snapshot_id, name, draw_count, content_hash FROM snapshots
          UNION ALL SELECT snapshot_id, category, api_id, '' FROM labels WHERE label_source = 'user'
          UNION ALL SELECT 0, title, 0, id FROM questions ORDER BY 1, 2, 3, 4"""


def figure(text):
    """For the benchmark's output."""
    print(f"\n- {text}")


class Place:
    """A folder with a project, input files, and the temporary files of its commands."""

    def __init__(self, folder, temporary):
        self.folder, self.temporary, self.dir = folder, temporary, folder / "project"
        # What commands are run through, and the path by which they know the project.
        self.prefix, self.dir_inside = [], self.dir

    def start(self, *arguments, **streams):
        line = [*self.prefix, PROGRAM, "--json", "--project-dir", self.dir_inside, *arguments]
        variables = environment() | {"TMPDIR": str(self.temporary)}
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        return subprocess.Popen([*map(str, line)], cwd=self.folder, env=variables, **streams)

    def attempt(self, *arguments):
        """The status, stdout and stderr."""
        process = self.start(*arguments, text=True)
        out, errors = process.communicate()
        return process.returncode, out, errors

    def run(self, *arguments):
        status, out, errors = self.attempt(*arguments)
        assert status == 0, (arguments, errors)
        return json.loads(out)

    def fails(self, *arguments):
        status, _, errors = self.attempt(*arguments)
        assert status == 2, (arguments, status, errors)
        return errors

    def rows(self, sql):
        return [tuple(row.values()) for row in self.run("query", sql)]

    def csv(self, name, count):
        """Draw N has the id N and 100 N clocks."""
        row = {"api_name": "vkCmdDraw", "kind": "draw", "pass_id": 0}
        rows = [{"api_id": n, "draw_index": n - 1, "clocks": 100 * n} for n in range(1, count + 1)]
        return write_csv(self.folder / f"{name}.csv", [it | row for it in rows])

    def add(self, name, count=5):
        return self.run("import", self.csv(name, count))[0]["snapshot_id"]

    def capture_of(self, snapshot_id):
        (file,) = self.dir.glob(f"captures/{snapshot_id}-*")
        return file

    def lose_index(self):
        (self.dir / "drawscope.db").unlink()

    def assert_clean(self):
        """The next start has nothing to say, and leaves only whole snapshots and no other file."""
        status, _, errors = self.attempt("list")
        assert (status, "warning" in errors) == (0, False), errors
        assert (names := {it.name for it in self.dir.iterdir()}) <= OWN_FILES, names
        files = {(it.name,) for it in (self.dir / "captures").iterdir()}
        # SQLite would follow a link out of another process's view of the file system.
        with contextlib.closing(sqlite3.connect(self.readable_index())) as index:
            rows = lambda sql: index.execute(sql).fetchall()
            # An older SQLite sees NULLs that are not there in some tables WITHOUT ROWID.
            faults = [it for (it,) in rows("PRAGMA integrity_check(99999)") if it != "ok"]
            assert all(it.startswith("NULL value in") for it in faults), faults
            assert set(rows("SELECT file_name FROM snapshots")) == files
            assert rows("SELECT * FROM discarded_files") == []
            tables = """SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c
                        WHERE t.type = 'table' AND c.name = 'snapshot_id'"""
            for (table,) in rows(tables):
                orphans = (
                    f"SELECT snapshot_id FROM {table} EXCEPT SELECT snapshot_id FROM snapshots"
                )
                assert rows(orphans) == [], table
            partial = """SELECT name FROM snapshots s WHERE analyzed_at IS NULL OR draw_count !=
                         (SELECT count(category) FROM draws d WHERE d.snapshot_id = s.snapshot_id)"""
            assert rows(partial) == []

    def readable_index(self):
        copy = self.folder / "copy.db"
        for ending in ["", "-wal"]:
            source, target = self.dir / f"drawscope.db{ending}", Path(f"{copy}{ending}")
            target.write_bytes(source.read_bytes() if source.exists() else b"")
        return copy

    def assert_rebuilds(self):
        kept = self.rows(KEPT)
        self.lose_index()
        assert self.rows(KEPT) == kept

    def processes(self):
        """Those that its commands started, and that still run."""
        mark, found = f"TMPDIR={self.temporary}".encode(), []
        for file in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if mark in file.read_bytes().split(b"\0"):
                    found.append(int(file.parent.name))
        return found
