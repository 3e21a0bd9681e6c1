//! What a spike is put down to.

use drawscope_analysis::diff::{SpikeKind, diff};
use drawscope_capture::*;

use crate::frames::{Scene, timed};

/// A watched frame of 10 ms, with a pass of three draws that takes 4 ms.
fn normal() -> Scene {
    let mut scene = Scene::new();
    let pass = scene.pass(&[1]);
    (pass.markers, pass.time) = (vec!["Main".into()], timed(4000.0));
    scene.draw();
    scene.repeat();
    scene.repeat();
    scene.frame.pacing = Some(Pacing { wall_ns: 10_000_000, ..Pacing::default() });
    scene
}

/// The causes of a frame of 50 ms that differs from the normal one by `change`.
fn causes(change: impl FnOnce(&mut Scene, &mut Pacing)) -> Vec<(SpikeKind, String)> {
    let (mut slow, mut pacing) =
        (normal(), Pacing { is_spike: true, wall_ns: 50_000_000, ..Pacing::default() });
    change(&mut slow, &mut pacing);
    slow.frame.pacing = Some(pacing);
    let [normal, slow] = [normal().frame, slow.frame].map(|frame| {
        let ns = frame.passes.iter().filter_map(|pass| pass.time.ns()).reduce(|a, b| a + b);
        Frame { time: ns.map(|ns| timed(ns / 1e3)).unwrap_or_default(), ..frame }
    });
    let account = diff(&[&normal], &[&slow]).spike.unwrap();
    account.causes.into_iter().map(|it| (it.kind, it.text)).collect()
}

fn one(kind: SpikeKind, text: &str) -> Vec<(SpikeKind, String)> {
    vec![(kind, text.to_owned())]
}

#[test]
fn a_slow_pass_with_the_same_draws_or_with_more() {
    let same = causes(|scene, _| scene.frame.passes[0].time = timed(44_000.0));
    let text = "Main took 44 ms instead of 4 ms: it had the same draws, so their data, or other work on the GPU, made it slower";
    assert_eq!(same, one(SpikeKind::Pass, text));
    let more = causes(|scene, _| {
        scene.frame.passes[0].time = timed(44_000.0);
        for _ in 0..20 {
            scene.repeat().marked("Debris");
        }
    });
    let text = "Main took 44 ms instead of 4 ms: it had 23 draws instead of 3; 20 of the extra ones are Debris";
    assert_eq!(more, one(SpikeKind::Draws, text));
}

#[test]
fn without_gpu_times_the_processor_is_not_blamed() {
    let same = causes(|scene, _| scene.frame.passes[0].time = GpuTime::missing("no timer"));
    let text = "40 ms more went by, on the GPU or off it: not all its passes could be timed";
    assert_eq!(same, one(SpikeKind::Unknown, text));
    let one_lost = causes(|scene, _| scene.pass(&[2]).time = GpuTime::missing("disjoint"));
    assert_eq!(one_lost, same);
    let more = causes(|scene, _| {
        scene.frame.passes[0].time = GpuTime::missing("no timer");
        scene.repeat();
    });
    let text = "40 ms more went by, on the GPU or off it: it had 4 draws instead of 3";
    assert_eq!(more, one(SpikeKind::Draws, text));
}

#[test]
fn an_upload() {
    let found = causes(|scene, _| {
        let call = Call { name: "vkCmdCopyBuffer".into(), ..Call::default() };
        let pass = scene.pass(&[]);
        (pass.kind, pass.time) = (PassKind::Transfer, timed(40_000.0));
        pass.transfers = vec![Transfer { call, bytes: Some(64 << 20), ..Transfer::default() }];
    });
    assert_eq!(
        found,
        one(
            SpikeKind::Upload,
            "transfer pass 1 took 40 ms: it uploaded 64 MiB, with vkCmdCopyBuffer"
        )
    );
}

#[test]
fn a_compile_and_what_nothing_accounts_for() {
    let found = causes(|_, pacing| (pacing.pipelines_created, pacing.compile_ns) = (2, 30_000_000));
    assert_eq!(
        found[0],
        (
            SpikeKind::Compile,
            "creating shaders and pipelines took 30 ms: the app made 2 pipelines".to_owned()
        )
    );
    assert_eq!((found.len(), found[1].0), (2, SpikeKind::Cpu));
    assert!(found[1].1.starts_with("10 ms more went by outside the GPU's work"));
}
