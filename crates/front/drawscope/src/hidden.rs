//! Programs that drawscope starts as apps of their own. They ride in the same binary so that one
//! installed file is the whole product, and they are no part of its interface.

use std::env;
use std::process::ExitCode;

use drawscope_service::{doctor, shader};

/// `drawscope demo-app ARGS...` is the demo's Vulkan program.
pub const DEMO_APP: &str = "demo-app";
/// `drawscope vulkan-helper FILE` is the Vulkan program that `doctor` checks with.
pub const VULKAN_HELPER: &str = "vulkan-helper";
/// `drawscope translate-shader LANGUAGE` keeps SPIRV-Cross, which can crash, out of this process.
const TRANSLATOR: &str = "translate-shader";
/// `drawscope shader-runner JOB OUTCOME` does the same for a driver that replays a shader.
const RUNNER: &str = "shader-runner";

/// Runs the program that the first argument names, if it names one. Its flags are all its own.
pub fn run() -> Option<ExitCode> {
    if let Ok(program) = env::current_exe() {
        shader::replay_with(vec![program.clone().into(), RUNNER.into()]);
        drawscope_service::translate_in_child(program, TRANSLATOR);
    }
    match env::args_os().nth(1)?.to_str()? {
        DEMO_APP => Some(drawscope_demo::main(env::args_os().skip(1))),
        VULKAN_HELPER => match doctor::run_vulkan_helper(env::args_os().skip(2)) {
            Ok(()) => Some(ExitCode::SUCCESS),
            Err(error) => {
                eprintln!("error: {error}");
                Some(ExitCode::FAILURE)
            }
        },
        TRANSLATOR => Some(drawscope_service::run_translator(env::args_os().nth(2)?.to_str()?)),
        RUNNER => Some(shader::run_runner(env::args_os().skip(2))),
        _ => None,
    }
}
