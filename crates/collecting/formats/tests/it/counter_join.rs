//! Which draw gets which counters.

use drawscope_capture::Frame;

use crate::archive::Archive;
use crate::scratch::{assert_note, counters};

/// A replay handle, a submit count, and for each `DrawID` its clocks and its shaded vertices.
type Group<'a> = (u32, u32, &'a [(u32, u32, Option<u32>)]);

/// `buffers` has the vertex count of each draw of each command buffer, which count from 2.
fn archive(buffers: &[&[u32]], groups: &[Group]) -> Archive {
    let (mut calls, mut metrics, mut id) = (String::new(), String::new(), 0);
    for (buffer, draws) in (2..).zip(buffers) {
        for (index, vertices) in (1..).zip(*draws) {
            id += 7;
            calls +=
                &format!("{id},2,vkCmdDraw,3,{buffer},{index},{vertices},0,1,0,0,0,0,0,0,0,0\n");
        }
    }
    for (handle, submit, rows) in groups {
        for (id, clocks, shaded) in rows.iter().rev() {
            metrics += &format!("2,{id},{submit},{handle},7,Clocks,{clocks}\n");
            metrics.extend(
                shaded.map(|it| format!("2,{id},{submit},{handle},9,Vertices Shaded,{it}\n")),
            );
        }
    }
    Archive::minimal().csv(2, "DrawCallParameters", &calls).csv(2, "DrawCallMetrics", &metrics)
}

/// 0 stands for no counters.
#[track_caller]
fn join(buffers: &[&[u32]], groups: &[Group], clocks: &[u32]) -> Frame {
    let frame = archive(buffers, groups).frame();
    let expected: Vec<_> = clocks.iter().map(|it| (*it > 0).then_some(f64::from(*it))).collect();
    assert_eq!(counters(&frame, "clocks"), expected, "{:#?}", frame.notes);
    frame
}

#[test]
fn one_command_buffer_is_joined_on_the_index_whatever_its_number() {
    let frame = join(&[&[3, 3, 3]], &[(900, 1, &[(1, 10, None), (3, 30, None)])], &[10, 0, 30]);
    assert_eq!(frame.draws[2].dc_id.as_deref(), Some("3.2.3"));
    assert_note(&frame, "Counters are missing for 1 of 3 draws");
}

#[test]
fn command_buffers_are_told_apart_by_their_draw_counts() {
    let groups: [Group; 2] = [(5, 1, &[(1, 21, None)]), (9, 1, &[(1, 11, None), (2, 12, None)])];
    let frame = join(&[&[3, 3], &[3]], &groups, &[11, 12, 21]);
    assert!(!frame.notes.iter().any(|note| note.contains("Unmatched")));
}

#[test]
fn equal_counts_are_told_apart_by_vertices() {
    let (first, second) =
        ([(1, 21, Some(60)), (2, 22, Some(1800))], [(1, 11, Some(600)), (2, 12, Some(12))]);
    join(&[&[300, 6], &[30, 900]], &[(5, 1, &first), (9, 1, &second)], &[11, 12, 21, 22]);
}

#[test]
fn a_tie_is_reported_and_given_to_no_one() {
    let groups: [Group; 3] = [
        (5, 1, &[(1, 1, Some(3))]),
        (6, 1, &[(1, 2, Some(3))]),
        (7, 1, &[(1, 31, None), (2, 32, None)]),
    ];
    let frame = join(&[&[3], &[3], &[3, 3]], &groups, &[0, 0, 31, 32]);
    assert_note(
        &frame,
        "ReplayHandleID 5, SubmitCount 1 cannot be tied to just one command buffer",
    );
    assert_eq!(frame.draws[0].notes.iter().filter(|it| it.contains("no counters")).count(), 1);
}

#[test]
fn hundreds_of_alike_buffers_do_not_keep_a_distinct_one_from_its_counters() {
    let mut buffers: Vec<&[u32]> = vec![&[3]; 400];
    let mut groups: Vec<Group> =
        (1..=400).map(|handle| (handle, 1, &[(1, 1, Some(3))][..])).collect();
    buffers.push(&[3, 3]);
    groups.push((999, 1, &[(1, 11, None), (2, 12, None)]));
    let frame = join(&buffers, &groups, &[&[0; 400][..], &[11, 12]].concat());
    assert_note(&frame, "cannot be tied to just one");
    assert_note(&frame, "390 more notes");
}

#[test]
fn two_handles_never_share_one_command_buffer() {
    join(&[&[3]], &[(5, 1, &[(1, 1, None)]), (6, 1, &[(1, 2, None)])], &[0]);
}

