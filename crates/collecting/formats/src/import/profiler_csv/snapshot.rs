//! The snapshot export: one frame, with a row for each command, state call and marker.

use std::collections::{HashMap, HashSet};

use drawscope_capture::{Call, DrawKind, Frame, GpuTime};

use super::markers::MarkerTree;
use super::parameters::{argument, arguments};
use crate::error::{Error, Result, counted};
use crate::import::counters::{self, CounterColumn, CounterColumns};
use crate::import::draws::{self, PassRuns, SourceId, Surroundings};
use crate::import::pipelines::Pipelines;
use crate::text::table::Table;

const FIXED_COLUMNS: [&str; 6] = ["ID", "#", "Name", "Parameters", "Context", "Thread"];

struct Line {
    role: Role,
    call: Call,
    values: Vec<Option<f64>>,
}

enum Role {
    Command(SourceId),
    StateCall,
    Marker,
}

pub(super) fn read(table: &dyn Table) -> Result<Frame> {
    let header = table.header();
    let mut frame = Frame { time: GpuTime::missing(draws::NO_TIME), ..Frame::default() };
    let mut counters = CounterColumns::default();
    let columns = counters.in_table(table, &header.columns(FIXED_COLUMNS), &mut frame.notes)?;
    let lines = lines(table, &columns)?;
    if columns.is_empty() {
        let lack = if lines.is_empty() { "no rows" } else { "no counter with a value" };
        return Err(Error::at(&header.place, format!("this snapshot export has {lack}")));
    }

    // Clocks tell best where a marker ends, as every command has some.
    let additive = |it: &drawscope_capture::Counter| it.known().is_some_and(|it| it.is_additive());
    let charged = counters.position("clocks").or(counters.counters().iter().position(additive));
    let cost = |line: &Line| charged.and_then(|column| counters::get(&line.values, column));
    let has_totals = lines.iter().any(|it| matches!(it.role, Role::Marker) && cost(it).is_some());
    let mut tree = MarkerTree::new(has_totals);
    let (mut bound, mut passes, mut ids) = (Bound::default(), PassRuns::default(), Vec::new());
    for line in lines {
        let cost = cost(&line);
        match line.role {
            Role::Marker => tree.open(&line.call.name, cost),
            Role::StateCall => bound.apply(line.call),
            Role::Command(id) => {
                let Call { name, parameters, .. } = &line.call;
                let mut draw = draws::untimed(name, parameters, arguments(name, parameters));
                let (markers, marker) = tree.charge(cost);
                (draw.markers, draw.counters) = (markers, line.values);
                draw.state_calls = std::mem::take(&mut bound.calls);
                draw.pipeline_id = is_draw(name).then(|| bound.pipeline(draw.kind)).flatten();
                bound.enter(&id);
                let stretch = (marker, bound.boundaries);
                let framebuffer_id = bound.framebuffer;
                passes.place(
                    &mut draw,
                    Surroundings { stretch, framebuffer_id, ..Default::default() },
                );
                frame.draws.push(draw);
                ids.push(id);
            }
        }
    }
    if frame.draws.is_empty() {
        return Err(Error::at(&header.place, "this snapshot export has no row with an ID"));
    }
    let mismatches = tree.finish();
    if mismatches > 0 {
        frame.notes.push(format!(
            "The total of {} is not the sum of the commands below, so the nesting of markers is \
             a guess there.",
            counted(mismatches, "marker")
        ));
    }
    let others = frame.draws.iter().filter(|draw| !is_draw(&draw.call.name)).count();
    if others > 0 {
        let others = counted(others, "other measured command");
        frame.notes.push(format!("The draws include {others}, such as clears, for their cost."));
    }
    frame.notes.push("A CSV export has no shaders, textures, target sizes or times.".to_owned());
    draws::assign_ids(&mut frame.draws, &ids);
    frame.source.api = draws::api_of(&frame.draws);
    counters.finish(&mut frame);
    passes.finish(&mut frame);
    Pipelines::default().finish(&mut frame);
    Ok(frame)
}

