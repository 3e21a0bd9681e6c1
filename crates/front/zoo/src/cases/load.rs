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
        let (started, start_ns) = (Instant::now(), thread_ns());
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
        say("cost", format_args!("{record_ns} {submit_ns} {wait_ns} {wall_ns}"));
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status
        .lines()
        .filter_map(|line| line.strip_prefix("VmHWM:"))
        .for_each(|it| say("memory", it.trim()));
    gpu.report()
}

/// The processor time that this thread has used.
#[cfg(unix)]
unsafe fn thread_ns() -> u64 {
    let mut time = std::mem::zeroed();
    libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time);
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Elsewhere the time that has passed stands for it.
#[cfg(not(unix))]
unsafe fn thread_ns() -> u64 {
    static START: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}
