//! The runner as a program of its own, for an Android device.

fn main() -> std::process::ExitCode {
    drawscope_runner::main(std::env::args_os().skip(1))
}
