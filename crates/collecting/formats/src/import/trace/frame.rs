//! A frame made of a trace's GPU slices.

use drawscope_capture::{
    Arguments, Call, CaptureWriter, Draw, DrawKind, Estimate, Frame, GpuTime, Method, Pass,
    PassKind,
};
use drawscope_perfetto::{Event, Work};

use super::outline::Part;
use super::programs::{Known, Programs};
use crate::error::{Result, counted};

pub fn build(
    mut events: Vec<Event>,
    part: &Part,
    programs: &Programs,
    writer: &mut CaptureWriter,
) -> Result<Frame> {
    events.sort_by_key(Event::order);
    let (mut frame, mut known) = (Frame::default(), Known::default());
    let (mut queues, mut submits) = (Vec::new(), std::collections::HashMap::new());
    let is_ours = events.iter().any(|event| event.get("submitId").is_some());
    let method = if is_ours { Method::Timestamp } else { Method::Imported };
    let time = |ns: f64| GpuTime::measured(Estimate { ns, interval: None, samples: 1 }, method);
    let mut timed_count = 0;
    for (event, (work, ns)) in events.iter().filter_map(|event| Some((event, Work::of(event)?))) {
        timed_count += 1;
        if !queues.contains(&event.track) {
            queues.push(event.track);
        }
        let next_submit = submits.len() as u32;
        let mut pass = Pass {
            id: frame.passes.len() as u32,
            kind: if work == Work::RenderPass { PassKind::Render } else { PassKind::Compute },
            markers: event
                .text("label")
                .iter()
                .flat_map(|it| it.split('/'))
                .map(str::to_owned)
                .collect(),
            queue: queues.iter().take_while(|track| **track != event.track).count() as u32,
            submit: *submits.entry(event.number("submitId")).or_insert(next_submit),
            ..Pass::default()
        };
        if work == Work::RenderPass {
            [pass.width, pass.height] =
                ["width", "height"].map(|key| event.number(key).map(|it| it as u32));
            let draws = counted(event.number("drawCount").unwrap_or(0) as usize, "draw");
            pass.notes.push(format!("It has {draws}, which a trace does not time one by one."));
            frame.passes.push(Pass { time: time(ns as f64), ..pass });
            continue;
        }
        let pipeline_id = (work == Work::Dispatch)
            .then(|| programs.pipeline_of(event, (&mut frame, &mut known), writer));
        let markers = pass.markers.clone();
        let continues = |last: &Pass| {
            (last.kind, last.queue, last.submit) == (pass.kind, pass.queue, pass.submit)
        };
        match frame.passes.last_mut().filter(|last| continues(last)) {
            Some(last) => {
                let shared = last.markers.iter().zip(&markers).take_while(|(a, b)| a == b).count();
                last.markers.truncate(shared);
                last.time = time(last.time.ns().unwrap_or(0.0) + ns as f64);
            }
            None => frame.passes.push(Pass { time: time(ns as f64), ..pass }),
        }
        frame.draws.push(Draw {
            pass_id: Some(frame.passes.len() as u32 - 1),
            pipeline_id: pipeline_id.transpose()?,
            markers,
            time: time(ns as f64),
            ..draw(event, work, frame.draws.len() as u64 + 1)
        });
    }
    frame.time = time(frame.passes.iter().filter_map(|pass| pass.time.ns()).sum());
    frame.partial = match (events.iter().find_map(Work::untimed), part) {
        (Some((_, reason)), _) => Some(format!("some work has no time, since {reason}")),
        (None, Part::Frame { frame, .. }) if frame.work_count != timed_count => Some(format!(
            "the trace has {timed_count} of its {} dispatches and passes",
            frame.work_count
        )),
        _ => None,
    };
    let timed = if is_ours { "dispatches and whole render passes" } else { "dispatches" };
    frame.notes.push(format!("A trace times {timed}, each once, as they go by. Its total leaves out all other work, such as copies."));
    if let Part::Frame { frame: it, .. } = part
        && it.draw_count > 0
    {
        frame.notes.push(format!(
            "To see what each draw costs, run `drawscope record --frame {}`.",
            it.number
        ));
    }
    Ok(frame)
}

fn draw(event: &Event, work: Work, id: u64) -> Draw {
    let is_dispatch = work == Work::Dispatch;
    let keys = if is_dispatch {
        ["groupCountX", "groupCountY", "groupCountZ"]
    } else {
        ["width", "height", "depth"]
    };
    let group_count = match keys.map(|key| event.number(key)) {
        [Some(x), Some(y), Some(z)] => Some([x, y, z].map(|it| it as u32)),
        _ => None,
    };
    let name = match (is_dispatch, group_count) {
        (true, Some(_)) => "vkCmdDispatch",
        (true, None) => "vkCmdDispatchIndirect",
        (false, Some(_)) => "vkCmdTraceRaysKHR",
        (false, None) => "vkCmdTraceRaysIndirectKHR",
    };
    let shown = keys
        .into_iter()
        .chain(["dispatchId"])
        .filter_map(|key| Some(format!("{key} = {}", event.number(key)?)));
    Draw {
        call: Call { id, name: name.to_owned(), parameters: shown.collect::<Vec<_>>().join(", ") },
        kind: if is_dispatch { DrawKind::Dispatch } else { DrawKind::TraceRays },
        arguments: Arguments { group_count, ..Arguments::default() },
        ..Draw::default()
    }
}
