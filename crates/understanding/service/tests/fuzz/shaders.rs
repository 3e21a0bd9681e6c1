//! SPIR-V, IR3, and the files of an extracted dispatch.

use drawscope_capture::{BlobSource, Stage};
use drawscope_shader::*;
use drawscope_vksp::spirv::{Module, text};
use drawscope_vksp::{buffers, describe, describe_text};

use crate::harness::fuzz;
use crate::mutate::{self, pick};
use crate::scratch::Scratch;
use crate::seed;

#[test]
fn spirv() {
    let capture = crate::recording();
    let shaders = capture.frame().unwrap().shaders.into_iter();
    let code =
        shaders.filter_map(|it| Some((it.stage, capture.blob(&it.code.first()?.blob).ok()?)));
    let seeds: Vec<_> = code.filter(|it| it.1.len() < 12_000).collect();
    fuzz("SPIR-V", 100, |rng| {
        let (stage, whole) = pick(rng, &seeds);
        let mut spirv = whole.clone();
        mutate::times(rng).for_each(|_| mutate::spirv(rng, &mut spirv));
        let code = ShaderCode::new(&spirv, *stage, "main");
        // One of them for each case, since each parses the module again.
        match rng.u8(..if *stage == Stage::Fragment { 7 } else { 4 }) {
            0 => disassemble(&spirv).is_ok(),
            1 => check_replacement(&ShaderCode::new(whole, *stage, "main"), &spirv).is_ok(),
            2 => one_texel_shader(&code).is_ok(),
            3 => reflect(&code).is_ok(),
            4 => counting_shader(&code).is_ok(),
            _ => flat_shader(&code, Alpha::Computed).is_ok(),
        }
    });
}

#[test]
fn machine_code() {
    let whole = seed("program.ir3");
    fuzz("IR3", 300, |rng| {
        let mut text = whole.clone();
        mutate::times(rng).for_each(|_| mutate::text(rng, &mut text));
        ir3::parse(&String::from_utf8_lossy(&text)).map(|it| it.statistics()).is_some()
    });
}

#[test]
fn dispatches_and_buffers_files() {
    let (scratch, module, data) =
        (Scratch::new(), seed("dispatch.spv"), seed("dispatch.spv.buffers"));
    let source = text::with_names(&disassemble(&module).unwrap()).into_bytes();
    fuzz("dispatches and buffers files", 100, |rng| {
        let (mut module, mut data) = (module.clone(), data.clone());
        match rng.u8(..10) {
            0 => {
                let mut source = source.clone();
                mutate::times(rng).for_each(|_| mutate::text(rng, &mut source));
                let source = String::from_utf8_lossy(&source);
                text::with_numbers(&source);
                return describe_text(&source).is_ok();
            }
            1..=3 => {
                // The headers are at the two ends, and all between them is taken as it is.
                let mut rest = data.split_off(if rng.bool() { 24 } else { data.len() - 12 });
                let part = if data.len() < rest.len() { &mut data } else { &mut rest };
                mutate::bytes(rng, part);
                data.extend(rest);
            }
            _ => (0..16).for_each(|_| mutate::spirv(rng, &mut module)),
        }
        let Ok(dispatch) = Module::parse(&module).and_then(|it| describe(&it)) else {
            return false;
        };
        buffers::read(&scratch.write("odd.buffers", data), &dispatch).is_ok()
    });
}
