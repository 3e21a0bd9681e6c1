#![cfg(feature = "file")]

mod file;
mod version_1;
