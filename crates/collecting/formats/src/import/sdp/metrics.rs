//! Gives draws their counters, and reports what stays unmatched.

use std::collections::{BTreeMap, BTreeSet};

use drawscope_capture::{Counter, Draw, Frame};

use super::calls::State;
use super::pairing::{self, Measured, Outcome, Recorded, RecordedDraw};
use crate::error::{Result, counted};
use crate::import::counters::{self, CounterColumns};
use crate::text::table::Table;

type Values = Vec<Option<f64>>;
/// By `ReplayHandleID` and `SubmitCount`, then by `DrawID`.
type Groups = BTreeMap<(u64, u64), BTreeMap<u64, Values>>;

/// How many notes of one kind are spelled out before the rest are only counted.
const MAX_NOTES: usize = 10;

pub(super) fn join(table: Option<&dyn Table>, states: &[State], frame: &mut Frame) -> Result<()> {
    let mut columns = CounterColumns::default();
    let groups = match table {
        Some(table) => read(table, &mut columns, &mut frame.notes)?,
        None => Groups::new(),
    };
    if groups.is_empty() {
        frame.notes.push(
            "There are no counters: they were switched off, or the replay of the frame before was \
             still using them. Capture the frame again to get them."
                .to_owned(),
        );
        return Ok(());
    }

    let mut buffers: BTreeMap<(u64, u64), Vec<usize>> = BTreeMap::new();
    for (position, state) in states.iter().enumerate() {
        buffers.entry(state.surroundings.stretch).or_default().push(position);
    }
    buffers.values_mut().for_each(|draws| draws.sort_by_key(|at| states[*at].index));
    // Where two draws claim one index, no row can be told to be the one's or the other's.
    buffers.retain(|_, draws| {
        draws.windows(2).all(|two| states[two[0]].index != states[two[1]].index)
    });
    let buffers: Vec<((u64, u64), Vec<usize>)> = buffers.into_iter().collect();
    let recorded: Vec<Recorded> = (buffers.iter())
        .map(|(_, draws)| draws.iter().map(|at| recorded_draw(&frame.draws[*at], &states[*at])))
        .map(|draws| Recorded { draws: draws.collect() })
        .collect();
    let shaded = columns.position("vertices_shaded");
    let measured: Vec<Measured> = (groups.iter())
        .map(|((handle, _), rows)| {
            let shaded = |values| shaded.and_then(|column| counters::get(values, column));
            let rows = rows.iter().map(|(id, values)| (*id, shaded(values)));
            Measured { handle: *handle, rows: rows.collect() }
        })
        .collect();

    let mut submissions: Vec<Vec<Values>> = vec![Vec::new(); states.len()];
    let mut notes = Vec::new();
    for (((handle, submit), rows), outcome) in
        groups.into_iter().zip(pairing::pair(&measured, &recorded))
    {
        let group = format!("ReplayHandleID {handle}, SubmitCount {submit}");
        let pairing = match outcome {
            Outcome::Paired(pairing) => pairing,
            unpaired => {
                let why = match unpaired {
                    Outcome::Ambiguous => "cannot be tied to just one command buffer",
                    _ => "fit no command buffer",
                };
                let draws = counted(rows.len(), "draw");
                notes.push(format!("Unmatched: the counters of {draws} under {group} {why}."));
                continue;
            }
        };
        let ((submit, buffer), draws) = &buffers[pairing.recorded];
        let buffer = format!("command buffer {submit}.{buffer}");
        if pairing.is_shifted {
            notes.push(format!(
                "The DrawIDs under {group} seem to count clears too: they were shifted until \
                 Vertices Shaded followed the draws of {buffer}."
            ));
        } else if pairing.is_contradicted() {
            notes.push(format!(
                "Vertices Shaded under {group} does not follow the draws of {buffer}: those \
                 counters may belong to other draws."
            ));
        }
        let mut strays = Vec::new();
        for ((id, values), position) in rows.into_iter().zip(pairing.draws) {
            match position {
                Some(position) => submissions[draws[position]].push(values),
                None => strays.push(id),
            }
        }
        if let Some(first) = strays.first() {
            let strays = counted(strays.len(), "DrawID");
            notes.push(format!(
                "Unmatched: the counters of {strays} under {group}, from {first} on, have no draw \
                 in {buffer}."
            ));
        }
    }
    let more = notes.len().saturating_sub(MAX_NOTES);
    frame.notes.extend(notes.into_iter().take(MAX_NOTES));
    if more > 0 {
        frame
            .notes
            .push(format!("The counter join has {} of that kind.", counted(more, "more note")));
    }
    assign(submissions, &columns, frame);
    columns.finish(frame);
    Ok(())
}

