//! How a long operation says what it is doing.

/// Called from any thread, as often as is convenient. `&|_| {}` ignores it all.
pub type Progress<'a> = &'a (dyn Fn(Update<'_>) + Sync);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Update<'a> {
    /// A stage of unknown length has begun: "Waiting for the app".
    Stage(&'a str),
    /// How far a stage has come, in any unit. Keep `stage` the same while it lasts.
    Advance { stage: &'a str, done: u64, total: u64 },
    /// Something that the user should still see afterwards.
    Note(&'a str),
}
