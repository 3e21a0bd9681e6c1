//! What an engine asks of a layer in every frame: many draws, and objects that come and go.
//! `cargo xtask bench idle`, `memory` and `capture-growth` read the figures.

use std::sync::Barrier;
use std::time::Instant;

use super::descriptors::Tint;
use crate::kit::*;

const PIPELINES: usize = 16;
const MATERIALS: usize = 64;
const DRAWS_FOR_A_PIPELINE: usize = 50;
const DRAWS_FOR_A_MESH: usize = 4;
const UNIFORM_STRIDE: usize = 256;

const OBJECT: &str = "
    layout(location = 0) in vec2 corner;
    layout(location = 0) flat out vec4 color;
    layout(push_constant) uniform Push { mat4 model; };
    void main() {
        gl_Position = from_pixels((model * vec4(corner, 0, 1)).xy, 0);
        color = vec4(0);
    }";
const LOAD: &str = "
    layout(location = 0) out vec4 result;
    layout(push_constant) uniform Push { uint steps; };
    void main() {
        float value = gl_FragCoord.x;
        for (uint step = 0; step < steps; step++) value = sin(value) + 1.0;
        result = vec4(value > 80.0);
    }";

/// Small objects, each with a material, uniforms and a matrix of its own.
struct Crowd {
    device: Device,
    pass: Pass,
    pipelines: Vec<Pipeline>,
    materials: Vec<vk::DescriptorSet>,
    set_layout: vk::DescriptorSetLayout,
    /// What one material holds.
    slots: [Slot; 2],
    meshes: vk::Buffer,
    /// One draw that keeps the GPU busy.
    load: Pipeline,
}

/// One thread's pool, and two buffers from it.
type Recorder = (vk::CommandPool, [vk::CommandBuffer; 2]);

/// Each frame records its draws anew, submits them and waits, so that nothing hides the
/// processor's time. It prints `cost PART COMMANDS RECORDING_NS FRAME_NS` for every frame of:
///
/// - `bare`: the draws alone;
/// - `loaded`, with `--steps`: one more draw, that long;
/// - `threads-N`, with `--threads`: one thread and then that many each record all the draws, into
///   two buffers in turn. Nothing is submitted;
/// - `sets-N`, likewise: each allocates and writes a descriptor set for every tenth draw.
pub unsafe fn draw_load() -> Result<()> {
    let Options { steps, threads, drop_draws, .. } = *options();
    let gpu = if drop_draws {
        std::env::set_var("DRAWSCOPE_ZOO_DROP_DRAWS", "1");
        needs().open_on_stand_in()?
    } else {
        needs().open()?
    };
    let crowd = Crowd::new(&gpu)?;
    let recorder = || -> Result<Recorder> {
        let pool = gpu.command_pool()?;
        let buffer = || gpu.command_buffer(pool, vk::CommandBufferLevel::PRIMARY);
        Ok((pool, [buffer()?, buffer()?]))
    };
    let (pool, [cmd, _]) = recorder()?;
    for (part, steps) in [("bare", 0)].into_iter().chain((steps > 0).then_some(("loaded", steps))) {
        for _ in frames() {
            let started = Instant::now();
            let (commands, recording_ns) = crowd.record(pool, &[cmd], steps)?;
            gpu.submit_and_wait(&[cmd])?;
            let frame_ns = started.elapsed().as_nanos();
            say("cost", format_args!("{part} {commands} {recording_ns} {frame_ns}"));
        }
    }
    let recorders = (0..threads).map(|_| recorder()).collect::<Result<Vec<_>>>()?;
    let sets = options().draws.div_ceil(10);
    let pools = (0..threads).map(|_| gpu.set_pool(&crowd.slots, sets));
    let pools = pools.collect::<Result<Vec<_>>>()?;
    for count in [1, recorders.len()].into_iter().filter(|_| threads > 0) {
        side_by_side("threads", &recorders[..count], |(pool, cmds)| crowd.record(*pool, cmds, 0));
        side_by_side("sets", &pools[..count], |pool| crowd.write_sets(*pool, sets));
    }
    say_libraries();
    say_memory();
    gpu.report()
}

