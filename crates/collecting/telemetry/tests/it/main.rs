#![cfg(unix)]

mod cpu;
mod devices;
mod gpu;
mod power;
mod sampling;
mod shell;
mod system;
mod thermal;
mod throttling;
