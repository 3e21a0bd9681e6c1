use drawscope_capture::*;

use crate::frames::*;

const XYZ: &str = "R32G32B32_SFLOAT";

fn labels(scene: &Scene) -> Vec<String> {
    let labels = scene.analyze().labels.into_iter();
    labels.map(|label| format!("{}/{}", label.category, label.subcategory)).collect()
}

#[test]
fn a_later_pass_tells_a_shadow_map_from_a_depth_prepass() {
    // Both are depth-only and as large as the screen, so only their use sets them apart.
    let mut scene = Scene::new();
    let map = scene.target(DEPTH, SIDE);
    scene.pass(&[map]);
    scene.draw();
    scene.pass(&[2]).attachments[0].store = Some(StoreOp::Store);
    scene.draw();
    scene.pass(&[1, 2]).attachments[1].load = Some(LoadOp::Load);
    scene.draw().samples_with(map, Some("LESS"));
    assert_eq!(labels(&scene), ["Scene(Shadow)/ShadowDepth", "Scene/DepthOnly", "Scene/Opaque"]);
    assert!(scene.analyze().labels[2].reason_tags.contains(&"shadow_pcf_sample".to_owned()));
}

#[test]
fn a_frame_without_names_is_labelled_by_its_structure() {
    let mut scene = Scene::new();
    let (hdr, font) = (scene.target("R16G16B16A16_SFLOAT", SIDE), scene.asset("R8_UNORM", 256, 1));
    let instanced = |draw: &mut Draw| draw.arguments.instance_count = Some(200);
    scene.pass(&[hdr, 2]);
    scene.draw().attributes(32, &[XYZ, XYZ, "R8G8B8A8_UINT", "R8G8B8A8_UNORM"]);
    scene.draw().attributes(24, &[XYZ, XYZ]).with(instanced);
    scene.draw().attributes(24, &[XYZ, XYZ]).blended("ONE_MINUS_SRC_ALPHA");
    scene.draw().elements(6).with(instanced).blended("ONE");
    scene.pass(&[1]);
    scene.draw().full_screen().samples(hdr);
    scene
        .draw()
        .elements(6)
        .pixels(400)
        .without_depth()
        .blended("ONE_MINUS_SRC_ALPHA")
        .samples(font);
    scene.draw().elements(6).pixels(9000).without_depth().samples(hdr);
    scene.frame.passes.push(Pass { id: 2, kind: PassKind::Compute, ..Pass::default() });
    scene.draw().with(|draw| draw.kind = DrawKind::Dispatch);
    let expected = [
        "Character/SkinMesh",
        "Scene/Opaque",
        "Scene/Transparent",
        "VFX/ParticleBillboard",
        "PostProcess/Fullscreen",
        "UI/UICanvas",
        "UI/UICanvas",
        "Other/Compute",
    ];
    assert_eq!(labels(&scene), expected);
}

#[test]
fn a_depth_test_does_not_make_a_screen_effect_part_of_the_scene() {
    let mut scene = Scene::new();
    let (normals, sky) = (scene.target(COLOR, SIDE), scene.asset(COLOR, 64, 1));
    let hdr = scene.target("R16G16B16A16_SFLOAT", SIDE);
    let instanced = |draw: &mut Draw| draw.arguments.instance_count = Some(9);
    scene.pass(&[normals, 2]);
    scene.pass(&[hdr, 2]);
    scene.draw().elements(4).pixels(AREA / 5).state(|it| it.depth_write = false).samples(2);
    scene.draw().elements(4).with(instanced).blended("ONE").samples(normals).samples(2);
    scene.draw().elements(4).with(instanced).blended("ONE").samples(sky).samples(2);
    scene.draw().elements(3).pixels(AREA / 3).blended("ONE").samples(sky);
    scene
        .draw()
        .elements(4)
        .pixels(600)
        .without_depth()
        .blended("ONE_MINUS_SRC_ALPHA")
        .attributes(8, &["R32G32_SFLOAT"]);
    scene.draw().elements(3).samples(normals);
    scene.draw().blended("ZERO").attributes(24, &[XYZ, XYZ]);
    let expected = [
        "PostProcess/Fullscreen",
        "PostProcess/Fullscreen",
        "VFX/ParticleBillboard",
        "Scene/Sky",
        "UI/UICanvas",
        "PostProcess/Fullscreen",
        "Scene/Opaque",
    ];
    assert_eq!(labels(&scene), expected);
}

