//! The cases, by family. A case's name is its function's.

mod commands;
mod descriptors;
mod devices;
mod frames;
mod kernels;
mod labels;
mod load;
mod meshes;
mod odd_calls;
mod passes;
mod pipelines;
mod processes;
mod rays;
mod recording;
mod side_effects;
mod stress;
mod submits;
mod textures;
mod values;

type Case = unsafe fn() -> anyhow::Result<()>;

macro_rules! cases {
    ($($family:ident: $($case:ident),+;)+) => {
        pub const ALL: &[(&str, Case)] = &[$($((stringify!($case), $family::$case)),+),+];
    };
}

cases! {
    frames: no_present, frames_in_flight, window, headless_surface, frame_boundary, xr_label;
    devices: vulkan_1_0, throwaway_instance, several_devices, get_device_queue2, compute_only_queue,
        several_queues;
    submits: queue_submit2, empty_and_batched_submits, timeline_wait_before_signal,
        repeated_in_submit, tile_memory;
    load: dispatch_load, uneven_dispatches;
    stress: draw_load, object_churn;
    recording: resubmission, many_threads, secondary_many_times, secondary_dispatches,
        destroyed_after_recording, handles_reused;
    passes: dynamic_rendering, suspend_and_resume, loaded_depth_and_stencil, input_attachment,
        transient_attachment, msaa_resolve, imageless_framebuffer, multiview;
    commands: direct_draws, costly_draw, indirect_draws, indirect_count, multi_draw, dispatches,
        transfers, dynamic_state;
    side_effects: storage_writes, buffer_device_address, transform_feedback, queries_in_a_pass,
        query_around_passes, conditional_rendering, events;
    descriptors: push_descriptors, update_template, push_template, dynamic_offsets,
        descriptor_array, update_after_bind, descriptor_buffer, pool_reset;
    kernels: kernel_with_images, kernel_with_pushes, kernel_with_addresses;
    values: uniforms, push_constants, specialization;
    pipelines: inline_shader_code, pipeline_libraries, shader_objects, mesh_shader;
    rays: ray_tracing;
    textures: texture_shapes, hdr_and_depth_textures, bc_textures, etc2_textures, astc_texture,
        unused_textures, shadow_map;
    meshes: mesh_offsets, strips_with_restart, packed_attributes;
    labels: labels_and_names, labels_across_buffers, label_never_ended, label_ended_twice,
        odd_names;
    odd_calls: ignored_pointers, ignored_raster_state, unknown_struct, missing_barrier;
    processes: child_process, crash, host_killed, exit_without_cleanup, device_loss, quick_exit,
        quick_exit_when_idle, forked_child;
}
