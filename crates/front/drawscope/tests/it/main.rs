//! Runs the real binary as a user would, each test in a project folder of its own.

mod attribution;
mod frames;
mod label;
mod list;
mod project;
mod query;
mod report;
mod show;
mod storage;
mod top;
