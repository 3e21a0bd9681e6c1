//! What a layer takes from the process around it, which Android provides in ways of its own.

#[cfg(target_os = "android")]
pub use android::*;
#[cfg(not(target_os = "android"))]
pub use desktop::*;

#[cfg(not(target_os = "android"))]
mod desktop {
    use std::ffi::OsString;
    use std::io::Write;
    use std::{env, fmt, io};

    /// An environment variable or, on Android, the property that stands for it.
    pub fn setting(variable: &str) -> Option<OsString> {
        env::var_os(variable)
    }

    pub fn command() -> Vec<String> {
        env::args_os().map(|word| word.to_string_lossy().into_owned()).collect()
    }

    pub fn write_log(message: fmt::Arguments) {
        // The app may have closed stderr.
        let _ = io::stderr().write_all(format!("drawscope layer: {message}\n").as_bytes());
    }
}

#[cfg(target_os = "android")]
#[allow(unsafe_code)]
mod android {
    use std::ffi::{CString, OsString, c_char, c_int};
    use std::os::unix::ffi::OsStringExt;
    use std::{env, fmt, fs};

    #[link(name = "log")]
    unsafe extern "C" {
        fn __android_log_write(priority: c_int, tag: *const c_char, text: *const c_char) -> c_int;
    }

    /// An environment variable or, on Android, the property that stands for it.
    pub fn setting(variable: &str) -> Option<OsString> {
        env::var_os(variable).or_else(|| {
            let name = CString::new(drawscope_protocol::property_of(variable)).ok()?;
            let mut value = vec![0; libc::PROP_VALUE_MAX as usize];
            // SAFETY: the name is a C string, and the buffer has the size that the call asks for.
            let length =
                unsafe { libc::__system_property_get(name.as_ptr(), value.as_mut_ptr().cast()) };
            value.truncate(length.try_into().ok()?);
            // A property cannot be deleted, only emptied.
            (!value.is_empty()).then(|| OsString::from_vec(value))
        })
    }

    /// Bionic gives a library no arguments. An app's first word is its process's name.
    pub fn command() -> Vec<String> {
        let line = fs::read_to_string("/proc/self/cmdline").unwrap_or_default();
        line.split('\0').filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }

    /// An app's stderr goes nowhere.
    pub fn write_log(message: fmt::Arguments) {
        const INFO: c_int = 4;
        let text = CString::new(message.to_string()).unwrap_or_default();
        // SAFETY: both are C strings.
        unsafe { __android_log_write(INFO, c"drawscope".as_ptr(), text.as_ptr()) };
    }
}