fn read(
    table: &dyn Table,
    columns: &mut CounterColumns,
    notes: &mut Vec<String>,
) -> Result<Groups> {
    let [id, name, value] = table.header().require(["DrawID", "MetricName", "Value"])?;
    let [handle, submit] = table.header().columns(["ReplayHandleID", "SubmitCount"]);
    let (mut groups, mut conflicts, mut first) = (Groups::new(), BTreeSet::new(), None);
    table.each_row(&mut |row| {
        let column = row.check(name, columns.column(row.text(name)))?;
        // A handle is 64 bits wide, which the database may have stored as signed or as a real.
        let group = (row.or_zero::<i128>(handle)? as u64, row.or_zero(submit)?);
        let (id, value) = (row.required(id)?, row.real(value)?);
        let values = groups.entry(group).or_default().entry(id).or_default();
        match (counters::get(values, column), value) {
            (Some(earlier), Some(value)) if earlier != value => {
                conflicts.insert((group, id, column));
                first.get_or_insert(row.number);
            }
            (None, value) => counters::set(values, column, value),
            _ => {}
        }
        Ok(())
    })?;
    for (group, id, column) in &conflicts {
        counters::set(groups.entry(*group).or_default().entry(*id).or_default(), *column, None);
    }
    if let Some(first) = first {
        let count = counted(conflicts.len(), "counter");
        notes.push(format!(
            "Left out of DrawCallMetrics: {count} with two values for one DrawID, from row {first} on."
        ));
    }
    Ok(groups)
}

fn recorded_draw(draw: &Draw, state: &State) -> RecordedDraw {
    let arguments = &draw.arguments;
    let instances = f64::from(arguments.instance_count.unwrap_or(1));
    let count = arguments.index_count.or(arguments.vertex_count);
    RecordedDraw {
        index: state.index,
        submitted: count.map(|count| f64::from(count) * instances),
        is_indexed: arguments.index_count.is_some(),
    }
}

fn assign(submissions: Vec<Vec<Values>>, columns: &CounterColumns, frame: &mut Frame) {
    let (mut repeated, mut without) = (0, 0);
    for (draw, mut submissions) in frame.draws.iter_mut().zip(submissions) {
        if submissions.len() > 1 {
            repeated += 1;
            draw.notes.push(format!("its counters cover {} submissions", submissions.len()));
            draw.counters = combine(&submissions, columns);
        } else {
            draw.counters = submissions.pop().unwrap_or_default();
        }
        if draw.counters.iter().all(Option::is_none) {
            without += 1;
            draw.notes.push("no counters could be matched to it".to_owned());
        }
    }
    if repeated > 0 {
        frame.notes.push(format!(
            "A command buffer was submitted more than once. For {}, counts are added up, and \
             percentages and ratios are weighted by clocks.",
            counted(repeated, "draw")
        ));
    }
    if without > 0 {
        let all = counted(frame.draws.len(), "draw");
        frame.notes.push(format!("Counters are missing for {without} of {all}."));
    }
}

/// One draw's counters over several submissions. A value that any of them lacks is missing.
fn combine(submissions: &[Values], columns: &CounterColumns) -> Values {
    let all = |column| -> Option<Vec<f64>> {
        submissions.iter().map(|values| counters::get(values, column)).collect()
    };
    let clocks = columns.position("clocks").and_then(all).filter(|it| it.iter().sum::<f64>() > 0.0);
    let weights = clocks.unwrap_or_else(|| vec![1.0; submissions.len()]);
    let combined = columns.counters().iter().enumerate().map(|(column, counter)| {
        let values = all(column)?;
        let total = if is_additive(counter)? {
            values.iter().sum()
        } else {
            let weighted = values.iter().zip(&weights).map(|(value, weight)| value * weight);
            weighted.sum::<f64>() / weights.iter().sum::<f64>()
        };
        Some(total).filter(|total: &f64| total.is_finite())
    });
    combined.collect()
}

/// `None` for an unknown counter whose name does not tell.
fn is_additive(counter: &Counter) -> Option<bool> {
    match counter.known() {
        Some(known) => Some(known.is_additive()),
        None => counter.name.contains(['%', '/']).then_some(false),
    }
}
