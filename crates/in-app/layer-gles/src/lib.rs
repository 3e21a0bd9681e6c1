//! The OpenGL ES layer: preloaded on Linux, and a GLES layer on Android.
//!
//! The app's calls always reach the driver at once and in order. In a captured frame each draw is
//! also taped with the state that it saw. When its pass ends, the layer pauses, replays the tape as
//! the host asks, and puts back every pixel and setting.
//!
//! To follow a call, start at `calls::intercept`.
#![cfg(unix)]
#![allow(unsafe_code, reason = "it calls the driver, and follows the app's pointers")]

mod calls;
mod context;
mod describe;
mod entry;
mod formats;
mod gl;
mod group;
mod outline;
mod probe;
mod state;
mod tape;
mod track;
mod unit;
