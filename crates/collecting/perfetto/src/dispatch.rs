//! Finds one dispatch, and what led up to it.

use std::path::Path;

use crate::{Event, Kind, ReadError, Shader, Shaders, read};

#[derive(Clone, Debug)]
pub struct Dispatch {
    /// The `vkCmdDispatch`, `vkCmdDispatchBase` or `vkCmdDispatchIndirect` that recorded it.
    pub call: Event,
    /// Its slice on a queue's track, the first time that it ran.
    pub gpu: Option<Event>,
    /// The process's events before the call, by time. Of command buffers there is only this
    /// recording of this one, and other dispatches and GPU work are left out.
    pub history: Vec<Event>,
}

impl Dispatch {
    /// The shader of this name, such as the `shader` annotation of [`gpu`](Self::gpu).
    pub fn shader(&self, name: &str) -> Shader {
        let mut shaders = Shaders::default();
        let events = self.history.iter().filter(|event| event.text("shader") == Some(name));
        events.for_each(|event| shaders.add(event));
        shaders.get(self.call.process_id, name)
    }
}

/// Each process counts its own dispatches, so one must be named if several have this `id`.
pub fn find_dispatch(path: &Path, id: u64, process_id: Option<u32>) -> Result<Dispatch, ReadError> {
    let (mut calls, mut runs, mut range) = (Vec::new(), Vec::new(), None::<(u64, u64)>);
    read(path, |event| {
        let is_of_process = process_id.is_none() || event.process_id == process_id;
        let Some(found) = event.number("dispatchId").filter(|_| is_of_process) else { return };
        if event.name.starts_with("vkCmdDispatch") {
            range =
                Some(range.map_or((found, found), |(low, high)| (low.min(found), high.max(found))));
            calls.extend((found == id).then_some(event));
        } else if found == id && !runs.iter().any(|run: &Event| run.process_id == event.process_id)
        {
            runs.push(event);
        }
    })?;
    if calls.len() > 1 {
        let processes = calls.iter().filter_map(|call| call.process_id).collect();
        return Err(ReadError::SeveralProcesses { path: path.to_owned(), id, processes });
    }
    let Some(call) = calls.pop() else {
        let known = range.map_or("it holds no dispatch".to_owned(), |(low, high)| {
            format!("its dispatches go from {low} to {high}")
        });
        return Err(ReadError::NoSuchDispatch { path: path.to_owned(), id, known });
    };
    let gpu = runs.into_iter().find(|run| run.process_id == call.process_id);
    Ok(Dispatch { history: history(path, &call)?, gpu, call })
}

fn history(path: &Path, call: &Event) -> Result<Vec<Event>, ReadError> {
    let buffer = call.number("commandBuffer");
    let (mut events, mut commands, mut begun) = (Vec::new(), Vec::<Event>::new(), (0, 0));
    read(path, |event| {
        let is_wanted = event.process_id == call.process_id
            && event.order() < call.order()
            && event.name.starts_with("vk")
            && !matches!(event.kind, Kind::Sample(_))
            && ["dispatchId", "submitId"].iter().all(|key| event.get(key).is_none());
        match event.number("commandBuffer") {
            _ if !is_wanted => {}
            None => events.push(event),
            found if found != buffer || event.order() < begun => {}
            _ => {
                if &*event.name == "vkBeginCommandBuffer" {
                    begun = event.order();
                    commands.retain(|command| command.order() > begun);
                }
                commands.push(event);
            }
        }
    })?;
    events.append(&mut commands);
    events.sort_by_key(Event::order);
    Ok(events)
}