impl Crowd {
    unsafe fn new(gpu: &Gpu) -> Result<Self> {
        let (tint, canvas) = (Tint::new(gpu)?, gpu.scene()?);
        let draws = options().draws as usize;
        let uniforms = gpu.scratch(BufferUsage::UNIFORM_BUFFER, (draws + 1) * UNIFORM_STRIDE)?;
        (0..draws).for_each(|at| uniforms.write(at * UNIFORM_STRIDE, &[at as f32 / 1e6; 4]));
        let slots = |material: usize| {
            let [_, picture] = tint.slots(material % 4);
            let kind = vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC;
            [Slot { kind, ..Slot::uniform(uniforms, 0, 16) }, picture]
        };
        let set_layout = gpu.bare_layout(&slots(0), Default::default())?.set_layout;
        let material = |number| -> Result<_> {
            let (slots, flags) = (slots(number), Default::default());
            let set = gpu.empty_set(set_layout, &slots, flags)?;
            gpu.update_descriptor_sets(&writes(set, &slots), &[]);
            Ok(set)
        };
        // Engines that derive a layout from each shader have as many layouts as pipelines.
        let pipeline = |_| -> Result<_> {
            let (sets, matrix) = ([set_layout], [PUSH_CONSTANTS[0].size(64)]);
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
            let handle = gpu.create_pipeline_layout(&info.push_constant_ranges(&matrix), None)?;
            gpu.own(handle, Device::destroy_pipeline_layout);
            gpu.pipeline(Graphics {
                layout: Layout { handle, ..Default::default() },
                vertex: OBJECT,
                fragment: &tint.fragment,
                streams: &[vk::VertexInputBindingDescription::default().stride(8)],
                attributes: &[vk::VertexInputAttributeDescription::default()
                    .format(vk::Format::R32G32_SFLOAT)],
                dynamic: &[vk::DynamicState::SCISSOR],
                ..canvas.pass.tiles()
            })
        };
        let meshes = gpu.scratch(BufferUsage::VERTEX_BUFFER | BufferUsage::INDEX_BUFFER, 36)?;
        meshes.write(0, &[0f32, 0.0, 1.5, 0.0, 0.0, 1.5]);
        meshes.write(24, &[0u32, 1, 2]);
        let load = Graphics { vertex: WHOLE_TARGET, fragment: LOAD, ..canvas.pass.tiles() };
        Ok(Self {
            device: gpu.device.clone(),
            pipelines: (0..PIPELINES).map(pipeline).collect::<Result<_>>()?,
            materials: (0..MATERIALS).map(material).collect::<Result<_>>()?,
            set_layout,
            slots: slots(0),
            meshes: meshes.handle,
            load: gpu.pipeline(load)?,
            pass: canvas.pass,
        })
    }

    /// Deals the draws out to the buffers. Gives the number of commands, and the time they took.
    unsafe fn record(
        &self,
        pool: vk::CommandPool,
        buffers: &[vk::CommandBuffer],
        steps: u32,
    ) -> Result<(usize, u128)> {
        let (device, once) = (&self.device, vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        device.reset_command_pool(pool, Default::default())?;
        let (started, mut commands) = (Instant::now(), 2 * buffers.len());
        for &cmd in buffers {
            device.begin_command_buffer(cmd, &vk::CommandBufferBeginInfo::default().flags(once))?;
            device.cmd_begin_render_pass(cmd, &self.pass.begin_info(), vk::SubpassContents::INLINE);
        }
        for object in 0..options().draws as usize / buffers.len() {
            buffers.iter().for_each(|cmd| commands += self.draw(*cmd, object));
        }
        for &cmd in buffers {
            if steps > 0 {
                let Pipeline { handle, point, layout } = self.load;
                device.cmd_bind_pipeline(cmd, point, handle);
                device.cmd_push_constants(cmd, layout.handle, Shaders::ALL, 0, bytes_of(&steps));
                device.cmd_draw(cmd, 3, 1, 0, 0);
                commands += 3;
            }
            device.cmd_end_render_pass(cmd);
            device.end_command_buffer(cmd)?;
        }
        Ok((commands, started.elapsed().as_nanos()))
    }

    /// Gives the number of commands.
    unsafe fn draw(&self, cmd: vk::CommandBuffer, object: usize) -> usize {
        let (device, mut commands) = (&self.device, 3);
        let Pipeline { handle, point, layout } =
            self.pipelines[object / DRAWS_FOR_A_PIPELINE % PIPELINES];
        if object.is_multiple_of(DRAWS_FOR_A_PIPELINE) {
            device.cmd_bind_pipeline(cmd, point, handle);
            device.cmd_set_scissor(cmd, 0, &[AREA]);
            commands += 2;
        }
        if object.is_multiple_of(DRAWS_FOR_A_MESH) {
            device.cmd_bind_vertex_buffers(cmd, 0, &[self.meshes], &[0]);
            device.cmd_bind_index_buffer(cmd, self.meshes, 24, vk::IndexType::UINT32);
            commands += 2;
        }
        let (set, offset) = (self.materials[object % MATERIALS], (object * UNIFORM_STRIDE) as u32);
        device.cmd_bind_descriptor_sets(cmd, point, layout.handle, 0, &[set], &[offset]);
        let [x, y, z] = [object % 64, object / 64 % 64, object].map(|it| it as f32);
        let model = [[1., 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 1., 0.], [x, y, z, 1.]];
        device.cmd_push_constants(cmd, layout.handle, Shaders::ALL, 0, bytes_of(&model));
        device.cmd_draw_indexed(cmd, 3, 1, 0, 0, 0);
        commands
    }

    unsafe fn write_sets(&self, pool: vk::DescriptorPool, count: u32) -> Result<(usize, u128)> {
        let (started, layouts) = (Instant::now(), [self.set_layout]);
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool);
        let mut writes = writes(vk::DescriptorSet::null(), &self.slots);
        for _ in 0..count {
            let set = self.device.allocate_descriptor_sets(&info.set_layouts(&layouts))?[0];
            writes.iter_mut().for_each(|write| write.dst_set = set);
            self.device.update_descriptor_sets(&writes, &[]);
        }
        self.device.reset_descriptor_pool(pool, Default::default())?;
        Ok((count as usize, started.elapsed().as_nanos()))
    }
}

