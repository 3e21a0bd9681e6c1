//! Reading what Vulkan passes by pointer: arrays, strings and `pNext` chains.

use crate::prelude::*;

/// The start of every struct in a chain.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Link {
    pub s_type: StructureType,
    pub p_next: *const c_void,
}

/// A struct that starts as a [`Link`] does.
pub trait Chained: Copy {
    const TYPE: StructureType;
}

/// # Safety
/// `chain` must be null or a valid chain that lives for `'a`.
pub unsafe fn links<'a>(
    chain: *const c_void,
) -> impl Iterator<Item = (StructureType, *const Link)> + 'a {
    let non_null = |next: *const c_void| (!next.is_null()).then_some(next.cast::<Link>());
    // SAFETY: each link of a valid chain leads to another or to null.
    std::iter::successors(non_null(chain), move |link| non_null(unsafe { (**link).p_next }))
        // SAFETY: as above.
        .map(|link| (unsafe { (*link).s_type }, link))
}

/// # Safety
/// `chain` must be null or a valid chain that lives for `'a`.
pub unsafe fn find<'a, T: Chained>(chain: *const c_void) -> Option<&'a T> {
    // SAFETY: the chain is valid, and a link's tag says what it is.
    unsafe { links(chain).find(|(tag, _)| *tag == T::TYPE).map(|(_, link)| &*link.cast()) }
}

/// Empty for a null pointer. With a count of 0 the pointer may be anything.
///
/// # Safety
/// Otherwise `first` must point to `count` values that live for `'a`.
pub unsafe fn slice<'a, T>(first: *const T, count: u32) -> &'a [T] {
    if first.is_null() || count == 0 {
        return &[];
    }
    // SAFETY: passed on to the caller.
    unsafe { std::slice::from_raw_parts(first, count as usize) }
}

/// Apps' names can be null, huge or not UTF-8. This gives at most 1,024 bytes of one, as text.
///
/// # Safety
/// `text` must be null or end in a zero byte.
pub unsafe fn string(text: *const c_char) -> Option<String> {
    const MAX_BYTES: usize = 1024;
    // SAFETY: passed on to the caller.
    let bytes = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes())?;
    let mut text = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_BYTES)]).into_owned();
    if bytes.len() > MAX_BYTES {
        text.push('…');
    }
    Some(text)
}

/// The text in a struct's array of characters.
pub fn fixed_string(letters: &[c_char]) -> String {
    let bytes: Vec<u8> = letters
        .iter()
        .take_while(|letter| **letter != 0)
        .map(|letter| letter.to_ne_bytes()[0])
        .collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Calls a query twice: for the count, then for the values.
pub fn enumerate<T: Default + Clone>(
    query: impl Fn(*mut u32, *mut T) -> Status,
) -> Result<Vec<T>, Status> {
    let mut count = 0;
    query(&mut count, std::ptr::null_mut()).ok()?;
    let mut values = vec![T::default(); count as usize];
    if count > 0 {
        query(&mut count, values.as_mut_ptr()).ok()?;
    }
    values.truncate(count as usize);
    Ok(values)
}
