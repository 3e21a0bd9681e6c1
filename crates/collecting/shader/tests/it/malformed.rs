use drawscope_capture::Stage;
use drawscope_shader::{
    Alpha, ShaderError, counting_shader, disassemble, flat_shader, one_texel_shader, reflect,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::*;

#[test]
fn what_cannot_be_parsed_is_unknown_and_never_harmless() {
    let spirv = compile(Stage::Fragment, LIT);
    let unknown_opcode = [&spirv[..20], &[0xf0, 0xff, 1, 0], &spirv[20..]].concat();
    for bytes in
        [&[][..], b"#version 450", &spirv[..spirv.len() - 4], &spirv[..99], &unknown_opcode]
    {
        let error = reflect(&code(Stage::Fragment, bytes)).unwrap_err();
        assert!(matches!(error, ShaderError::Unreadable(_)), "{error}");
    }
}

#[test]
fn cycles_are_refused_before_they_exhaust_the_stack() {
    let module = |types: &str, call: &str| {
        assemble(&format!(
            r#"OpEntryPoint Fragment %main "main"
            %void = OpTypeVoid
            %plain = OpTypeFunction %void
            {types}
            %main = OpFunction %void None %plain
            %start = OpLabel
            {call}
            OpReturn
            OpFunctionEnd"#
        ))
    };
    for (spirv, cause) in [
        (module("%a = OpTypeStruct %a", ""), "holds itself"),
        (module("OpTypeForwardPointer %a Private\n%a = OpTypeStruct %a", ""), "holds itself"),
        (module("", "%again = OpFunctionCall %void %main"), "calls itself"),
    ] {
        let error = reflect(&code(Stage::Fragment, &spirv)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn damaged_modules_give_a_result_or_a_named_cause() {
    let spirv = compile(Stage::Fragment, LIT);
    // Small numbers are mostly valid ids, so the damage gets past the parser.
    let word = prop_oneof![4 => 0..120u32, 1 => any::<u32>()];
    let damage = prop::collection::vec((5..spirv.len() / 4, word), 1..4);
    let config = Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let check = |damage: Vec<(usize, u32)>| {
        let mut spirv = spirv.clone();
        for (at, word) in damage {
            spirv[at * 4..][..4].copy_from_slice(&word.to_le_bytes());
        }
        let code = code(Stage::Fragment, &spirv);
        let errors = [
            reflect(&code).err(),
            flat_shader(&code, Alpha::Computed).err(),
            counting_shader(&code).err(),
            one_texel_shader(&code).err(),
            disassemble(&spirv).err(),
        ];
        // That cause stands for a panic that was caught.
        prop_assert!(
            errors.iter().flatten().all(|it| !it.to_string().ends_with("it is malformed"))
        );
        Ok(())
    };
    TestRunner::new(config).run(&damage, check).unwrap();
}
