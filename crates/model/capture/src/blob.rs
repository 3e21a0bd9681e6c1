//! How the model refers to bulk data.

use std::collections::HashMap;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

/// The hash of a blob's bytes: 32 lower-case hex digits, so it is safe in a file name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct BlobId(String);

impl BlobId {
    const DIGITS: usize = 32;

    #[cfg(feature = "file")]
    pub fn of(bytes: &[u8]) -> Self {
        Self::of_hash(blake3::hash(bytes))
    }

    #[cfg(feature = "file")]
    pub(crate) fn of_hash(hash: blake3::Hash) -> Self {
        Self(hash.to_hex()[..Self::DIGITS].to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for BlobId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_hex = text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
        if is_hex && text.len() == Self::DIGITS {
            Ok(Self(text))
        } else {
            Err(format!("{text:?} is not a blob id"))
        }
    }
}

impl fmt::Display for BlobId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// Lets code that must not touch files read a capture's blobs.
pub trait BlobSource {
    fn blob(&self, id: &BlobId) -> io::Result<Vec<u8>>;
}

impl BlobSource for HashMap<BlobId, Vec<u8>> {
    fn blob(&self, id: &BlobId) -> io::Result<Vec<u8>> {
        let missing = || io::Error::new(io::ErrorKind::NotFound, format!("blob {id} is missing"));
        self.get(id).cloned().ok_or_else(missing)
    }
}
