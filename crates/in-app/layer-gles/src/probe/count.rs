//! Counts fragments. OpenGL ES has no query for that, so the pass is drawn to a target of the
//! layer's own with shaders that add 1 to each pixel that they reach.

use std::ops::Range;

use drawscope_capture::{PassKind, Stage, WorkCounts};
use drawscope_protocol::{Data, Variant};

use super::is_skipped;
use super::plan::{execute, settings, swap_of};
use super::programs::{Built, Programs};
use super::read::Reader;
use super::replay::Replayer;
use super::surface::{
    attach, blit, framebuffer_of, image_like, read_pixels, renderbuffer, texture, write_plainly,
};
use crate::describe::{Source, Target};
use crate::formats::Format;
use crate::gl::Id;
use crate::gl::names::*;
use crate::state::{Features, Machine, Slot};
use crate::tape::{Tape, Taped};

/// Past its limit, adding 1 changes nothing.
const HALVES: Counts =
    Counts { format: Format { internal: RGBA16F, name: "R16G16B16A16_SFLOAT" }, limit: 2048 };
/// Past its limit, the sum of a column might not fit.
const FLOATS: Counts =
    Counts { format: Format { internal: RGBA32F, name: "R32G32B32A32_SFLOAT" }, limit: 1 << 20 };
const SUMS: Format = Format { internal: RGBA32UI, name: "R32G32B32A32_UINT" };
/// Each column is summed in this many parts, since GPUs shade blocks of pixels.
const PARTS: u32 = 4;
/// How many groups of four draws, one to a channel, are summed before the sums are read.
const GROUPS_AT_ONCE: usize = 64;
/// A sum has all bits set if one of its counts has reached the limit, which is in `where`.
const SUM_COLUMNS: &str = "
    uniform highp sampler2D counts;
    uniform highp ivec2 where;
    out highp uvec4 sum;
    void main() {
        highp uvec4 total = uvec4(0), most = uvec4(0);
        highp ivec2 at = ivec2(gl_FragCoord.xy);
        for (highp int y = at.y % 4; y < textureSize(counts, 0).y; y += 4) {
            highp uvec4 count = uvec4(texelFetch(counts, ivec2(at.x, y), 0));
            total += count;
            most = max(most, count);
        }
        sum = total | (uvec4(0) - uvec4(greaterThanEqual(most, uvec4(where.x))));
    }";

/// What a pixel's count is added up in.
#[derive(Clone, Copy)]
struct Counts {
    format: Format,
    limit: u32,
}

impl Counts {
    fn widest(features: &Features) -> Self {
        if features.has("GL_EXT_float_blend") { FLOATS } else { HALVES }
    }
}

/// A framebuffer with counts for colour, and a copy of the pass's depth and stencil.
struct Counter {
    framebuffer: u32,
    counts: u32,
    size: [u32; 2],
}

pub fn work(
    replayer: &mut Replayer,
    machine: &mut Machine,
    programs: &mut Programs,
    variant: &Variant,
) -> Result<Vec<WorkCounts>, String> {
    let tape = replayer.tape;
    let mut counts = vec![WorkCounts::default(); tape.draws.len()];
    for (command, draw) in tape.commands.iter().filter_map(|it| Some((it, it.draw?))) {
        let (arguments, counts) =
            (tape.draws[draw as usize].draw.arguments, &mut counts[draw as usize]);
        if !is_skipped(variant, draw) {
            let elements =
                arguments.index_count.or(arguments.vertex_count).zip(arguments.instance_count);
            counts.vertices =
                elements.map(|(each, instances)| u64::from(each) * u64::from(instances));
            counts.compute_invocations =
                arguments.group_count.zip(group_size(machine, command)).map(|(groups, size)| {
                    groups.into_iter().chain(size).map(u64::from).fold(1, u64::saturating_mul)
                });
        }
    }
    if tape.kind == PassKind::Render && !tape.draws.is_empty() {
        // Where pixels cannot be counted, the picture of overdraw says why.
        let widest = Counts::widest(machine.features);
        let mut count =
            |kind| pixels(replayer, machine, programs, variant, kind).unwrap_or_default();
        let is_cut_off = |all: &[(u32, Option<u64>)]| all.iter().any(|it| it.1.is_none());
        let mut reached = count(HALVES);
        if is_cut_off(&reached) && widest.limit > HALVES.limit {
            reached = count(widest);
        }
        if is_cut_off(&reached) {
            let limit = widest.limit;
            replayer.notes.push(format!(
                "a draw that reaches one pixel {limit} times has no count of samples"
            ));
        }
        for (draw, pixels) in reached {
            counts[draw as usize].samples_passed =
                pixels.map(|it| it * u64::from(tape.target.samples));
        }
    }
    Ok(counts)
}

