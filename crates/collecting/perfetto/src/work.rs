//! Tells the GPU's slices from the rest of a trace.

use crate::Event;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    Dispatch,
    RenderPass,
    TraceRays,
}

impl Work {
    /// With its duration, in a trace of ours or of vulkan-shader-profiler.
    pub fn of(event: &Event) -> Option<(Self, u64)> {
        let has = |key| event.get(key).is_some();
        let work = match () {
            _ if has("shader_name") && has("dispatchId") => Self::Dispatch,
            _ if !has("submitId") || !has("frame") => return None,
            _ if has("passId") => Self::RenderPass,
            _ => Self::TraceRays,
        };
        Some((work, event.duration_ns()?))
    }

    /// Over a trace this adds up to the dispatches and passes that were submitted, and of which
    /// nothing more was written before the app ended. In a trace without such counts it is negative.
    pub fn outstanding(event: &Event) -> i128 {
        let submitted = event.number("workCount").unwrap_or(0);
        let untimed = Self::untimed(event).map_or(0, |(count, _)| count);
        i128::from(submitted) - i128::from(untimed) - i128::from(Self::of(event).is_some())
    }

    /// How many dispatches and passes an event says have no slice, and why.
    pub fn untimed(event: &Event) -> Option<(u64, &str)> {
        (&*event.name == "Untimed work").then(|| event.number("count").zip(event.text("reason")))?
    }
}
