//! Keeps large aligned blocks away from glibc's `memalign`.
//!
//! Before 2.38 it cannot reuse a freed block for an equal request once anything small has settled
//! beside it. The ZIP writer takes 380 KB aligned to 64 bytes for each entry, so the heap could
//! grow by that much for each texture or mesh: by 600 MB in one large import.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};

#[global_allocator]
static ALLOCATOR: Padding = Padding;

/// What plain `malloc` aligns to on every system.
const PLAIN: usize = align_of::<usize>();
/// Smaller blocks leave holes that other requests soon fill.
const LARGE: usize = 4096;

/// Cuts an aligned block out of a larger plain one, whose address it keeps just before the block.
struct Padding;

fn padded(layout: Layout) -> Option<Layout> {
    if layout.align() <= 2 * PLAIN || layout.size() < LARGE {
        return None;
    }
    Layout::from_size_align(layout.size() + layout.align(), PLAIN).ok()
}

/// # Safety
/// `plain` is null, or a block of `padded(layout)`.
unsafe fn cut(plain: *mut u8, layout: Layout) -> *mut u8 {
    if plain.is_null() {
        return plain;
    }
    // SAFETY: the offset is a multiple of PLAIN from PLAIN to the alignment, so the address fits
    // before the block and the block ends within the padding.
    unsafe {
        let block = plain.add(layout.align() - plain.addr() % layout.align());
        block.cast::<*mut u8>().sub(1).write(plain);
        block
    }
}

// SAFETY: every block is the system's own or lies inside one, and `padded` tells which from the
// layout alone, which the caller must give unchanged.
unsafe impl GlobalAlloc for Padding {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's layout is not empty, and so neither is a padded one.
        unsafe {
            match padded(layout) {
                Some(plain) => cut(System.alloc(plain), layout),
                None => System.alloc(layout),
            }
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`; `cut` writes only before the block.
        unsafe {
            match padded(layout) {
                Some(plain) => cut(System.alloc_zeroed(plain), layout),
                None => System.alloc_zeroed(layout),
            }
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from here with this layout, so a padded one has its address.
        unsafe {
            match padded(layout) {
                Some(plain) => System.dealloc(block.cast::<*mut u8>().sub(1).read(), plain),
                None => System.dealloc(block, layout),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the block and the new size; two live blocks never overlap.
        unsafe {
            let wanted = Layout::from_size_align_unchecked(size, layout.align());
            if padded(layout).is_none() && padded(wanted).is_none() {
                return System.realloc(block, layout, size);
            }
            let moved = self.alloc(wanted);
            if !moved.is_null() {
                block.copy_to_nonoverlapping(moved, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

#[cfg(test)]
mod tests {
    #[derive(Clone, Copy)]
    #[repr(align(256))]
    struct Aligned(usize);

    #[test]
    fn an_aligned_block_keeps_its_contents_as_it_grows_past_the_limit_and_back() {
        let mut values = Vec::new();
        for count in (1..40).chain((1..40).rev()) {
            values.truncate(count);
            values.extend((values.len()..count).map(Aligned));
            values.shrink_to_fit();
            assert_eq!(values.as_ptr().addr() % 256, 0);
            assert!(values.iter().map(|it| it.0).eq(0..count));
        }
    }
}
