//! Runs the real binary as a user would, each test in a project folder of its own.

mod list;
mod project;
