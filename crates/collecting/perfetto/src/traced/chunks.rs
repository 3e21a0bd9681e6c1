//! The pieces in which the service takes a sequence's packets.

use crate::wire::{Encode, Field, fields};

/// The size of a page of shared memory, which a session's buffer must be able to hold.
const MAX_BYTES: usize = 4096;
/// A chunk's number, its writer's, and its count of packets with its flags.
const HEADER_BYTES: usize = 8;
const LENGTH_BYTES: usize = 2;
const MAX_PACKETS: u16 = (1 << 10) - 1;
const FIRST_CONTINUES: u16 = 1 << 10;
const LAST_CONTINUES: u16 = 1 << 11;

/// Cuts the packets of `trace` into chunks, numbered from `next_id`.
pub fn cut(trace: &[u8], writer: u16, next_id: &mut u32) -> Vec<Vec<u8>> {
    let (mut chunks, mut chunk, mut count) = (Vec::new(), vec![0; HEADER_BYTES], 0);
    let mut seal = |chunk: &mut Vec<u8>, count_and_flags: u16| {
        let header =
            [&next_id.to_le_bytes()[..], &writer.to_le_bytes(), &count_and_flags.to_le_bytes()];
        chunk[..HEADER_BYTES].copy_from_slice(&header.concat());
        chunks.push(std::mem::replace(chunk, vec![0; HEADER_BYTES]));
        *next_id = next_id.wrapping_add(1);
    };
    for (_, packet) in fields(trace).flatten() {
        let Field::Bytes(mut rest) = packet else { continue };
        if chunk.len() + LENGTH_BYTES >= MAX_BYTES || count & MAX_PACKETS == MAX_PACKETS {
            seal(&mut chunk, std::mem::take(&mut count));
        }
        loop {
            let (part, after) =
                rest.split_at(rest.len().min(MAX_BYTES - LENGTH_BYTES - chunk.len()));
            chunk.varint(part.len() as u64);
            chunk.extend_from_slice(part);
            (count, rest) = (count + 1, after);
            if rest.is_empty() {
                break;
            }
            seal(&mut chunk, std::mem::replace(&mut count, FIRST_CONTINUES) | LAST_CONTINUES);
        }
    }
    if count > 0 {
        seal(&mut chunk, count);
    }
    chunks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_packet_runs_on_through_chunks_that_say_so() {
        let (mut trace, mut next_id) = (Vec::new(), 7);
        [&[1; 3][..], &[2; 9000], &[3; 2]].iter().for_each(|packet| trace.bytes(1, packet));
        let chunks = cut(&trace, 5, &mut next_id);
        let headers: Vec<_> = chunks.iter().map(|chunk| &chunk[..HEADER_BYTES]).collect();
        assert_eq!(
            headers,
            [[7, 0, 0, 0, 5, 0, 2, 8], [8, 0, 0, 0, 5, 0, 1, 12], [9, 0, 0, 0, 5, 0, 2, 4]]
        );
        assert_eq!(chunks.iter().map(Vec::len).collect::<Vec<_>>(), [4096, 4096, 8 + 2 + 832 + 3]);
        assert_eq!((&chunks[0][8..12], next_id), (&[3, 1, 1, 1][..], 10));
    }
}
