"""`adb forward tcp:0 localabstract:NAME`: prints the port, and goes on in the background."""

import contextlib
import os
import socket
import sys
import threading
from pathlib import Path

serial, name = sys.argv[1:]
phone = Path(os.environ["PHONE"])
listener = socket.create_server(("127.0.0.1", 0))
port = listener.getsockname()[1]
entry = phone / "forwards" / str(port)
entry.write_text(f"{serial} tcp:{port} localabstract:{name}\n")
print(port, flush=True)
if os.fork():
    sys.exit()


def copy(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


listener.settimeout(0.05)
while entry.exists() and not (phone / "unplugged").exists():
    try:
        host, _ = listener.accept()
    except TimeoutError:
        continue
    host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    app = socket.socket(socket.AF_UNIX)
    try:
        app.connect("\0" + name)
    except OSError:
        # As adb does, this has accepted the call even though nothing listens.
        host.close()
        app.close()
        continue
    for pair in [(host, app), (app, host)]:
        threading.Thread(target=copy, args=pair, daemon=True).start()
entry.unlink(missing_ok=True)
