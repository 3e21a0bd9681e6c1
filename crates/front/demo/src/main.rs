fn main() -> std::process::ExitCode {
    drawscope_demo::main(std::env::args_os())
}
