//! C programs that are compiled against the headers and linked with the libraries.
#![cfg(target_os = "linux")]

mod backends;
mod bench;
mod linking;
mod vendors;
