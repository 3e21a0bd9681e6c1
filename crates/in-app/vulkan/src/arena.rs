//! Memory that holds deep copies of Vulkan arguments.

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr;

use bumpalo::Bump;

use crate::generated::copies::copy_link;
use crate::generated::types::STRUCTURE_SIZES;
use crate::prelude::*;

/// A value that can be made independent of the app's memory.
pub trait Own: Copy {
    /// Points every pointer in `self` at a copy in `arena`, or at null where Vulkan ignores it.
    ///
    /// # Safety
    /// `self` must be valid as an argument of a Vulkan call.
    #[inline]
    unsafe fn own(&mut self, _arena: &Arena) {}
}

/// Copies never move, and live until [`reset`](Self::reset). The copying methods map null to null,
/// and ask of any other pointer that it be valid as an argument of a Vulkan call.
#[derive(Default)]
pub struct Arena {
    memory: Bump,
    left_out: &'static [StructureType],
    unknown: Cell<Option<StructureType>>,
}

// The one safety rule of all these methods is stated on the type, and each mutable borrow is of a
// fresh allocation.
#[allow(clippy::missing_safety_doc, clippy::mut_from_ref)]
impl Arena {
    /// An arena whose copies of chains quietly leave these structs out.
    pub fn leaving_out(left_out: &'static [StructureType]) -> Self {
        Self { left_out, ..Self::default() }
    }

    pub fn reset(&mut self) {
        self.memory.reset();
        self.unknown.set(None);
    }

    /// A chained struct that could not be copied, so that some copy is incomplete.
    pub fn unknown_struct(&self) -> Option<StructureType> {
        self.unknown.get()
    }

    /// Stores a value as it is.
    #[inline]
    pub fn keep<T: Copy>(&self, value: T) -> &mut T {
        self.memory.alloc(value)
    }

    #[inline]
    pub fn keep_all<T: Copy>(&self, values: &[T]) -> &mut [T] {
        self.memory.alloc_slice_copy(values)
    }

    /// Zeroed, and aligned for any Vulkan struct.
    pub fn zeroed(&self, size: usize) -> *mut u8 {
        self.memory.alloc_slice_fill_copy(size.div_ceil(8), 0u64).as_mut_ptr().cast()
    }

    #[inline]
    pub unsafe fn one<T: Own>(&self, value: *const T) -> *const T {
        // SAFETY: passed on to the caller.
        unsafe { self.slice(value, 1) }
    }

    #[inline]
    pub unsafe fn slice<T: Own>(&self, first: *const T, count: usize) -> *const T {
        // SAFETY: passed on to the caller.
        unsafe { self.strided(first, count, size_of::<T>()) }
    }

    /// Packs values that lie `stride` bytes apart.
    #[inline]
    pub unsafe fn strided<T: Own>(&self, first: *const T, count: usize, stride: usize) -> *const T {
        if first.is_null() || count == 0 {
            return ptr::null();
        }
        let copy = |index| {
            // SAFETY: the caller vouches for `count` values.
            unsafe {
                let mut value = first.byte_add(index * stride).read_unaligned();
                value.own(self);
                value
            }
        };
        self.memory.alloc_slice_fill_with(count, copy).as_ptr()
    }

    #[inline]
    pub unsafe fn bytes(&self, first: *const c_void, size: usize) -> *const c_void {
        let Ok(layout) = Layout::from_size_align(size, 8) else { return ptr::null() };
        if first.is_null() || size == 0 {
            return ptr::null();
        }
        let copy = self.memory.alloc_layout(layout).as_ptr();
        // SAFETY: the caller vouches for `size` bytes, and the copy is fresh memory of that size.
        unsafe { ptr::copy_nonoverlapping(first.cast(), copy, size) };
        copy.cast()
    }

    pub unsafe fn string(&self, text: *const c_char) -> *const c_char {
        if text.is_null() {
            return text;
        }
        // SAFETY: a string ends in a zero byte.
        self.keep_all(unsafe { CStr::from_ptr(text) }.to_bytes_with_nul()).as_ptr().cast()
    }

    #[inline]
    pub unsafe fn chain(&self, chain: *const c_void) -> *const c_void {
        // SAFETY: passed on to the caller.
        if chain.is_null() { chain } else { unsafe { self.non_empty_chain(chain) } }
    }

    unsafe fn non_empty_chain(&self, chain: *const c_void) -> *const c_void {
        // SAFETY: the chain is valid.
        for (tag, link) in unsafe { links(chain) }.filter(|(tag, _)| !self.left_out.contains(tag)) {
            // SAFETY: so is each of its links.
            match unsafe { copy_link(self, link) } {
                Some(copy) => return copy,
                None => self.unknown.set(Some(tag)),
            }
        }
        ptr::null()
    }

