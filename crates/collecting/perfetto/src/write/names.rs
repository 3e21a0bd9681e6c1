//! Numbers for a sequence's fixed names, so that each is spelled out only once.

use rustc_hash::FxHashMap;

use crate::schema::interned;
use crate::wire::Encode;

const SLOTS: usize = 1024;

pub struct Names {
    /// The field of `InternedData` that holds this kind of name.
    field: u32,
    numbers: FxHashMap<&'static str, u64>,
    /// Found by the text's address, which spares hashing it.
    recent: Box<[(&'static str, u64); SLOTS]>,
}

impl Names {
    pub fn new(field: u32) -> Self {
        Self { field, numbers: FxHashMap::default(), recent: Box::new([("", 0); SLOTS]) }
    }

    /// A name that is new is added to `unsent`.
    #[inline(always)]
    pub fn number(&mut self, name: &'static str, unsent: &mut Vec<u8>) -> u64 {
        let slot = name.as_ptr().addr() % SLOTS;
        match self.recent[slot] {
            (known, number) if std::ptr::eq(known, name) && number != 0 => number,
            _ => self.look_up(name, slot, unsent),
        }
    }

    #[cold]
    fn look_up(&mut self, name: &'static str, slot: usize, unsent: &mut Vec<u8>) -> u64 {
        let next = self.numbers.len() as u64 + 1;
        let number = *self.numbers.entry(name).or_insert_with(|| {
            unsent.message(self.field, |entry| {
                entry.number(interned::IID, next);
                entry.bytes(interned::NAME, name.as_bytes());
            });
            next
        });
        self.recent[slot] = (name, number);
        number
    }
}
