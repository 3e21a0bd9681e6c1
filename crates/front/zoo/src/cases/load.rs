//! Many dispatches, and what they cost the app. `cargo xtask bench trace` reads the figures.

use std::time::Instant;

use crate::kit::*;

const SPIN: &str = "
    layout(local_size_x = 8) in;
    layout(binding = 0) buffer State { float state[]; };
    layout(push_constant) uniform Push { uint steps; };
    void main() {
        float value = float(gl_LocalInvocationIndex);
        for (uint step = 0; step < steps; step++) value = sin(value) + 1.0;
        if (value > 8.0) state[0] = value;
    }";

/// Each frame records its dispatches anew, with a barrier after each, then submits and waits.
pub unsafe fn dispatch_load() -> Result<()> {
    let Options { dispatches, steps, own_timestamps, .. } = *options();
    let gpu = needs().open()?;
    let state = gpu.buffer("state", BufferUsage::STORAGE_BUFFER, &[0f32])?;
    let spin = gpu.compute(gpu.layout(&[Slot::storage(state)])?, SPIN)?;
    let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP);
    let stamps = gpu.create_query_pool(&info.query_count(2 * dispatches), None)?;
    gpu.own(stamps, Device::destroy_query_pool);
    let between = [vk::MemoryBarrier::default()
        .src_access_mask(vk::AccessFlags::SHADER_WRITE)
        .dst_access_mask(vk::AccessFlags::SHADER_WRITE)];
    // The driver's own functions, so that both ways cost this program the same in any build.
    let driver = gpu.fp_v1_0();
    let (compute, bottom) = (Stages::COMPUTE_SHADER, Stages::BOTTOM_OF_PIPE);
    let (flags, none) = (vk::DependencyFlags::empty(), (std::ptr::null(), std::ptr::null()));

    let cmd = gpu.command_buffer(gpu.pool, vk::CommandBufferLevel::PRIMARY)?;
    let device = gpu.instance.handle.get_physical_device_properties(gpu.instance.physical);
    let stamp = |query| {
        (driver.cmd_write_timestamp)(cmd, bottom, stamps, query);
        // Without it a software driver may write the timestamp at any later time.
        if device.device_type == vk::PhysicalDeviceType::CPU {
            let all = Stages::ALL_COMMANDS;
            (driver.cmd_pipeline_barrier)(
                cmd,
                all,
                all,
                flags,
                0,
                std::ptr::null(),
                0,
                none.0,
                0,
                none.1,
            );
        }
    };
    for _ in frames() {
        let (process_start_ns, started, start_ns) = (process_ns(), Instant::now(), thread_ns());
        gpu.begin_command_buffer(cmd, &Default::default())?;
        gpu.bind(cmd, spin);
        gpu.push(cmd, spin, 0, bytes_of(&steps));
        if own_timestamps {
            gpu.cmd_reset_query_pool(cmd, stamps, 0, 2 * dispatches);
        }
        for index in 0..dispatches {
            if own_timestamps {
                stamp(2 * index);
            }
            (driver.cmd_dispatch)(cmd, 1, 1, 1);
            if own_timestamps {
                stamp(2 * index + 1);
            }
            (driver.cmd_pipeline_barrier)(
                cmd,
                compute,
                compute,
                flags,
                1,
                between.as_ptr(),
                0,
                none.0,
                0,
                none.1,
            );
        }
        gpu.end_command_buffer(cmd)?;
        let recorded_ns = thread_ns();
        gpu.submit(&[cmd], gpu.fence)?;
        let submitted_ns = thread_ns();
        gpu.wait(gpu.fence)?;
        let (record_ns, submit_ns) = (recorded_ns - start_ns, submitted_ns - recorded_ns);
        let (wait_ns, wall_ns) = (thread_ns() - submitted_ns, started.elapsed().as_nanos());
        let process_ns = process_ns() - process_start_ns;
        say("cost", format_args!("{record_ns} {submit_ns} {wait_ns} {wall_ns} {process_ns}"));
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status
        .lines()
        .filter_map(|line| line.strip_prefix("VmHWM:"))
        .for_each(|it| say("memory", it.trim()));
    gpu.report()
}

const TIMED_SPIN: &str = "
    layout(local_size_x = 8) in;
    layout(binding = 0) buffer State { uint runs; uint ticks; float sink; };
    layout(push_constant) uniform Push { uint steps; };
    void main() {
        uint start = NOW;
        float value = float(gl_LocalInvocationIndex + (start & 1u));
        for (uint step = 0; step < steps; step++) value = sin(value) + 1.0;
        if (value > 8.0) sink = value;
        uint end = NOW;
        if (gl_LocalInvocationIndex == 0) { runs += 1; ticks += end - start; }
    }";

