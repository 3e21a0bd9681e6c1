//! Windows, and what Windows on Snapdragon adds. `decode` calls no system function, so its tests
//! run anywhere.

#[cfg_attr(not(windows), allow(dead_code))]
mod decode;

#[cfg(all(windows, feature = "cpu"))]
pub mod cpu;
#[cfg(all(windows, feature = "npu"))]
pub mod driver;
#[cfg(all(windows, feature = "thermal"))]
mod etw;
#[cfg(all(windows, feature = "gpu"))]
pub mod gpu;
#[cfg(windows)]
mod pdh;
#[cfg(all(windows, feature = "power"))]
pub mod power;
#[cfg(all(windows, feature = "thermal"))]
pub mod thermal;

/// With the NUL that Windows expects.
#[cfg(windows)]
fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}

/// # Safety
///
/// `text` points to UTF-16 that ends in NUL.
#[cfg(windows)]
#[allow(unsafe_code)]
unsafe fn from_wide(text: *const u16) -> String {
    // SAFETY: nothing is read past the NUL.
    let units = (0..).map(|at| unsafe { *text.add(at) }).take_while(|unit| *unit != 0);
    String::from_utf16_lossy(&units.collect::<Vec<_>>())
}
