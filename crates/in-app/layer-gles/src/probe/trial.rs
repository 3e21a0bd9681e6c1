//! Decides whether the GPU's timers can be trusted.
//!
//! One draw is left out, repeated, and repeated twice as often. A timer must see the same two
//! differences as the wall clock does. The draw is the layer's own, since an app's may be too light
//! to keep the GPU behind the CPU, and the wall clock would then time the CPU.

use std::time::Instant;

use drawscope_capture::Stage;

use super::clock::{Clock, Lap, Timer};
use super::programs::link;
use super::surface::{framebuffer_of, renderbuffer, write_plainly};
use crate::describe::Source;
use crate::formats::Format;
use crate::gl::names::*;
use crate::gl::{Gl, Kind};
use crate::state::{Features, Machine, Slot};

/// Several tiles of any GPU that bins.
const SIZE: [u32; 2] = [2048, 1024];
/// Long beside the wait for `glFinish` to return.
const ENOUGH_NS: f64 = 10e6;
const MOST_DRAWS: u32 = 1 << 14;
const TOLERANCE: f64 = 0.1;
/// Whatever else the machine does can spoil one.
const ATTEMPTS: u32 = 6;

const VERTEX: &str = "attribute vec2 corner; void main() { gl_Position = vec4(corner, 0, 1); }";
const FRAGMENT: &str = "void main() { gl_FragColor = vec4(0.5); }";

/// For each timer, why it cannot be used.
#[derive(Clone)]
pub struct Trust {
    pub elapsed: Result<(), String>,
    pub timestamps: Result<(), String>,
}

impl Trust {
    pub fn none(cause: String) -> Self {
        Self { elapsed: Err(cause.clone()), timestamps: Err(cause) }
    }
}

pub fn try_timers(gl: Gl, features: &Features, clock: &mut Clock) -> Trust {
    let sources = [(Stage::Vertex, VERTEX.to_owned()), (Stage::Fragment, FRAGMENT.to_owned())];
    let program = match link(gl, &sources, &[("corner".to_owned(), 0, 0)]) {
        Ok(program) => program,
        Err(cause) => return Trust::none(cause),
    };
    let mut machine = Machine::new(gl, features);
    set_up(&mut machine, program);
    // The first run may hold a compile.
    run(gl, Timer::Wall, 1);
    let mut draws = 1;
    while draws < MOST_DRAWS && run(gl, Timer::Wall, draws)[0] < ENOUGH_NS {
        draws *= 2;
    }
    let trust = Trust {
        elapsed: try_timer(gl, clock, Timer::Elapsed, draws),
        timestamps: match clock.has_timestamps {
            true => try_timer(gl, clock, Timer::Timestamps, draws),
            false => Err("the driver has none".to_owned()),
        },
    };
    drop(machine);
    gl.glDeleteProgram(program);
    trust
}

fn set_up(machine: &mut Machine, program: u32) {
    let format = match machine.features.version {
        30.. => Format { internal: RGBA8, name: "R8G8B8A8_UNORM" },
        _ => Format { internal: RGB565, name: "R5G6B5_UNORM_PACK16" },
    };
    let target = Source::Renderbuffer(renderbuffer(machine, format, SIZE, 1));
    framebuffer_of(machine, target, format, 0, 0);
    write_plainly(machine, [0, 0, SIZE[0], SIZE[1]]);
    // Blended, so that no draw hides the one before it.
    let over = ONE_MINUS_SRC_ALPHA;
    machine.set(Slot::Blend(0), [TRUE, ONE, over, ONE, over, FUNC_ADD, FUNC_ADD, 1, 1, 1, 1]);
    machine.set(Slot::Program, [program]);

    let (buffer, corners) = (machine.temporary(Kind::Buffer), [-1f32, -1.0, 3.0, -1.0, -1.0, 3.0]);
    machine.set(Slot::Buffer(ARRAY_BUFFER), [buffer]);
    let size = size_of_val(&corners) as isize;
    // SAFETY: that is the size of the corners.
    unsafe { machine.gl.glBufferData(ARRAY_BUFFER, size, corners.as_ptr().cast(), STATIC_DRAW) };
    let array = match machine.features.version {
        30.. => machine.temporary(Kind::VertexArray),
        _ => 0,
    };
    machine.set(Slot::AttributePointer { array, index: 0 }, [2, FLOAT, 0, 0, 0, buffer]);
    machine.set(Slot::AttributeEnabled { array, index: 0 }, [TRUE]);
    machine.set(Slot::VertexArray, [array]);
}

fn try_timer(gl: Gl, clock: &mut Clock, timer: Timer, draws: u32) -> Result<(), String> {
    let mut doubt = "it was disjoint in every attempt".to_owned();
    for attempt in 0..ATTEMPTS {
        // A wait for another program's turn on the GPU weighs less in a longer run.
        let draws = draws << (attempt / 2);
        let upsets = clock.count_upsets(gl);
        let [none, some, more] = [0, draws, 2 * draws].map(|draws| run(gl, timer, draws));
        if clock.count_upsets(gl) == upsets {
            let shares = [(none, some), (some, more)].map(|(a, b)| (b[1] - a[1]) / (b[0] - a[0]));
            match shares.into_iter().find(|it| !(1.0 - TOLERANCE..1.0 + TOLERANCE).contains(it)) {
                None => return Ok(()),
                Some(share) => {
                    doubt = format!("it saw {:.0}% of the time that draws added", 100.0 * share)
                }
            }
        }
    }
    Err(doubt)
}

/// One pass, by the wall clock and by the timer.
fn run(gl: Gl, timer: Timer, draws: u32) -> [f64; 2] {
    gl.glFinish();
    let (started, lap) = (Instant::now(), Lap::start(gl, timer));
    gl.glClear(COLOR_BUFFER_BIT);
    for _ in 0..draws {
        // SAFETY: the program's one attribute is in a buffer.
        unsafe { gl.glDrawArrays(TRIANGLES, 0, 3) };
    }
    let lap = lap.stop(gl);
    gl.glFinish();
    [started.elapsed().as_nanos() as f64, lap.ns(gl)]
}
