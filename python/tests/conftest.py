import contextlib
import os
import signal
import tempfile
from pathlib import Path

import pytest
from assistant_support import Project
from fault_support import Place
from stand_in_model import stand_in_model
from support import SMALL_DEMO, serve

# The tests' servers are on loopback, which a proxy of the user's could not reach.
os.environ["no_proxy"] = os.environ["NO_PROXY"] = "127.0.0.1"


@pytest.fixture
def start(tmp_path):
    """Starts a server with these flags, in a project folder of the test's own."""
    with contextlib.ExitStack() as servers:
        yield lambda *flags: servers.enter_context(serve(tmp_path / "project", *flags))


@pytest.fixture
def server(start):
    return start()


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """A server whose project holds one capture of the demo, and that capture's result."""
    with serve(tmp_path_factory.mktemp("recorded") / "project") as server:
        # Advice then comes whatever the times, which on a busy machine may be anything.
        (server.project / "thresholds.toml").write_text("[advice]\nmin_cost_share = 0\n")
        server.client.connect()
        server.client.launch(SMALL_DEMO)
        capture = server.client.capture("valley", measure_for=1)
        server.client.disconnect()
        yield server, capture


@pytest.fixture
def model():
    with stand_in_model() as model:
        yield model


@pytest.fixture
def project(tmp_path, model):
    """The folder that `server` serves, with the stand-in in all three roles."""
    return Project(tmp_path, model.url)


@pytest.fixture
def place(tmp_path):
    # pytest's folders are too deep to hold a socket.
    with tempfile.TemporaryDirectory() as temporary:
        place = Place(tmp_path, Path(temporary))
        yield place
        for process in place.processes():
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