fn lines(table: &dyn Table, columns: &[CounterColumn]) -> Result<Vec<Line>> {
    let [id, dotted, name, parameters, ..] = table.header().columns(FIXED_COLUMNS);
    let (id, mut lines, mut rows_by_id) = (id.or(dotted), Vec::new(), HashMap::new());
    table.each_row(&mut |row| {
        // People add such a row in a spreadsheet.
        if ["total", "sum"].iter().any(|word| row.text(id).eq_ignore_ascii_case(word)) {
            return Ok(());
        }
        let values = counters::read_row(row, columns)?;
        let (name, parameters) = (row.text(name).to_owned(), row.text(parameters).to_owned());
        let is_unmeasured = values.iter().all(Option::is_none);
        let role = match row.check(id, SourceId::parse(row.text(id)))? {
            Some(_) if is_unmeasured && is_api_call(&name) && !is_draw(&name) => Role::StateCall,
            Some(command) => match rows_by_id.insert(command.clone(), row.number) {
                None => Role::Command(command),
                Some(first) => {
                    return Err(row.error(id, format!("{command} is also the ID in row {first}")));
                }
            },
            None if is_draw(&name) && is_api_call(&name) && !is_unmeasured => {
                return Err(row.error(id, format!("this {name} has counters, but no ID")));
            }
            None if is_api_call(&name) && is_unmeasured => Role::StateCall,
            None if name.is_empty() => return Ok(()),
            None => Role::Marker,
        };
        let call = Call { id: lines.len() as u64 + 1, name, parameters };
        lines.push(Line { role, call, values });
        Ok(())
    })?;
    // "1.1" above "1.1.5" is the total of a submit or a command buffer.
    let dotted: Vec<String> = rows_by_id.keys().map(SourceId::to_string).collect();
    let totals: HashSet<&str> =
        dotted.iter().flat_map(|id| id.match_indices('.').map(|(at, _)| &id[..at])).collect();
    lines.retain(|it| !matches!(&it.role, Role::Command(id) if totals.contains(&*id.to_string())));
    Ok(lines)
}

fn is_api_call(name: &str) -> bool {
    let rest = ["gl", "egl", "vk"].iter().find_map(|prefix| name.strip_prefix(prefix));
    rest.is_some_and(|rest| {
        rest.starts_with(|c: char| c.is_ascii_uppercase())
            && rest.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}

fn is_draw(name: &str) -> bool {
    ["Draw", "Dispatch", "TraceRays"].iter().any(|word| name.contains(word))
        && !name.contains("DrawBuffer")
}

/// What the state calls so far have bound.
#[derive(Default)]
struct Bound {
    calls: Vec<Call>,
    graphics: Option<u64>,
    compute: Option<u64>,
    framebuffer: Option<u64>,
    command_buffer: String,
    /// How many render passes and command buffers have begun.
    boundaries: u64,
}

impl Bound {
    fn apply(&mut self, call: Call) {
        let object = |name| argument::<u64>(&call.parameters, &[name]).filter(|id| *id != 0);
        match call.name.as_str() {
            "glUseProgram" => {
                (self.graphics, self.compute) = (object("program"), object("program"))
            }
            "vkCmdBindPipeline" if call.parameters.contains("COMPUTE") => {
                self.compute = object("pipeline");
            }
            "vkCmdBindPipeline" => self.graphics = object("pipeline"),
            "glBindFramebuffer" if !call.parameters.contains("GL_READ_FRAMEBUFFER") => {
                self.framebuffer = object("framebuffer");
            }
            name if name.starts_with("vkCmdBeginRender") => self.boundaries += 1,
            _ => {}
        }
        self.calls.push(call);
    }

    fn pipeline(&self, kind: DrawKind) -> Option<u64> {
        if kind == DrawKind::Dispatch { self.compute } else { self.graphics }
    }

    fn enter(&mut self, id: &SourceId) {
        if let SourceId::Dotted(id) = id
            && let Some((command_buffer, _)) = id.rsplit_once('.')
            && command_buffer != self.command_buffer
        {
            self.command_buffer = command_buffer.to_owned();
            self.boundaries += 1;
        }
    }
}
