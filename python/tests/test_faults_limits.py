"""Input past a stated limit is refused by a process that has too little memory to hold it."""

import contextlib
import json
import sqlite3
import struct
import time
import zipfile

import pytest
from fault_support import IS_FULL_RUN, figure
from server_support import refusal, write_csv
from support import ROOT

GIB = 1 << 30
SLOW = pytest.mark.skipif(not IS_FULL_RUN, reason="it takes seconds: cargo xtask bench faults")
MANIFEST = {"format": "drawscope-capture", "version": 1, "content_hash": "0" * 32}


def sparse(path, start, size):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)


def archive(path, entries, stated=None):
    """`stated` is the size that the directory gives for each entry but a manifest."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in entries.items():
            file.writestr(name, content)
            if stated and name != "manifest.json":
                file.getinfo(name).file_size = stated


def large_csv(path):
    sparse(path, b"ID,Name,Clocks\n" + b"1,glDraw,5\n" * 100, GIB + 1)


def large_json(path):
    sparse(path, b'{"format": "drawscope-export",' + b" " * 1024, GIB + 1)


def large_frame(path):
    archive(path, {"manifest.json": json.dumps(MANIFEST), "frame.json": "{}"}, GIB + 1)


def large_archive(path):
    archive(path, {"sdp.db": "x"}, 16 * GIB + 1)


def dense_archive(path):
    archive(path, {"sdp.db": "x"}, (256 << 20) + 1)


def many_entries(path):
    """Written by hand, which takes a tenth of the time. All share one empty file."""
    count, empty = 200_001, struct.pack("<4s26x", b"PK\3\4")
    entry = struct.pack("<4s24xH16x", b"PK\1\2", 6)
    listing = b"".join(entry + b"%06d" % number for number in range(count))
    end = struct.pack("<4sQ12x4Q", b"PK\6\6", 44, count, count, len(listing), len(empty))
    end += struct.pack("<4s4xQI", b"PK\6\7", len(empty) + len(listing), 1)
    path.write_bytes(empty + listing + end + b"PK\5\6" + bytes(4) + b"\xff" * 12 + bytes(2))


def many_counters(path):
    write_csv(path, [{"ID": 1, "Name": "glDrawArrays"} | {f"C{n}": 1 for n in range(1001)}])


def unzipped_archive(folder, draws, stride, sql):
    """`draws` are pairs of a first vertex and a count. All have buffer 40 and image 30."""
    rows = {
        "DrawCallParameters": [
            {"DrawCallApiID": n, "ApiName": "vkCmdDraw", "FirstVertex": first, "VertexCount": count}
            for n, (first, count) in enumerate(draws, 1)
        ],
        "DrawCallBindings": [
            {"DrawCallApiID": n + 1, "PipelineID": 70, "SlotNum": 0, "ImageViewID": 31}
            for n in range(len(draws))
        ],
        "DrawCallVertexBuffers": [
            {"DrawCallApiID": n + 1, "Binding": 0, "BufferID": 40} for n in range(len(draws))
        ],
        "PipelineVertexInputBindings": [{"PipelineID": 70, "Binding": 0, "Stride": stride}],
        "PipelineVertexInputAttributes": [
            {"PipelineID": 70, "Location": 0, "Binding": 0, "Format": 106, "Offset": 0}
        ],
    }
    (folder / "snapshot_2").mkdir(parents=True)
    for name, table in rows.items():
        write_csv(folder / f"snapshot_2/{name}.csv", [{"CaptureID": 2} | it for it in table])
    with contextlib.closing(sqlite3.connect(folder / "sdp.db")) as database:
        database.executescript(
            f"""CREATE TABLE VulkanSnapshotImageViews (captureID, resourceID, imageID, format);
                INSERT INTO VulkanSnapshotImageViews VALUES (2, 31, 30, 37);
                CREATE TABLE VulkanSnapshotTextures
                    (captureID, resourceID, width, height, depth, format, layerCount, levelCount);
                INSERT INTO VulkanSnapshotTextures VALUES (2, 30, 8192, 8192, 1, 37, 1, 1);
                CREATE TABLE VulkanSnapshotByteBuffers (captureID, resourceID, offset, data BLOB);
                INSERT INTO VulkanSnapshotByteBuffers VALUES {sql}"""
        )
    return folder


@pytest.fixture(scope="module")
def refusal_times():
    times = []
    yield times
    if IS_FULL_RUN and times:
        seconds, test = max(times)
        figure(f"The slowest of {len(times)} refusals took {seconds:.2f} s: `{test}`")


@pytest.fixture
def capped(place, refusal_times, request):
    def fails(*arguments, untimed=place.fails):
        started = time.monotonic()
        errors = untimed(*arguments)
        refusal_times.append((time.monotonic() - started, request.node.name))
        return errors

    place.prefix, place.fails = ["prlimit", f"--data={200 << 20}"], fails
    return place


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (large_csv, "over the limit of 1 GiB"),
        (large_json, "over the limit of 1 GiB"),
        (large_frame, f"over the limit of {GIB}"),
        (large_archive, "over the limit of 16 GiB"),
        (dense_archive, "over the limit of 200 times"),
        pytest.param(many_entries, "over the limit of 200000", marks=SLOW),
        (many_counters, "more than 1000 different counters"),
    ],
)
def test_import(capped, make, cause):
    make(capped.folder / "input")
    assert cause in capped.fails("import", "input")
    assert capped.run("list") == []


def test_a_trace_is_read_up_to_a_packet_that_is_one_byte_too_long(capped):
    trace = ROOT / "crates/understanding/service/tests/fuzz/seeds/dispatch.pftrace"
    start = trace.read_bytes() + b"\x0a\x81\x80\x80\x80\x01"
    sparse(capped.folder / "long", start, len(start) + (256 << 20) + 1)
    whole, cut = capped.run("import", trace, "long")
    assert cut["draw_count"] == whole["draw_count"] > 0
    (note,) = set(cut["notes"]) - set(whole["notes"])
    assert f"at byte {trace.stat().st_size}, and was read up to there" in note


def test_a_texture_and_a_mesh_of_an_archive_are_left_out(capped):
    # Two pieces that lie far apart make a large resource.
    pieces = [f"(2, {id}, {offset}, x'00')" for id in (30, 40) for offset in (0, GIB)]
    capped.run(
        "import", unzipped_archive(capped.folder / "run", [(0, 1 << 24)], 16, ",".join(pieces))
    )
    shown = json.dumps(capped.run("show", 1, 1))
    assert f"its {256 << 20} bytes are over the limit of 128 MiB" in shown
    assert "its mesh is missing: it is over the limit of 128 MiB" in shown


@SLOW
def test_the_meshes_of_an_archives_frame_are_left_out_from_2_gib_on(capped):
    draws = [(first, 1 << 11) for first in range(70)]
    pool = f"(2, 40, 0, zeroblob({34 << 20}))"
    capped.run("import", unzipped_archive(capped.folder / "run", draws, 1 << 14, pool))
    # Each has 32 MiB, so the 65th takes the frame past the limit.
    left_out = "SELECT api_id FROM draws WHERE notes LIKE '%over the limit of 2 GiB%' ORDER BY 1"
    assert capped.rows(left_out) == [(n,) for n in range(66, 71)]


def test_a_budget(capped):
    capped.add("run")
    sparse(capped.folder / "budget.toml", b"[frame]\n", GIB)
    assert "1 MiB" in capped.fails("check", "--budget", "budget.toml")


def test_a_shader(capped):
    sparse(capped.folder / "module.spv", b"\3\2\x23\7", GIB)
    assert "64 MiB" in capped.fails("shader", "run", "-i", "module.spv")


def test_a_file_that_the_server_reads(server):
    sparse(server.project / "notes.txt", b"", GIB)
    for route in ["files/read", "files/image"]:
        assert "64 MiB" in refusal(server, route, path="notes.txt")[1]


def test_a_value_in_a_query(capped):
    assert "16 MiB" in capped.fails("query", "SELECT zeroblob(900000000)")


@SLOW
def test_the_result_of_a_query(capped):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT {} FROM n"
    assert "1000000 rows" in capped.fails("query", endless.format("i"))
    capped.prefix = ["prlimit", f"--data={3 * GIB // 2}"]
    assert "1 GiB" in capped.fails("query", endless.format("hex(zeroblob(4000000))"))
