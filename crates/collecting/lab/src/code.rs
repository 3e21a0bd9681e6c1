//! Users' shader files: read, assembled or compiled, and checked before a driver sees them.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use drawscope_capture::Stage;
use drawscope_shader::{Reflection, ShaderCode, assemble, compile_text, reflect, validate};
use drawscope_vksp::spirv::text::{stated_minor_version, with_numbers, with_old_language};
use drawscope_vksp::spirv::{Capability, Decoration, Instruction, Module, Op, is_binary};
use drawscope_vksp::{Error, Launch, describe};

use crate::{Result, text};

const MAX_FILE_BYTES: u64 = 64 << 20;
const SPIRV_1_3: u32 = 0x0001_0300;

/// Those of `spirv-as` that give a module for Vulkan.
pub const TARGET_ENVIRONMENTS: &[&str] = &[
    "vulkan1.0",
    "vulkan1.1",
    "vulkan1.1spv1.4",
    "vulkan1.2",
    "vulkan1.3",
    "vulkan1.4",
    "spv1.0",
    "spv1.1",
    "spv1.2",
    "spv1.3",
    "spv1.4",
    "spv1.5",
    "spv1.6",
];

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    let cause = match read.map(|length| length as u64) {
        Ok(1..=MAX_FILE_BYTES) => return Ok(bytes),
        Ok(0) => "it is empty".to_owned(),
        Ok(_) => "it is over the limit of 64 MiB".to_owned(),
        Err(cause) => cause.to_string(),
    };
    Err(format!("cannot read {}: {cause}", path.display()))
}

pub(crate) fn in_file(path: &Path) -> impl Fn(Error) -> String {
    move |error| format!("{}: {error}", path.display())
}

pub(crate) fn decoded(path: &Path, bytes: &[u8]) -> Result<String> {
    let source = encoding_rs::UTF_8.decode(bytes).0;
    if source.contains('\0') {
        let cause = "it is not text, and does not begin with SPIR-V's magic number";
        return Err(in_file(path)(Error::Spirv(cause.to_owned())));
    }
    Ok(source.into_owned())
}

/// SPIR-V, binary or as text. With no `target`, text gets the version that its header states.
pub(crate) fn module_of(path: &Path, bytes: &[u8], target: Option<&str>) -> Result<Module> {
    if is_binary(bytes) {
        return Module::parse(bytes).map_err(in_file(path));
    }
    let source = decoded(path, bytes)?;
    let stated = stated_minor_version(&source).map(|minor| format!("spv1.{minor}"));
    let target = target.or(stated.as_deref()).unwrap_or("vulkan1.3");
    let spirv =
        assemble(path, &with_numbers(&with_old_language(&source)), target).map_err(|error| {
            match error {
                drawscope_shader::ShaderError::Compile { messages, .. } => {
                    in_file(path)(Error::Spirv(messages))
                }
                error => error.to_string(),
            }
        })?;
    Module::parse(&spirv).map_err(in_file(path))
}

/// What a driver is given.
pub(crate) fn stripped(module: &Module) -> Vec<u8> {
    let mut module = module.clone();
    module.strip();
    module.to_bytes()
}

pub(crate) fn with_code<T>(
    module: &Module,
    launch: &Launch,
    work: impl FnOnce(&ShaderCode) -> T,
) -> T {
    let (spirv, specialization) = (&stripped(module), &launch.constants());
    work(&ShaderCode {
        specialization,
        ..ShaderCode::new(spirv, Stage::Compute, &launch.entry_point)
    })
}

pub(crate) fn reflection(module: &Module, launch: &Launch) -> Result<Reflection> {
    with_code(module, launch, |code| {
        reflect(code).map_err(|error| format!("invalid SPIR-V: {error}"))
    })
}

