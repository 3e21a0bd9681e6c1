//! Finds the instance or device that a dispatchable handle belongs to.

use std::sync::Arc;

use parking_lot::RwLock;

use crate::device::Device;
use crate::driver::Instance;

/// Every dispatchable object starts with a pointer to the loader's table, which an instance shares
/// with its physical devices, and a device with its queues and command buffers.
///
/// All methods need `handle` to be such an object, alive.
pub struct Registry<T>(RwLock<Vec<(usize, Arc<T>)>>);

pub static INSTANCES: Registry<Instance> = Registry(RwLock::new(Vec::new()));
pub static DEVICES: Registry<Device> = Registry(RwLock::new(Vec::new()));

unsafe fn key(handle: usize) -> usize {
    // SAFETY: see `Registry`.
    unsafe { *(handle as *const usize) }
}

impl<T> Registry<T> {
    pub unsafe fn add(&self, handle: usize, value: T) {
        // SAFETY: see `Registry`.
        self.0.write().push((unsafe { key(handle) }, Arc::new(value)));
    }

    pub unsafe fn remove(&self, handle: usize) -> Option<Arc<T>> {
        // SAFETY: see `Registry`. Destroying a null handle is legal.
        let key = (handle != 0).then(|| unsafe { key(handle) })?;
        self.0.write().extract_if(.., |(known, _)| *known == key).last().map(|(_, value)| value)
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        self.0.read().iter().map(|(_, value)| value.clone()).collect()
    }

    unsafe fn get(&self, handle: usize) -> Arc<T> {
        // SAFETY: see `Registry`.
        let key = unsafe { key(handle) };
        let entries = self.0.read();
        entries
            .iter()
            .rfind(|(known, _)| *known == key)
            .expect("the handle was made without this layer")
            .1
            .clone()
    }
}

pub unsafe fn instance_of(handle: usize) -> Arc<Instance> {
    // SAFETY: see `Registry`.
    unsafe { INSTANCES.get(handle) }
}

pub unsafe fn device_of(handle: usize) -> Arc<Device> {
    // SAFETY: see `Registry`.
    unsafe { DEVICES.get(handle) }
}
