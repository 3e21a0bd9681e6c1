//! Debug labels and object names.

use std::ffi::CString;

use crate::kit::*;

/// Labels on the queue, around the pass and around one draw, and a name on each object.
pub unsafe fn labels_and_names() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    gpu.name(scene.pass.handle, "main pass")?;
    gpu.name(scene.pipeline.handle, "an earlier name")?;
    gpu.name(scene.pipeline.handle, "tiles")?;
    let work = gpu.record(|cmd| {
        gpu.labelled(cmd, c"World", || {
            gpu.in_scene(cmd, &scene, || {
                gpu.draw_tiles(cmd, &[0]);
                gpu.labelled(cmd, c"Höhle 洞", || gpu.draw_tiles(cmd, &[1]));
                gpu.draw_tiles(cmd, &[2]);
            });
        });
    })?;
    for _ in frames() {
        let label = vk::DebugUtilsLabelEXT::default().label_name(c"Frame");
        gpu.debug.queue_begin_debug_utils_label(gpu.queues[0], &label);
        gpu.submit(&[work], gpu.fence)?;
        gpu.debug.queue_end_debug_utils_label(gpu.queues[0]);
        gpu.wait(gpu.fence)?;
    }
    gpu.report()
}

/// A label begins in one submit, and ends inside a pass of the next.
pub unsafe fn labels_across_buffers() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    let first = gpu.record(|cmd| {
        gpu.begin_label(cmd, c"Across");
        gpu.draw_scene(cmd, &scene, &[0]);
    })?;
    let second = gpu.record(|cmd| {
        gpu.in_scene(cmd, &scene, || {
            gpu.draw_tiles(cmd, &[1]);
            gpu.end_label(cmd);
            gpu.draw_tiles(cmd, &[2]);
        });
    })?;
    for _ in frames() {
        gpu.submit(&[first], vk::Fence::null())?;
        gpu.submit_and_wait(&[second])?;
    }
    gpu.report()
}

/// Every frame begins a label that nothing ends.
pub unsafe fn label_never_ended() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    gpu.run(|cmd, _| {
        gpu.begin_label(cmd, c"Open");
        gpu.in_scene(cmd, &scene, || {
            gpu.labelled(cmd, c"Closed", || gpu.draw_tiles(cmd, &[0]));
            gpu.draw_tiles(cmd, &[1, 2]);
        });
    })
}

/// Every frame ends one label more than it began, which Vulkan forbids and apps do.
pub unsafe fn label_ended_twice() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    gpu.run(|cmd, _| {
        gpu.in_scene(cmd, &scene, || {
            gpu.labelled(cmd, c"Closed", || gpu.draw_tiles(cmd, &[0]));
            gpu.end_label(cmd);
            gpu.draw_tiles(cmd, &[1, 2]);
        });
    })
}

/// The canvas's name is taken away, the pipeline's is a mebibyte long, and the pass's is Latin-1.
/// The draws' labels are Latin-1, huge, and made of characters that mean something to other tools.
pub unsafe fn odd_names() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    let no_name = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(scene.image.handle);
    // Mesa 22 takes the null name for a failed allocation.
    gpu.debug.set_debug_utils_object_name(&no_name).ok();
    let huge = CString::new("x".repeat(1 << 20))?;
    gpu.name(scene.pipeline.handle, huge.as_bytes())?;
    gpu.name(scene.pass.handle, b"caf\xe9")?;
    gpu.run(|cmd, _| {
        gpu.in_scene(cmd, &scene, || {
            gpu.labelled(cmd, c"na\xefve", || gpu.draw_tiles(cmd, &[0]));
            gpu.labelled(cmd, &huge, || gpu.draw_tiles(cmd, &[1]));
            gpu.labelled(cmd, c"<b>'%s\"\\", || gpu.draw_tiles(cmd, &[2]));
        });
    })
}
