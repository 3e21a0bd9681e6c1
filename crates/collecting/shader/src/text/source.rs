//! GLSL and HLSL: prepares one entry point so that SPIRV-Cross can print it.

use drawscope_capture::Scalar;
use rspirv::spirv::{BuiltIn, Decoration, StorageClass};

use super::cross::{GLSL, HLSL, translate};
use crate::ShaderCode;
use crate::error::{Result, ShaderError, guarded};
use crate::flow::is_storage;
use crate::ir::{Id, Instruction, Module, Op, Operand, Operands, Program, Type};

/// Names in OpenGL's GLSL, and so in zink's and ANGLE's SPIR-V, that SPIRV-Cross lets through.
const VULKAN_KEYWORDS: [&str; 3] = ["sampler", "samplerShadow", "subpassInput"];

/// Vulkan GLSL with the original's sets, bindings and locations, so that it can be edited and
/// used as a replacement. Specialization constants show the values given as their defaults.
pub fn glsl(code: &ShaderCode) -> Result<String> {
    print(code, GLSL, |_, mut module| {
        for operand in module.names.iter_mut().flat_map(|name| &mut name.operands) {
            if let Operand::LiteralString(name) = operand
                && VULKAN_KEYWORDS.contains(&name.as_str())
            {
                name.push('_');
            }
        }
        translate(&module.to_bytes(), GLSL)
    })
}

/// Where HLSL's packing rules cannot lay a block out, blocks are shown as byte-address buffers.
pub fn hlsl(code: &ShaderCode) -> Result<String> {
    print(code, HLSL, |program, mut module| {
        if program.instructions().any(|instruction| stores_whole_array(program, instruction)) {
            return Err("SPIRV-Cross cannot translate a store of a whole array to a buffer".into());
        }
        match translate(&module.to_bytes(), HLSL) {
            Err(cause) if cause.contains("packing") => {
                uniforms_to_buffers(program, &mut module);
                translate(&module.to_bytes(), HLSL)
            }
            result => result,
        }
        .map_err(name_built_in)
    })
}

/// SPIRV-Cross gives only its number.
fn name_built_in(cause: String) -> String {
    let number = cause.split_once("Unsupported builtin in HLSL: ");
    let number = number.and_then(|(_, rest)| rest.trim_end_matches('.').parse().ok());
    number.and_then(BuiltIn::from_u32).map_or(cause, |it| format!("HLSL has no built-in {it:?}"))
}

fn print(
    code: &ShaderCode,
    language: &'static str,
    work: impl FnOnce(&Program, Module) -> std::result::Result<String, String>,
) -> Result<String> {
    guarded(|| {
        let module = Module::load(code.spirv)?;
        let program = Program::new(&module, code)?;
        let mut alone = program.extract();
        for global in &mut alone.globals {
            if let Some(specialized) = with_value_as_default(&program, global) {
                *global = specialized;
            }
        }
        work(&program, alone).map_err(|cause| ShaderError::NotTranslatable { language, cause })
    })
}

fn with_value_as_default(program: &Program, constant: &Instruction) -> Option<Instruction> {
    let id = constant.result();
    program.number(id, None, Decoration::SpecId)?;
    let bits = match program.number_in(program.type_id_of(id))?.scalar {
        // A narrow signed literal fills its word with its sign.
        Scalar::Signed => program.specialized_signed(id)?.cast_unsigned(),
        _ => program.specialized(id)?,
    };
    let (op, operands) = match constant.operands.first() {
        Some(Operand::LiteralBit64(_)) => (Op::SpecConstant, vec![bits.into()]),
        Some(Operand::LiteralBit32(_)) => (Op::SpecConstant, vec![(bits as u32).into()]),
        Some(_) => return None,
        None if bits != 0 => (Op::SpecConstantTrue, vec![]),
        None => (Op::SpecConstantFalse, vec![]),
    };
    Some(Instruction::new(op, constant.result_type, constant.result_id, operands))
}

/// SPIRV-Cross takes the length from an unrelated type there, and crashes or prints a wrong loop.
fn stores_whole_array(program: &Program, instruction: &Instruction) -> bool {
    instruction.op() == Op::Store
        && is_storage(program, instruction.id(0))
        && matches!(program.type_of(instruction.id(1)), Type::Array(..))
}

fn uniforms_to_buffers(program: &Program, module: &mut Module) {
    let uniform = [StorageClass::Uniform, StorageClass::PushConstant];
    let is_uniform = |variable: &Id| {
        let block = program.without_arrays(program.pointee(*variable));
        program.class_of(*variable).is_some_and(|class| uniform.contains(&class))
            && !program.has(block, None, Decoration::BufferBlock)
    };
    for variable in program.global_variables().filter(is_uniform) {
        let operands = vec![Operand::IdRef(variable), Decoration::NonWritable.into()];
        module.decorations.push(Instruction::new(Op::Decorate, None, None, operands));
    }
    for operand in module.globals.iter_mut().flat_map(|global| &mut global.operands) {
        if matches!(operand, Operand::StorageClass(class) if uniform.contains(class)) {
            *operand = StorageClass::StorageBuffer.into();
        }
    }
}
