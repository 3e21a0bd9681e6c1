use drawscope_capture::{Api, DrawKind, Frame, Method};

use crate::scratch::{Scratch, assert_note, counters};

pub const SNAPSHOT: &str = r#" ID, Name, Parameters, Context, Thread, Clocks, Fragments Shaded, % Shaders Busy, Odd / Pixel
,Camera,,,0x51,9500,41000,110.65,30.00
,Opaque,,,0x51,9000,41000,100.65,30.00
,glUseProgram,"( program = 12 )",1,0x51,,,,
1,glDrawElements,"( mode = GL_TRIANGLES, count = 900 )",1,0x51,8200,41000,74.25,30.00
2,glDrawArrays,"( mode = GL_TRIANGLES, first = 0, count = 3 )",1,0x51,800,0,26.40,∞
,Nothing,,,0x51,,,,
3,glDispatchCompute,"( num_groups_x = 8, num_groups_y = 4, num_groups_z = 1 )",1,0x51,500,0,10.00,
4,glClear,"( mask = 16384 )",1,0x51,70,,,
"#;
pub const REALTIME: &str = "Process,Category,Metric,Timestamp,TimestampRaw,Value
com.example.game,EGL,FPS[1],400000,1767607200400000,58.125
Global,GPU General,Clocks / Second,205000,1767607200205000,18
com.example.game,EGL,FPS[1],200000,1767607200200000,59.8
com.example.game,EGL,FPS[2],200000,1767607200200000,30
Global,GPU General,Clocks/second,305000,1767607200305000,19
Global,GPU General,Clocks / Second,405000,1767607200405000,
";
pub const TRACE: &str = r#"Process,Group,Process ID,Context ID,Thread ID,Track,Block Name,TimestampStart,TimestampEnd,Value, Extra Data
Process,GPU Stages,812,0x3,0x9,Render,Render,100,900,,
Process,GPU Stages,812,0x3,0x9,Flush Markers,Flush,1000,1000,,"Flush Reason: Swap Description: x"
Process,GPU Stages,812,0x3,0x9,Render,Render,1000,2000,,
Process,GPU Stages,812,0x3,0x9,Flush Markers,Flush,3000,3000,,"Flush Reason: Swap"
Process,GPU Stages,812,0x3,0x9,Surfaces,"Surface [1280, 720]",4000,6000,,"MSAA: 4 Render Mode: HwVizBinning BucketID: 1"
Process,GPU Stages,812,0x3,0x9,Binning,Binning,4000,4500,,
Process,GPU Stages,812,0x3,0x9,Render,Render,4400,6000,,
Process,GPU Stages,812,0x3,0x9,Surfaces,Surface,5900,6400,,"Surface Width: 64 px Surface Height: 32 px"
Process,GPU Stages,812,0x3,0x9,Blit,Blit,6500,6600,,
Process,GPU Stages,812,0x3,0x9,Flush Markers,Flush,7000,7000,,"Flush Reason: Swap"
Process,GPU Stages,812,0x3,0x9,Render,Render,7000,16000,,
Process,GPU Stages,812,0x3,0x9,Flush Markers,Flush,17000,17000,,"Flush Reason: Swap"
Process,Metrics,812,0x3,,% Shaders Busy,,4000,,72.5,
System,Trace Kernel - Sched CPU,,,,Sched CPU 0,game,4000,5000,,
"#;

fn import(text: impl AsRef<[u8]>) -> Frame {
    let scratch = Scratch::new();
    scratch.write("export.txt", text);
    let mut frame = scratch.frame("export.txt");
    frame.source.path = None;
    frame
}

fn markers(frame: &Frame) -> Vec<String> {
    frame.draws.iter().map(|draw| draw.markers.join("/")).collect()
}

#[test]
fn a_snapshot_counts_only_commands_and_nests_its_markers() {
    let frame = import(SNAPSHOT);
    assert_eq!(counters(&frame, "clocks"), [8200.0, 800.0, 500.0, 70.0].map(Some));
    assert_eq!(counters(&frame, "odd_per_pixel"), [Some(30.0), None, None, None]);
    assert_eq!(markers(&frame), ["Camera/Opaque", "Camera/Opaque", "Camera", ""]);
    let passes: Vec<_> = frame.passes.iter().map(|pass| pass.markers.join("/")).collect();
    assert_eq!(passes, ["Camera/Opaque", "Camera", ""]);
    let [first, second, dispatch, clear] = &frame.draws[..] else { panic!() };
    assert_eq!((first.arguments.index_count, second.arguments.vertex_count), (Some(900), Some(3)));
    assert_eq!(
        (dispatch.kind, dispatch.arguments.group_count),
        (DrawKind::Dispatch, Some([8, 4, 1]))
    );
    assert_eq!((second.pipeline_id, clear.pipeline_id), (Some(12), None));
    assert_eq!((&*first.state_calls[0].name, second.state_calls.len()), ("glUseProgram", 0));
    assert_eq!((frame.source.api, first.time.ns()), (Some(Api::Gles), None));
    assert!(!frame.notes.iter().any(|note| note.contains("guess")));
}

#[test]
fn sibling_markers_of_one_name_are_two_passes() {
    let frame = import("ID,Name,Clocks\n,Blur,5\n1,glDrawArrays,5\n,Blur,6\n2,glDrawArrays,6\n");
    assert_eq!((markers(&frame), frame.passes.len()), (vec!["Blur".to_owned(); 2], 2));
}

