//! Buffers that the app rewrites in the middle of a pass, as it does to stream vertices and
//! uniforms. The draws so far are given a copy, so the pass stays whole.

use std::ops::Range;

use super::Tape;
use crate::context::Context;
use crate::describe::{Contents, Describer};
use crate::gl::Kind;
use crate::probe::{buffer_size, copy_buffer};

/// For one pass. Past this, it is cut instead.
const MOST_COPIED_BYTES: u64 = 256 << 20;

/// How one command reads a buffer.
pub(super) enum Reading {
    Bytes(Range<u64>),
    /// Which vertices it fetches is worked out only if the buffer is then written to.
    Vertices {
        offset: u64,
        stride: u64,
        bytes: u64,
    },
}

/// With the command's position on the tape.
pub(super) type Use = (usize, Reading);

impl Tape {
    /// For the command that is being added.
    pub(super) fn add_use(&mut self, buffer: u32, reading: Reading) {
        self.buffer_uses.entry(buffer).or_default().push((self.commands.len(), reading));
    }

    pub(super) fn use_bytes(&mut self, buffer: u32, bytes: Range<u64>) {
        self.add_use(buffer, Reading::Bytes(bytes));
    }

    /// Before the app writes these bytes. Returns whether the tape is still good afterwards.
    pub fn keep_buffer(&mut self, name: u32, written: Range<u64>, context: &mut Context) -> bool {
        // Shaders may write it too.
        let is_storage = self.used.contains(&(Kind::Buffer, name));
        let mut copy = |describer: &mut Describer| self.copy_if_read(name, &written, describer);
        !is_storage && (name == 0 || context.describe(&mut copy).is_ok())
    }

    fn copy_if_read(
        &mut self,
        name: u32,
        written: &Range<u64>,
        describer: &mut Describer,
    ) -> Result<(), String> {
        let mut read = Vec::new();
        for (command, reading) in self.buffer_uses.get(&name).into_iter().flatten() {
            read.push(match *reading {
                Reading::Bytes(ref bytes) => bytes.clone(),
                Reading::Vertices { offset, stride, bytes } => {
                    let Range { start, end } =
                        self.commands[*command].vertices(describer.machine)?;
                    offset + start * stride..offset + end.saturating_sub(1) * stride + bytes
                }
            });
        }
        if !read.iter().any(|read| read.start < written.end && written.start < read.end) {
            return Ok(());
        }
        let end = read
            .iter()
            .map(|it| it.end)
            .max()
            .unwrap_or(0)
            .min(buffer_size(describer.machine, name)?);
        let start = read.iter().map(|it| it.start).min().unwrap_or(0).min(end);
        self.copied_bytes += end;
        if self.copied_bytes > MOST_COPIED_BYTES {
            return Err("too much has been copied".to_owned());
        }
        let copy = copy_buffer(describer.machine, name, start..end, start)?;
        self.owned.extend(describer.machine.keep());
        for (command, _) in self.buffer_uses.remove(&name).unwrap_or_default() {
            for (slot, value) in &mut self.commands[command].settings {
                if let Some(at) = slot.buffer_position().filter(|at| value[*at] == name) {
                    value[at] = copy;
                }
            }
        }
        let id = describer.objects.id(Kind::Buffer, name);
        describer.catalog.buffers.insert(id, Contents::Buffer(copy));
        describer.objects.renew(Kind::Buffer, name);
        Ok(())
    }
}
