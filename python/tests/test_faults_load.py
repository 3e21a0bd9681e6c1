"""Several programs write to a project at once, and many clients use one server."""

import itertools
import json
import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fault_support import DEMO, IS_FULL_RUN, figure
from server_support import data, fetch
from support import serve
from test_mcp import over_stdio, talk

QUESTION = {"model_name": "label_quality"}


def test_the_command_line_the_server_and_mcp_write_at_once(place):
    draws = 1000 if IS_FULL_RUN else 100
    place.add("shared", draws)
    snapshots, labels, questions, has_ended = {1: "shared"}, {}, set(), threading.Event()
    corrections = "SELECT api_id, category FROM labels WHERE label_source = 'user'"
    words = []

    def until_the_end(write):
        for number in itertools.count():
            write(number)
            if has_ended.wait(0.05):
                return

    def correct(number, send):
        """One writer has the odd numbers, and one the even. No two corrections are alike."""
        draw, word = number % draws + 1, f"Mine {number}"
        if draw in labels:
            assert (draw, labels[draw]) in place.rows(corrections)
        send(draw, word)
        labels[draw] = word
        words.append(word)

    def command_line(number):
        snapshots[place.add(f"import {number}", 20)] = f"import {number}"
        correct(2 * number, lambda draw, word: place.run("label", 1, draw, "--category", word))

    def client(number):
        body, name = place.csv(f"upload {number}", 20).read_bytes(), f"upload {number}"
        job = json.loads(fetch(server, "/api/files/upload", "POST", body, name=f"{name}.csv")[2])
        (snapshot,) = server.client.wait_for_job(job["data"]["jobId"])["result"]["snapshotIds"]
        snapshots[snapshot] = name
        questions.add((data(server, "data/questions", "POST", {"title": name} | QUESTION)["id"],))
        correct(2 * number + 1, put_label)

    def put_label(draw, word):
        data(server, f"data/draws/{draw}/label", "PUT", {"category": word}, snapshot_id=1)

    async def agent(mcp):
        await mcp.data("launch_app")
        writers.extend(pool.submit(until_the_end, write) for write in [command_line, client])
        for number in range(8 if IS_FULL_RUN else 1):
            capture = await mcp.data("capture_frame", name=f"capture {number}", measure_for=0)
            snapshots[capture["snapshotId"]] = f"capture {number}"

    with serve(place.dir) as server, ThreadPoolExecutor() as pool:
        writers = []
        try:
            talk(over_stdio(place.dir, "--allow-launch", "--", *DEMO), agent)
        finally:
            has_ended.set()
        for writer in writers:
            writer.result()
    place.assert_clean()
    assert dict(place.rows("SELECT snapshot_id, name FROM snapshots")) == snapshots
    assert dict(place.rows(corrections)) == labels
    assert set(place.rows("SELECT id FROM questions WHERE NOT is_builtin")) == questions
    place.assert_rebuilds()
    figure(
        f"Three writers at once: {len(snapshots) - 1} snapshots, {len(words)} corrections and "
        f"{len(questions)} questions"
    )


def test_50_clients(place):
    place.add("run", 200)
    reads = ["overview", "findings", "draw_calls", "draw_columns", "draws/7", "label_agg"]
    reads += ["snapshots", "questions", "passes", "clock_correlation"]

    def client(number):
        """Its own draw and question always show what it last wrote."""
        dice, requests = random.Random(number), 0
        question = data(server, "data/questions", "POST", {"title": "new"} | QUESTION)["id"]
        for turn in itertools.count():
            word, draw = f"C{number}-{turn}", f"data/draws/{number + 1}"
            for route in dice.sample(reads, 6 if IS_FULL_RUN else 1):
                data(server, f"data/{route}", snapshot_id=1)
                requests += 1
            if number % 5 == 0:
                data(server, f"{draw}/label", "PUT", {"category": word}, snapshot_id=1)
                assert data(server, draw, snapshot_id=1)["label"]["category"] == word
            else:
                data(server, f"data/questions/{question}", "PUT", {"title": word})
                assert data(server, f"data/questions/{question}")["title"] == word
            requests += 2
            if time.monotonic() > end:
                return word, requests

    with serve(place.dir) as server, ThreadPoolExecutor(50) as pool:
        end = time.monotonic() + 60 * IS_FULL_RUN
        words, requests = zip(*pool.map(client, range(50)), strict=True)
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        open_files = len(os.listdir(f"/proc/{server.process.pid}/fd"))
        server.process.kill()
    place.assert_clean()
    held = place.rows("SELECT title FROM questions UNION SELECT category FROM draws")
    assert {(word,) for word in words} <= set(held)
    place.assert_rebuilds()
    peak = int(status.partition("VmHWM:")[2].split()[0]) >> 10
    figure(
        f"50 clients: {sum(requests)} requests, {peak} MiB at most, {open_files} files left open"
    )
