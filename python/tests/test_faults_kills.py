"""SIGKILL at random moments loses nothing that was acknowledged, and the next start is clean."""

import contextlib
import random
import subprocess
import time

from fault_support import DEMO, IS_FULL_RUN, RECORD, figure
from server_support import data, fetch
from support import eventually, serve

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
DRAWS = 600 if IS_FULL_RUN else 100


def moments(count, whole):
    """Parts of a run of `whole` seconds. Every other one is near the end, where results are stored."""
    dice = random.Random(1)
    return [whole * dice.uniform(0.75 * (number % 2), 1.05) for number in range(count)]


def kill_repeatedly(place, name, count, command, check):
    """`command(n)` gives the arguments of a run, and `check(n, is_done)` looks at what it left."""
    started = time.monotonic()
    place.run(*command(0))
    whole, kills, number = time.monotonic() - started, 0, 0
    check(0, True)
    for number, moment in enumerate(moments(1000, whole), 1):
        process = place.start(*command(number), **QUIET)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(moment)
        process.kill()
        assert process.wait() in (0, -9)
        place.assert_clean()
        check(number, process.returncode == 0)
        kills += process.returncode != 0
        if kills == count:
            break
    assert kills == count
    figure(f"`{name}`: {kills} kills, and {number - kills} runs that ended first")


def test_record(place):
    done = set()

    def check(number, is_done):
        done.update([(f"run {number}", 40)] * is_done)
        assert done <= set(place.rows("SELECT name, draw_count FROM snapshots"))
        # A launch clears up after earlier ones, even if it comes to nothing itself.
        place.fails("record", "--", "true")
        assert (place.processes(), list(place.temporary.iterdir())) == ([], [])

    def command(number):
        return [*RECORD, "--name", f"run {number}", "--", *DEMO]

    kill_repeatedly(place, "record", 40 if IS_FULL_RUN else 2, command, check)
    place.assert_rebuilds()


def test_import(place):
    place.add("run", DRAWS)
    place.run("label", 1, 5, "--category", "Mine")
    held = DRAWS

    def check(number, is_done):
        nonlocal held
        sql = "SELECT snapshot_id, count(clocks), sum(category = 'Mine') FROM draws GROUP BY 1"
        ((snapshot_id, count, mine),) = place.rows(sql)
        assert (snapshot_id, mine) == (1, 1)
        assert count == DRAWS + 1 + number or (count == held and not is_done)
        assert place.run("show", 1, count)["clocks"] == 100 * count
        held = count

    def command(number):
        return ["import", place.csv("run", DRAWS + 1 + number)]

    kill_repeatedly(place, "import", 40 if IS_FULL_RUN else 3, command, check)
    place.assert_rebuilds()


def test_analysis(place):
    place.add("run", DRAWS)
    findings, done = place.rows("SELECT key FROM findings"), set()

    def check(number, is_done):
        done.update([(number + 1,)] * (is_done and number % 3 == 0))
        corrected = place.rows("SELECT api_id FROM label_corrections ORDER BY 1")
        assert (
            place.rows("SELECT api_id FROM draws WHERE category = 'Mine' ORDER BY 1") == corrected
        )
        assert done <= set(corrected)
        assert place.rows("SELECT key FROM findings") == findings

    def command(number):
        return ["analyze"] if number % 3 else ["label", 1, number + 1, "--category", "Mine"]

    kill_repeatedly(place, "analyze` and `label", 40 if IS_FULL_RUN else 3, command, check)
    place.lose_index()
    assert done <= set(place.rows("SELECT api_id FROM draws WHERE category = 'Mine'"))


def test_a_server_that_is_killed_in_an_upload_leaves_no_file_and_no_job(place):
    body = place.csv("run", 2000).read_bytes()
    with serve(place.dir) as server:
        question = data(
            server, "data/questions", "POST", {"title": "Mine", "model_name": "label_quality"}
        )
        assert fetch(server, "/api/files/upload", "POST", body, name="run.csv")[0] == 200
        eventually(lambda: (place.dir / ".uploads").exists())
        server.process.kill()
    place.assert_clean()
    with serve(place.dir) as server:
        assert data(server, "jobs") == []
        assert data(server, f"data/questions/{question['id']}") == question


def test_the_app_of_a_killed_recording_is_ended_unless_it_was_to_be_kept(place):
    def abandon(*flags):
        others = set(place.processes())
        record = place.start("record", *flags, "--", "sh", "-c", "echo up; exec sleep 600")
        while record.stderr.readline() != b"up\n":
            assert record.poll() is None
        record.kill()
        record.wait()
        return set(place.processes()) - others

    kept, doomed = abandon("--keep-running"), abandon()
    place.dir_inside = place.folder / "another"
    place.fails("record", "--", "true")
    assert (len(kept | doomed), set(place.processes())) == (2, kept | doomed)
    place.dir_inside = place.dir
    place.fails("record", "--", "true")
    assert (set(place.processes()), len(list(place.temporary.iterdir()))) == (kept, 1)
