"""Write an SDPCLI archive whose content the tests know: archive.py FILE vulkan|gles."""

import sqlite3
import struct
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

CAPTURE, PIPELINE = 2, 70
RGBA8, RGB32F, D32 = 37, 106, 126

VERTEX = """#version 450
layout(location = 0) in vec3 corner;
layout(location = 0) out vec2 place;
void main() { place = corner.xz; gl_Position = vec4(corner, 1.0); }
"""
FRAGMENT = """#version 450
layout(binding = 0) uniform sampler2D bricks;
layout(binding = 1) uniform sampler2D shade;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;
void main() { color = texture(bricks, place) * texture(shade, place); }
"""
IR3 = """  0[40700000_10000002] (rpt2)mul.f r0.x, (r)r0.z, c0.x
  1[03000000_00000000] end
"""

# Red on the left and a half-transparent blue on the right, and then bytes for the smaller mips.
BRICKS = (b"\xff\x00\x00\xff" * 32 + b"\x00\x00\xff\x80" * 32) * 32 + bytes(2732)
# A pyramid. Its base is at y = 0.
CORNERS = struct.pack("<15f", -1, 0, -1, 1, 0, -1, 1, 0, 1, -1, 0, 1, 0, 1.5, 0)
FACES = struct.pack("<18H", 0, 1, 2, 0, 2, 3, 1, 0, 4, 2, 1, 4, 3, 2, 4, 0, 3, 4)

# Draw 410 has one of everything, and an image that no shader reads. Draw 420 has only targets.
FILES = {
    "DrawCallParameters": [
        "DrawCallApiID,ApiName,DrawcallIdx,VertexCount,IndexCount,InstanceCount",
        "410,vkCmdDrawIndexed,1,0,18,1",
        "420,vkCmdDraw,2,3,0,1",
    ],
    "DrawCallBindings": [
        "DrawCallApiID,PipelineID,SlotNum,ImageViewID",
        *(f"410,{PIPELINE},{slot},{30 + slot}" for slot in range(3)),
    ],
    "DrawCallRenderTargets": [
        "DrawCallApiID,RenderPassID,AttachmentIndex,AttachmentResourceID,AttachmentType",
        *(f"{id},20,{it}" for id in (410, 420) for it in ("0,35,Color", "1,36,Depth")),
    ],
    "DrawCallVertexBuffers": ["DrawCallApiID,Binding,BufferID", "410,0,40"],
    "DrawCallIndexBuffers": ["DrawCallApiID,BufferID,IndexType", "410,41,UINT16"],
    "PipelineVertexInputAttributes": [
        "PipelineID,Location,Binding,Format,Offset",
        f"{PIPELINE},0,0,{RGB32F},0",
    ],
    "DrawCallMetrics": ["DrawID,MetricName,Value", "1,Clocks,18000", "2,Clocks,500"],
}


def spirv(source, stage, scratch):
    file = scratch / f"shader.{stage}"
    file.write_text(source)
    command = ["glslangValidator", "--quiet", "-V", file, "-o", scratch / "shader.spv"]
    subprocess.run(command, check=True)
    return (scratch / "shader.spv").read_bytes()


def tables(api, scratch):
    """Each table's name and columns with its rows, all without captureID."""
    images = [
        (30, 64, 32, RGBA8, 7),
        (31, 16, 16, RGBA8, 1),
        (32, 8, 8, RGBA8, 1),
        (35, 1280, 720, RGBA8, 1),
        (36, 1280, 720, D32, 1),
    ]
    yield "Textures", "resourceID, width, height, format, levelCount", images
    payloads = [(30, BRICKS), (40, CORNERS), (41, FACES)]
    if api == "gles":
        code = [(PIPELINE, 0x8B30, IR3)]
        yield "ShaderData", "pipelineID, shaderStage, shaderDisasm", code
    else:
        stages = [(PIPELINE, 0x1, 60, "main"), (PIPELINE, 0x10, 61, "main")]
        yield "ShaderStages", "pipelineID, stageType, shaderModuleID, pName", stages
        payloads.append((60, spirv(VERTEX, "vert", scratch)))
        payloads.append((61, spirv(FRAGMENT, "frag", scratch)))
    yield "ByteBuffers", "resourceID, data", payloads


def main(file, api):
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(file, "w") as archive:
        scratch = Path(folder)
        database = sqlite3.connect(scratch / "sdp.db")
        for name, columns, rows in tables(api, scratch):
            table, marks = f"VulkanSnapshot{name}", ", ?" * len(rows[0])
            database.execute(f"CREATE TABLE {table} (captureID, {columns})")
            database.executemany(f"INSERT INTO {table} VALUES ({CAPTURE}{marks})", rows)
        database.commit()
        database.close()
        archive.write(scratch / "sdp.db", "sdp.db")
        for name, (header, *rows) in FILES.items():
            lines = [f"CaptureID,{header}", *(f"{CAPTURE},{row}" for row in rows)]
            archive.writestr(f"snapshot_{CAPTURE}/{name}.csv", "\r\n".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
