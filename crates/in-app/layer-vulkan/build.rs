//! Keeps the library mapped for the life of the process.

fn main() {
    // The loader unloads layers with each instance, but threads may still hold our thread-locals.
    if matches!(std::env::var("CARGO_CFG_TARGET_OS").as_deref(), Ok("linux" | "android")) {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
