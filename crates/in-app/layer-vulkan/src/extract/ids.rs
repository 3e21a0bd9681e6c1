//! vksp's `dispatchId`: the process's dispatches, counted from 0 as they are recorded.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::tape::{Role, Tapes, role};
use crate::vk::{self, Command};

static RECORDED: AtomicU64 = AtomicU64::new(0);

#[inline]
pub fn next_dispatch_id() -> u64 {
    RECORDED.fetch_add(1, Ordering::Relaxed)
}

pub(super) fn recorded() -> u64 {
    RECORDED.load(Ordering::Relaxed)
}

/// How many dispatches `buffers` run before the one with this id, if they run it.
///
/// # Safety
/// The app must be submitting `buffers`, which the driver does not have yet.
pub unsafe fn place_in(buffers: &[vk::CommandBuffer], id: u64) -> Option<usize> {
    let mut ids = Vec::new();
    // SAFETY: passed on to the caller.
    unsafe { collect(buffers, &mut ids) };
    ids.iter().position(|it| *it == id)
}

unsafe fn collect(buffers: &[vk::CommandBuffer], ids: &mut Vec<u64>) {
    // SAFETY: each is being submitted, as a primary or inside one, and its commands are on a tape.
    unsafe {
        for tape in buffers.iter().filter_map(|buffer| Tapes::submitted(*buffer)) {
            let mut own = tape.dispatch_ids.iter();
            for command in tape.commands() {
                match command {
                    Command::ExecuteCommands(it) => {
                        collect(vk::slice(it.p_command_buffers, it.command_buffer_count), ids)
                    }
                    _ if role(*command) == Role::Dispatch => ids.extend(own.next()),
                    _ => {}
                }
            }
        }
    }
}