fn group_size(machine: &Machine, command: &Taped) -> Option<[u32; 3]> {
    let is_program =
        |slot| matches!(slot, Slot::Program | Slot::Stage { stage: COMPUTE_SHADER, .. });
    let (_, program) = command.settings.iter().find(|it| is_program(it.0) && it.1[0] != 0)?;
    let is_compute =
        command.pipeline.as_ref()?.object.stages.iter().any(|it| it.0 == Stage::Compute);
    let size = is_compute
        .then(|| machine.gl.values(Id::glGetProgramiv, &[program[0], COMPUTE_WORK_GROUP_SIZE]))?;
    Some([size[0], size[1], size[2]])
}

/// How many pixels each draw reached, for those that have a program that counts. `None` if
/// it reached one of them too often.
fn pixels(
    replayer: &Replayer,
    machine: &mut Machine,
    programs: &mut Programs,
    variant: &Variant,
    kind: Counts,
) -> Result<Vec<(u32, Option<u64>)>, String> {
    let counter = Counter::new(replayer, machine, kind.format)?;
    let [width, _] = counter.size;
    let sums = Source::Renderbuffer(renderbuffer(
        machine,
        SUMS,
        [width, PARTS * GROUPS_AT_ONCE as u32],
        1,
    ));
    let sums = framebuffer_of(machine, sums, SUMS, 0, 0);
    let (mut counted, mut totals) = (Vec::new(), Vec::new());
    let mut commands = kept(replayer.tape, variant).peekable();
    while let Some(command) = commands.next() {
        let swap = swap_of(command, programs, variant)?;
        let moves_vertices =
            swap.is_some_and(|it| it.change.shaders.iter().any(|it| it.0 != Stage::Fragment));
        let pipeline = command.pipeline.as_ref().filter(|_| !moves_vertices);
        let program = pipeline.and_then(|it| programs.counter_of(it.object.id));
        let scissor = swap.filter(|it| it.change.one_pixel_scissor);
        counter.run(
            machine,
            command,
            program.or(swap),
            scissor,
            program.map(|_| counted.len() % 4),
        );
        let is_counted = program.is_some();
        counted.extend(command.draw.filter(|_| is_counted));
        let is_last = commands.peek().is_none();
        if (is_counted && counted.len() % 4 == 0) || (is_last && counted.len() % 4 != 0) {
            let group = (counted.len() - 1) / 4 % GROUPS_AT_ONCE;
            machine.set(Slot::Framebuffer(DRAW_FRAMEBUFFER), [sums]);
            let rectangle = [0, group as u32 * PARTS, width, PARTS];
            Reader { machine, programs }.draw(
                SUM_COLUMNS,
                (counter.counts, TEXTURE_2D),
                rectangle,
                [kind.limit, 0],
            )?;
            counter.clear(machine);
        }
        let unread = counted.len() - totals.len();
        if unread == 4 * GROUPS_AT_ONCE || (is_last && unread > 0) {
            let size = [width, PARTS * unread.div_ceil(4) as u32];
            let bytes = read_pixels(machine, sums, size, UNSIGNED_INT);
            let words = bytes.as_chunks::<4>().0;
            let groups = words.chunks((4 * PARTS * width) as usize);
            let channel = |group: &[[u8; 4]], at| -> Option<u64> {
                let sums = group[at..].iter().step_by(4).map(|word| u32::from_ne_bytes(*word));
                sums.map(|sum| (sum != u32::MAX).then_some(u64::from(sum))).sum()
            };
            totals.extend(
                groups.flat_map(|group| [0, 1, 2, 3].map(|at| channel(group, at))).take(unread),
            );
        }
    }
    machine.gl.check("to count fragments")?;
    Ok(counted.into_iter().zip(totals).collect())
}

