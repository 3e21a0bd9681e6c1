"""A stand-in for an SDPCLI server, written from a description of its protocol."""

import json
import sqlite3
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

# For each submission: the state it needs, the one it leads to, and a phase on the way.
STEPS = {
    "connect": ("Disconnected", "Connected", "finding_device"),
    "session/launch": ("Connected", "SessionActive", "launching_app"),
    "capture": ("SessionActive", "SessionActive", "waiting_data"),
}


def write_archive(path, capture_ids):
    """Capture N has N draws, and draw M of it took 100 N + M clocks."""
    database = path.with_suffix(".db")
    connection = sqlite3.connect(database)
    connection.execute(
        "CREATE TABLE IF NOT EXISTS VulkanSnapshotByteBuffers (captureID, resourceID, data)"
    )
    connection.close()
    with zipfile.ZipFile(path, "w") as archive:
        archive.write(database, "sdp.db")
        for capture in capture_ids:
            draws = range(1, capture + 1)
            tables = {
                "DrawCallParameters": ["CaptureID,DrawCallApiID,ApiName,DrawcallIdx,VertexCount"]
                + [f"{capture},{n},vkCmdDraw,{n},3" for n in draws],
                "DrawCallMetrics": ["CaptureID,DrawID,MetricName,Value"]
                + [f"{capture},{n},Clocks,{100 * capture + n}" for n in draws],
            }
            for name, lines in tables.items():
                archive.writestr(f"snapshot_{capture}/{name}.csv", "\r\n".join(lines))


class StandIn:
    """Each job is running when first polled and ends at the next poll, unless `is_held`."""

    def __init__(self, archive):
        self.archive, self.named_archive = archive, str(archive)
        self.state, self.capture_ids, self.jobs, self.requests = "Disconnected", [], {}, []
        self.is_held, self.failure, self.early_conflicts = False, None, 0
        answer, requests = self.answer, self.requests

        class Handler(BaseHTTPRequestHandler):
            def handle_any(self):
                content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                body = json.loads(content) if content else None
                requests.append((self.command, self.path, body, self.headers["Authorization"]))
                status, data = answer(self.command, self.path.removeprefix("/api/"), body)
                reply = {"ok": status < 400, "data" if status < 400 else "error": data}
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

            do_GET = do_POST = do_DELETE = handle_any

            def log_message(self, *_):
                pass

        self.server = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def answer(self, method, route, body):
        if method == "POST" and body is None:
            return 411, "Length Required"
        match method, route.split("?")[0].split("/"):
            case "GET", ["device"]:
                return 200, {"status": self.state}
            case "GET", ["devices"]:
                return 200, [{"serial": "R5CT", "state": "device"}]
            case "GET", ["app", "activities"]:
                return 200, ["com.example.game/.Main"]
            case "POST", ["disconnect"]:
                self.state = "Disconnected"
                return 200, {"disconnected": True}
            case "POST", _ if route in STEPS:
                return self.submit(route, body)
            case "GET", ["jobs", job_id] if job_id in self.jobs:
                return 200, self.poll(self.jobs[job_id])
            case "POST", ["jobs", job_id, "cancel"]:
                self.jobs[job_id]["status"] = "Cancelled"
                return 200, {"cancelled": True, "jobId": job_id, "status": "Cancelled"}
        return 404, "Not found"

    def submit(self, route, body):
        if self.state != STEPS[route][0] or self.early_conflicts:
            self.early_conflicts = max(self.early_conflicts - 1, 0)
            return 409, f"Cannot {route.split('/')[-1]} from state '{self.state}'"
        job_id = f"job-{len(self.jobs) + 1:03}"
        self.jobs[job_id] = {"id": job_id, "status": "Pending", "route": route, "body": body}
        return 202, {"jobId": job_id}

    def poll(self, job):
        _, after, phase = STEPS[job["route"]]
        if job["status"] == "Pending":
            job.update(status="Running", phase=phase, progress=35)
        elif job["status"] == "Running" and self.failure:
            job.update(status="Failed", error=self.failure)
        elif job["status"] == "Running" and not self.is_held:
            self.state = after
            job.update(status="Completed", progress=100, result=self.result(job))
        return job

    def result(self, job):
        if job["route"] == "connect":
            return {"deviceId": "R5CT", "status": "Connected"}
        if job["route"] == "session/launch":
            return {"sessionId": "sess-1", "pid": 77} | job["body"]
        self.capture_ids.append(len(self.capture_ids) + 2)
        write_archive(self.archive, self.capture_ids)
        capture = self.capture_ids[-1]
        return {"sdpPath": self.named_archive, "captureId": capture, "sessionId": "sess-1"}
