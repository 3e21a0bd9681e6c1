#![cfg(feature = "file")]

mod file;
