use std::fs;
use std::process::Command;

use drawscope_capture::{ShaderStatistics, Stage};
use drawscope_shader::{Reflection, ShaderCode, reflect};

/// Runs a tool on one file, and returns the file that it writes.
fn convert(program: &str, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in"), input).unwrap();
    let mut command = Command::new(program);
    command.current_dir(folder.path()).args(arguments).arg("in");
    if program != "spirv-val" {
        command.args(["-o", "out"]);
    }
    let result = command.output().unwrap_or_else(|cause| panic!("{program} is needed: {cause}"));
    let said = String::from_utf8_lossy(&[result.stdout, result.stderr].concat()).into_owned();
    let shown = drawscope_shader::disassemble(input).unwrap_or_default();
    assert!(result.status.success(), "{program}: {said}\n{shown}");
    fs::read(folder.path().join("out")).unwrap_or_default()
}

pub fn compile_with(stage: Stage, flags: &[&str], source: &str) -> Vec<u8> {
    let name = match stage {
        Stage::Vertex => "vert",
        Stage::Fragment => "frag",
        Stage::Compute => "comp",
        Stage::Mesh => "mesh",
        Stage::Geometry => "geom",
        Stage::RayGeneration => "rgen",
        other => panic!("no test compiles {other} shaders"),
    };
    convert("glslangValidator", &[&["-V", "-S", name], flags].concat(), source.as_bytes())
}

/// GLSL without its `#version`, as SPIR-V 1.6.
pub fn compile(stage: Stage, body: &str) -> Vec<u8> {
    compile_with(stage, &["--target-env", "vulkan1.3"], &format!("#version 460\n{body}"))
}

/// The same shader as SPIR-V 1.0, as 1.6, with debug information, and inlined into SSA form.
pub fn forms(stage: Stage, body: &str) -> [Vec<u8>; 4] {
    let source = format!("#version 460\n{body}");
    let newest = compile(stage, body);
    let optimised = optimise(&newest);
    [compile_with(stage, &[], &source), newest, compile_with(stage, &["-gVS"], &source), optimised]
}

pub fn optimise(spirv: &[u8]) -> Vec<u8> {
    convert("spirv-opt", &["-O", "--target-env=vulkan1.3"], spirv)
}

pub fn assemble(text: &str) -> Vec<u8> {
    convert("spirv-as", &["--target-env", "vulkan1.3"], text.as_bytes())
}

pub fn validate(spirv: &[u8]) {
    convert("spirv-val", &["--target-env", "vulkan1.3"], spirv);
}

pub fn code(stage: Stage, spirv: &[u8]) -> ShaderCode<'_> {
    ShaderCode::new(spirv, stage, "main")
}

pub fn reflected(stage: Stage, body: &str) -> Reflection {
    reflect(&code(stage, &compile(stage, body))).unwrap()
}

/// Validates a rewritten fragment shader and counts what is left.
pub fn left_in(spirv: &[u8]) -> ShaderStatistics {
    validate(spirv);
    reflect(&code(Stage::Fragment, spirv)).unwrap().statistics
}

pub fn resource_names(reflection: &Reflection) -> Vec<&str> {
    reflection.resources.iter().map(|resource| resource.name.as_deref().unwrap_or("")).collect()
}

pub const LIT: &str = "
    layout(constant_id = 0) const int LIGHTS = 4;
    layout(set = 0, binding = 0) uniform sampler2D albedo;
    layout(set = 0, binding = 1) uniform sampler2DShadow shadow;
    layout(set = 1, binding = 0) uniform Scene { vec4 lights[8]; float cutoff; } scene;
    layout(push_constant) uniform Push { vec4 tint; } push;
    layout(location = 0) in vec2 uv;
    layout(location = 1) in vec3 normal;
    layout(location = 0) out vec4 color;
    vec3 light(vec3 n) {
        vec3 sum = vec3(0);
        for (int i = 0; i < LIGHTS; i++) {
            if (scene.lights[i].w == 0) continue;
            sum += pow(max(dot(n, scene.lights[i].xyz), 0), 8) * texture(shadow, vec3(uv, i));
        }
        return sum;
    }
    void main() {
        vec4 surface = texture(albedo, uv);
        if (surface.a < scene.cutoff) discard;
        surface *= vec4(light(normal), 1);
        color = surface * push.tint;
    }";