#[test]
fn markers_without_usable_totals_fall_back_to_the_nearest_above() {
    let blank =
        import("ID,Name,Clocks\n,A,\n1,glDrawArrays,5\n2,glDrawArrays,5\n,B,\n3,glDrawArrays,6\n");
    assert_eq!(markers(&blank), ["A", "A", "B"]);
    let wrong = import("ID,Name,Clocks\n,A,7\n1,glDrawArrays,5\n,B,6\n2,glDrawArrays,6\n");
    assert_eq!(markers(&wrong), ["A", "B"]);
    assert_note(&wrong, "The total of 1 marker is not the sum");
}

#[test]
fn dotted_ids_stay_whole_and_their_prefixes_are_totals() {
    let frame = import(
        "#,Name,Clocks\n1,vkQueueSubmit,60\n1.1,Buffer,30\n1.1.1,vkCmdDraw,10\n1.1.10,vkCmdDraw,20\n\
         1.2,Buffer,30\n1.2.1,vkCmdDraw,30\n",
    );
    let ids: Vec<_> =
        frame.draws.iter().map(|it| (it.api_id(), it.dc_id.as_deref().unwrap())).collect();
    assert_eq!(ids, [(1, "1.1.1"), (2, "1.1.10"), (3, "1.2.1")]);
    assert_eq!(
        (counters(&frame, "clocks"), frame.passes.len()),
        ([10.0, 20.0, 30.0].map(Some).to_vec(), 2)
    );
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_result() {
    let clean = "ID,Name,Parameters,Clocks,% Shaders Busy\n1,glDrawArrays,\"( a = 1, b = 2 )\",8200,74.25\n";
    let utf16 = format!("\u{feff}{}", clean.replace(',', "\t").replace("1\t b", "1, b"));
    let saved: [Vec<u8>; 9] = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("Frame 12, night\n\n{}\n,,,,\n   \n", clean.replace('\n', "\n\n")).into(),
        format!("{clean}Total,,,8200,74.25").into(),
        "sep=;\nID;Name;Parameters;Clocks;% Shaders Busy\n1;glDrawArrays;( a = 1, b = 2 );8.200;74,25".into(),
        "id , NAME,parameters , CLOCKS,%shaders busy,\n1.0, glDrawArrays, \"( a = 1, b = 2 )\", \"8,200\", 74.25,".into(),
        "% Shaders Busy,Clocks,Parameters,Name,ID\n7.425E+01,8200.0,\"( a = 1, b = 2 )\",glDrawArrays,1".into(),
        [b"Caf\xe9\n", clean.as_bytes()].concat(),
    ];
    for text in saved {
        assert_eq!(import(&text), import(clean), "{}", String::from_utf8_lossy(&text));
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    for (text, cause) in [
        (
            "ID,Name,Clocks\r\n1,glDraw,5\r\n\r\n1,glDraw,6",
            "row 4, column ID: 1 is also the ID in row 2",
        ),
        ("ID,Name,Clocks\n1,glDraw,fast", "row 2, column Clocks: \"fast\" is not a number"),
        ("ID;Name;Clocks\n1;glDraw;8.200", "could be a fraction or thousands"),
        ("ID,Name,% Shaders Busy\n1,glDraw,74,25", "row 2: it has 4 cells for 3 columns"),
        ("ID,Name,Clocks\n1,glDraw,5\n2,\"glDr", "row 3: a quote is never closed"),
        ("ID,Name,Clocks,CLOCKS\n1,glDraw,5,6", "two columns are named \"CLOCKS\""),
        ("ID,Name,Clocks\n,glDrawArrays,5", "has counters, but no ID"),
        ("ID,Name,Clocks\n", "has no rows"),
        ("ID,Name\n1,Alice", "has no counter"),
        ("FPS,Clocks / Second\n60,5", "this file begins \"FPS,Clocks / Second\""),
        ("Group,Track,TimestampStart,TimestampEnd\nGPU Stages,Render,5,4", "ends before it starts"),
    ] {
        let scratch = Scratch::new();
        scratch.write("bad.csv", text);
        scratch.refuses("bad.csv", &["bad.csv", cause]);
    }
}

#[test]
fn a_realtime_export_gives_one_sorted_series_for_each_counter() {
    let frame = import(REALTIME);
    let series: Vec<_> =
        frame.series.iter().map(|it| (it.name.as_str(), it.samples.clone())).collect();
    let expected = [
        ("FPS[1]", vec![(200_000_000, 59.8), (400_000_000, 58.125)]),
        ("FPS[2]", vec![(200_000_000, 30.0)]),
        ("Clocks / Second", vec![(205_000_000, 18.0), (305_000_000, 19.0)]),
    ];
    assert_eq!(series, expected);
    assert_eq!(frame.source.app.as_deref(), Some("com.example.game"));
    assert_eq!(frame.source.captured_at.as_deref(), Some("2026-01-05T10:00:00.2Z"));
}

#[test]
fn a_trace_gives_its_median_frame_and_counts_overlapping_lanes_once() {
    let frame = import(TRACE);
    assert_eq!((frame.time.ns(), frame.time.method), (Some(2.5e6), Some(Method::Imported)));
    let passes: Vec<_> =
        frame.passes.iter().map(|it| (it.width, it.height, it.time.ns().unwrap())).collect();
    assert_eq!(
        passes,
        [(Some(1280), Some(720), 2e6), (Some(64), Some(32), 4e5), (None, None, 1e5)]
    );
    assert_eq!(
        frame.passes[0].notes,
        ["Render Mode: HwVizBinning", "MSAA: 4", "Binning: 25% of the pass"]
    );
    assert_eq!(frame.series[0].samples, [(1_000_000, 1.0), (4_000_000, 2.5), (7_000_000, 9.0)]);
    assert_eq!(
        (&*frame.series[1].name, &frame.series[1].samples[..]),
        ("% Shaders Busy", &[(4_000_000, 72.5)][..])
    );
    assert_note(&frame, "It has 3 whole frames");
}
