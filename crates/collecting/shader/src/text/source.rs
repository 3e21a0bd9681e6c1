//! GLSL and HLSL, by way of SPIRV-Cross.

use rspirv::spirv::Decoration;
use spirv_cross2::compile::CompilableTarget;
use spirv_cross2::compile::glsl::GlslVersion;
use spirv_cross2::compile::hlsl::HlslShaderModel;
use spirv_cross2::targets::{Glsl, Hlsl};
use spirv_cross2::{Compiler, SpirvCrossError};

use crate::ShaderCode;
use crate::error::{Result, ShaderError, guarded};
use crate::ir::{Instruction, Module, Op, Operand, Operands, Program};

/// Vulkan GLSL with the original's sets, bindings and locations, so that it can be edited and
/// used as a replacement. Specialization constants show the values given as their defaults.
pub fn glsl(code: &ShaderCode) -> Result<String> {
    let mut options = Glsl::options();
    options.version = GlslVersion::Glsl460;
    options.vulkan_semantics = true;
    translate::<Glsl>(code, "GLSL", &options)
}

pub fn hlsl(code: &ShaderCode) -> Result<String> {
    let mut options = Hlsl::options();
    options.shader_model = HlslShaderModel::ShaderModel6_8;
    options.enable_16bit_types = true;
    options.point_size_compat = true;
    options.point_coord_compat = true;
    translate::<Hlsl>(code, "HLSL", &options)
}

fn translate<T: CompilableTarget>(
    code: &ShaderCode,
    language: &'static str,
    options: &T::Options,
) -> Result<String> {
    guarded(|| {
        let words = specialized_words(code)?;
        let compile = || -> std::result::Result<String, SpirvCrossError> {
            let compiler = Compiler::<T>::new(spirv_cross2::Module::from_words(&words))?;
            Ok(compiler.compile(options)?.to_string())
        };
        compile()
            .map_err(|cause| ShaderError::NotTranslatable { language, cause: cause.to_string() })
    })
}

/// The one entry point, with its specialization as the constants' defaults.
fn specialized_words(code: &ShaderCode) -> Result<Vec<u32>> {
    let module = Module::load(code.spirv)?;
    let program = Program::new(&module, code)?;
    let mut alone = program.extract();
    for constant in &mut alone.globals {
        let id = constant.result();
        let Some(bits) =
            program.specialized(id).filter(|_| program.has(id, None, Decoration::SpecId))
        else {
            continue;
        };
        let is_signed = program
            .number_in(program.type_id_of(id))
            .is_some_and(|number| number.scalar == drawscope_capture::Scalar::Signed);
        // A narrow signed literal fills its word with its sign.
        let bits =
            program.specialized_signed(id).filter(|_| is_signed).map_or(bits, i64::cast_unsigned);
        let (op, operands) = match constant.operands.first() {
            Some(Operand::LiteralBit64(_)) => (Op::SpecConstant, vec![bits.into()]),
            Some(Operand::LiteralBit32(_)) => (Op::SpecConstant, vec![(bits as u32).into()]),
            Some(_) => continue,
            None if bits != 0 => (Op::SpecConstantTrue, vec![]),
            None => (Op::SpecConstantFalse, vec![]),
        };
        *constant = Instruction::new(op, constant.result_type, constant.result_id, operands);
    }
    Ok(alone.to_words())
}
