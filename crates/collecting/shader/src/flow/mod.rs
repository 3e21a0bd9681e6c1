//! How data and control move through a program. Every answer errs towards "it may".

mod access;
mod liveness;
mod origins;
mod structure;

pub(crate) use access::{is_discard, is_storage, read_operands, written_operands};
pub(crate) use liveness::{Keep, Liveness, Site};
pub(crate) use origins::{Origins, Part, Place};
