"""An OpenAI-compatible server on loopback that answers from a script."""

import contextlib
import json
import select
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKENS = {"prompt_tokens": 100, "completion_tokens": 7}


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    at: float
    # Set once the client has closed the connection of a reply that hangs.
    closed: threading.Event = field(default_factory=threading.Event)

    @property
    def text(self):
        return json.dumps(self.body["messages"], ensure_ascii=False)

    def results(self):
        """The tools' results in the conversation."""
        tools = [it for it in self.body["messages"] if it["role"] == "tool"]
        return [json.loads(it["content"]) for it in tools]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        model = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.seen = Request(self.path, headers, body, time.time())
        with model.lock:
            model.requests.append(self.seen)
            step = model.script.pop(0) if model.script else model.usual
        with contextlib.suppress(ConnectionError):
            step(self)

    def send_whole(self, code, body, headers=()):
        body = body.encode() if isinstance(body, str) else json.dumps(body).encode()
        self.send_response(code)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def send_events(self, events):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream; charset=utf-8")
        self.send_header("Connection", "close")
        self.end_headers()
        for event in events:
            text = event if isinstance(event, str) else json.dumps(event)
            self.wfile.write(f"data: {text}\n\n".encode())

    def log_message(self, *_):
        pass


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def say(content, finish="stop", usage=TOKENS, **fields):
    """Whole, or three letters at a time if the request asks for a stream."""
    text = content if isinstance(content, str) else json.dumps(content)

    def step(handler):
        if not handler.seen.body.get("stream"):
            message = {"role": "assistant", "content": text, **fields}
            choice = {"message": message, "finish_reason": finish}
            return handler.send_whole(200, {"choices": [choice], "usage": usage})
        pieces = [delta(content=text[at : at + 3]) for at in range(0, len(text), 3)]
        ending = [delta(finish, **fields), {"choices": [], "usage": usage}, "[DONE]"]
        return handler.send_events(pieces + ending)

    return step


def call(*calls):
    """Each call is a name and its arguments, which are streamed in two pieces."""

    def step(handler):
        events = []
        for index, (name, arguments) in enumerate(calls):
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            first = {"name": name, "arguments": text[:5]}
            opening = {"index": index, "id": f"c{handler.seen.at}{index}", "function": first}
            rest = {"index": index, "function": {"arguments": text[5:]}}
            events += [delta(tool_calls=[opening]), delta(tool_calls=[rest])]
        handler.send_events([*events, delta("tool_calls") | {"usage": TOKENS}, "[DONE]"])

    return step


def status(code, message="no", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda handler: handler.send_whole(code, {"error": {"message": message}}, named)


def page(text):
    return lambda handler: handler.send_whole(200, text)


def cut_off(text):
    def step(handler):
        if handler.seen.body.get("stream"):
            return handler.send_events([delta(content=text)])
        handler.close_connection = True
        return handler.send_whole(200, '{"choices": [', {"Content-Length": 999})

    return step


def hang(text=None):
    """Says `text`, if any, and then nothing until the client goes."""

    def step(handler):
        if text:
            handler.send_events([delta(content=text)])
        select.select([handler.connection], [], [])
        handler.close_connection = True
        handler.seen.closed.set()

    return step


@contextlib.contextmanager
def stand_in_model(tls=None):
    """Answers with `script`, in order, and then with `usual`. `requests` holds all that came."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False) as model:
        model.request_queue_size = 64
        model.server_bind()
        model.server_activate()
        if tls:
            model.socket = tls.wrap_socket(model.socket, server_side=True)
        model.lock, model.requests, model.script = threading.Lock(), [], []
        model.usual = status(418, "the script has ended")
        model.url = f"{'https' if tls else 'http'}://127.0.0.1:{model.server_port}/v1"
        threading.Thread(target=model.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
