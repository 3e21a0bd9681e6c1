//! The types of `qcperf_common.h`. The C client in the tests asserts their layout.

use std::mem::MaybeUninit;

/// A pointer that may be null, to memory that may hold nothing yet.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

pub type MessageCallback = extern "C" fn(&mut Message) -> u32;
pub type DataCallback = extern "C" fn(&mut Data) -> u32;

/// Those that this library returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Code {
    Success = 0,
    Failed = 1,
    AlreadyInitialized = 3,
    InvalidArguments = 5,
    NotInitialized = 6,
    CapabilityNotFound = 7,
    NullPointer = 9,
    CallocFailed = 10,
    BackendAlreadyConnected = 11,
    InvalidBackendId = 12,
    BackendNotConnected = 13,
    CallbackAlreadySet = 14,
}

pub fn sentence(code: u32) -> &'static str {
    const SENTENCES: [&str; 16] = [
        "The call succeeded.",
        "The call failed.",
        "That is not supported.",
        "The library is initialized already, or the backend is running already.",
        "The handle is not valid.",
        "An argument is null or out of range.",
        "The library is not initialized.",
        "The backend has no such capability.",
        "A buffer has the wrong size.",
        "A pointer is null.",
        "There is not enough memory.",
        "The backend is connected already.",
        "There is no such backend in this build.",
        "The backend is not connected.",
        "The backend has a data callback already.",
        "A library of the system failed.",
    ];
    SENTENCES.get(code as usize).unwrap_or(&"The return code is unknown.")
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Level {
    Info = 1,
    Warning = 2,
    Error = 3,
}

#[repr(C)]
pub struct VersionInfo {
    pub build: u8,
    pub major: u8,
    pub minor: u8,
    pub patch: u8,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Request {
    pub capability_id: u8,
    pub streaming_ms: u16,
    pub sampling_ms: u16,
}

#[repr(C)]
pub struct ReturnCodeInfo {
    pub code: u32,
    pub text: [u8; 256],
    pub length: usize,
}

#[derive(Default)]
#[repr(C)]
pub struct GenericType {
    pub data_type: u32,
    pub flag: bool,
    pub unsigned: u64,
    pub signed: i64,
    pub number: f64,
    pub text: *mut u8,
    pub text_length: usize,
}

#[repr(C)]
pub struct Message {
    pub backend_id: u8,
    pub capability_id: u8,
    pub text: *const u8,
    pub length: usize,
    pub level: Level,
}

#[repr(C)]
pub struct MetricResponse {
    pub timestamp: u64,
    pub metric_id: u16,
    pub value: GenericType,
}

#[repr(C)]
pub struct Data {
    pub backend_id: u8,
    pub capability_id: u8,
    pub responses: *mut MetricResponse,
    pub response_count: u32,
}

#[repr(C)]
pub struct MetricInfo {
    pub id: u16,
    pub name: [u8; 64],
    pub name_length: usize,
    pub description: [u8; 256],
    pub description_length: usize,
    pub unit: [u8; 16],
    pub unit_length: usize,
}

#[repr(C)]
pub struct CapabilityInfo {
    pub id: u8,
    pub name: [u8; 64],
    pub name_length: usize,
    pub metrics: *mut MetricInfo,
    pub metric_count: u8,
    pub streaming_ms: [u16; 32],
    pub streaming_count: u8,
    pub sampling_ms: [u16; 32],
    pub sampling_count: u8,
}

// SAFETY: the pointer is into a list that its connection owns, and only the client follows it.
unsafe impl Send for CapabilityInfo {}

#[repr(C)]
pub struct BackendInfo {
    pub backend_id: u8,
    pub capabilities: *mut CapabilityInfo,
    pub capability_count: u8,
}

/// As much of `text` as fits before a NUL, in whole characters, and its length.
pub fn fixed<const N: usize>(text: &str) -> ([u8; N], usize) {
    let length = (0..N).rev().find(|at| text.is_char_boundary(*at)).unwrap_or(0);
    (padded(&text.as_bytes()[..length]), length)
}

pub fn padded<T: Copy + Default, const N: usize>(items: &[T]) -> [T; N] {
    std::array::from_fn(|at| items.get(at).copied().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    #[test]
    fn long_text_is_cut_between_characters_and_keeps_its_nul() {
        assert_eq!(super::fixed::<4>("ab"), (*b"ab\0\0", 2));
        assert_eq!(super::fixed::<4>("abcd"), (*b"abc\0", 3));
        assert_eq!(super::fixed::<4>("ab°C"), (*b"ab\0\0", 2));
    }
}
