//! Runs the real binary as a user would, each test in a project folder of its own.

mod adreno;
mod android;
mod assets;
mod attribution;
mod completions;
mod doctor;
mod export;
mod frames;
mod import;
mod label;
mod list;
mod monitor;
mod project;
mod query;
mod record;
mod report;
mod shader;
mod show;
mod storage;
mod top;