/// Each place in which a dispatch can stand, with its length in fifths of `--steps`.
const PLACES: [(&str, u32); 8] = [
    ("between barriers", 5),
    ("long", 15),
    ("short", 1),
    ("before a fill", 5),
    ("before an unordered dispatch", 10),
    ("unordered", 2),
    ("indirect", 5),
    ("after an indirect one", 3),
];

/// Dispatches of different lengths, so that time which is put down to the wrong one shows.
pub unsafe fn uneven_dispatches() -> Result<()> {
    let Options { dispatches, steps, shader_clock, .. } = *options();
    let mut newer = vk::PhysicalDeviceVulkan13Features::default().synchronization2(true);
    let mut clock = vk::PhysicalDeviceShaderClockFeaturesKHR::default().shader_device_clock(true);
    let (mut wanted, mut now) = (needs().feature(&mut newer), "#define NOW 0u");
    if shader_clock {
        wanted = wanted.extension(ash::khr::shader_clock::NAME).feature(&mut clock);
        now = "#extension GL_EXT_shader_realtime_clock : require
               #define NOW clockRealtime2x32EXT().x";
    }
    let gpu = wanted.open()?;
    let mut kernels = Vec::new();
    for (name, fifths) in PLACES {
        let state = gpu.buffer(name, BufferUsage::STORAGE_BUFFER, &[0u32; 3])?;
        let layout = gpu.layout(&[Slot::storage(state)])?;
        let pipeline = gpu.compute(layout, &format!("{now}{TIMED_SPIN}"))?;
        gpu.name(pipeline.handle, name)?;
        kernels.push((pipeline, steps * fifths / 5, state));
    }
    let groups = gpu.buffer("groups", BufferUsage::INDIRECT_BUFFER, &[1u32; 3])?;
    let filled = gpu.scratch(BufferUsage::TRANSFER_DST, 1 << 20)?;
    let between = [vk::MemoryBarrier2::default()
        .src_stage_mask(vk::PipelineStageFlags2::COMPUTE_SHADER)
        .src_access_mask(vk::AccessFlags2::SHADER_WRITE)
        .dst_stage_mask(vk::PipelineStageFlags2::COMPUTE_SHADER)
        .dst_access_mask(vk::AccessFlags2::SHADER_READ | vk::AccessFlags2::SHADER_WRITE)];
    let between = vk::DependencyInfo::default().memory_barriers(&between);

    let work = gpu.record(|cmd| {
        for ((name, _), (pipeline, steps, _)) in
            PLACES.iter().zip(&kernels).cycle().take(dispatches as usize)
        {
            gpu.bind(cmd, *pipeline);
            gpu.push(cmd, *pipeline, 0, bytes_of(steps));
            match *name {
                "indirect" => gpu.cmd_dispatch_indirect(cmd, groups.handle, 0),
                _ => gpu.cmd_dispatch(cmd, 1, 1, 1),
            }
            match *name {
                "before an unordered dispatch" => {}
                "before a fill" => {
                    gpu.cmd_pipeline_barrier2(cmd, &between);
                    gpu.cmd_fill_buffer(cmd, filled.handle, 0, vk::WHOLE_SIZE, 0);
                    gpu.barrier(cmd);
                }
                "long" => gpu.barrier(cmd),
                _ => gpu.cmd_pipeline_barrier2(cmd, &between),
            }
        }
        gpu.barrier(cmd);
    })?;
    frames().try_for_each(|_| gpu.submit_and_wait(&[work]))?;
    if shader_clock {
        // Vulkan gives the clock no unit. On the GPUs tried it is that of their timestamps.
        let device = gpu.instance.handle.get_physical_device_properties(gpu.instance.physical);
        for ((name, _), (_, _, state)) in PLACES.iter().zip(&kernels) {
            let [runs, ticks, _]: [u32; 3] = bytemuck::pod_read_unaligned(state.bytes());
            let ns = f64::from(ticks) * f64::from(device.limits.timestamp_period) / f64::from(runs);
            say("clock", format_args!("{ns:.0} {name}"));
        }
    }
    gpu.report()
}

/// The processor time that this thread has used.
#[cfg(unix)]
unsafe fn thread_ns() -> u64 {
    processor_ns(libc::CLOCK_THREAD_CPUTIME_ID)
}

#[cfg(unix)]
unsafe fn process_ns() -> u64 {
    processor_ns(libc::CLOCK_PROCESS_CPUTIME_ID)
}

#[cfg(unix)]
unsafe fn processor_ns(clock: libc::clockid_t) -> u64 {
    let mut time = std::mem::zeroed();
    libc::clock_gettime(clock, &mut time);
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Elsewhere the time that has passed stands for both.
#[cfg(not(unix))]
unsafe fn thread_ns() -> u64 {
    static START: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

#[cfg(not(unix))]
use thread_ns as process_ns;