/// A picture of how many fragments of the `counted` draws reached each pixel.
pub fn fragments(
    replayer: &Replayer,
    machine: &mut Machine,
    programs: &mut Programs,
    variant: &Variant,
    counted: &[Range<u32>],
) -> Result<Data, String> {
    let counter = Counter::new(replayer, machine, Counts::widest(machine.features).format)?;
    for command in kept(replayer.tape, variant) {
        let is_counted =
            command.draw.is_some_and(|draw| counted.iter().any(|it| it.contains(&draw)));
        counter.run(
            machine,
            command,
            swap_of(command, programs, variant)?,
            None,
            is_counted.then_some(0),
        );
    }
    machine.gl.check("to count fragments")?;
    Reader { machine, programs }.counts(counter.counts, counter.size)
}

fn kept<'a>(tape: &'a Tape, variant: &'a Variant) -> impl Iterator<Item = &'a Taped> {
    tape.commands.iter().filter(|it| it.draw.is_none_or(|draw| !is_skipped(variant, draw)))
}

impl Counter {
    fn new(replayer: &Replayer, machine: &mut Machine, format: Format) -> Result<Self, String> {
        let target @ Target { attachments, size, .. } = &replayer.tape.target;
        let theirs = replayer.scratch.as_ref().map_or(target.framebuffer, |it| it.framebuffer);
        let features = machine.features;
        let has_floats = ["GL_EXT_color_buffer_half_float", "GL_EXT_color_buffer_float"]
            .iter()
            .any(|it| features.has(it));
        if features.version < 30 || (features.version < 32 && !has_floats) {
            return Err("the context cannot draw to a floating-point target".to_owned());
        }
        if target.is_layered() {
            return Err("it draws to several layers at once".to_owned());
        }
        replayer.rewind(machine)?;
        machine.gl.take_errors();
        let counts = texture(machine, format, *size);
        let framebuffer = framebuffer_of(
            machine,
            Source::Texture { name: counts, target: TEXTURE_2D },
            format,
            0,
            0,
        );
        let tested = || attachments.iter().filter(|it| it.aspects != COLOR_BUFFER_BIT);
        for bound in tested() {
            let copy = image_like(machine, bound.format, *size);
            let points =
                [(DEPTH_BUFFER_BIT, DEPTH_ATTACHMENT), (STENCIL_BUFFER_BIT, STENCIL_ATTACHMENT)];
            for (_, point) in points.into_iter().filter(|it| bound.aspects & it.0 != 0) {
                attach(machine, copy, point, 0, 0);
            }
        }
        let loaded = tested().map(|it| it.aspects & !it.cleared).fold(0, |all, bits| all | bits);
        if loaded != 0 {
            blit(machine, theirs, framebuffer, loaded, *size);
        }
        let counter = Self { framebuffer, counts, size: *size };
        counter.clear(machine);
        machine.gl.check("a target for counting fragments").map(|()| counter)
    }

    fn clear(&self, machine: &mut Machine) {
        machine.set(Slot::Framebuffer(DRAW_FRAMEBUFFER), [self.framebuffer]);
        write_plainly(machine, [0, 0, self.size[0], self.size[1]]);
        machine.gl.give(Id::glClearBufferfv, &[COLOR, 0], &[0; 4]);
    }

    /// Only a draw with a `channel` changes the counts. All else changes only depth and stencil.
    fn run(
        &self,
        machine: &mut Machine,
        command: &Taped,
        program: Option<&Built>,
        scissor: Option<&Built>,
        channel: Option<usize>,
    ) {
        let is_colour_clear = command.id.name().starts_with("glClearBuffer")
            && command.arguments[0] == u64::from(COLOR);
        if is_colour_clear {
            return;
        }
        machine.set(Slot::Framebuffer(DRAW_FRAMEBUFFER), [self.framebuffer]);
        let scissored = |it| scissor.map_or(Some(it), |built| built.adapt(it));
        for (slot, value) in settings(command, program).filter_map(scissored) {
            if !matches!(slot, Slot::Framebuffer(_) | Slot::Blend(_)) {
                machine.put(slot, value);
            }
        }
        let [red, green, blue, alpha] = [0, 1, 2, 3].map(|at| u32::from(channel == Some(at)));
        machine.set(
            Slot::Blend(0),
            [TRUE, ONE, ONE, ONE, ONE, FUNC_ADD, FUNC_ADD, red, green, blue, alpha],
        );
        execute(machine.gl, command);
    }
}