#[test]
fn joints_that_the_shader_never_reads_are_no_skin() {
    let mut scene = Scene::new();
    scene.pass(&[1, 2]);
    for read in ["position", "indices"] {
        let draw = scene.draw().attributes(20, &[XYZ, "R8G8B8A8_UINT", "R8G8B8A8_UNORM"]);
        draw.code(Stage::Vertex, |code| code.identifiers.push(read.into()));
        scene.frame.meshes.last_mut().unwrap().attributes[1].name = Some("indices".into());
    }
    assert_eq!(labels(&scene), ["Scene/Opaque", "Character/SkinMesh"]);
}

#[test]
fn a_shadow_takes_its_kind_from_the_same_mesh_in_colour() {
    let mut scene = Scene::new();
    let map = scene.target(DEPTH, 512);
    let same_mesh = |draw: &mut Draw| draw.vertex_buffers[0].buffer_id = 77;
    scene.pass(&[map]);
    scene.draw().with(same_mesh);
    scene.pass(&[1, 2]);
    scene.draw().with(same_mesh).marked("Landscape");
    assert_eq!(labels(&scene), ["Terrain(Shadow)/ShadowDepth", "Terrain/Opaque"]);
}

#[test]
fn names_are_weighed_against_structure() {
    let mut scene = Scene::new();
    scene.pass(&[1, 2]);
    scene.draw().marked("BasePass").attributes(32, &[XYZ, "R8G8B8A8_UINT", "R8G8B8A8_UNORM"]);
    scene.draw().marked("Lamp post");
    scene.draw().marked("Receive Shadows");
    scene.draw().marked("Bloom").full_screen();
    scene.draw().code(Stage::Vertex, |code| code.identifiers.push("u_boneMatrices".into()));
    let expected = [
        "Character/SkinMesh",
        "Scene/Opaque",
        "Scene/Opaque",
        "PostProcess/Bloom",
        "Character/SkinMesh",
    ];
    assert_eq!(labels(&scene), expected);
}

#[test]
fn confidence_rises_with_agreement_and_falls_with_conflict() {
    let mut scene = Scene::new();
    let skin = [XYZ, "R8G8B8A8_UINT", "R8G8B8A8_UNORM"];
    scene.pass(&[1, 2]);
    scene.draw().attributes(20, &skin).marked("Terrain");
    scene.draw().attributes(20, &skin);
    scene.draw().attributes(20, &skin).marked("Player");
    let confidences: Vec<_> = scene.analyze().labels.iter().map(|label| label.confidence).collect();
    assert!(
        confidences[0] < 0.6 && confidences[1] < confidences[2] && confidences[2] < 1.0,
        "{confidences:?}"
    );
}

#[test]
fn an_imported_label_is_kept_and_a_correction_wins() {
    let label = |category: &str| Label {
        category: category.into(),
        source: "llm".into(),
        ..Label::default()
    };
    let mut scene = Scene::new();
    scene.pass(&[1, 2]);
    scene.draw().with(|draw| draw.label = Some(label("VFX")));
    let corrected = scene.repeat().id();
    // A model's label arrives the same way, and must not pass for the user's.
    scene.corrections.insert(corrected, label("Water"));
    assert_eq!(scene.analyze().labels, [label("VFX"), label("Water")]);
    scene.corrections.insert(corrected, Label { source: String::new(), ..label("Water") });
    let analysis = scene.analyze();
    let user = Label { source: "user".into(), confidence: 1.0, ..label("Water") };
    assert_eq!(analysis.labels, [label("VFX"), user]);
    assert_eq!(analysis.statistics.unwrap().by_category[1].name.as_deref(), Some("Water"));
}
