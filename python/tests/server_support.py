"""Made-up snapshots with known contents, and plain HTTP to a server."""

import contextlib
import csv
import json
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from support import PROGRAM, environment


def draws():
    """Twelve of `UI` with clocks that follow their fragments, and three of `Scene`."""
    rows = [("UI", 100 * n, 10 * n + 5, (n * 7) % 12) for n in range(1, 13)]
    rows += [("Scene", 5000, 1, 3), ("Scene", 9000, 4, 3), ("Scene", None, None, 3)]
    return [
        {
            "api_id": 100 - index,
            "draw_index": index,
            "api_name": "vkCmdDraw",
            "kind": "draw",
            "pass_id": 0 if category == "UI" else 1,
            "markers": json.dumps([f"<b>Größe</b> {category}{index}"]),
            "category": category,
            "reason_tags": json.dumps(["odd" if index % 2 else "even"]),
            "confidence": 0.95 if category == "UI" else 0.55,
            "label_source": "llm",
            "clocks": clocks,
            "fragments_shaded": fragments,
            "shaders_busy_pct": busy,
            "preemptions": 0,
        }
        for index, (category, clocks, fragments, busy) in enumerate(rows)
    ]


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def command(project, *arguments):
    """The JSON of a command, in a process other than the server's."""
    line = [PROGRAM, "--json", "--project-dir", project, *map(str, arguments)]
    return json.loads(subprocess.check_output(line, env=environment(), cwd=project.parent))


def add(project, rows=None, name="known"):
    file = write_csv(project.parent / f"{name}.csv", rows or draws())
    return command(project, "import", file)[0]["snapshot_id"]


def fetch(server, route, method="GET", body=None, headers=None, **query):
    """The status, the headers and the bytes of a reply."""
    with contextlib.closing(HTTPConnection(urlsplit(server.url).netloc, timeout=200)) as http:
        http.request(method, route + ("?" + urlencode(query) if query else ""), body, headers or {})
        response = http.getresponse()
        return response.status, response.headers, response.read()


def reply(server, route, method="GET", body=None, **query):
    """The whole JSON of a request that must succeed."""
    status, answer = server.request(method, f"/api/{route}?{urlencode(query)}", body)
    assert (status, answer["ok"]) == (200, True), answer
    return answer


def data(server, route, method="GET", body=None, **query):
    return reply(server, route, method, body, **query)["data"]


def refusal(server, route, method="GET", body=None, **query):
    """The status and the text of a request that must fail."""
    status, answer = server.request(method, f"/api/{route}?{urlencode(query)}", body)
    assert answer["ok"] is False, answer
    return status, answer["error"]


def column(rows, key):
    return [row[key] for row in rows]


@contextlib.contextmanager
def listening(server):
    """Gives a function that waits for the next event of a name, and returns its data."""
    with contextlib.closing(HTTPConnection(urlsplit(server.url).netloc, timeout=200)) as http:
        http.request("GET", "/api/events")
        lines = http.getresponse()

        def wait_for(name):
            while (line := lines.readline()) != f"event: {name}\n".encode():
                assert line, "the stream ended"
            return json.loads(lines.readline().removeprefix(b"data: "))

        assert wait_for("connected")["ts"] > 0
        yield wait_for
