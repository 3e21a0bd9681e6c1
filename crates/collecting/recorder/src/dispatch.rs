//! Takes one dispatch out of a running app, with what it reads and what it leaves.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use drawscope_capture::Stage;
use drawscope_protocol::{
    Command, Event, Extracted, Mode, Objects, Reach, ReachedBinding, Request, Unit, VERSION,
};
use drawscope_shader::{Reflection, ResourceKind, ShaderCode, reflect};
use drawscope_target::{ConnectionId, Message, Target};
use drawscope_vksp::buffers::Records;
use drawscope_vksp::spirv::Module;
use drawscope_vksp::{ADDRESSED_SET, Addresses, Dispatch, Kind, Slot};

use crate::Options;
use crate::link::{INTERRUPTED, Link};

pub struct TakenDispatch {
    pub spirv: Vec<u8>,
    pub dispatch: Dispatch,
    pub inputs: Records,
    /// The bindings that the shader can write, as the app's own run left them.
    pub outputs: Records,
}

/// What a shader can reach, or why it cannot run by itself.
pub fn reach_of(spirv: &[u8], reflection: &Reflection) -> Result<Reach, String> {
    if reflection.uses_unknown || reflection.writes_unknown {
        return Err("it uses descriptors that have no set and binding".to_owned());
    }
    let mut bindings: Vec<ReachedBinding> = Vec::new();
    for resource in &reflection.resources {
        let slot = Slot { set: resource.set, binding: resource.binding };
        let kind = match resource.kind {
            ResourceKind::Sampler => Kind::Sampler,
            ResourceKind::CombinedImageSampler => Kind::CombinedImageSampler,
            ResourceKind::SampledImage => Kind::SampledImage,
            ResourceKind::StorageImage => Kind::StorageImage,
            ResourceKind::UniformTexelBuffer => Kind::UniformTexelBuffer,
            ResourceKind::StorageTexelBuffer => Kind::StorageTexelBuffer,
            ResourceKind::UniformBuffer => Kind::UniformBuffer,
            ResourceKind::StorageBuffer => Kind::StorageBuffer,
            ResourceKind::AccelerationStructure => {
                return Err(format!("binding {slot} is an acceleration structure"));
            }
            _ => return Err(format!("binding {slot} is of a kind that cannot be stored")),
        };
        let elements = resource.elements.clone().or(resource.count.map(|all| (0..all).collect()));
        match bindings.last_mut().filter(|last| last.slot == slot) {
            None => bindings.push(ReachedBinding { slot, kind, elements }),
            // One combined descriptor can be declared as an image and a sampler.
            Some(last) if !kind.is_writable() && !kind.has_buffer() && !last.kind.has_buffer() => {
                last.kind = Kind::CombinedImageSampler;
                last.elements = last.elements.take().zip(elements).map(|(a, b)| [a, b].concat());
            }
            Some(_) => {
                return Err(format!("binding {slot} is declared as two kinds of descriptor"));
            }
        }
    }
    let addresses = Addresses::of(&Module::parse(spirv).map_err(|error| error.to_string())?);
    Ok(Reach { bindings, addresses, most_searched_bytes: None })
}

/// The bindings of `dispatch` that a shader can write.
pub fn written_by(reflection: &Reflection, dispatch: &Dispatch) -> BTreeSet<Slot> {
    let written = reflection.resources.iter().filter(|it| it.is_written);
    let slots = dispatch.descriptors.iter().map(|it| it.slot);
    let addressed = slots.filter(|it| it.set == ADDRESSED_SET && reflection.writes_through_address);
    written.map(|it| Slot { set: it.set, binding: it.binding }).chain(addressed).collect()
}

/// Waits for the dispatch that has this id in a trace of the app. Of `options` it heeds the
/// timeout and the flag that cancels.
pub fn take_dispatch(
    target: &mut Target,
    dispatch_id: u32,
    options: &Options,
) -> Result<TakenDispatch, String> {
    let mut seeker = Seeker { target, dispatch_id, options, objects: None, dispatches: 0 };
    let (id, unit) = seeker.wait(None, |event| match event {
        Event::Unit(unit) => Some(unit),
        _ => None,
    })?;
    let taken = seeker.take(id, &unit);
    taken.map_err(|cause| format!("dispatch {dispatch_id} cannot be extracted: {cause}"))
}

