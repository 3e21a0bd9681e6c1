//! The messages between host and layer.

use drawscope_capture::Stage;
use drawscope_protocol::*;

use crate::harness::fuzz;
use crate::mutate::{self, pick};

fn encoded(message: &impl serde::Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    send(&mut bytes, message).unwrap();
    bytes
}

#[test]
fn messages() {
    let frame = crate::recording().frame().unwrap();
    let (draw, mesh) = (frame.draws[0].clone(), frame.meshes.first().cloned());
    let draws =
        vec![UnitDraw { draw, mesh, sets: vec![BoundSet::default()], ..Default::default() }];
    let unit = Unit { pass: frame.passes[1].clone(), draws, ..Unit::default() };
    let variant = Variant { skipped: vec![0..2, 5..9], swaps: vec![(1, 2)] };
    let shaders = vec![(Stage::Fragment, "main".to_owned(), vec![3; 40].into())];
    let change = Change { shaders, ..Change::default() };
    let seeds = [
        encoded(&Event::Unit(Box::new(unit))),
        encoded(&Event::Objects(Objects::default())),
        encoded(&Event::Reply(Ok(Reply::Stamps(vec![vec![1.5, 2.5]; 3])))),
        encoded(&Event::Reply(Ok(Reply::Data(vec![Ok(Data::default()), Err("no".into())])))),
        encoded(&Command::Run { mode: Mode::Capture, boundary: None, hold_before: Some(7) }),
        encoded(&Command::Ask(Request::Time { variants: vec![variant], order: vec![0, 0] })),
        encoded(&Command::Ask(Request::Build { pipeline_id: 9, change })),
    ];
    fuzz("messages", 1000, |rng| {
        let mut bytes = pick(rng, &seeds).clone();
        mutate::times(rng).for_each(|_| mutate::bytes(rng, &mut bytes));
        if let Some(length) = bytes.len().checked_sub(4).filter(|_| rng.u8(..8) > 0) {
            bytes[..4].copy_from_slice(&(length as u32).to_le_bytes());
        }
        receive::<Event>(&mut &bytes[..]).is_ok() || receive::<Command>(&mut &bytes[..]).is_ok()
    });
}