    /// A shallow copy of one link, which still leads to the same next one.
    pub unsafe fn link(&self, link: *const Link) -> Option<&mut Link> {
        // SAFETY: the link is valid, and as large as its tag says.
        unsafe {
            let size = structure_size((*link).s_type)?;
            self.bytes(link.cast(), size).cast::<Link>().cast_mut().as_mut()
        }
    }

    /// Makes `T` in `chain` editable without writing to the app's memory, by copying the links up
    /// to it. Gives nothing, and changes nothing, if `T` is absent or lies behind an unknown link.
    pub unsafe fn edit<T: Chained>(&self, chain: &mut *const c_void) -> Option<&mut T> {
        let mut head = *chain;
        let mut next = &raw mut head;
        // SAFETY: the chain is valid, and `next` always points into `head` or a copy.
        unsafe {
            for (tag, link) in links(*chain) {
                let copy: *mut Link = self.link(link)?;
                *next = copy.cast();
                if tag == T::TYPE {
                    *chain = head;
                    return copy.cast::<T>().as_mut();
                }
                next = &raw mut (*copy).p_next;
            }
        }
        None
    }
}

fn structure_size(tag: StructureType) -> Option<usize> {
    // The loader's link is not in the registry: a header, an enum and a pointer.
    if tag == StructureType::LOADER_DEVICE_CREATE_INFO {
        return Some(size_of::<Link>() + 2 * size_of::<usize>());
    }
    STRUCTURE_SIZES.iter().find(|(known, _)| *known == tag).map(|(_, size)| *size)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parameters(command: Command) -> String {
        // SAFETY: the tests pass arena copies.
        unsafe { command.parameters(&|_, raw| Some(format!("#{raw}"))) }
    }

    #[test]
    fn a_copy_outlives_the_original_and_skips_ignored_pointers() {
        let arena = Arena::default();
        let buffers = vec![DescriptorBufferInfo { buffer: Buffer(7), offset: 16, range: 64 }];
        let writes = vec![WriteDescriptorSet {
            descriptor_count: 1,
            descriptor_type: DescriptorType::UNIFORM_BUFFER,
            p_buffer_info: buffers.as_ptr(),
            p_image_info: ptr::dangling(),
            p_texel_buffer_view: ptr::dangling(),
            ..Default::default()
        }];
        let mut push = cmd::PushDescriptorSet {
            pipeline_bind_point: PipelineBindPoint::COMPUTE,
            layout: PipelineLayout(3),
            set: 0,
            descriptor_write_count: 1,
            p_descriptor_writes: writes.as_ptr(),
        };
        // SAFETY: valid, since the dangling pointers are ignored for this descriptor type.
        unsafe { push.own(&arena) };
        drop((buffers, writes));
        let text = parameters(push.command());
        assert!(text.starts_with("pipelineBindPoint=COMPUTE, layout=#3, set=0"), "{text}");
        assert!(text.contains("pBufferInfo=[{buffer=#7, offset=16, range=64}]"), "{text}");
        assert_eq!(arena.unknown_struct(), None);
    }

    #[test]
    fn an_unknown_link_is_reported_and_blocks_editing_behind_it() {
        let arena = Arena::default();
        let usage = ImageViewUsageCreateInfo::default();
        let unknown =
            Link { s_type: StructureType(1_999_000_000), p_next: (&raw const usage).cast() };
        let known =
            ExternalMemoryAcquireUnmodifiedEXT { p_next: unknown.p_next, ..Default::default() };
        let mut behind_unknown = (&raw const unknown).cast();
        let mut behind_known = (&raw const known).cast();
        // SAFETY: both chains are valid.
        unsafe {
            assert!(arena.edit::<ImageViewUsageCreateInfo>(&mut behind_unknown).is_none());
            arena.edit::<ImageViewUsageCreateInfo>(&mut behind_known).unwrap().usage =
                ImageUsageFlags::SAMPLED;
            let edited = find::<ImageViewUsageCreateInfo>(behind_known).unwrap();
            assert_eq!((edited.usage, usage.usage), (ImageUsageFlags::SAMPLED, ImageUsageFlags(0)));
            arena.chain(behind_unknown);
        }
        assert!(arena.unknown_struct().is_some());
    }

    #[test]
    fn state_slots_tell_which_state_from_what_value() {
        let reference = |face_mask, reference| {
            cmd::SetStencilReference { face_mask, reference }.command().state_slot()
        };
        assert_eq!(reference(StencilFaceFlags::FRONT, 1), reference(StencilFaceFlags::FRONT, 2));
        assert_ne!(reference(StencilFaceFlags::FRONT, 1), reference(StencilFaceFlags::BACK, 1));
    }
}
