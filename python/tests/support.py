"""The real binary as a server, and small helpers."""

import contextlib
import json
import os
import subprocess
import time
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from drawscope import SdpClient

ROOT = Path(__file__).parents[2]
PROGRAM = os.environ.get("DRAWSCOPE_TEST_PROGRAM", str(ROOT / "target/debug/drawscope"))
SMALL_DEMO = "demo --size 160x96 --load 0.1"
# One pass of 40 draws, which starts and captures fastest.
CARDS = "demo --scene blended --size 64x64 --load 0.1"
TOKEN = "test-token"


def environment():
    """Without the user's own settings."""
    own = ("DRAWSCOPE_", "PYSDP_", "SDPCLI_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    return kept | {"XDG_CONFIG_HOME": str(Path(__file__).parent / "no-such-folder")}


@dataclass
class Server:
    url: str
    project: Path
    process: subprocess.Popen

    @property
    def client(self):
        return SdpClient(self.url, poll_interval=0.05)

    @property
    def trusted(self):
        return SdpClient(self.url, poll_interval=0.05, token=TOKEN)

    def request(self, method, path, body=None):
        """The status and the JSON of a reply. A `body` of bytes is sent as it is."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        with contextlib.closing(HTTPConnection(urlsplit(self.url).netloc, timeout=120)) as http:
            http.request(method, path, body)
            response = http.getresponse()
            return response.status, json.loads(response.read())

    def submit(self, path, body):
        """The result of the job that a POST starts."""
        status, reply = self.request("POST", path, body)
        assert status == 200, reply
        return self.client.wait_for_job(reply["data"]["jobId"])["result"]


@contextlib.contextmanager
def serve(project, *flags):
    command = [PROGRAM, "--json", "--project-dir", project, "serve", "--port", "0"]
    command += ["--token", TOKEN, "--measure-for", "0.2", *flags]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=environment(), cwd=project.parent
    ) as process:
        try:
            text = ""
            while not text.rstrip().endswith("}"):
                line = process.stdout.readline()
                assert line, "the server ended before it served"
                text += line
            yield Server(json.loads(text)["url"], project, process)
        finally:
            process.terminate()


def eventually(condition):
    """The first true value of `condition`. The limit is only there to end a test that hangs."""
    deadline = time.monotonic() + 200
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def png_size(data):
    assert data.startswith(b"\x89PNG\r\n\x1a\n")
    return int.from_bytes(data[16:20], "big"), int.from_bytes(data[20:24], "big")
