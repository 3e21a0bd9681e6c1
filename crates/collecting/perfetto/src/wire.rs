//! Protobuf's wire format. Generated message types would allocate for every event, which is most
//! of the time that tracing may add to a call.

// On Windows the layer reads nothing.
#![cfg_attr(not(any(unix, feature = "read")), allow(dead_code))]

pub const VARINT: u64 = 0;
const FIXED_64: u64 = 1;
pub const BYTES: u64 = 2;
const FIXED_32: u64 = 5;

/// A message's length is unknown while it is written, so two bytes are kept for it.
const LENGTH_BYTES: usize = 2;

/// Up to eight bytes in a register, the first lowest. Adding bytes to a vector one at a time costs
/// several times what adding two of these at once does.
#[derive(Clone, Copy)]
pub struct Word {
    bits: u64,
    pub length: usize,
}

impl Word {
    pub const EMPTY: Self = Self { bits: 0, length: 0 };

    #[inline(always)]
    pub const fn of<const N: usize>(bytes: [u8; N]) -> Self {
        let (mut bits, mut index) = (0, 0);
        while index < N {
            bits |= (bytes[index] as u64) << (8 * index);
            index += 1;
        }
        Self { bits, length: N }
    }

    /// With a byte put in front. It must have room for that.
    pub fn after(self, byte: u8) -> Self {
        Self { bits: self.bits << 8 | u64::from(byte), length: self.length + 1 }
    }

    /// Gives nothing for a value that needs more than eight bytes.
    #[inline(always)]
    pub fn varint(value: u64) -> Option<Self> {
        if value < 0x80 {
            return Some(Self { bits: value, length: 1 });
        }
        // Spreads the groups of seven bits over the eight bytes.
        let bits = value & 0xfff_ffff | value << 4 & 0x0fff_ffff_0000_0000;
        let bits = bits & 0x3fff_0000_3fff | bits << 2 & 0x3fff_0000_3fff_0000;
        let bits = bits & 0x7f_007f_007f_007f | bits << 1 & 0x7f00_7f00_7f00_7f00;
        let spare_bytes = (bits | 1).leading_zeros() / 8;
        let continued = 0x80_8080_8080_8080 >> (8 * spare_bytes);
        (value < 1 << 56)
            .then_some(Self { bits: bits | continued, length: 8 - spare_bytes as usize })
    }
}

/// The byte that starts a field with a number below 16.
pub const fn short_key(field: u32, kind: u64) -> u8 {
    (field << 3) as u8 | kind as u8
}

pub trait Encode {
    fn words(&mut self, first: Word, second: Word);
    #[cfg_attr(not(unix), allow(dead_code, reason = "only `traced` needs a bare one"))]
    fn varint(&mut self, value: u64);
    fn number(&mut self, field: u32, value: u64);
    fn fixed(&mut self, field: u32, value: u64);
    fn bytes(&mut self, field: u32, value: &[u8]);
    /// Starts a message, and gives the place to pass to `close`.
    fn open(&mut self, field: u32) -> usize;
    fn close(&mut self, start: usize);

    #[inline]
    fn message(&mut self, field: u32, fill: impl FnOnce(&mut Self)) {
        let start = self.open(field);
        fill(self);
        self.close(start);
    }
}

impl Encode for Vec<u8> {
    #[inline(always)]
    fn words(&mut self, first: Word, second: Word) {
        let end = self.len() + first.length + second.length;
        let both = u128::from(first.bits) | u128::from(second.bits) << (8 * first.length);
        self.extend_from_slice(&both.to_le_bytes());
        self.truncate(end);
    }

    #[inline(always)]
    fn varint(&mut self, value: u64) {
        match Word::varint(value) {
            Some(word) => self.words(Word::EMPTY, word),
            None => long_varint(self, value),
        }
    }

    #[inline(always)]
    fn number(&mut self, field: u32, value: u64) {
        match Word::varint(value) {
            Some(word) => self.words(key(field, VARINT), word),
            None => {
                self.words(key(field, VARINT), Word::EMPTY);
                long_varint(self, value);
            }
        }
    }

