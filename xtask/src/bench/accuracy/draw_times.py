"""Prints RenderDoc's duration for each draw of one frame, as JSON.

Usage: draw_times.py SCRATCH_FOLDER FRAME PROGRAM [ARGUMENT...]
"""

import json
import shlex
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import renderdoc  # type: ignore[import-not-found]

# RenderDoc shows a single run. The median of many keeps noise from counting against it.
REPLAYS = 31
TIMEOUT_SECONDS = 120


def capture(folder: Path, frame: int, command: list[str]) -> str:
    """Runs the command to its end, and returns the path of the frame's capture."""
    options = renderdoc.GetDefaultCaptureOptions()
    arguments = shlex.join(command[1:])
    launch = renderdoc.ExecuteAndInject(
        command[0], "", arguments, [], str(folder / "frame"), options, False
    )
    target = renderdoc.CreateTargetControl("", launch.ident, "bench", True)
    if target is None:
        sys.exit(f"RenderDoc could not start {command[0]}")
    target.QueueCapture(frame, 1)
    path = None
    deadline = time.monotonic() + TIMEOUT_SECONDS
    # Waiting for the end keeps the program from competing with the replay for the device.
    while target.Connected() and time.monotonic() < deadline:
        message = target.ReceiveMessage(None)
        if message.type == renderdoc.TargetControlMessageType.NewCapture:
            path = str(message.newCapture.path)
    target.Shutdown()
    if path is None:
        sys.exit(f"RenderDoc did not capture frame {frame}")
    return path


def draw_events(actions: list[Any]) -> Iterator[int]:
    for action in actions:
        if action.flags & renderdoc.ActionFlags.Drawcall:
            yield action.eventId
        yield from draw_events(action.children)


def durations_ns(path: str) -> list[float]:
    file = renderdoc.OpenCaptureFile()
    file.OpenFile(path, "", None)
    status, replay = file.OpenCapture(renderdoc.ReplayOptions(), None)
    if replay is None:
        sys.exit(f"RenderDoc cannot replay its capture: {status}")
    events = draw_events(replay.GetRootActions())
    seconds: dict[int, list[float]] = {event: [] for event in events}
    for _ in range(REPLAYS):
        for result in replay.FetchCounters([renderdoc.GPUCounter.EventGPUDuration]):
            if result.eventId in seconds:
                seconds[result.eventId].append(result.value.d)
    replay.Shutdown()
    file.Shutdown()
    return [statistics.median(samples) * 1e9 for samples in seconds.values()]


def main() -> None:
    folder, frame, *command = sys.argv[1:]
    renderdoc.InitialiseReplay(renderdoc.GlobalEnvironment(), [])
    draws_ns = durations_ns(capture(Path(folder), int(frame), command))
    print(json.dumps({"version": renderdoc.GetVersionString(), "draws_ns": draws_ns}))
    renderdoc.ShutdownReplay()


if __name__ == "__main__":
    main()