#[test]
fn counters_that_fit_no_buffer_are_not_forced_on_one() {
    let groups: [Group; 2] = [(5, 1, &[(1, 11, None)]), (6, 1, &[(1, 1, None), (2, 2, None)])];
    let frame = join(&[&[3], &[3, 3, 3]], &groups, &[11, 0, 0, 0]);
    assert_note(&frame, "2 draws under ReplayHandleID 6, SubmitCount 1 fit no command buffer");
}

#[test]
fn partial_coverage_is_joined_where_vertices_confirm_it() {
    let groups: [Group; 2] =
        [(5, 1, &[(1, 11, Some(3))]), (6, 1, &[(1, 21, Some(90)), (2, 22, Some(4000))])];
    join(&[&[3], &[90, 4000, 6]], &groups, &[11, 21, 22, 0]);
}

#[test]
fn an_index_shifted_by_clears_is_spotted() {
    let with_rows = [
        (1, 99, Some(0)),
        (2, 10, Some(600)),
        (3, 98, Some(0)),
        (4, 20, Some(6)),
        (5, 30, Some(9000)),
    ];
    let frame = join(&[&[600, 6, 9000]], &[(5, 1, &with_rows)], &[10, 20, 30]);
    assert_note(&frame, "seem to count clears too");
    assert_note(&frame, "the counters of 2 DrawIDs");
    let with_gaps = [(2, 10, Some(600)), (4, 20, Some(6)), (5, 30, Some(9000))];
    join(&[&[600, 6, 9000]], &[(5, 1, &with_gaps)], &[10, 20, 30]);
}

#[test]
fn a_shift_that_cannot_be_undone_leaves_the_counters_unmatched() {
    let rows = [(1, 10, Some(6000)), (2, 99, Some(3)), (3, 20, Some(900)), (4, 30, Some(6))];
    assert_note(&join(&[&[6000, 900, 6]], &[(5, 1, &rows)], &[0, 0, 0]), "fit no command buffer");
}

#[test]
fn a_stray_id_shifts_nothing() {
    let rows = [(1, 10, Some(600)), (2, 20, Some(6)), (99, 5, Some(3))];
    assert_note(&join(&[&[600, 6]], &[(5, 1, &rows)], &[10, 20]), "from 99 on, have no draw");
}

#[test]
fn vertices_that_contradict_the_join_are_reported() {
    let frame = join(&[&[6000, 6]], &[(5, 1, &[(1, 10, Some(6)), (2, 20, Some(6000))])], &[10, 20]);
    assert_note(&frame, "may belong to other draws");
}

#[test]
fn a_second_submission_adds_counts_and_weights_percentages_by_clocks() {
    let rows = "2,1,1,900,7,Clocks,100\n2,1,1,900,8,% Shaders Busy,80\n2,1,1,900,9,Mystery,4\n\
                2,1,2,900,7,Clocks,300\n2,1,2,900,8,% Shaders Busy,40\n2,1,2,900,9,Mystery,4";
    let frame = Archive::minimal().csv(2, "DrawCallMetrics", rows).frame();
    assert_eq!(counters(&frame, "clocks"), [Some(400.0)]);
    assert_eq!(counters(&frame, "shaders_busy_pct"), [Some(50.0)]);
    assert_eq!(counters(&frame, "mystery"), [None]);
}

#[test]
fn values_in_any_culture_are_read_and_non_finite_ones_are_missing() {
    let values = ["61,5", "1.5E-05", "1,5E-05", "1,234", "1.234", "NaN", "∞", "-Infinity"];
    let rows = values
        .iter()
        .enumerate()
        .map(|(id, value)| format!("2,1,1,900,{id},Metric_{id},{value}\n"));
    let frame = Archive::minimal().csv(2, "DrawCallMetrics", &rows.collect::<String>()).frame();
    assert_eq!(frame.draws[0].counters, [61.5, 1.5e-5, 1.5e-5, 1.234, 1.234].map(Some));
    assert_eq!((&*frame.counters[0].key, &*frame.counters[0].name), ("metric_0", "Metric_0"));
}

#[test]
fn two_values_for_one_counter_are_neither_added_nor_chosen_from() {
    let rows = "2,1,1,900,7,Clocks,1\n2,1,1,900,7,Clocks,2\n2,1,1,900,8,Preemptions,3\n2,1,1,900,8,Preemptions,3";
    let frame = Archive::minimal().csv(2, "DrawCallMetrics", rows).frame();
    assert_eq!(
        (counters(&frame, "clocks"), counters(&frame, "preemptions")),
        (vec![None], vec![Some(3.0)])
    );
    assert_note(&frame, "two values for one DrawID, from row 3 on");
}
