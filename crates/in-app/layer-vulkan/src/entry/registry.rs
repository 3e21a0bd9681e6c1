//! Finds the instance or device that a dispatchable handle belongs to.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use crate::device::Device;
use crate::driver::Instance;
use crate::handle_map::HandleMap;

/// Every dispatchable object starts with a pointer to the loader's table, which an instance shares
/// with its physical devices, and a device with its queues and command buffers.
///
/// All methods need `handle` to be such an object, alive.
pub struct Registry<T>(HandleMap<Arc<T>, 16>);

pub static INSTANCES: Registry<Instance> = Registry(HandleMap::new());
pub static DEVICES: Registry<Device> = Registry(HandleMap::new());

unsafe fn key(handle: usize) -> usize {
    // SAFETY: see `Registry`.
    unsafe { *(handle as *const usize) }
}

impl<T> Registry<T> {
    pub unsafe fn add(&self, handle: usize, value: T) {
        // SAFETY: see `Registry`.
        self.0.insert(unsafe { key(handle) }, Arc::new(value));
    }

    pub unsafe fn remove(&self, handle: usize) -> Option<Arc<T>> {
        // SAFETY: see `Registry`. Destroying a null handle is legal.
        let key = (handle != 0).then(|| unsafe { key(handle) })?;
        self.0.remove(key).map(|value| *value)
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        self.0.all_unsorted()
    }

    unsafe fn get(&self, handle: usize) -> &Arc<T> {
        // SAFETY: see `Registry`. The app may not destroy an object during a call on it.
        unsafe { self.0.get(key(handle)) }.expect("the handle was made without this layer")
    }
}

pub unsafe fn instance_of(handle: usize) -> Arc<Instance> {
    // SAFETY: see `Registry`.
    unsafe { INSTANCES.get(handle) }.clone()
}

/// Good only during the app's call. It is not counted, since all threads would share the count.
pub unsafe fn device_of(handle: usize) -> ManuallyDrop<Arc<Device>> {
    // SAFETY: see `Registry`. The copy is never dropped, and the original outlives the call.
    ManuallyDrop::new(unsafe { std::ptr::read(DEVICES.get(handle)) })
}
