//! Objects that the app may destroy while a tape or a pipeline's recipe still names them.

use std::ptr;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::driver::Driver;
use crate::vk::{self, Handle};

/// Puts off the app's destroy call until the last holder lets go.
pub struct Retained<H: Handle> {
    pub handle: H,
    driver: Arc<Driver>,
    destruction: Mutex<Option<Destruction>>,
}

struct Destruction(Option<vk::AllocationCallbacks>);

// SAFETY: the callbacks are only handed back to the driver, which may call them on any thread that
// makes a Vulkan call.
unsafe impl Send for Destruction {}

impl<H: Handle> Retained<H> {
    pub fn new(driver: &Arc<Driver>, handle: H) -> Self {
        Self { handle, driver: driver.clone(), destruction: Mutex::new(None) }
    }

    pub fn destroy_later(&self, allocator: Option<&vk::AllocationCallbacks>) {
        *self.destruction.lock() = Some(Destruction(allocator.copied()));
    }
}

impl<H: Handle> Drop for Retained<H> {
    fn drop(&mut self) {
        if let Some(Destruction(allocator)) = self.destruction.get_mut()
            && !self.driver.is_abandoned()
        {
            // SAFETY: this is the app's own call, made late.
            unsafe {
                self.driver
                    .destroy(self.handle, allocator.as_ref().map_or(ptr::null(), ptr::from_ref))
            };
        }
    }
}

/// A create info with the arena that holds all it points to.
pub struct Kept<T> {
    pub info: T,
    arena: vk::Arena,
}

// SAFETY: the pointers lead only into the arena, and nothing changes either after construction.
unsafe impl<T> Send for Kept<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Kept<T> {}

impl<T> Kept<T> {
    pub fn new(copy: impl FnOnce(&vk::Arena) -> T) -> Self {
        // Outputs, hints, and what a rebuilt pipeline states afresh.
        const LEFT_OUT: &[vk::StructureType] = &[
            vk::StructureType::DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
            vk::StructureType::GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
            vk::StructureType::PIPELINE_BINARY_INFO_KHR,
            vk::StructureType::PIPELINE_CREATE_FLAGS_2_CREATE_INFO,
            vk::StructureType::PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
            vk::StructureType::PIPELINE_LIBRARY_CREATE_INFO_KHR,
            vk::StructureType::PIPELINE_RENDERING_CREATE_INFO,
            vk::StructureType::SHADER_MODULE_CREATE_INFO,
        ];
        let arena = vk::Arena::leaving_out(LEFT_OUT);
        Self { info: copy(&arena), arena }
    }

    /// The info, if nothing is missing from it.
    pub fn whole(&self) -> Result<&T, String> {
        match self.arena.unknown_struct() {
            None => Ok(&self.info),
            Some(tag) => Err(format!("it was created with a struct that cannot be copied ({tag})")),
        }
    }
}
