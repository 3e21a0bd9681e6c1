//! Runs the Vulkan SDK's compilers, assembler and validator from PATH.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::{fs, iter};

use drawscope_capture::Stage;

use crate::ShaderCode;
use crate::error::{Result, ShaderError};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    Glsl,
    Hlsl,
    Assembly,
}

/// `path` is only named in messages and searched for includes: the compiler gets a clean copy.
pub fn compile(path: &Path, text: &str, original: &ShaderCode, version: u32) -> Result<Vec<u8>> {
    let io_error = |cause| ShaderError::Io { path: path.to_owned(), cause };
    let includes = std::path::absolute(path).map_err(io_error)?.with_file_name("");
    let [_, _, minor, _] = version.to_be_bytes();
    let language = language_of(path, text);
    let has_function = |name: &str| text.contains(&format!(" {name}("));
    let is_named = language == Language::Hlsl && has_function(original.entry_point);
    let entry_point = if is_named { original.entry_point } else { "main" };

    run_first(commands(language, original.stage, minor, entry_point, &includes), path, text)
}

/// `target` is an environment of `spirv-as`, such as `vulkan1.3`.
pub fn assemble(path: &Path, text: &str, target: &str) -> Result<Vec<u8>> {
    let mut command = Command::new("spirv-as");
    command.args(["--target-env", target]);
    run_first(vec![command], path, text)
}

/// Runs the first of the programs that is installed.
fn run_first(candidates: Vec<Command>, path: &Path, text: &str) -> Result<Vec<u8>> {
    let io_error = |cause| ShaderError::Io { path: path.to_owned(), cause };
    let folder = tempfile::tempdir().map_err(io_error)?;
    let (input, output) = (folder.path().join("source"), folder.path().join("out.spv"));
    fs::write(&input, text).map_err(io_error)?;
    let mut tried = Vec::new();
    for mut command in candidates {
        let is_dxc = command.get_program() == "dxc";
        command.arg(if is_dxc { "-Fo" } else { "-o" }).arg(&output).arg(&input);
        let result = match command.stdin(Stdio::null()).output() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                tried.push(command.get_program().display().to_string());
                continue;
            }
            result => result.map_err(io_error)?,
        };
        if result.status.success() {
            return fs::read(&output).map_err(io_error);
        }
        if result.status.code().is_none() {
            let messages = format!("{} crashed on it", command.get_program().display());
            return Err(ShaderError::Compile { path: path.to_owned(), messages });
        }
        let copy = input.display().to_string();
        let messages = messages(&result);
        let lines: Vec<&str> = messages.lines().filter(|line| *line != copy).collect();
        let messages = lines.join("\n").replace(&copy, &path.display().to_string());
        return Err(ShaderError::Compile { path: path.to_owned(), messages });
    }
    Err(ShaderError::NoCompiler { path: path.to_owned(), tools: tried.join(" or ") })
}

/// What `spirv-val` objects to. `None` when it is content, or is not installed.
pub fn validate(spirv: &[u8]) -> Option<String> {
    let run = || -> io::Result<Output> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("shader.spv");
        fs::write(&file, spirv)?;
        let flags = ["--target-env", "vulkan1.3", "--scalar-block-layout"];
        Command::new("spirv-val").args(flags).arg(&file).stdin(Stdio::null()).output()
    };
    run().ok().filter(|result| !result.status.success()).map(|result| messages(&result))
}

fn messages(result: &Output) -> String {
    String::from_utf8_lossy(&[&result.stdout[..], &result.stderr[..]].concat()).trim().to_owned()
}

/// Stage extensions such as `.frag` are used for both languages, so the text decides.
fn language_of(path: &Path, text: &str) -> Language {
    let extension = path.extension().map(|it| it.to_string_lossy().to_lowercase());
    let has_line = |start: &str| {
        text.lines().any(|line| line.split_whitespace().collect::<String>().starts_with(start))
    };
    match extension.as_deref() {
        Some("hlsl" | "fx") => Language::Hlsl,
        Some("glsl") => Language::Glsl,
        Some("spvasm") => Language::Assembly,
        _ if has_line("OpMemoryModel") => Language::Assembly,
        _ if !has_line("#version") && text.to_lowercase().contains("sv_") => Language::Hlsl,
        _ => Language::Glsl,
    }
}

/// In order of preference, each without its input and output.
fn commands(
    language: Language,
    stage: Stage,
    minor: u8,
    entry_point: &str,
    includes: &Path,
) -> Vec<Command> {
    let (name, profile) = stage_names(stage);
    // The oldest Vulkan that takes this version of SPIR-V.
    let vulkan = match minor {
        0 => "vulkan1.0",
        1..=4 => "vulkan1.1",
        5 => "vulkan1.2",
        _ => "vulkan1.3",
    };
    let command = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.args(arguments);
        if language != Language::Assembly {
            let mut flag = std::ffi::OsString::from("-I");
            flag.push(includes);
            command.arg(flag);
        }
        command
    };
    let spirv = format!("spirv1.{minor}");
    let mut glslang = vec!["-V", "-S", name, "--target-env", vulkan, "--target-env", &spirv];
    let flags = [
        format!("-fshader-stage={name}"),
        format!("--target-env={vulkan}"),
        format!("--target-spv=spv1.{minor}"),
        format!("-fentry-point={entry_point}"),
    ];
    let mut glslc: Vec<&str> = flags.iter().map(String::as_str).collect();
    match language {
        Language::Assembly => {
            return vec![command("spirv-as", &["--target-env", &format!("spv1.{minor}")])];
        }
        Language::Glsl => glslc.extend(["-x", "glsl"]),
        Language::Hlsl => {
            glslang.extend(["-D", "-e", entry_point]);
            glslc.extend(["-x", "hlsl"]);
        }
    }
    let dxc_target = match minor {
        0..=2 => "vulkan1.0",
        4 => "vulkan1.1spirv1.4",
        _ => vulkan,
    };
    let dxc_target = format!("-fspv-target-env={dxc_target}");
    let dxc =
        iter::once(command("dxc", &["-spirv", "-T", profile, "-E", entry_point, &dxc_target]));
    let others = [
        command("glslangValidator", &glslang),
        command("glslang", &glslang),
        command("glslc", &glslc),
    ];
    dxc.filter(|_| language == Language::Hlsl).chain(others).collect()
}

/// glslang's name for a stage, and DXC's profile.
fn stage_names(stage: Stage) -> (&'static str, &'static str) {
    match stage {
        Stage::Vertex => ("vert", "vs_6_5"),
        Stage::TessellationControl => ("tesc", "hs_6_5"),
        Stage::TessellationEvaluation => ("tese", "ds_6_5"),
        Stage::Geometry => ("geom", "gs_6_5"),
        Stage::Task => ("task", "as_6_5"),
        Stage::Mesh => ("mesh", "ms_6_5"),
        Stage::Fragment => ("frag", "ps_6_5"),
        Stage::Compute => ("comp", "cs_6_5"),
        Stage::RayGeneration => ("rgen", "lib_6_5"),
        Stage::AnyHit => ("rahit", "lib_6_5"),
        Stage::ClosestHit => ("rchit", "lib_6_5"),
        Stage::Miss => ("rmiss", "lib_6_5"),
        Stage::Intersection => ("rint", "lib_6_5"),
        Stage::Callable => ("rcall", "lib_6_5"),
    }
}
