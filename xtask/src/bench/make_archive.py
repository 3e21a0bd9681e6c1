"""Write a large synthetic SDPCLI archive: make_archive.py FILE DRAWS MEGABYTES.

Every payload is bound to some draw and none compresses, so an import has to move all of it.
"""

import random
import sqlite3
import struct
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

CAPTURE = 2
RGBA8, RGB32F = 37, 106
PIPELINE, VERTICES, INDICES, FIRST_IMAGE = 1, 2, 3, 100
INDICES_PER_DRAW, VERTICES_PER_DRAW = 900, 300
COUNTERS = ["Clocks", "Fragments Shaded", *(f"Metric_{n}" for n in range(15))]


def texture_sides(megabytes: int) -> list[int]:
    """One 4096 x 4096 texture, and then small ones until there are enough bytes."""
    sides = [4096]
    while sum(4 * side * side for side in sides) < megabytes * 1_000_000:
        sides.append(128 << len(sides) % 3)
    return sides


def write_database(path: Path, draws: int, sides: list[int]) -> None:
    rng = random.Random(1)
    database = sqlite3.connect(path)
    database.executescript(
        "CREATE TABLE VulkanSnapshotTextures (captureID, resourceID, width, height, format);"
        "CREATE TABLE VulkanSnapshotByteBuffers (captureID, resourceID, data BLOB);"
    )
    payload = "INSERT INTO VulkanSnapshotByteBuffers VALUES (?, ?, ?)"
    for image, side in enumerate(sides, FIRST_IMAGE):
        row = (CAPTURE, image, side, side, RGBA8)
        database.execute(
            "INSERT INTO VulkanSnapshotTextures VALUES (?, ?, ?, ?, ?)", row
        )
        database.execute(payload, (CAPTURE, image, rng.randbytes(4 * side * side)))
    vertices = rng.randbytes(12 * VERTICES_PER_DRAW * draws)
    indices = (n % VERTICES_PER_DRAW for n in range(INDICES_PER_DRAW))
    packed = struct.pack(f"<{INDICES_PER_DRAW}H", *indices)
    database.execute(payload, (CAPTURE, VERTICES, vertices))
    database.execute(payload, (CAPTURE, INDICES, packed))
    database.commit()
    database.close()


def tables(draws: int, images: int) -> Iterator[tuple[str, str, list[str]]]:
    """Each CSV file's name, header and rows, all without the CaptureID column."""
    rng = random.Random(2)
    ids = range(1, draws + 1)
    yield (
        "DrawCallParameters",
        "DrawCallApiID,ApiName,DrawcallIdx,IndexCount,InstanceCount,VertexOffset",
        [
            f"{n},vkCmdDrawIndexed,{n},{INDICES_PER_DRAW},1,{(n - 1) * VERTICES_PER_DRAW}"
            for n in ids
        ],
    )
    yield (
        "DrawCallBindings",
        "DrawCallApiID,PipelineID,SlotNum,ImageViewID",
        [
            f"{n},{PIPELINE},{slot},{FIRST_IMAGE + (4 * n + slot) % images}"
            for n in ids
            for slot in range(4)
        ],
    )
    yield (
        "DrawCallRenderTargets",
        "DrawCallApiID,RenderPassID,AttachmentResourceID",
        [f"{n},{1 + n // 1000},{FIRST_IMAGE}" for n in ids],
    )
    yield (
        "DrawCallVertexBuffers",
        "DrawCallApiID,Binding,BufferID",
        [f"{n},0,{VERTICES}" for n in ids],
    )
    yield (
        "DrawCallIndexBuffers",
        "DrawCallApiID,BufferID,IndexType",
        [f"{n},{INDICES},UINT16" for n in ids],
    )
    yield (
        "PipelineVertexInputAttributes",
        "PipelineID,Location,Binding,Format,Offset",
        [f"{PIPELINE},0,0,{RGB32F},0"],
    )
    yield (
        "DrawCallMetrics",
        "DrawID,MetricName,Value",
        [f"{n},{name},{rng.randrange(1, 99_999)}" for n in ids for name in COUNTERS],
    )


def main() -> None:
    file, draws, megabytes = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    sides = texture_sides(megabytes)
    with (
        tempfile.TemporaryDirectory() as scratch,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        write_database(Path(scratch, "sdp.db"), draws, sides)
        archive.write(Path(scratch, "sdp.db"), "sdp.db")
        for name, header, rows in tables(draws, len(sides)):
            lines = [f"CaptureID,{header}", *(f"{CAPTURE},{row}" for row in rows)]
            archive.writestr(f"snapshot_{CAPTURE}/{name}.csv", "\r\n".join(lines))


if __name__ == "__main__":
    main()