/// With plain constants in place of specialization constants. GLSL allows less with those, such as
/// no initializer for an array that one sizes, so real kernels would not compile again.
pub(crate) fn frozen(module: &Module, launch: &Launch) -> Module {
    let mut module = module.clone();
    let values: HashMap<u32, u64> = launch.constants().into_iter().collect();
    let is_id =
        |it: &mut Instruction| it.op() == Op::Decorate && it.word(1) == Decoration::SpecId as u32;
    let ids = module.instructions.extract_if(.., is_id);
    let given: HashMap<u32, u64> =
        ids.filter_map(|it| Some((it.word(0), *values.get(&it.word(2))?))).collect();
    let signed = module.all(Op::TypeInt).filter(|it| it.word(2) != 0);
    let signed: HashMap<u32, u32> =
        signed.map(|it| (it.word(0), it.word(1).clamp(1, 64))).collect();
    let mut computed = HashSet::new();
    for it in &mut module.instructions {
        let value = given.get(&it.word(1)).copied();
        let op = match it.op() {
            Op::SpecConstant => {
                // A narrow signed literal fills its word with its sign.
                let unused = 64 - signed.get(&it.word(0)).unwrap_or(&64);
                let bits = value.map(|bits| (bits << unused).cast_signed() >> unused);
                let words = bits.into_iter().flat_map(|bits| [bits as u32, (bits >> 32) as u32]);
                it.operands.iter_mut().skip(2).zip(words).for_each(|(old, new)| *old = new);
                Op::Constant
            }
            op @ (Op::SpecConstantTrue | Op::SpecConstantFalse) => {
                let is_true = value.map_or(op == Op::SpecConstantTrue, |bits| bits != 0);
                if is_true { Op::ConstantTrue } else { Op::ConstantFalse }
            }
            Op::SpecConstantComposite if !it.operands.iter().any(|id| computed.contains(id)) => {
                Op::ConstantComposite
            }
            Op::SpecConstantComposite | Op::SpecConstantOp => {
                computed.insert(it.word(1));
                continue;
            }
            _ => continue,
        };
        it.opcode = op as u32;
    }
    module
}

/// Has `spirv-val` look at it, if that is installed.
pub(crate) fn check(module: &mut Module, notes: &mut Vec<String>) -> Result<()> {
    let Some(messages) = validate(&stripped(module)) else { return Ok(()) };
    // vksp calls every module SPIR-V 1.6, though 1.4 changed the rules for older code.
    let older = Module { version: SPIRV_1_3, ..module.clone() };
    if module.version > SPIRV_1_3 && validate(&stripped(&older)).is_none() {
        *module = older;
        return Ok(());
    }
    let unknown = messages
        .split_once("Invalid capability operand: ")
        .and_then(|(_, rest)| Capability::from_u32(rest.split_whitespace().next()?.parse().ok()?));
    let Some(capability) = unknown else {
        return Err(format!("invalid SPIR-V (--no-validate runs it even so): {messages}"));
    };
    notes.push(format!("the shader is not validated: this spirv-val does not know {capability:?}"));
    Ok(())
}

/// A shader to compare with the extracted one: GLSL, HLSL or SPIR-V.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// Named in messages and searched for includes.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// For a shader whose workgroups have another size.
    pub groups: Option<[u32; 3]>,
}

impl Candidate {
    pub fn read(path: &Path, groups: Option<[u32; 3]>) -> Result<Self> {
        Ok(Self { path: path.to_owned(), bytes: read(path)?, groups })
    }

    /// It is launched like the original, unless it is an extracted module itself.
    pub(crate) fn build(&self, original: &Module, launch: &Launch) -> Result<(Module, Launch)> {
        let Self { path, bytes, groups } = self;
        let source = if is_binary(bytes) { None } else { Some(decoded(path, bytes)?) };
        let module = match source.filter(|source| !source.contains("OpMemoryModel")) {
            None => module_of(path, bytes, None)?,
            Some(source) => {
                let like = ShaderCode::new(&[], Stage::Compute, &launch.entry_point);
                // Subgroup operations need 1.3, which every device that can replay has.
                let version = original.version.max(SPIRV_1_3);
                let spirv = compile_text(path, &source, &like, version).map_err(text)?;
                Module::parse(&spirv).map_err(in_file(path))?
            }
        };
        let mut launch = match describe(&module) {
            Ok(dispatch) => dispatch.launch,
            Err(Error::NotExtracted) => launch.clone(),
            Err(error) => return Err(in_file(path)(error)),
        };
        if let [(only, _)] = &module.entry_points()[..] {
            launch.entry_point.clone_from(only);
        }
        launch.groups = groups.unwrap_or(launch.groups);
        Ok((module, launch))
    }
}
