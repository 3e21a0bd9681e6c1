use drawscope_analysis::{Fact, Rule};
use drawscope_capture::{DriverStatistic, Executable, Stage};

use crate::experiments::{frame, with_costly_shader};
use crate::frames::Scene;

/// Gives the last draw's fragment shader these statistics.
fn compile(scene: &mut Scene, statistics: &[(&str, f64)]) {
    let statistic = |(name, value): &(&str, f64)| DriverStatistic {
        name: name.to_string(),
        value: *value,
        ..Default::default()
    };
    let statistics = statistics.iter().map(statistic).collect();
    scene.frame.pipelines.last_mut().unwrap().executables =
        vec![Executable { stages: vec![Stage::Fragment], statistics, ..Default::default() }];
}

#[test]
fn spills_and_registers_are_advice_under_either_drivers_names() {
    let stage = Stage::Fragment;
    let waiting = [("Registers used", 30.0), ("Instructions with SY sync bit", 2.0)];
    for (statistics, expected) in [
        (
            &[("STP Count", 3.0), ("LDP Count", 4.0)][..],
            Some((Rule::SpilledRegisters, Fact::PrivateMemory { stage, accesses: Some(7.0) })),
        ),
        (
            &[("Scratch memory usage per shader instance", 64.0)],
            Some((Rule::SpilledRegisters, Fact::PrivateMemory { stage, accesses: None })),
        ),
        (
            &waiting,
            Some((Rule::ManyRegisters, Fact::Registers { stage, count: 30.0, waves: None })),
        ),
        (&waiting[..1], None),
        (&[("STP Count", 0.0), ("Registers used", 6.0), waiting[1]], None),
    ] {
        let mut scene = frame();
        scene.draw().takes(2000.0);
        compile(&mut scene, statistics);
        let finding = scene.analyze().findings.pop();
        assert_eq!(finding.map(|it| (it.rule, it.facts[1].clone())), expected);
    }
}

#[test]
fn the_instruction_mix_explains_a_measured_finding_and_is_none_by_itself() {
    let mix = [
        ("Instruction Count", 400.0),
        ("cat2 instructions", 100.0),
        ("cat3 instructions", 120.0),
        ("cat4 instructions", 40.0),
        ("cat5 instructions", 2.0),
        ("NOPs Count", 130.0),
    ];
    let mut scene = with_costly_shader();
    compile(&mut scene, &mix);
    let reason = "The fragment shader compiles to 400 instructions: 220 arithmetic, 40 \
        transcendental and 2 texture. It idles for 130 cycles.";
    assert_eq!(scene.only(Rule::CostlyShader).text.reasons.last().unwrap(), reason);

    let mut scene = frame();
    scene.draw().takes(2000.0);
    compile(&mut scene, &mix);
    assert_eq!(scene.rules(), []);
}

#[test]
fn counters_of_a_few_draws_are_weighed_against_the_frames_time() {
    let mut scene = frame();
    let busy = [("shaders_busy_pct", 100.0), ("time_alus_working_pct", 100.0)];
    let work = [("clocks", 1e6), ("alu_per_fragment", 900.0)];
    let untextured = [("tex_pipes_busy_pct", 0.0)];
    scene.draw().takes(2000.0).counters(&[busy, work].concat()).counters(&untextured);
    let finding = scene.only(Rule::CostlyShader);
    crate::frames::assert_near(finding.saving_share.unwrap(), 2e6 / scene.frame.time.ns().unwrap());
}
