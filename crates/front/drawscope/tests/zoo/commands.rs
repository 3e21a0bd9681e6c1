//! Each kind of draw, dispatch and transfer.

use crate::harness::*;

#[test]
fn direct_draws() {
    check("direct_draws", |capture| {
        let [instanced, indexed, empty] = capture.draws();
        assert_eq!(direct(instanced), [6, 3, 0, 1].map(Some));
        assert_eq!(direct(empty), [0, 1, 0, 0].map(Some));
        let Arguments { index_count, first_index, vertex_offset, .. } = indexed.arguments;
        assert_eq!((index_count, first_index, vertex_offset), (Some(6), Some(2), Some(30)));
        capture.assert_work(0, &[&[1, 2, 3], &[5], &[]]);
        capture.assert_output(0, 0, &[1, 2, 3, 5].repeat(3));
    });
}

/// The one case in which it is certain which draw gets a picture of its coverage.
#[test]
fn costly_draw() {
    check("costly_draw", |capture| {
        capture.assert_scene(&[&[2, 3, 4]]);
        let [_, costly, _] = capture.draws();
        capture.assert_counts("the coverage", costly.coverage.as_ref().unwrap(), &layers(&[3]));
        assert_eq!(capture.shader(costly, Stage::Fragment).statistics.as_ref().unwrap().loops, 1);
    });
}

#[test]
fn indirect_draws() {
    check("indirect_draws", |capture| {
        capture.assert_passes(&[Transfer, Render]);
        let [one, two, indexed] = capture.draws();
        assert_eq!(
            [&one.call.name, &indexed.call.name],
            ["vkCmdDrawIndirect", "vkCmdDrawIndexedIndirect"]
        );
        assert_eq!((direct(one), one.arguments.draw_count), ([6, 1, 0, 0].map(Some), Some(1)));
        assert_totals(two, 2, 18);
        assert_eq!(
            (indexed.arguments.index_count, indexed.arguments.vertex_offset),
            (Some(6), Some(30))
        );
        capture.assert_work(1, &[&[0], &[1, 2, 3], &[5]]);
    });
}

#[test]
fn indirect_count() {
    check("indirect_count", |capture| {
        assert_totals(capture.draws::<1>()[0], 2, 12);
        capture.assert_work(0, &[&[0, 1]]);
    });
}

#[test]
fn multi_draw() {
    check("multi_draw", |capture| {
        assert_totals(capture.draws::<1>()[0], 2, 12);
        capture.assert_work(0, &[&[0, 2]]);
    });
}

#[track_caller]
fn assert_totals(draw: &Draw, commands: u32, vertices: u32) {
    let Arguments { draw_count, vertex_count, instance_count, .. } = draw.arguments;
    assert_eq!([draw_count, vertex_count, instance_count], [commands, vertices, 1].map(Some));
}

#[test]
fn dispatches() {
    check("dispatches", |capture| {
        capture.assert_passes(&[Compute, Render]);
        let [plain, indirect, ..] = capture.draws::<5>();
        for (dispatch, groups) in [(plain, [4, 3, 2]), (indirect, [5, 1, 2])] {
            assert_eq!(
                (dispatch.kind, dispatch.arguments.group_count),
                (DrawKind::Dispatch, Some(groups))
            );
            assert_eq!(
                dispatch.work.compute_invocations,
                Some(8 * u64::from(groups.iter().product::<u32>()))
            );
        }
        capture.assert_stages(plain, &[Stage::Compute]);
        let statistics = capture.shader(plain, Stage::Compute).statistics.as_ref().unwrap();
        assert_eq!((statistics.workgroup_size, statistics.writes_storage), (Some([8, 1, 1]), true));
        capture.assert_tile_pass(1, &[0, 1, 2]);
    });
}

#[test]
fn transfers() {
    check("transfers", |capture| {
        capture.assert_passes(&[Render, Transfer, Render]);
        let transfers = &capture.frame.passes[1].transfers;
        let name = |id: Option<u64>| id.map_or("", |id| capture.image_name(id));
        let found = transfers.iter().map(|one| {
            [&*one.call.name, name(one.source_image_id), name(one.destination_image_id)]
        });
        assert_eq!(
            found.collect::<Vec<_>>(),
            [
                ["vkCmdClearColorImage", "", "half"],
                ["vkCmdCopyBuffer", "", ""],
                ["vkCmdFillBuffer", "", ""],
                ["vkCmdCopyImage", "canvas", "copy"],
                ["vkCmdBlitImage", "canvas", "half"],
            ]
        );
        assert!(transfers.iter().all(|one| one.time.ns().is_some()), "{transfers:?}");
        capture.assert_tile_pass(0, &[0]);
        capture.assert_tile_pass(2, &[1, 2]);
    });
}

#[test]
fn dynamic_state() {
    check("dynamic_state", |capture| {
        let states = capture.draws::<4>().map(|draw| capture.state(draw));
        assert_eq!(
            states.map(|state| state.scissor),
            [64, 64, 4, 4].map(|rows| Some([0, 0, 64, rows]))
        );
        assert_eq!(
            states.map(|state| &*state.cull_mode),
            ["NONE", "NONE", "NONE", "FRONT_AND_BACK"]
        );
        assert_eq!(states.map(|state| &*state.front_face), ["CLOCKWISE"; 4]);
        let calls: Vec<_> =
            capture.frame.draws[3].state_calls.iter().map(|call| &call.name).collect();
        assert_eq!(calls, ["vkCmdSetCullMode"]);
        capture.assert_tile_pass(0, &[0]);
        let top_rows = each_pixel(|x, y| u32::from(covers(1, x, y) && y < 4));
        capture.assert_fragments(1, &[layers(&[1]), top_rows, layers(&[])]);
    });
}
