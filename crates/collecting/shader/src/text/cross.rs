//! Runs SPIRV-Cross, in a child process where the program offers one.
//!
//! It is C++ that trusts its input, and it crashes on some valid shaders too. One shader that
//! cannot be shown must not end an export or a server.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{self, Command, ExitCode, Stdio};
use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use spirv_cross2::compile::CompilableTarget;
use spirv_cross2::compile::glsl::GlslVersion;
use spirv_cross2::compile::hlsl::HlslShaderModel;
use spirv_cross2::targets::{Glsl, Hlsl};
use spirv_cross2::{Compiler, Module, SpirvCrossError};

pub(super) const GLSL: &str = "GLSL";
pub(super) const HLSL: &str = "HLSL";
const PATIENCE: Duration = Duration::from_secs(20);

static CHILD: OnceLock<(OsString, OsString)> = OnceLock::new();

/// From now on, makes GLSL and HLSL by running `program argument LANGUAGE`, which must call
/// [`run_translator`]. Without this they are made in the calling process.
pub fn translate_in_child(program: impl Into<OsString>, argument: impl Into<OsString>) {
    CHILD.get_or_init(|| (program.into(), argument.into()));
}

/// The child's whole job: SPIR-V on stdin, and text on stdout or the cause on stderr.
pub fn run_translator(language: &str) -> ExitCode {
    thread::spawn(|| {
        thread::sleep(PATIENCE);
        eprint!("SPIRV-Cross did not finish in {} s", PATIENCE.as_secs());
        process::exit(1);
    });
    let mut spirv = Vec::new();
    let result = io::stdin().read_to_end(&mut spirv).map_err(|cause| cause.to_string());
    let result = result
        .and_then(|_| translate_here(&spirv, language).map_err(|cause| cause.to_string()))
        .and_then(|text| write!(io::stdout(), "{text}").map_err(|cause| cause.to_string()));
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprint!("{cause}");
            ExitCode::FAILURE
        }
    }
}

pub(super) fn translate(spirv: &[u8], language: &str) -> Result<String, String> {
    let Some((program, argument)) = CHILD.get() else {
        return translate_here(spirv, language).map_err(|cause| cause.to_string());
    };
    let run = || {
        let mut command = Command::new(program);
        command.arg(argument).arg(language);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        // The child reads everything before it writes, so the pipes cannot block each other.
        let sent = child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(spirv));
        let output = child.wait_with_output()?;
        sent.map(|()| output)
    };
    let output = run().map_err(|cause| format!("cannot run {}: {cause}", program.display()))?;
    match output.status.code() {
        Some(0) => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        Some(1) => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
        _ => Err(format!("SPIRV-Cross crashed on it ({})", output.status)),
    }
}

fn translate_here(spirv: &[u8], language: &str) -> Result<String, SpirvCrossError> {
    let words: Vec<u32> = spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    if language == GLSL {
        let mut options = Glsl::options();
        options.version = GlslVersion::Glsl460;
        options.vulkan_semantics = true;
        return Ok(Compiler::<Glsl>::new(Module::from_words(&words))?
            .compile(&options)?
            .to_string());
    }
    let mut options = Hlsl::options();
    options.shader_model = HlslShaderModel::ShaderModel6_8;
    options.enable_16bit_types = true;
    options.point_size_compat = true;
    options.point_coord_compat = true;
    let mut compiler = Compiler::<Hlsl>::new(Module::from_words(&words))?;
    // HLSL has no such built-in, so it becomes a constant buffer.
    compiler.remap_num_workgroups_builtin();
    Ok(compiler.compile(&options)?.to_string())
}
