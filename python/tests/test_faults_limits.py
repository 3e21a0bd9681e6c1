"""Input past a stated limit is refused by a process that has too little memory to hold it."""

import json
import struct
import zipfile

import pytest
from fault_support import IS_FULL_RUN
from server_support import refusal, write_csv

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


def long_packet(path):
    """A packet of a trace that claims to be as long as one may be."""
    path.write_bytes(b"\x0a\x80\x80\x80\x80\x01" + bytes(64))


@pytest.fixture
def capped(place):
    place.prefix = ["prlimit", f"--data={200 << 20}"]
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
        (long_packet, "no kind of file that drawscope imports"),
    ],
)
def test_import(capped, make, cause):
    make(capped.folder / "input")
    assert cause in capped.fails("import", "input")
    assert capped.run("list") == []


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
