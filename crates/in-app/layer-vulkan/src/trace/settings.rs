//! What the environment asks of trace mode. The `VKSP_` variables are vulkan-shader-profiler's.

use std::path::PathBuf;
use std::sync::LazyLock;

use drawscope_layer_core::{is_host_named, setting, write_log};
use drawscope_protocol::{TRACE_VARIABLE, TRACED_VARIABLE};

const DEFAULT_FILE: &str = "vulkan-shader-profiler.trace";
/// Larger writes are no faster, and fall out of the processor's cache.
const MAX_BUFFER_KIB: usize = 64;
const DEFAULT_TEXT_BLOCK_BYTES: usize = 1 << 16;
/// Keeps a packet far below Perfetto's limit.
const MAX_TEXT_BLOCK_BYTES: usize = 1 << 24;

pub enum Destination {
    /// A file that `drawscope trace` has started.
    Shared(PathBuf),
    Own(PathBuf),
    /// With its socket, if that is not the usual one.
    Traced(Option<PathBuf>),
}

pub struct Settings {
    /// What a thread holds before it writes.
    pub buffer_bytes: usize,
    /// 0 leaves the text out.
    pub text_block_bytes: usize,
    pub shader_folder: Option<PathBuf>,
}

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings {
    buffer_bytes: number("VKSP_TRACE_MAX_SIZE", MAX_BUFFER_KIB).min(MAX_BUFFER_KIB) << 10,
    text_block_bytes: number("VKSP_SHADER_TEXT_BLOCK_SIZE", DEFAULT_TEXT_BLOCK_BYTES)
        .min(MAX_TEXT_BLOCK_BYTES),
    shader_folder: path("VKSP_SHADER_DIR"),
});

/// Nothing if the layer is here for another job.
pub static DESTINATION: LazyLock<Option<Destination>> = LazyLock::new(destination);

/// Whether this process is meant to be traced.
pub fn is_on() -> bool {
    DESTINATION.is_some()
}

fn destination() -> Option<Destination> {
    if let Some(file) = path(TRACE_VARIABLE) {
        Some(Destination::Shared(file))
    } else if is_host_named() || setting("VKSP_EXTRACT_BUFFERS_FROM").is_some() {
        None
    } else if setting(TRACED_VARIABLE).is_some_and(|value| !value.is_empty() && value != "0") {
        Some(Destination::Traced(path("PERFETTO_PRODUCER_SOCK_NAME")))
    } else {
        Some(Destination::Own(path("VKSP_TRACE_DEST").unwrap_or_else(|| DEFAULT_FILE.into())))
    }
}

fn path(variable: &str) -> Option<PathBuf> {
    setting(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn number(variable: &str, default: usize) -> usize {
    let Some(value) = setting(variable).filter(|value| !value.is_empty()) else { return default };
    value.to_str().and_then(|text| text.trim().parse().ok()).unwrap_or_else(|| {
        write_log(format_args!(
            "{variable} is {value:?}, which is no whole number: using {default}"
        ));
        default
    })
}
