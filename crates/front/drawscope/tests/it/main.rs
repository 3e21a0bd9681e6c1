//! Runs the real binary as a user would, each test in a project folder of its own.

mod assets;
mod attribution;
mod doctor;
mod export;
mod frames;
mod import;
mod label;
mod list;
mod project;
mod query;
mod record;
mod report;
mod show;
mod storage;
mod top;
