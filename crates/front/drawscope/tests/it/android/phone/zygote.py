"""Starts an app as Android would: with a layer only if the settings and the layer's exports allow.

The app is a real program on this machine. Properties reach it as environment variables.
"""

import ctypes
import json
import os
import sys
from pathlib import Path

package = sys.argv[1]
phone = Path(os.environ["PHONE"])
app = phone / "apps" / package
LAYER_PROPERTIES_SIZE = 520
EXTENSION_PROPERTIES_SIZE = 260


def read(folder):
    return {file.name: file.read_text().strip() for file in (phone / folder).iterdir()}


def describe(function, *first, size=LAYER_PROPERTIES_SIZE):
    count = ctypes.c_uint32()
    assert function(*first, ctypes.byref(count), None) == 0
    properties = ctypes.create_string_buffer(size * count.value)
    assert function(*first, ctypes.byref(count), properties) == 0
    return properties.raw


def extensions(function, *first):
    raw = describe(function, *first, size=EXTENSION_PROPERTIES_SIZE)
    starts = range(0, len(raw), EXTENSION_PROPERTIES_SIZE)
    names = [raw[at:].split(b"\0")[0].decode() for at in starts]
    return [{"name": name, "spec_version": "1"} for name in names]


def discover(file):
    """The manifest that makes this machine's loader use the entry points that Android's would."""
    library = ctypes.CDLL(str(file))
    properties = describe(library.vkEnumerateInstanceLayerProperties)
    assert properties == describe(library.vkEnumerateDeviceLayerProperties, None)
    name = properties.split(b"\0")[0].decode()
    functions = {
        f"vk{it}": name + it for it in ["GetInstanceProcAddr", "GetDeviceProcAddr"]
    }
    return {
        "name": name,
        "type": "GLOBAL",
        "library_path": str(file),
        "api_version": "1.4.0",
        "implementation_version": "1",
        "description": "",
        "instance_extensions": extensions(
            library.vkEnumerateInstanceExtensionProperties, name.encode()
        ),
        "device_extensions": extensions(
            library.vkEnumerateDeviceExtensionProperties, None, name.encode()
        ),
        "functions": {**functions, "vkNegotiateLoaderLayerInterfaceVersion": "none"},
    }


settings, properties = read("settings"), read("properties")
environment = {
    key: value for key, value in os.environ.items() if not key.startswith("DRAWSCOPE")
}
for name, value in properties.items():
    if value and name.startswith("debug.drawscope."):
        environment["DRAWSCOPE_" + name.split(".")[2].upper()] = value

may_have_layers = (app / "debuggable").exists() or properties.get(
    "ro.debuggable"
) == "1"
is_chosen = (
    settings.get("enable_gpu_debug_layers") == "1"
    and settings["gpu_debug_app"] == package
)
if may_have_layers and is_chosen and "gpu_debug_layers" in settings:
    folders = [phone / "fs/data/local/debug/vulkan", app / "data"]
    layers = [
        discover(file) for folder in folders for file in folder.glob("libVkLayer*.so")
    ]
    [layer] = [it for it in layers if it["name"] == settings["gpu_debug_layers"]]
    (app / "layer.json").write_text(
        json.dumps({"file_format_version": "1.1.2", "layer": layer})
    )
    environment |= {"VK_LAYER_PATH": str(app), "VK_INSTANCE_LAYERS": layer["name"]}
if may_have_layers and is_chosen and "gpu_debug_layers_gles" in settings:
    # For an app that plays the part of Android's EGL itself.
    environment["GLES_LAYER"] = str(app / "data" / settings["gpu_debug_layers_gles"])

program, *arguments = (app / "command").read_text().splitlines()
if (phone / "asleep").exists():
    program, arguments = "sleep", ["600"]
elif (
    properties.get("debug.vr.profiler") == "1"
    and "oculus" in (app / "category").read_text()
):
    arguments.append("--xr-label")
(app / "started-with.json").write_text(
    json.dumps({"settings": settings, "properties": properties})
)
os.chdir(app / "data")
os.execvpe(program, [package, *arguments], environment)
