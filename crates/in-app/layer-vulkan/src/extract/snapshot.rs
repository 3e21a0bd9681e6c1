//! vksp's second run: with no host, stores the inputs of the dispatch that a module describes.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use drawscope_layer_core::{setting, write_log};
use drawscope_protocol::{Extracted, Reach, ReachedBinding};
use drawscope_vksp::buffers::{self, Records};
use drawscope_vksp::spirv::{Module, is_binary};
use drawscope_vksp::{ADDRESSED_SET, Descriptor, Dispatch, Resource, describe, describe_text};

use super::ids;

const MODULE_VARIABLE: &str = "VKSP_EXTRACT_BUFFERS_FROM";
/// Set to anything, it asks for one file for each binding.
const EACH_VARIABLE: &str = "VKSP_EXTRACT_MULTIPLE_BUFFERS";

/// Every device looks out for the dispatch, and one of them meets it.
static IS_MET: AtomicBool = AtomicBool::new(false);

pub struct Snapshot {
    module: PathBuf,
    dispatch: Dispatch,
}

impl Snapshot {
    /// The one that the environment asks for. A fault is reported, and the app goes on.
    pub fn asked_for() -> Option<Self> {
        let module = PathBuf::from(setting(MODULE_VARIABLE).filter(|path| !path.is_empty())?);
        let described = fs::read(&module).map_err(|cause| cause.to_string()).and_then(|bytes| {
            let described = match is_binary(&bytes) {
                true => Module::parse(&bytes).and_then(|module| describe(&module)),
                false => describe_text(&encoding_rs::UTF_8.decode(&bytes).0),
            };
            described.map_err(|error| error.to_string())
        });
        let report = |cause: &String| {
            write_log(format_args!("{MODULE_VARIABLE}={}: {cause}", module.display()))
        };
        Some(Self { dispatch: described.inspect_err(report).ok()?, module })
            .filter(|_| !IS_MET.load(Ordering::Relaxed))
    }

    pub fn dispatch_id(&self) -> u64 {
        self.dispatch.id.into()
    }

    pub fn reach(&self) -> Reach {
        let reached = |binding: &[Descriptor]| ReachedBinding {
            slot: binding[0].slot,
            kind: binding[0].kind,
            elements: Some(binding.iter().map(|it| it.element).collect()),
        };
        let bindings = self.dispatch.descriptors.chunk_by(|a, b| a.slot == b.slot);
        Reach { bindings: bindings.map(reached).collect(), ..Reach::default() }
    }

    /// Writes the files, or says why not.
    pub fn finish(self, taken: Result<(Extracted, Records), String>) {
        IS_MET.store(true, Ordering::Relaxed);
        let id = self.dispatch.id;
        match taken.and_then(|(live, records)| self.write(&live.dispatch, &records)) {
            Ok(written) => write_log(format_args!("the inputs of dispatch {id} are in {written}")),
            Err(cause) => write_log(format_args!("dispatch {id} was not stored: {cause}")),
        }
    }

    /// The device is being destroyed.
    pub fn give_up(self) {
        let (id, recorded) = (self.dispatch.id, ids::recorded());
        if recorded > 0 && !IS_MET.load(Ordering::Relaxed) {
            write_log(format_args!(
                "a device was destroyed, and dispatch {id} has not run; {recorded} were recorded"
            ));
        }
    }

    fn write(&self, live: &Dispatch, records: &Records) -> Result<String, String> {
        let (now, then) = (&live.launch, &self.dispatch.launch);
        if (&now.entry_point, now.groups, now.constants())
            != (&then.entry_point, then.groups, then.constants())
        {
            write_log(format_args!(
                "warning: this dispatch differs from the module's in its entry point, groups or \
                 specialization; does the app record in the same order each time?"
            ));
        }
        let records = self.laid_out(live, records)?;
        let path = buffers::path_for(&self.module);
        let written = match setting(EACH_VARIABLE) {
            Some(_) => buffers::write_each(&self.module, &records).map(|_| ".SET.BINDING"),
            None => buffers::write(&path, self.dispatch.id, &records).map(|()| ""),
        };
        written.map(|end| format!("{}{end}", path.display())).map_err(|error| error.to_string())
    }

    /// Puts each descriptor's bytes where the module expects them.
    fn laid_out(&self, live: &Dispatch, records: &Records) -> Result<Records, String> {
        let sizes = self.dispatch.record_sizes().into_iter();
        let mut laid: Records =
            sizes.map(|(slot, size)| (slot, vec![0; size as usize].into())).collect();
        let stored = |(it, _): &(&Descriptor, usize)| it.stored_bytes() > 0;
        let mut given = live.placed().filter(stored);
        for (wanted, start) in self.dispatch.placed().filter(stored) {
            let slot = wanted.slot;
            let place = match &wanted.resource {
                Resource::Buffer(buffer) if slot.set != ADDRESSED_SET => buffer.window(),
                Resource::Image(image) if image.is_packed => Some(0..image.memory_size as usize),
                _ => None,
            };
            let place = place.ok_or_else(|| {
                format!(
                    "binding {slot} is an image that vksp's extractor described as a driver's raw \
                     memory; extract the module again with drawscope"
                )
            })?;
            let found =
                given.next().filter(|(it, _)| (it.slot, it.element) == (slot, wanted.element));
            let (found, from) = found.ok_or_else(|| format!("binding {slot} lacks an element"))?;
            if found.stored_bytes() != place.len() as u64 {
                let (now, then) = (found.stored_bytes(), place.len());
                return Err(format!("binding {slot} has {now} bytes, but the module says {then}"));
            }
            let record = laid.entry(slot).or_default();
            record[start..][place.clone()].copy_from_slice(&records[&slot][from..][..place.len()]);
        }
        Ok(laid)
    }
}
