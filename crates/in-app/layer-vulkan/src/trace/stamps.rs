//! The timestamp queries that go into the app's command buffers, lent out in blocks.

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::sharing::Sharing;
use crate::driver::{Driver, Owned};
use crate::gpu::MAX_VIEWS;
use crate::vk::{self, Status};

/// A buffer resets each of its blocks with one command, and a submit copies each with one.
pub const BLOCK_QUERIES: u32 = 128;
const BLOCKS_IN_POOL: u32 = 32;

#[derive(Clone, Copy)]
pub struct Block {
    pub pool: vk::QueryPool,
    pub first: u32,
}

pub struct Stamps {
    pub driver: Arc<Driver>,
    sharing: Sharing,
    sees_all_commands: AtomicBool,
    store: Mutex<Store>,
}

#[derive(Default)]
struct Store {
    pools: Vec<Owned<vk::QueryPool>>,
    free: Vec<Block>,
}

impl Stamps {
    pub fn new(driver: Arc<Driver>, sharing: Sharing) -> Self {
        Self { driver, sharing, sees_all_commands: true.into(), store: Mutex::default() }
    }

    #[inline]
    pub fn sharing(&self) -> Sharing {
        if self.sees_all_commands.load(Ordering::Relaxed) { self.sharing } else { Sharing::Never }
    }

    /// For when the app has a command that the layer cannot see, whose time would land in a slice.
    pub fn stop_sharing(&self) {
        self.sees_all_commands.store(false, Ordering::Relaxed);
    }

    pub fn lend(&self) -> Result<Block, Status> {
        let (driver, mut store) = (&self.driver, self.store.lock());
        if let Some(block) = store.free.pop() {
            return Ok(block);
        }
        // After a multiview pass has ended, lavapipe still writes one place for each of its views.
        let stride = BLOCK_QUERIES + if driver.is_software { MAX_VIEWS as u32 } else { 0 };
        let info = vk::QueryPoolCreateInfo {
            query_type: vk::QueryType::TIMESTAMP,
            query_count: BLOCKS_IN_POOL * stride,
            ..Default::default()
        };
        // SAFETY: a plain creation call with a complete info.
        let pool = driver.create(|out| unsafe {
            driver.table.create_query_pool(driver.handle, &info, ptr::null(), out)
        })?;
        let block = |index| Block { pool: pool.handle, first: index * stride };
        let first = block(0);
        store.free.extend((1..BLOCKS_IN_POOL).rev().map(block));
        store.pools.push(pool);
        Ok(first)
    }

    /// No buffer that can still run may name the blocks.
    pub fn take_back(&self, blocks: &mut Vec<Block>) {
        if !blocks.is_empty() {
            self.store.lock().free.extend(blocks.drain(..).rev());
        }
    }

    pub fn destroy(&self) {
        *self.store.lock() = Store::default();
    }
}
