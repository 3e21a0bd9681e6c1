use drawscope_analysis::{Evidence, Fact, Rule};
use drawscope_capture::*;

use crate::experiments::frame;
use crate::frames::*;

#[test]
fn a_depth_buffer_that_nothing_reads_need_not_be_stored() {
    let mut scene = frame();
    assert_eq!(scene.rules(), []);
    scene.frame.passes[0].attachments[1].store = Some(StoreOp::Store);
    scene.frame.passes[0].overhead = timed(200.0);
    let finding = scene.only(Rule::NeedlessStore);
    assert_eq!(
        (finding.evidence, finding.pass_id, finding.image_id),
        (Evidence::Heuristic, Some(0), Some(2))
    );
    assert_eq!((finding.saving, finding.saving_share), (None, None));
    assert!(finding.facts.contains(&Fact::Traffic { bytes: 4e6 }));
    assert!(finding.facts.contains(&Fact::PassOverhead { ns: 200e3 }));

    scene.frame.passes.push(Pass { id: 1, kind: PassKind::Opaque, ..Pass::default() });
    assert_eq!(scene.rules(), [], "work that was not captured may read it");
}

/// Pass 0 renders an extra image, and pass 1 the frame.
fn with_extra_pass() -> (Scene, u64) {
    let mut scene = Scene::new();
    let extra = scene.target(COLOR, SIDE);
    scene.frame.time = timed(1000.0);
    scene.pass(&[extra]).time = timed(400.0);
    scene.draw();
    scene.pass(&[1]);
    (scene, extra)
}

#[test]
fn an_unread_pass_saves_its_own_measured_time() {
    let (mut scene, extra) = with_extra_pass();
    assert_eq!(scene.only(Rule::UnreadOutput).saving.unwrap().ns, 400e3);
    scene.draw().full_screen().samples(extra);
    assert_eq!(scene.rules(), []);
}

#[test]
fn an_output_for_the_next_frame_or_for_a_copy_is_read() {
    let (mut scene, _) = with_extra_pass();
    let twin = scene.target(COLOR, SIDE);
    scene.draw().full_screen().samples(twin);
    assert_eq!(scene.rules(), []);

    let (mut scene, extra) = with_extra_pass();
    let transfers = vec![Transfer { source_image_id: Some(extra), ..Transfer::default() }];
    scene.frame.passes.push(Pass { id: 2, kind: PassKind::Transfer, transfers, ..Pass::default() });
    assert_eq!(scene.rules(), []);
}

#[test]
fn a_load_is_needless_only_if_every_pixel_is_replaced() {
    for (pixels, rules) in [(AREA, &[Rule::NeedlessLoad][..]), (AREA - 1, &[])] {
        let mut scene = Scene::new();
        scene.pass(&[1]).attachments[0].load = Some(LoadOp::Load);
        scene.draw().full_screen().pixels(pixels);
        assert_eq!(scene.rules(), rules);
    }
}

#[test]
fn a_depth_buffer_that_no_draw_tests_need_not_be_attached() {
    let mut scene = Scene::new();
    scene.pass(&[1, 2]).attachments[1].load = Some(LoadOp::Load);
    scene.draw().full_screen();
    assert_eq!(scene.only(Rule::UnusedAttachment).image_id, Some(2));
    scene.draw();
    assert_eq!(scene.rules(), []);
}

#[test]
fn one_run_does_not_show_that_a_draw_is_costly() {
    let mut scene = frame();
    scene
        .draw()
        .pixels(0)
        .takes(5000.0)
        .with(|draw| draw.time.estimate.as_mut().unwrap().interval = None);
    assert_eq!(scene.rules(), []);
}

#[test]
fn passes_merge_unless_the_second_samples_the_first() {
    let mut scene = frame();
    scene.frame.passes[0].attachments[1].store = Some(StoreOp::Store);
    scene.pass(&[1, 2]).attachments.iter_mut().for_each(|it| it.load = Some(LoadOp::Load));
    scene.draw();
    assert!(scene.only(Rule::MergeablePasses).facts.contains(&Fact::Traffic { bytes: 16e6 }));
    scene.draw().samples(2);
    assert_eq!(scene.rules(), []);
}

