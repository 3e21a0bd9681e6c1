//! Made-up frames with known contents, written as real capture files.

use std::process::Command;

use drawscope_capture::*;

use crate::project::Project;

/// Clears the screen, sets the window title, and reverses the text after it.
pub const HOSTILE: &str = "\x1b[2J\x1b]0;x\x07\u{9b}1m\r\n\u{202e}";

pub fn timed(ns: f64, method: Method) -> GpuTime {
    GpuTime::measured(estimate(ns), method)
}

fn estimate(ns: f64) -> Estimate {
    Estimate {
        ns,
        interval: Some(Interval { low_ns: ns - ns.abs() / 20.0, high_ns: ns + ns.abs() / 20.0 }),
        samples: 9,
    }
}

fn call(id: u64, name: &str, parameters: &str) -> Call {
    Call { id, name: name.into(), parameters: parameters.into() }
}

/// An import of `count` draws with clocks and no times. Draw N has the id N and 100 N clocks.
pub fn counted(name: &str, count: u64) -> Frame {
    let draw = |id: u64| Draw {
        call: call(id, "vkCmdDraw", ""),
        pass_id: Some(0),
        counters: vec![Some(100.0 * id as f64), Some(12.5), (id != 2).then_some(0.0)],
        ..Draw::default()
    };
    Frame {
        source: Source {
            kind: SourceKind::SdpArchive,
            name: name.into(),
            path: Some(format!("/runs/{name}.sdp")),
            frame_number: Some(2),
            ..Source::default()
        },
        passes: vec![Pass::default()],
        counters: ["Clocks", "% Shaders Busy", "% L1 Hit"].map(Counter::named).into(),
        draws: (1..=count).map(draw).collect(),
        ..Frame::default()
    }
}

/// Writes `frame` into the scratch folder, and returns the file's name.
pub fn save(project: &Project, file: &str, frame: &Frame) -> String {
    let file = format!("{file}.drawscope");
    CaptureWriter::create(&project.scratch().join(&file)).unwrap().finish(frame).unwrap();
    file
}

/// Imports `frame`, and returns what that did.
pub fn add(project: &Project, frame: &Frame) -> serde_json::Value {
    project.json(&["import", &save(project, "added", frame)])[0].clone()
}

/// Writes `run.csv`, a source whose draw N has 100 N clocks, and returns that name.
pub fn save_table(project: &Project, count: u64) -> &'static str {
    let mut text = "api_id,draw_index,api_name,kind,pass_id,clocks,pct_odd\n".to_owned();
    text.extend((1..=count).map(|id| format!("{id},{},vkCmdDraw,draw,0,{id}00,1.5\n", id - 1)));
    std::fs::write(project.scratch().join("run.csv"), text).unwrap();
    "run.csv"
}

/// Writes `scene.drawscope`: a recorded frame of 10 ms whose draw 7 has all that a draw can have.
/// `suffix` goes after every name that an app chooses.
pub fn save_scene(project: &Project, suffix: &str) -> &'static str {
    let mut writer = CaptureWriter::create(&project.scratch().join("scene.drawscope")).unwrap();
    let named = |name: &str| format!("{name}{suffix}");
    let mut frame = Frame {
        source: Source {
            name: named("harbour"),
            app: Some(named("game")),
            api: Some(Api::Vulkan),
            frame_number: Some(30),
            device: Device { gpu: Some(named("Test GPU")), ..Device::default() },
            ..Source::default()
        },
        time: timed(10e6, Method::Survey),
        notes: vec![named("previews were dropped")],
        ..Frame::default()
    };
    add_work(&mut frame, &named);
    add_shaders(project, &mut frame, &mut writer, &named);
    add_resources(&mut frame, &mut writer, &named);
    writer.finish(&frame).unwrap();
    "scene.drawscope"
}

fn add_work(frame: &mut Frame, named: &dyn Fn(&str) -> String) {
    let target = Attachment {
        image_id: Some(1),
        format: "R8G8B8A8_UNORM".into(),
        width: 640,
        height: 360,
        load: Some(LoadOp::Clear),
        store: Some(StoreOp::Store),
        ..Attachment::default()
    };
    let copy = Transfer { call: call(20, "vkCmdCopyImage", ""), ..Transfer::default() };
    frame.final_image_id = Some(1);
    frame.passes = vec![
        Pass {
            markers: vec![named("Main")],
            width: Some(640),
            height: Some(360),
            attachments: vec![target],
            time: timed(9e6, Method::Survey),
            ..Pass::default()
        },
        Pass {
            id: 1,
            kind: PassKind::Transfer,
            transfers: vec![copy],
            time: timed(1e6, Method::Survey),
            ..Pass::default()
        },
    ];
    let draw = |id, time| Draw {
        call: call(id, "vkCmdDraw", "vertexCount = 6"),
        pass_id: Some(0),
        time,
        ..Draw::default()
    };
    let work = WorkCounts {
        vertices: Some(6),
        primitives: Some(2),
        fragments: Some(115_200),
        samples_passed: Some(115_200),
        ..WorkCounts::default()
    };
    frame.draws = vec![
        Draw { pipeline_id: Some(3), work, ..draw(3, timed(0.5e6, Method::Estimated)) },
        Draw {
            markers: vec![named("Main"), named("Water")],
            pipeline_id: Some(3),
            state_calls: vec![call(6, "vkCmdBindPipeline", &named("lake"))],
            work,
            ..draw(7, timed(6e6, Method::Ablation))
        },
        draw(9, GpuTime::missing(named("it writes storage"))),
        draw(11, timed(-2e3, Method::Isolated)),
    ];
    let experiment = |kind, ns| Experiment {
        kind,
        pass_id: 0,
        api_ids: vec![7],
        saving: Some(estimate(ns)),
        reason: None,
        changes_other_draws: false,
        replacement: None,
    };
    let difference = ImageDifference {
        pixels: 230_400,
        changed_pixels: 1200,
        max_difference: 0.25,
        root_mean_square: 0.01,
    };
    let file = named("fast.frag");
    let replacement =
        Replacement { shader_id: 5, file, difference: Some(difference), output: None };
    frame.experiments = vec![
        experiment(ExperimentKind::Scissor, 5.9e6),
        experiment(ExperimentKind::FlatShader, 5.6e6),
        Experiment { replacement: Some(replacement), ..experiment(ExperimentKind::Replace, 4e6) },
    ];
}

