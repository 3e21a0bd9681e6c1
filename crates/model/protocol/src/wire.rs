//! Framing: a little-endian `u32` length, then that many bytes of MessagePack.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

const MAX_MESSAGE_BYTES: usize = 1 << 30;

pub fn send(stream: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut bytes = vec![0; 4];
    rmp_serde::encode::write_named(&mut bytes, message).map_err(io::Error::other)?;
    let length = checked_length(bytes.len() - 4)?;
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    stream.write_all(&bytes)
}

/// A closed connection gives [`io::ErrorKind::UnexpectedEof`].
pub fn receive<T: DeserializeOwned>(stream: &mut impl Read) -> io::Result<T> {
    let mut header = [0; 4];
    stream.read_exact(&mut header)?;
    let length = checked_length(u32::from_le_bytes(header) as usize)?;
    // Grown as bytes arrive, so that a false length reserves nothing.
    let mut bytes = Vec::new();
    if stream.take(length.into()).read_to_end(&mut bytes)? < length as usize {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    rmp_serde::from_slice(&bytes).map_err(|cause| io::Error::new(io::ErrorKind::InvalidData, cause))
}

fn checked_length(length: usize) -> io::Result<u32> {
    if length > MAX_MESSAGE_BYTES {
        let cause = format!("a message of {length} bytes is over the limit of 1 GiB");
        return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
    }
    Ok(length as u32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Command, Mode};

    #[test]
    fn messages_come_back_in_order_and_a_cut_one_is_an_end() {
        let run = Command::Run { mode: Mode::Survey, boundary: None, hold_before: Some(7) };
        let mut bytes = Vec::new();
        send(&mut bytes, &run).unwrap();
        send(&mut bytes, &Command::Resume).unwrap();
        let mut stream = &bytes[..bytes.len() - 1];
        assert_eq!(receive::<Command>(&mut stream).unwrap(), run);
        let cut = receive::<Command>(&mut stream).unwrap_err();
        assert_eq!(cut.kind(), io::ErrorKind::UnexpectedEof);
    }

    #[test]
    fn a_length_over_the_limit_is_refused() {
        let error = receive::<Command>(&mut &[0xff; 8][..]).unwrap_err();
        assert!(error.to_string().contains("over the limit"), "{error}");
    }
}
