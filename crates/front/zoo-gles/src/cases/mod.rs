//! The cases, by name.

mod geometry;
mod passes;
mod replays;
mod routes;
mod shaders;
mod side_effects;
mod spikes;
mod stress;
mod timers;

macro_rules! cases {
    ($($module:ident: $($case:ident)*;)*) => {
        pub const ALL: &[(&str, unsafe fn())] = &[$($((stringify!($case), $module::$case),)*)*];
    };
}

cases! {
    routes: proc_address dlsym dlsym_next android_loader no_surface shared_contexts version_2;
    geometry: client_arrays streamed_buffers instanced_and_indirect stacked_instances;
    passes: loaded_attachments separate_attachments multisampled multisampled_surface labels
        pixel_buffer;
    replays: hidden_change hidden_change_in_samples hidden_change_in_version_2 rare_state
        invalidated left_undefined read_surface;
    shaders: textures uniforms alpha_test program_pipeline program_binary;
    side_effects: compute queries errors transform_feedback deleted_while_in_use;
    spikes: spikes;
    stress: draw_load;
    timers: honest_timer slow_timer often_disjoint always_disjoint own_timer;
}
