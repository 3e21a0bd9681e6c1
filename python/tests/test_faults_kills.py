"""SIGKILL at random moments loses nothing that was acknowledged, and the next start is clean."""

import contextlib
import random
import shlex
import subprocess
import sys
import time
from pathlib import Path

from fault_support import DEMO, IS_FULL_RUN, RECORD, figure
from server_support import data, fetch
from support import PROGRAM, eventually, serve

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


def has_vulkan_layer(process):
    with contextlib.suppress(OSError):
        return "libdrawscope_layer_vulkan" in Path(f"/proc/{process}/maps").read_text()


def test_record(place):
    done = set()

    def check(number, is_done):
        done.update([(f"run {number}", 40)] * is_done)
        assert done <= set(place.rows("SELECT name, draw_count FROM snapshots"))
        # An app that is still starting is not ended yet.
        eventually(lambda: all(map(has_vulkan_layer, place.processes())))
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


def python(code):
    return [sys.executable, "-c", f"import ctypes, os, subprocess, sys, time; {code}"]


VULKAN = (
    "info, made = (ctypes.c_uint64 * 8)(1), ctypes.c_void_p(); "
    "assert ctypes.CDLL('libvulkan.so.1').vkCreateInstance(info, None, ctypes.byref(made)) == 0"
)
EGL = "egl = ctypes.CDLL('libEGL.so.1')"
# One write, which no line of drawscope's can split.
WAIT = "os.write(1, b'up %d\\n' % os.getpid()); time.sleep(600)"


def abandon(place, command, *flags):
    """Kills a recording once its app is up, and gives the process that said so."""
    record = place.start("record", *flags, "--", *command)
    while not (line := record.stderr.readline()).startswith(b"up "):
        assert record.poll() is None
    record.kill()
    record.wait()
    return int(line.split()[1])


def test_the_app_of_a_killed_recording_is_ended_unless_it_was_to_be_kept(place):
    app = python(f"{VULKAN}; {WAIT}")
    kept, doomed = abandon(place, app, "--keep-running"), abandon(place, app)
    place.dir_inside = place.folder / "another"
    assert "ended" not in place.fails("record", "--", "true")
    assert set(place.processes()) == {kept, doomed}
    place.dir_inside = place.dir
    assert f"(process {doomed}), which a killed" in place.fails("record", "--", "true")
    assert (place.processes(), len(list(place.temporary.iterdir()))) == ([kept], 1)


def test_of_a_killed_recordings_processes_only_those_that_use_the_gpu_end(place):
    linked = abandon(place, python(f"{EGL}; {WAIT}"))
    launcher = ["sh", "-c", '"$@" & exec sleep 600', "sh"]
    doomed = abandon(place, [*launcher, *python(f"{EGL}; egl.eglGetDisplay(None); {WAIT}")])
    others = set(place.processes()) - {doomed}
    # Even a launch that fails says what it ended.
    errors = place.fails("record", "--", "no-such-program")
    assert (errors.count("(process "), f"(process {doomed})" in errors) == (1, True), errors
    assert (set(place.processes()), len(others), linked in others) == (others, 2, True)


def test_a_recording_from_a_terminal_that_a_killed_one_opened_spares_the_terminal(place):
    record = shlex.join([PROGRAM, "--project-dir", str(place.dir), "record", "--", "true"])
    script = f"until [ -e go ]; do sleep 0.1; done; {record} 2> said; touch over"
    shell = f"subprocess.Popen({script!r}, shell=True)"
    terminal = abandon(place, python(f"{VULKAN}; {shell}; {WAIT}"))
    (place.folder / "go").touch()
    eventually((place.folder / "over").exists)
    assert "true exited" in (place.folder / "said").read_text()
    assert terminal in place.processes()


def test_a_folder_that_a_kill_left_half_made_or_half_removed_goes_and_no_other(place):
    left = {"layer-empty": [], "layer-begun": ["drawscope-host"]}
    others = {"layer-mine": ["notes"], "output": []}
    for name, files in (left | others).items():
        (place.temporary / f"drawscope-{name}").mkdir()
        for file in files:
            (place.temporary / f"drawscope-{name}" / file).touch()
    place.fails("record", "--", "true")
    assert {it.name.removeprefix("drawscope-") for it in place.temporary.iterdir()} == set(others)