/// A thread for each of `pools`. They start each frame together.
fn side_by_side<P: Sync>(
    part: &str,
    pools: &[P],
    work: impl Fn(&P) -> Result<(usize, u128)> + Sync,
) {
    let start = Barrier::new(pools.len());
    let frames = |pool| {
        let frame = |_| {
            start.wait();
            work(pool).expect("the driver refused")
        };
        let costs: Vec<_> = (0..options().frames).map(frame).collect();
        start.wait();
        for (calls, ns) in costs {
            say("cost", format_args!("{part}-{} {calls} {ns} {ns}", pools.len()));
        }
    };
    std::thread::scope(|scope| pools.iter().for_each(|pool| _ = scope.spawn(|| frames(pool))));
}

/// Each frame makes nearly all that it draws with, and destroys it again. Ten times in a run it
/// prints the memory in use.
pub unsafe fn object_churn() -> Result<()> {
    const SETS: usize = 16;
    const FRAMES_FOR_A_PIPELINE: u32 = 250;
    let mut timelines = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
    let gpu = needs().feature(&mut timelines).open()?;
    let tint = Tint::new(&gpu)?;
    let lasting = gpu.bare_layout(&tint.slots(0), Default::default())?;
    let scene = gpu.shaded_scene(lasting, &tint.fragment)?;
    let cmd = gpu.command_buffer(gpu.pool, vk::CommandBufferLevel::PRIMARY)?;
    let pool = gpu.set_pool(&tint.slots(0), SETS as u32)?;

    for frame in frames() {
        let mark = gpu.mark();
        let uniforms = gpu.scratch(BufferUsage::UNIFORM_BUFFER, 16)?;
        uniforms.write(0, &[0f32; 4]);
        let picture = gpu.undefined_image(&format!("picture {frame}"), ImageSpec::texture())?;
        let slots = [Slot::uniform(uniforms, 0, 16), Slot::textures(&[picture], gpu.sampler()?)];
        let (layout, pass) = (gpu.layout(&slots)?, gpu.pass(&[scene.image.loaded()])?);
        let set_layouts = [layout.set_layout; SETS];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool);
        let sets = gpu.allocate_descriptor_sets(&info.set_layouts(&set_layouts))?;
        sets.iter().for_each(|set| gpu.update_descriptor_sets(&writes(*set, &slots), &[]));
        let pipeline = match frame % FRAMES_FOR_A_PIPELINE {
            1 => gpu.pipeline(Graphics { layout, fragment: &tint.fragment, ..pass.tiles() })?,
            _ => scene.pipeline,
        };
        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        gpu.own(gpu.create_semaphore(&info, None)?, Device::destroy_semaphore);

        let upload = gpu.command_buffer(gpu.command_pool()?, vk::CommandBufferLevel::PRIMARY)?;
        gpu.begin_command_buffer(upload, &Default::default())?;
        gpu.transition(upload, &picture, ImageLayout::UNDEFINED, picture.spec.layout);
        gpu.end_command_buffer(upload)?;
        gpu.begin_command_buffer(cmd, &Default::default())?;
        gpu.labelled(cmd, c"Tiles", || {
            gpu.in_pass(cmd, &pass, || {
                for (tile, set) in [(0, layout.set), (1, sets[0]), (2, sets[SETS - 1])] {
                    gpu.bind(cmd, Pipeline { layout: Layout { set, ..layout }, ..pipeline });
                    gpu.draw_tiles(cmd, &[tile]);
                }
            });
        });
        gpu.end_command_buffer(cmd)?;
        gpu.submit_and_wait(&[upload, cmd])?;

        gpu.free_descriptor_sets(pool, &sets[..SETS / 2])?;
        gpu.reset_descriptor_pool(pool, Default::default())?;
        gpu.destroy_since(mark);
        if frame.is_multiple_of(options().frames.div_ceil(10)) {
            say_memory();
        }
    }
    say_libraries();
    gpu.report()
}

/// Shows which layers were really loaded.
fn say_libraries() {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let mut names: Vec<_> = maps.lines().filter_map(|it| Some(it.rsplit_once("/lib")?.1)).collect();
    names.dedup();
    say("libraries", names.join(" "));
}

/// Prints `memory HEAP_KIB PEAK_KIB`. The heap in use shows a leak of a few bytes a frame, which
/// resident memory would hide.
unsafe fn say_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        let heap = libc::mallinfo();
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or_default();
        say("memory", format_args!("{} {}", (heap.uordblks + heap.hblkhd) / 1024, peak.trim()));
    }
}
