//! Which frame is captured, and what is said when none is. The test plays the layer's end of each
//! connection, since no real driver loses a device or shows a loading screen on demand. Real apps
//! are recorded in the tests of the `drawscope` command.

mod app;
mod choices;
mod failures;
