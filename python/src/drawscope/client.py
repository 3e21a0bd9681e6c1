"""Live capture and jobs, in SDPCLI's protocol."""

import json
import os
import time
from collections.abc import Callable, Sequence
from typing import cast
from urllib.parse import quote

from .errors import SdpError, SdpJobError, SdpTimeoutError
from .queries import Queries
from .transport import Row, Transport

OnProgress = Callable[[str, int], None]
PathLike = str | os.PathLike[str]

# Most jobs end at once, so polling starts quickly and slows down to `poll_interval`.
_FIRST_POLL_SECONDS = 0.05


class SdpClient(Queries):
    """A connection to `drawscope serve`.

    `timeout` is the seconds to wait for each job, and does not cancel it. `verbose` prints a
    job's progress. `token` is the server's, if it was started with one.
    """

    def __init__(
        self,
        base_url: str = "http://127.0.0.1:8000",
        poll_interval: float = 2.0,
        timeout: float = 600,
        verbose: bool = False,
        *,
        token: str | None = None,
    ) -> None:
        super().__init__(Transport(base_url, token))
        self.base_url = base_url.rstrip("/")
        self.poll_interval = poll_interval
        self.timeout = timeout
        self.verbose = verbose

    def connect(self, device_id: str | None = None) -> Row:
        """Connects to a target; by default "local", the server's own machine."""
        return self._result(self._submit("/api/connect", deviceId=device_id))

    def launch(self, package_activity: str, args: Sequence[str] | None = None) -> Row:
        """Starts one of `apps()` or, with the token, any command line. `args` are added to it."""
        if isinstance(args, str):
            raise TypeError("args is a list of words, not one string")
        job_id = self._submit(
            "/api/session/launch",
            packageActivity=package_activity,
            args=list(args) if args else None,
        )
        return self._result(job_id)

    def capture(self, label: str | None = None, *, measure_for: float | None = None) -> Row:
        """Captures and measures a frame. The result's `snapshotId` names it in queries."""
        return self._result(self.submit_capture(label, measure_for=measure_for))

    def submit_capture(self, label: str | None = None, *, measure_for: float | None = None) -> str:
        """Starts a capture, and returns its job's id at once."""
        return self._submit("/api/capture", label=label, measureFor=measure_for)

    def try_shader(self, shader_id: int, source: str, *, measure_for: float | None = None) -> Row:
        """Times GLSL, HLSL or SPIR-V assembly in place of a shader of the running app."""
        job_id = self._submit(
            "/api/session/shader", shaderId=shader_id, source=source, measureFor=measure_for
        )
        return self._result(job_id)

    def trial_picture(self, picture_id: int) -> bytes:
        """The PNG file that a `try_shader` result names as `beforePicture` or `afterPicture`."""
        return self._transport.send("GET", f"/api/session/pictures/{picture_id:d}")

    def analyze(
        self,
        sdp_path: PathLike,
        snapshot_id: int,
        targets: str | Sequence[str] | None = None,
        *,
        output_dir: PathLike | None = None,
    ) -> Row:
        """Analyses a capture's `sdpPath` and `captureId`, and writes pysdp's files for it."""
        job_id = self._submit(
            "/api/analysis",
            sdpPath=os.fspath(sdp_path),
            snapshotId=snapshot_id,
            targets=targets if targets is None or isinstance(targets, str) else ",".join(targets),
            outputDir=None if output_dir is None else os.fspath(output_dir),
        )
        return self._result(job_id)

    def assist(
        self, snapshot_id: int, tasks: Sequence[str] = (), *, afresh: bool = False
    ) -> list[Row]:
        """Has the server's models label, decompile and describe. Check each task's `errors`."""
        route = f"/api/jobs/assist?snapshot_id={snapshot_id:d}"
        job_id = self._submit(route, tasks=list(tasks), afresh=afresh)
        return cast(list[Row], self._result(job_id)["tasks"])

    def ask(
        self,
        question: str,
        *,
        snapshot_ids: Sequence[int] | None = None,
        chat: str | None = None,
    ) -> Row:
        """Asks the server's chat model. `chat` is the `session_id` of an earlier answer."""
        pins = None if snapshot_ids is None else list(snapshot_ids)
        request = {"message": question, "snapshot_ids": pins, "session_id": chat}
        lines = self._transport.send("POST", "/api/chat", body=request).splitlines()
        answer, calls = "", []
        for event in (json.loads(it[len("data:") :]) for it in lines if it.startswith(b"data:")):
            match event.pop("event"):
                case "token":
                    answer += event["content"]
                case "tool_call":
                    answer = ""
                    calls.append(event)
                case "tool_result":
                    calls[-1] |= event
                case "error":
                    raise SdpError(event["message"])
                case "done":
                    return {"answer": answer, "tool_calls": calls, **event}
        raise SdpError("the server stopped before the answer ended")

    def disconnect(self) -> Row:
        """Ends the app, and cancels what is being done with it."""
        return cast(Row, self._transport.post("/api/disconnect"))

    def device_status(self) -> Row:
        return cast(Row, self._transport.get("/api/device"))

    def apps(self) -> list[str]:
        """What `launch` can start without the token."""
        return cast(list[str], self._transport.get("/api/app/packages"))

    def wait_for_job(self, job_id: str, on_progress: OnProgress | None = None) -> Row:
        """Returns the completed job. `on_progress` gets its phase and percentage at each poll."""
        deadline = time.monotonic() + self.timeout
        pause = _FIRST_POLL_SECONDS
        while True:
            job = self.get_job(job_id)
            status, phase, progress = job["status"], job.get("phase") or "", job.get("progress", 0)
            if self.verbose:
                print(f"[{progress:3d}%] {phase}", flush=True)
            if on_progress:
                on_progress(phase, progress)
            if status == "Completed":
                return job
            if status in ("Failed", "Cancelled"):
                error = job.get("error") or status
                raise SdpJobError(f"job {job_id} ended as {status}: {error}", error)
            left = deadline - time.monotonic()
            if left <= 0:
                raise SdpTimeoutError(f"job {job_id} is still {status} after {self.timeout} s")
            time.sleep(min(pause, self.poll_interval, left))
            pause = min(pause * 1.5, self.poll_interval)

    def get_job(self, job_id: str) -> Row:
        return cast(Row, self._transport.get(_job_path(job_id)))

    def list_jobs(self) -> list[Row]:
        """The newest first."""
        return cast(list[Row], self._transport.get("/api/jobs"))

    def cancel_job(self, job_id: str) -> Row:
        return cast(Row, self._transport.post(f"{_job_path(job_id)}/cancel"))

    def delete_job(self, job_id: str) -> Row:
        """Forgets a job that has ended."""
        return cast(Row, self._transport.reply("DELETE", _job_path(job_id))["data"])

    def _submit(self, path: str, **body: object) -> str:
        return cast(str, self._transport.post(path, **body)["jobId"])

    def _result(self, job_id: str) -> Row:
        return cast(Row, self.wait_for_job(job_id).get("result", {}))


def _job_path(job_id: str) -> str:
    return f"/api/jobs/{quote(job_id, safe='')}"
