//! The cases, by name.

mod geometry;
mod passes;
mod routes;
mod shaders;
mod side_effects;

macro_rules! cases {
    ($($module:ident: $($case:ident)*;)*) => {
        pub const ALL: &[(&str, unsafe fn())] = &[$($((stringify!($case), $module::$case),)*)*];
    };
}

cases! {
    routes: proc_address dlsym dlsym_next android_loader no_surface shared_contexts version_2;
    geometry: client_arrays streamed_buffers instanced_and_indirect;
    passes: loaded_attachments separate_attachments multisampled multisampled_surface labels;
    shaders: textures uniforms alpha_test program_pipeline program_binary;
    side_effects: compute queries errors transform_feedback deleted_while_in_use;
}
