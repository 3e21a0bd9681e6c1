//! The Vulkan layer. From the outside in:
//!
//! - [`entry`]: the functions that the loader and the app call.
//! - [`submit`]: passes a submit through, surveys it, or steps through it.
//! - [`probe`] replays a paused unit for the host, and [`describe`] tells it what the unit is.
//! - [`extract`] takes a paused dispatch out of the app.
//! - [`stream`]: a submit's commands, flattened and split into units.
//! - [`trace`]: the other way to run, with no host and no tape.
//! - [`gpu`]: the layer's own GPU work.
//! - [`tape`] and [`track`]: what the app recorded and created, kept on the side.
//!
//! The app gets the driver's own handles, and while idle the layer adds no GPU work.
//!
//! Two facts carry most `unsafe` blocks here. The app's arguments are valid by Vulkan's rules.
//! And a [`vk::Command`] always comes from a tape, where every pointer is valid or null, and is
//! used only inside the submit that names it, while the app must keep its objects alive.
//!
//! Locks are taken in this order: `Device::turn`, `Objects::lifetimes`, a table, an object.

#![allow(unsafe_code)]

mod describe;
mod device;
mod driver;
mod entry;
mod extract;
mod gpu;
mod handle_map;
mod per_buffer;
mod probe;
mod shape;
mod stream;
mod submit;
mod tape;
mod trace;
mod track;

use drawscope_vulkan as vk;
