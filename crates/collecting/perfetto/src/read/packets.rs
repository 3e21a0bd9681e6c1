//! Cuts a file into packets.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use crate::wire::{fields, take_varint};

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
/// The key of `Trace.packet`.
const PACKET_KEY: u8 = 0x0a;
/// Perfetto's own limit.
pub const MAX_PACKET_BYTES: u64 = 256 << 20;

pub struct Packets {
    input: Box<dyn BufRead>,
    packet: Vec<u8>,
    /// Where the next packet begins.
    pub place: u64,
}

impl Packets {
    /// Perfetto's UI saves a trace as gzip if it was given one so.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
        let input: Box<dyn BufRead> = if file.fill_buf()?.starts_with(GZIP_MAGIC) {
            Box::new(BufReader::new(MultiGzDecoder::new(file)))
        } else {
            Box::new(file)
        };
        Ok(Self { input, packet: Vec::new(), place: 0 })
    }

    pub fn next(&mut self) -> io::Result<Option<&[u8]>> {
        if self.input.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let (mut head, mut used) = ([0; 11], 2);
        self.input.read_exact(&mut head[..used])?;
        while head[used - 1] >= 0x80 && used < head.len() {
            self.input.read_exact(&mut head[used..=used])?;
            used += 1;
        }
        let length = (take_varint(&mut &head[1..]).ok())
            .filter(|length| head[0] == PACKET_KEY && *length <= MAX_PACKET_BYTES)
            .ok_or(ErrorKind::InvalidData)?;
        // Grown as bytes arrive, so that a false length reserves nothing.
        self.packet.clear();
        if self.input.by_ref().take(length).read_to_end(&mut self.packet)? < length as usize {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        self.place += used as u64 + length;
        Ok(Some(&self.packet))
    }
}

pub fn is_damage(error: &io::Error) -> bool {
    use ErrorKind::*;
    matches!(error.kind(), UnexpectedEof | InvalidData | InvalidInput)
}

/// Whether a file begins as a trace does. A packet's key is also a line feed, so one packet could
/// be text by chance, but several that are all well formed are not.
pub fn is_trace(path: &Path) -> bool {
    const PACKETS_CHECKED: usize = 4;
    let Ok(mut packets) = Packets::open(path) else { return false };
    (0..PACKETS_CHECKED).all(|index| match packets.next() {
        Ok(Some(packet)) => fields(packet).all(|field| field.is_ok()),
        Ok(None) => index > 0,
        Err(_) => false,
    })
}
