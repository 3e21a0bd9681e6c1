//! Asks the layer itself, since which draws a recording times this way depends on the time left.

use std::ffi::OsStr;
use std::time::Duration;

use drawscope_capture::PassKind;
use drawscope_protocol::{Command, Event, Mode, Reply, Request};
use drawscope_target::{Gles, LAYER_NAME, Launch, Layer, Message, Target};

use super::{LAYER, STAND_IN, work};

#[test]
fn the_elapsed_timer_gives_each_draws_time_where_timestamps_cannot() {
    let folder = tempfile::tempdir().unwrap();
    let library = std::fs::read(env!("DRAWSCOPE_EMBEDDED_VULKAN_LAYER")).unwrap();
    drawscope_target::write_layer(&library, folder.path(), LAYER_NAME).unwrap();
    let folders = std::env::join_paths([folder.path(), &STAND_IN]).unwrap();
    let layers = format!("{LAYER_NAME}:{LAYER}");
    let variables = [
        ("STAND_IN", OsStr::new("elapsed")),
        ("VK_LAYER_PATH", &folders),
        ("VK_INSTANCE_LAYERS", layers.as_ref()),
    ];
    let app = [env!("CARGO_BIN_EXE_drawscope"), "demo-app", "--size", "64x64", "--load", "0.05"];
    let (command, layer) = (app.map(Into::into).into(), Layer::Folder(folder.path().into()));
    let launch = Launch { command, layer, gles: Gles::Off, shares_stdin: false, owner: None };
    let mut target = Target::launch_with(&launch, &variables).unwrap();

    let mut expected = Vec::new();
    loop {
        let (id, message) = target.next(Duration::from_secs(200)).unwrap();
        let Message::Event(event) = message else { continue };
        let command = match event {
            Event::Hello(hello) if hello.device.is_some() => {
                assert!(hello.capabilities.elapsed_timer);
                Command::Run { mode: Mode::Capture, boundary: None, hold_before: None }
            }
            Event::Unit(unit) if unit.pass.kind == PassKind::Render && unit.draws.len() > 1 => {
                expected = unit.draws.iter().map(|it| 1000.0 * work(&it.draw)).collect();
                Command::Ask(Request::Protect(Default::default()))
            }
            Event::Unit(unit) if unit.cannot_pause.is_none() => Command::Resume,
            Event::Ran => Command::Resume,
            Event::Reply(Ok(Reply::Done)) => Command::Ask(Request::Stamp { repeats: 2 }),
            Event::Reply(reply) => return assert_eq!(reply, Ok(Reply::Stamps(vec![expected; 2]))),
            _ => continue,
        };
        target.send(id, &command);
    }
}