fn add_shaders(
    project: &Project,
    frame: &mut Frame,
    writer: &mut CaptureWriter,
    named: &dyn Fn(&str) -> String,
) {
    let source = "#version 450
        layout(constant_id = 0) const int WAVES = 1;
        layout(location = 0) out vec4 color;
        void main() { color = vec4(sin(gl_FragCoord.x * WAVES)); }";
    std::fs::write(project.scratch().join("lake.frag"), source).unwrap();
    let mut compile = Command::new("glslangValidator");
    compile.args(["-V", "lake.frag", "-o", "lake.spv"]).current_dir(project.scratch());
    assert!(compile.output().unwrap().status.success());
    let blob =
        writer.add_blob(&std::fs::read(project.scratch().join("lake.spv")).unwrap()).unwrap();
    frame.shaders = vec![Shader {
        id: 5,
        stage: Stage::Fragment,
        name: Some(named("lake.frag")),
        entry_point: Some("main".into()),
        code: vec![Code { language: Language::SpirV, blob }],
        statistics: Some(ShaderStatistics {
            instructions: 2400,
            alu: 2300,
            loops: 1,
            ..Default::default()
        }),
    }];
    let waves =
        Specialization { constant_id: 0, name: Some(named("WAVES")), value: "48".into(), bits: 48 };
    let registers =
        DriverStatistic { name: named("Registers"), description: String::new(), value: 24.0 };
    let text = writer.add_blob(named("mad.f32 r0.x").as_bytes()).unwrap();
    frame.pipelines = vec![Pipeline {
        id: 3,
        name: Some(named("lake")),
        layout_id: None,
        stages: vec![
            PipelineStage { stage: Stage::Vertex, shader_id: None, specialization: Vec::new() },
            PipelineStage {
                stage: Stage::Fragment,
                shader_id: Some(5),
                specialization: vec![waves],
            },
        ],
        executables: vec![Executable {
            name: named("FS"),
            stages: vec![Stage::Fragment],
            statistics: vec![registers],
            texts: vec![DriverText { name: named("IR3"), text }],
        }],
    }];
}

fn add_resources(frame: &mut Frame, writer: &mut CaptureWriter, named: &dyn Fn(&str) -> String) {
    let image = |id, name, format: &str| Image {
        id,
        name: Some(named(name)),
        format: format.into(),
        width: 256,
        height: 128,
        mips: 9,
        ..Image::default()
    };
    frame.images = vec![image(1, "screen", "R8G8B8A8_UNORM"), image(u64::MAX, "foam", "BC7_SRGB")];
    frame.textures = vec![Texture {
        image_id: u64::MAX,
        variable: Some(named("foamMap")),
        ..Texture::default()
    }];
    frame.states = vec![RenderState {
        depth_compare: Some("LESS".into()),
        cull_mode: "BACK".into(),
        front_face: "CLOCKWISE".into(),
        polygon_mode: "FILL".into(),
        color_targets: vec![ColorTarget { write_mask: 0b0111, blend: None }],
        ..RenderState::default()
    }];
    let statistics = MeshStatistics {
        vertex_count: 4,
        face_count: 2,
        bounds: Some([[0.0; 3], [1.0, 0.0, 2.5]]),
        ..MeshStatistics::default()
    };
    frame.meshes = vec![Mesh {
        topology: "TRIANGLE_LIST".into(),
        statistics: Some(statistics),
        ..Mesh::default()
    }];
    let tint = UniformMember {
        name: named("tint"),
        offset: 0,
        scalar: Scalar::Float,
        scalar_bytes: 4,
        rows: 2,
        columns: 1,
        matrix_stride: 0,
        is_row_major: false,
        arrays: Vec::new(),
    };
    frame.uniform_layouts = vec![UniformLayout {
        name: Some(named("Push")),
        binding: None,
        size: 8,
        members: vec![tint],
    }];
    let data = writer.add_blob([0.5_f32, 2.0].map(f32::to_le_bytes).as_flattened()).unwrap();
    let water = &mut frame.draws[1];
    (water.state, water.mesh, water.textures) = (Some(0), Some(0), vec![0, 0]);
    water.uniforms = vec![Uniforms { layout: 0, data }];
}
