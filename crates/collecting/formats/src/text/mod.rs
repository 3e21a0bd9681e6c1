//! Text files as people and other programs save them.

pub(crate) mod csv;
pub(crate) mod json;
pub(crate) mod number;
pub(crate) mod table;

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Place, Result};

/// The largest file or archive entry that is read whole.
pub(crate) const MAX_FILE_BYTES: u64 = 1 << 30;

pub(crate) fn check_size(size: u64) -> Result<(), String> {
    if size > MAX_FILE_BYTES {
        return Err(format!("its {size} bytes are over the limit of 1 GiB"));
    }
    Ok(())
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path).in_file(path)?;
    let size = file.metadata().in_file(path)?.len();
    check_size(size).in_file(path)?;
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(size).read_to_end(&mut bytes).in_file(path)?;
    Ok(bytes)
}

pub(crate) fn read(path: &Path) -> Result<String> {
    let text = decode(read_bytes(path)?);
    if text.trim().is_empty() {
        return Err(Error::in_file(path, "the file is empty"));
    }
    Ok(text)
}

/// UTF-8, or what a byte order mark says. Other bytes become U+FFFD.
pub(crate) fn decode(mut bytes: Vec<u8>) -> String {
    let length = match encoding_rs::UTF_8.decode(&bytes).0 {
        Cow::Owned(text) => return text,
        Cow::Borrowed(text) => text.len(),
    };
    // The buffer is reused, as a copy would double the memory that a large file takes.
    bytes.drain(..bytes.len() - length);
    String::from_utf8(bytes).expect("the decoder borrowed these bytes as UTF-8")
}