#[test]
fn hidden_draws_save_their_time_only_if_it_was_measured() {
    let mut scene = frame();
    let hidden = [scene.draw().pixels(0).takes(300.0).id(), scene.repeat().id()];
    scene
        .draw()
        .pixels(0)
        .takes(300.0)
        .state(|probe| (probe.depth_write, probe.color_targets) = (false, vec![]));
    let finding = scene.only(Rule::NoPixels);
    assert_eq!((finding.api_ids, finding.saving.unwrap().ns), (hidden.to_vec(), 600e3));

    scene.frame.draws[3].time.method = Some(Method::Estimated);
    assert_eq!(scene.only(Rule::NoPixels).saving, None);
}

#[test]
fn precision_is_counted_only_in_draws_that_have_every_counter() {
    let mut scene = frame();
    let counts = |full, half| {
        [
            ("fragments_shaded", 1000.0),
            ("fragment_alu_instr_full", full),
            ("fragment_alu_instr_half", half),
        ]
    };
    scene.draw().counters(&counts(190e3, 10e3)).takes(2000.0);
    scene.repeat().with(|draw| draw.counters.clear()).counters(&counts(800e3, 0.0)[..2]);
    assert!(scene.only(Rule::FullPrecision).facts.contains(&Fact::HalfPrecision { share: 0.05 }));
}

#[test]
fn each_rule_about_a_draw_needs_a_material_cost() {
    type Plant = fn(&mut Scene) -> Drawn<'_>;
    let plants: [(Rule, Plant); 6] = [
        (Rule::UncompressedTexture, |scene| {
            let image = scene.asset(COLOR, 1024, 11);
            scene.draw().samples(image)
        }),
        (Rule::UnmippedTexture, |scene| {
            let image = scene.asset("ASTC_6x6_SRGB", 2048, 1);
            scene.draw().samples(image).pixels(10_000)
        }),
        (Rule::SubPixelTriangles, |scene| scene.draw().elements(90_000).pixels(2000)),
        (Rule::FatVertices, |scene| scene.draw().elements(30_000).attributes(96, &[])),
        (Rule::FullPrecision, |scene| {
            scene.draw().code(Stage::Fragment, |it| it.full_precision = 200)
        }),
        (Rule::LateDepth, |scene| scene.draw().code(Stage::Fragment, |it| it.discards = true)),
    ];
    for (rule, plant) in plants {
        let mut scene = frame();
        plant(&mut scene).takes(2000.0);
        let finding = scene.only(rule);
        assert_eq!((finding.api_id, finding.saving, finding.saving_share), (Some(4), None, None));
        scene.frame.draws[3].time = timed(20.0);
        assert_eq!(scene.rules(), [], "{rule}");
    }
}

#[test]
fn tiny_blended_draws_batch_only_with_their_neighbours() {
    let mut scene = frame();
    let icons = [0; 2].map(|_| scene.asset(COLOR, 16, 1));
    scene.draw().elements(6).blended("ONE").samples(icons[0]).samples(icons[1]);
    for _ in 0..299 {
        scene.repeat();
    }
    assert_eq!(scene.only(Rule::TinyDraws).api_ids.len(), 300);
    for (draw, turn) in scene.frame.draws[3..].iter_mut().zip(0..) {
        draw.textures = vec![turn % 2];
    }
    assert_eq!(scene.rules(), []);
}

#[test]
fn repeated_advice_keeps_the_costliest_and_counts_the_rest() {
    let mut scene = frame();
    for microseconds in [1100.0, 1500.0, 1200.0, 1400.0, 1300.0] {
        scene.draw().takes(microseconds).code(Stage::Fragment, |code| code.discards = true);
    }
    let findings = scene.analyze().findings;
    assert_eq!(findings.iter().flat_map(|it| it.api_id).collect::<Vec<_>>(), [5, 7, 8]);
    assert_eq!(findings[2].facts.last(), Some(&Fact::MoreLikeIt { count: 2 }));
    assert!(findings[0].key.ends_with("-2"), "{}", findings[0].key);
}

#[test]
fn savings_rank_above_advice() {
    let mut scene = crate::experiments::with_costly_shader();
    scene.draw().takes(5000.0).code(Stage::Fragment, |code| code.writes_depth = true);
    assert_eq!(scene.rules(), [Rule::CostlyShader, Rule::LateDepth]);
}