    #[inline]
    fn fixed(&mut self, field: u32, value: u64) {
        self.words(key(field, FIXED_64), Word::of(value.to_le_bytes()));
    }

    #[inline(always)]
    fn bytes(&mut self, field: u32, value: &[u8]) {
        let length = Word::varint(value.len() as u64).expect("no memory holds that much");
        self.words(key(field, BYTES), length);
        self.extend_from_slice(value);
    }

    #[inline(always)]
    fn open(&mut self, field: u32) -> usize {
        self.words(key(field, BYTES), Word::of([0; LENGTH_BYTES]));
        self.len()
    }

    #[inline(always)]
    fn close(&mut self, start: usize) {
        let length = self.len() - start;
        if length < 1 << (7 * LENGTH_BYTES) {
            self[start - LENGTH_BYTES..start]
                .copy_from_slice(&[length as u8 | 0x80, (length >> 7) as u8]);
        } else {
            widen_length(self, start);
        }
    }
}

#[inline(always)]
fn key(field: u32, kind: u64) -> Word {
    Word::varint(u64::from(field) << 3 | kind).expect("it has 35 bits at most")
}

#[cold]
fn long_varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[cold]
fn widen_length(out: &mut Vec<u8>, start: usize) {
    let mut length = Vec::new();
    long_varint(&mut length, (out.len() - start) as u64);
    out.splice(start - LENGTH_BYTES..start, length);
}

/// The bytes are not protobuf.
#[derive(Clone, Copy, Debug)]
pub struct Malformed;

#[derive(Clone, Copy)]
pub enum Field<'a> {
    /// Of any width.
    Number(u64),
    Bytes(&'a [u8]),
}

/// Yields each field of a message with its number, and ends after the first fault.
pub fn fields(mut rest: &[u8]) -> impl Iterator<Item = Result<(u32, Field<'_>), Malformed>> {
    std::iter::from_fn(move || {
        (!rest.is_empty()).then(|| take_field(&mut rest).inspect_err(|_| rest = &[]))
    })
}

#[inline]
pub fn take_field<'a>(rest: &mut &'a [u8]) -> Result<(u32, Field<'a>), Malformed> {
    let key = take_varint(rest)?;
    let field = match key & 7 {
        VARINT => Field::Number(take_varint(rest)?),
        FIXED_64 => Field::Number(u64::from_le_bytes(take_array(rest)?)),
        FIXED_32 => Field::Number(u32::from_le_bytes(take_array(rest)?).into()),
        BYTES => {
            let length = usize::try_from(take_varint(rest)?).map_err(|_| Malformed)?;
            Field::Bytes(rest.split_off(..length).ok_or(Malformed)?)
        }
        _ => return Err(Malformed),
    };
    u32::try_from(key >> 3).ok().filter(|number| *number > 0).map(|it| (it, field)).ok_or(Malformed)
}

#[inline]
pub fn take_varint(rest: &mut &[u8]) -> Result<u64, Malformed> {
    let mut value = 0;
    for (index, byte) in rest.iter().take(10).enumerate() {
        value |= u64::from(byte & 0x7f) << (7 * index);
        if byte & 0x80 == 0 {
            *rest = &rest[index + 1..];
            return Ok(value);
        }
    }
    Err(Malformed)
}

fn take_array<const N: usize>(rest: &mut &[u8]) -> Result<[u8; N], Malformed> {
    let (array, after) = rest.split_first_chunk().ok_or(Malformed)?;
    *rest = after;
    Ok(*array)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_varint_equals_the_plain_one_at_every_width() {
        for value in
            (0..64).flat_map(|bit| [(1 << bit) - 1, 1 << bit, 0xa5c3_96e1_d2b4_7f59 >> bit])
        {
            let (mut quick, mut plain) = (Vec::new(), Vec::new());
            quick.varint(value);
            long_varint(&mut plain, value);
            assert_eq!(quick, plain, "{value:#x}");
            assert_eq!(take_varint(&mut &quick[..]).unwrap(), value);
        }
    }
}
