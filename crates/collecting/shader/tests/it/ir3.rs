//! IR3 text. The samples are Mesa's own, each with the statistics that Mesa gives for it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use drawscope_shader::ir3::{self, Mix};
use proptest::prelude::*;

fn samples() -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/data/ir3");
    if !path.is_dir() {
        // Unlike `eprintln!`, this is shown for a test that passes.
        let line = format!("SKIPPED: there is no {}\n", path.display());
        io::stderr().write_all(line.as_bytes()).unwrap();
    }
    path.is_dir().then_some(path)
}

#[test]
fn the_counts_are_mesas_with_the_encodings_and_without() {
    let Some(folder) = samples() else { return };
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|it| it.to_string_lossy().ends_with(".cffdump.txt")).collect();
    assert!(!files.is_empty());
    for file in files {
        let text = fs::read_to_string(&file).unwrap();
        let program = ir3::parse(&text).unwrap();
        let bare = text.lines().map(|line| line.split_once("x] ").map_or(line, |it| it.1));
        assert_eq!(ir3::parse(&bare.collect::<Vec<_>>().join("\n")).as_ref(), Some(&program));

        let sum = |count: &dyn Fn(&Mix) -> u32| count(&program.body) + count(&program.preamble);
        let mut counts = vec![
            format!("{} instr", sum(&Mix::instructions) + program.padding),
            format!("{} nops", sum(&|it| it.nops) + program.padding),
            format!("{} mov", sum(&|it| it.moves)),
            format!("{} cov", sum(&|it| it.conversions)),
            format!("{} half", program.half_registers),
            format!("{} full", program.full_registers),
            format!("{} cat0", sum(&|it| it.categories[0]) + program.padding),
            format!("{} sstall", sum(&|it| it.short_stall_cycles)),
            format!("{} (ss)", sum(&|it| it.short_waits)),
            format!("{} (sy)", sum(&|it| it.long_waits)),
        ];
        counts.extend((1..8).map(|at| format!("{} cat{at}", sum(&|it| it.categories[at]))));
        let lines = text.lines().filter_map(|line| line.strip_prefix("- shaderdb: "));
        let mesas: Vec<&str> = lines.flat_map(|line| line.split(", ")).collect();
        for count in counts {
            assert!(mesas.contains(&count.as_str()), "{file:?}: {count} is not in {mesas:?}");
        }
    }
}

#[test]
fn each_opcodes_category_is_that_of_its_encoding() {
    let Some(folder) = samples() else { return };
    let table = fs::read_to_string(folder.join("encodings.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
    // `raw` is the assembler's way to give any word at all.
    let rows: Vec<_> = rows.filter(|row| !row[2].starts_with("raw")).collect();
    assert!(rows.len() > 300);
    for row in rows {
        let category = u8::from_str_radix(&row[1][..1], 16).unwrap() >> 1;
        assert_eq!(ir3::category(row[2]), Some(category), "{}", row[2]);
    }
}

#[test]
fn spills_precision_and_registers_are_found_and_the_preamble_is_kept_apart() {
    let text = "@in(r0.x)\tin0\nshps #l2\nsam (f32)(x)r63.x, r48.x, s#0, t#0\n(sy)shpe\nl2:\n\
        (rpt3)mul.f hr1.z, (r)hr0.x, h(2.0)\n(nop2) cmps.f.lt hr0.x, r0.x, c0.x\nrcp r1.x, r0.x\n\
        stp.u32 p[r30.y+4], r0.y, 1\n(ss)ldp.u32 r0.x, p[r0.z], 1\n(sy)end\nnop\n; FRAG prog 1/1";
    let program = ir3::parse(text).unwrap();
    let body = Mix {
        categories: [3, 0, 5, 0, 1, 0, 2, 0],
        nops: 2,
        full_precision: 2,
        half_precision: 4,
        short_waits: 1,
        long_waits: 1,
        short_stall_cycles: 9,
        private_stores: 1,
        private_loads: 1,
        ..Mix::default()
    };
    assert_eq!(program.body, body);
    assert_eq!((program.preamble.instructions(), program.padding), (3, 1));
    assert_eq!((program.full_registers, program.half_registers), (31, 3));
    for other in ["", "mul.f r0.x, r0.x, r0.y", "v_mul_f32 v0, v1, v2\nend", "void main() {}"] {
        assert_eq!(ir3::parse(other), None, "{other}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_operands_leave_the_count_of_instructions_alone(operands in "[hr0-9.xw,()\\[\\]_é +-]{0,40}") {
        let program = ir3::parse(&format!("(rpt255)add.f r0.x{operands}.\nend")).unwrap();
        prop_assert_eq!(program.body.instructions(), 257);
    }
}