struct Seeker<'a> {
    target: &'a mut Target,
    dispatch_id: u32,
    options: &'a Options,
    objects: Option<Objects>,
    /// In the frames that have ended.
    dispatches: u64,
}

impl Seeker<'_> {
    fn wait<T>(
        &mut self,
        only: Option<ConnectionId>,
        wanted: impl Fn(Event) -> Option<T>,
    ) -> Result<(ConnectionId, T), String> {
        const POLL: Duration = Duration::from_millis(100);
        let (started, patience) = (Instant::now(), self.options.patience());
        let dispatch_id = u64::from(self.dispatch_id);
        let ending = loop {
            if self.options.cancel.load(Ordering::Relaxed) {
                return Err(INTERRUPTED.to_owned());
            }
            if started.elapsed() > patience {
                break format!("{} s passed (see --timeout)", patience.as_secs());
            }
            let arrival = match only {
                Some(id) => self.target.next_from(id, POLL).map(|message| (id, message)),
                None => self.target.next(POLL),
            };
            match arrival {
                Some((id, Message::Event(event))) => match event {
                    Event::Hello(hello) if hello.version != VERSION => {
                        return Err("the layer is not this drawscope's".to_owned());
                    }
                    Event::Hello(hello) if hello.device.is_some() => {
                        let mode = Mode::Seek { dispatch_id };
                        let run = Command::Run { mode, boundary: None, hold_before: None };
                        self.target.send(id, &run);
                    }
                    Event::FrameEnded(frame) => self.dispatches += u64::from(frame.dispatches),
                    Event::Objects(objects) => self.objects = Some(objects),
                    Event::Failed(cause) => return Err(cause),
                    event => match wanted(event) {
                        Some(found) => return Ok((id, found)),
                        None => continue,
                    },
                },
                Some((_, Message::Closed(_))) if only.is_some() => {
                    return Err("the app went away".to_owned());
                }
                None if self.target.is_gone() => break "the app ended".to_owned(),
                _ => {}
            }
        };
        let seen = self.dispatches;
        Err(format!("{ending}, and dispatch {dispatch_id} had not run; {seen} others had"))
    }

    fn take(&mut self, id: ConnectionId, unit: &Unit) -> Result<TakenDispatch, String> {
        if let Some(cause) = &unit.cannot_pause {
            return Err(cause.clone());
        }
        let objects = self.objects.take().unwrap_or_default();
        let pipeline_id = unit.draws.first().and_then(|it| it.draw.pipeline_id);
        let pipeline = objects.pipelines.iter().find(|it| Some(it.id) == pipeline_id);
        let stage = pipeline.and_then(|it| it.stages.first()).ok_or("its pipeline is not known")?;
        let module = objects.modules.iter().find(|it| Some(it.id) == stage.module_id);
        let module = module.ok_or("the app gave its shader in another form than SPIR-V")?;
        let code = ShaderCode::new(&module.spirv, Stage::Compute, &stage.entry_point);
        let code = ShaderCode { specialization: &stage.specialization, ..code };
        let reflection = reflect(&code).map_err(|error| error.to_string())?;

        let mut link = Link::new(self.target, id, self.options, Default::default(), &|| ());
        let extracted = link.extract(reach_of(&module.spirv, &reflection)?)?;
        let inputs = read_records(&mut link, &extracted, |_| true)?;
        self.target.send(id, &Command::Resume);
        self.wait(Some(id), |event| matches!(event, Event::Ran).then_some(()))?;
        let written = written_by(&reflection, &extracted.dispatch);
        let mut link = Link::new(self.target, id, self.options, Default::default(), &|| ());
        let outputs = read_records(&mut link, &extracted, |slot| written.contains(&slot))?;
        self.target.disconnect(id);

        let name = pipeline.and_then(|it| it.name.clone()).or_else(|| module.name.clone());
        let shader_name = name.unwrap_or_else(|| "shader".to_owned());
        let dispatch = Dispatch { id: self.dispatch_id, shader_name, ..extracted.dispatch };
        Ok(TakenDispatch { spirv: module.spirv.to_vec(), dispatch, inputs, outputs })
    }
}

pub(crate) fn read_records(
    link: &mut Link,
    extracted: &Extracted,
    is_wanted: impl Fn(Slot) -> bool,
) -> Result<Records, String> {
    extracted.records(is_wanted, |read| link.datum(Request::Read(vec![read])))
}
