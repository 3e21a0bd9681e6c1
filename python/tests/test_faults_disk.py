"""A disk that is full, a folder that is read-only, and an index that is lost or damaged."""

import contextlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from fault_support import DEMO, IS_FULL_RUN, KEPT, RECORD, figure
from server_support import data, refusal
from support import serve

READERS = [["list"], ["top"], ["show", 1, 1], ["query", "SELECT 1"], ["diff", 1, 2]]


@pytest.fixture
def fill(place):
    """Puts the project on a disk of 16 MiB. Gives a function that leaves so many bytes free."""
    disk = place.folder / "disk"
    disk.mkdir()
    script = 'mount -t tmpfs -o size=16m disk "$0" && echo mounted && read end'
    holding = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, disk]
    with subprocess.Popen(holding, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this machine lets no user mount a tmpfs")
        place.prefix = ["nsenter", f"--target={holder.pid}", "--user", "--mount"]
        place.prefix.append("--preserve-credentials")
        seen = Path(f"/proc/{holder.pid}/root{disk}")
        place.dir, place.dir_inside = seen / "project", disk / "project"

        def fill(free):
            (seen / "filler").write_bytes(b"")
            os.truncate(seen / "filler", 0)
            with (seen / "filler").open("wb") as filler:
                filler.write(bytes(max(0, shutil.disk_usage(seen).free - free)))

        yield fill


def says_full(errors):
    return "disk is full" in errors or "No space left on device" in errors


def test_a_full_disk_refuses_a_change_in_clear_words_and_loses_nothing(place, fill):
    place.add("old")
    place.run("label", 1, 1, "--category", "Mine")
    steps = range(0, 640, 32) if IS_FULL_RUN else [0, 64, 160]
    refused = done = 0
    for kibibytes in steps:
        name = f"new {kibibytes}"
        changes = [
            (["import", place.csv(name, 300)], name),
            (["label", 1, 2, "--category", name], name),
            (["analyze", 1], "old"),
        ]
        if kibibytes % 128 == 0 and IS_FULL_RUN:
            changes.append(([*RECORD, "--name", f"r{name}", "--", *DEMO], f"r{name}"))
        for arguments, word in changes:
            before = place.rows(KEPT)
            fill(kibibytes << 10)
            # As after an earlier command that had to use it.
            if kibibytes:
                (place.dir / ".reserve").unlink()
                fill(kibibytes << 10)
            status, _, errors = place.attempt(*arguments)
            assert status == 0 or (status == 2 and says_full(errors)), (arguments, errors)
            fill(16 << 20)
            place.assert_clean()
            after = place.rows(KEPT)
            assert status != 0 or word in [row[1] for row in after]
            assert {row for row in before if row[2] != 2} <= set(after)
            if status != 0 and arguments[0] == "label":
                assert after == before
                assert (
                    name not in (place.dir / "user-data.json").read_text().partition("label_c")[2]
                )
            refused, done = refused + (status != 0), done + (status == 0)
    assert refused and done
    place.assert_rebuilds()
    figure(f"A nearly full disk: {refused} changes refused, and {done} made")


def test_on_a_full_disk_a_project_can_be_read_and_made_smaller(place, fill):
    for name, count in [("a", 5), ("b", 6), ("large", 1000)]:
        place.add(name, count)
    fill(0)
    for arguments in READERS:
        place.run(*arguments)
    place.run("delete", "large")
    assert place.rows("SELECT name FROM snapshots ORDER BY 1") == [("a",), ("b",)]
    place.assert_clean()


def test_with_a_used_up_quota_a_project_can_be_made_smaller(place):
    place.add("a")
    place.add("b")
    library = place.folder / "quota.so"
    source = Path(__file__).with_name("stand_in_quota.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    place.prefix = ["env", f"LD_PRELOAD={library}", f"ROOM_TAKER={place.dir / '.reserve'}"]
    assert "disk quota is used up" in place.fails("label", 1, 1, "--category", "Mine")
    place.run("delete", "b")
    assert place.rows("SELECT name FROM snapshots") == [("a",)]
    place.prefix = []
    place.assert_clean()


def test_a_full_disk_leaves_an_earlier_report_and_export_whole(place, fill):
    place.add("run", 50)
    for name, command in [("r.html", ["report"]), ("e.json", ["export", "--format", "json"])]:
        (place.dir.parent / name).write_text("earlier")
        # With its companions in place, the index needs no room.
        (place.dir / ".reserve").unlink()
        fill(32 << 10)
        assert says_full(place.fails(*command, "-o", place.dir_inside.parent / name))
        assert (place.dir.parent / name).read_text() == "earlier"
        fill(16 << 20)
        place.assert_clean()
    assert {it.name for it in place.dir.parent.iterdir()} == {
        "project",
        "filler",
        "r.html",
        "e.json",
    }


def contents(folder):
    return {it: it.is_file() and it.read_bytes() for it in folder.rglob("*")}


@contextlib.contextmanager
def protected(place, paths):
    """Root obeys permissions too, once it lacks the capability to override them."""
    if os.geteuid() == 0:
        place.prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    modes = {path: path.stat().st_mode for path in paths}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


@pytest.mark.parametrize("pattern", ["project/**/*", "project", "project/drawscope.db"])
def test_a_read_only_project_can_be_read_and_stays_as_it_is(place, pattern):
    place.add("a", 5)
    place.add("b", 6)
    before = contents(place.dir)
    paths = [*place.folder.glob(pattern)] + [place.dir] * ("*" in pattern)
    with protected(place, paths):
        for arguments in [*READERS, ["report", "-o", "r.md"]][:: 1 if "*" in pattern else 3]:
            place.run(*arguments)
        for change in [["import", place.csv("c", 7)], ["delete", 1], ["analyze"]]:
            assert f"the project folder {place.dir} is read-only" in place.fails(*change)
    assert contents(place.dir) == before


def test_a_read_only_project_shows_what_a_killed_server_had_acknowledged(place):
    place.add("a")
    with serve(place.dir) as server:
        data(server, "data/snapshots/1", "PATCH", {"name": "renamed"})
        server.process.kill()
    assert (place.dir / "drawscope.db-wal").stat().st_size > 0
    with protected(place, [place.dir, *place.dir.rglob("*")]):
        assert place.rows("SELECT name FROM snapshots") == [("renamed",)]


@pytest.fixture
def kept(place):
    """The rows of a project with two snapshots, which have a correction each."""
    for name in "ab":
        place.run("label", place.add(name), 3, "--category", f"Mine {name}")
    return place.rows(KEPT)


def test_a_damaged_index_is_named_and_moving_it_away_loses_nothing(place, kept):
    index = place.dir / "drawscope.db"
    assert not index.with_suffix(".db-wal").exists(), "a command leaves all in the one file"
    whole = index.read_bytes()
    for damaged in [whole[: len(whole) // 2], whole[:8192] + b"\xff" * (len(whole) - 8192)]:
        index.write_bytes(damaged)
        for arguments in [["list"], ["query", "SELECT * FROM draws"], ["analyze"]]:
            assert "drawscope.db is damaged" in place.fails(*arguments)
        index.rename(place.folder / "damaged.db")
        assert place.rows(KEPT) == kept


def test_an_import_killed_before_its_commit_can_be_repeated_and_then_replaced(place):
    place.add("a", 5)
    # Such a kill leaves the capture file, and nothing else.
    for name in ["drawscope.db", "user-data.json"]:
        (place.dir / name).unlink()
    assert [place.add("a", 5), place.add("a", 6)] == [1, 1]


def test_the_copy_of_the_users_data_comes_back_if_it_is_lost(place, kept):
    (place.dir / "user-data.json").unlink()
    place.assert_rebuilds()
    assert place.rows(KEPT) == kept


def test_a_damaged_copy_stops_a_rebuild_and_is_left_to_be_mended(place, kept):
    copy = place.dir / "user-data.json"
    text = copy.read_text()
    copy.write_text(text[:-9])
    place.lose_index()
    assert "mend it" in place.fails("list")
    copy.write_text("\ufeff" + json.dumps(json.loads(text), indent=1), newline="\r\n")
    assert place.rows(KEPT) == kept


def test_corrections_wait_for_a_capture_that_a_rebuild_lacks(place, kept):
    file = place.capture_of(2)
    away = file.rename(place.folder / "away")
    place.lose_index()
    assert place.add("c") == 3
    away.rename(file)
    assert set(kept) < set(place.rows(KEPT))


def test_corrections_wait_for_their_own_capture_and_no_other_with_its_id(place, kept):
    away = place.capture_of(2).rename(place.folder / "away.drawscope")
    place.dir_inside = place.folder / "another"
    place.add("x", 6)
    place.add("stranger", 7)
    (stranger,) = place.dir_inside.glob("captures/2-*")
    place.dir_inside = place.dir
    place.lose_index()
    shutil.copy(stranger, place.dir / "captures")
    assert place.rows("SELECT snapshot_id, name FROM snapshots ORDER BY 1") == [
        (1, "a"),
        (3, "stranger"),
    ]
    assert place.rows("SELECT snapshot_id FROM labels WHERE label_source = 'user'") == [(1,)]
    assert place.run("import", away)[0]["snapshot_id"] == 2
    assert set(kept) < set(place.rows(KEPT))


def test_corrections_follow_a_replaced_import_through_a_rebuild(place, kept):
    assert place.add("a", 9) == 1
    place.assert_rebuilds()
    assert (1, "Mine a", 3, "") in place.rows(KEPT)


def test_a_capture_with_the_id_of_another_does_not_shift_the_ids_after_it(place, kept):
    place.add("c")
    third = place.capture_of(3)
    third.rename(third.with_name("1" + third.name[1:]))
    place.lose_index()
    assert set(kept) < set(place.rows(KEPT))


def test_a_server_whose_index_was_removed_acknowledges_nothing(place, kept):
    with serve(place.dir) as server:
        data(server, "data/snapshots/1", "PATCH", {"rotation": 90})
        place.lose_index()
        place.run("label", 1, 4, "--category", "Later")
        _, message = refusal(server, "data/snapshots/1", "PATCH", {"name": "lost"})
        assert "removed or replaced while in use" in message
    place.assert_rebuilds()
    assert [row[1] for row in set(place.rows(KEPT)) - set(kept)] == ["Later"]
    assert place.rows("SELECT rotation FROM snapshot_preferences") == [(90,)]
