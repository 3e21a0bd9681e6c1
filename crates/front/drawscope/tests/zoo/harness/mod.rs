//! The one way in which cases are run and judged.

mod capture;
mod case;
pub mod gles;
mod lab;
mod machine;
mod run;
mod tiles;
mod trace;

pub use drawscope_capture::PassKind::{Compute, Opaque, Render, Transfer};
pub use drawscope_capture::*;

pub use capture::*;
pub use case::*;
pub use machine::{drawscope, zoo};
pub use run::*;
pub use tiles::*;
pub use trace::*;
