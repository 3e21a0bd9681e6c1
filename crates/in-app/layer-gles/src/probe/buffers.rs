//! Copies and reads buffers, which takes OpenGL ES 3.0.

use std::ops::Range;

use crate::gl::names::*;
use crate::gl::{Id, Kind};
use crate::state::{Machine, Slot};

fn bind_source(machine: &mut Machine, name: u32) -> Result<(), String> {
    if machine.features.version < 30 {
        return Err("OpenGL ES 2.0 cannot read a buffer".to_owned());
    }
    // Binding the name of a deleted buffer would make a new one.
    if machine.gl.glIsBuffer(name) == 0 {
        return Err("the app has deleted the buffer".to_owned());
    }
    machine.set(Slot::Buffer(COPY_READ_BUFFER), [name]);
    Ok(())
}

pub fn buffer_size(machine: &mut Machine, name: u32) -> Result<u64, String> {
    bind_source(machine, name)?;
    Ok(machine.gl.wide_value(Id::glGetBufferParameteri64v, &[COPY_READ_BUFFER, BUFFER_SIZE]))
}

/// Makes a temporary buffer that has these bytes of another at offset `to`.
pub fn copy_buffer(
    machine: &mut Machine,
    name: u32,
    bytes: Range<u64>,
    to: u64,
) -> Result<u32, String> {
    bind_source(machine, name)?;
    let (gl, copy, size) = (machine.gl, machine.temporary(Kind::Buffer), bytes.end - bytes.start);
    gl.take_errors();
    machine.set(Slot::Buffer(COPY_WRITE_BUFFER), [copy]);
    // SAFETY: null asks for storage with no contents.
    unsafe {
        gl.glBufferData(COPY_WRITE_BUFFER, (to + size) as isize, std::ptr::null(), STATIC_COPY)
    };
    gl.glCopyBufferSubData(
        COPY_READ_BUFFER,
        COPY_WRITE_BUFFER,
        bytes.start as isize,
        to as isize,
        size as isize,
    );
    gl.check("to copy a buffer").map(|()| copy)
}

/// Through a copy, since the app may have the buffer mapped for good. Cut to the buffer's end.
pub fn read_buffer(machine: &mut Machine, name: u32, bytes: Range<u64>) -> Result<Vec<u8>, String> {
    let end = bytes.end.min(buffer_size(machine, name)?);
    let Some(size) = end.checked_sub(bytes.start).filter(|size| *size > 0) else {
        return Ok(Vec::new());
    };
    copy_buffer(machine, name, bytes.start..end, 0)?;
    let mapped = machine.gl.glMapBufferRange(COPY_WRITE_BUFFER, 0, size as isize, MAP_READ_BIT);
    if mapped.is_null() {
        return Err("the driver refused to map a buffer".to_owned());
    }
    // SAFETY: that many bytes are mapped until the next line.
    let contents =
        unsafe { std::slice::from_raw_parts(mapped.cast::<u8>(), size as usize) }.to_vec();
    machine.gl.glUnmapBuffer(COPY_WRITE_BUFFER);
    Ok(contents)
}
