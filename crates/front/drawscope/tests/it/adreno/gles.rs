//! OpenGL ES, on the scripted Android device.

use std::env;
use std::net::TcpListener;

use drawscope_capture::{CaptureReader, Frame};
use serde_json::json;

use super::{FOLDER, FRAGMENTS, VERTICES, assert_counted, assert_noted, compile};
use crate::android::{GAME, Phone};

fn record(words: &str) -> (Phone, Frame) {
    let phone = Phone::new();
    let app = phone.path("gles-app");
    // Exported, the stand-in kernel's functions take the place of the C library's.
    compile(&["-rdynamic", "kernel.c", "gles_app.c", "-ldl"], &app);
    phone.install(GAME, &[app.to_str().unwrap()]);
    phone.provide("arm64-v8a", "libdrawscope_layer_gles.so", env!("DRAWSCOPE_EMBEDDED_GLES_LAYER"));
    let before = phone.state();

    let mut command =
        phone.command(&format!("record --frame 3 --measure-for 0.1 -o frame --android {GAME}"));
    if words.contains("disassembler") {
        command.env("PATH", format!("{FOLDER}/tools:{}", env::var("PATH").unwrap()));
    }
    let output = command.env("STAND_IN", words).env("LIBGL_ALWAYS_SOFTWARE", "1").output().unwrap();
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stderr),
        phone.read("logcat")
    );
    assert_eq!(phone.state(), before);
    let frame =
        CaptureReader::open(&phone.project.scratch().join("frame")).unwrap().frame().unwrap();
    (phone, frame)
}

#[test]
fn monitors_count_each_draw_and_a_program_binary_is_disassembled() {
    let (phone, frame) = record("monitors kernel disassembler");
    let full = ("fragment_alu_instr_full", Some(4.0 * 51.0));
    assert_eq!(assert_counted(&frame, &[VERTICES, FRAGMENTS, full, ("clocks", Some(1.0))]), 3);
    assert_noted(&frame, "GL_AMD_performance_monitor");
    let sql = "SELECT executable, name, value FROM driver_statistics \
        WHERE name IN ('Instruction Count', 'Registers used', 'STP Count') ORDER BY name";
    let expected = [
        ("FS", "Instruction Count", 3.0),
        ("FS", "Registers used", 12.0),
        ("FS", "STP Count", 1.0),
    ];
    assert_eq!(phone.project.rows(sql), json!(expected));
}

#[test]
fn a_program_without_source_is_offered_for_decompiling() {
    let (phone, frame) = record("binary disassembler");
    let [shader] = &frame.shaders[..] else { panic!("{:?}", frame.shaders) };
    let languages: Vec<_> = shader.code.iter().map(|it| it.language.as_str()).collect();
    assert_eq!((shader.stage.as_str(), languages), ("fragment", vec!["disasm"]));

    // The limit shows what would be sent to a model, and needs none to answer.
    let model = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut assist = phone.project.command(&["assist", "--only", "decompile"]);
    assist.env("DRAWSCOPE_LLM_ENDPOINT", format!("http://{}", model.local_addr().unwrap()));
    assist.envs([("DRAWSCOPE_LLM_MODEL", "any"), ("DRAWSCOPE_GLES_DECOMPILE_MAX_LINES", "1")]);
    let errors = String::from_utf8(assist.output().unwrap().stderr).unwrap();
    assert!(errors.contains(&format!("shader {}: its 3 lines", shader.id)), "{errors}");
}

#[test]
fn without_monitors_the_kernel_counts_and_a_cut_binary_gives_no_code() {
    let (_, frame) = record("kernel revised short disassembler");
    assert_eq!(assert_counted(&frame, &[VERTICES, FRAGMENTS, ("clocks", Some(8.0))]), 3);
    assert_noted(&frame, "a layout that is not known");
    assert!(frame.pipelines[0].executables.is_empty());
}

#[test]
fn monitors_that_count_nothing_are_explained_by_the_gate() {
    let (_, frame) = record("monitors kernel gate");
    assert_noted(&frame, "--open-counter-gate");
    assert!(frame.counters.is_empty());
}
