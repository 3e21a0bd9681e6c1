//! An Adreno's counters through its kernel driver, which serves every graphics API alike.

use drawscope_adreno::{Chip, Countable, Kgsl};
use drawscope_protocol::{Counted, CounterInfo, CounterList};

pub struct KernelCounters {
    kgsl: Kgsl,
    chip: Chip,
    countables: Vec<Countable>,
}

impl KernelCounters {
    /// `None` if the GPU has another kernel driver. `name` is the graphics API's for the GPU.
    pub fn open(name: &str) -> Option<Result<Self, String>> {
        Some(Kgsl::open()?.and_then(|kgsl| {
            let id = kgsl.chip_id()?;
            let chip = Chip::by_id(id.into()).or_else(|| Chip::by_name(name)).ok_or_else(|| {
                format!("drawscope knows neither the Adreno chip {id:#010x} nor the name {name:?}")
            })?;
            let mut countables = Countable::all(chip.generation);
            // It would count the waits between the CPU's reads and the work too.
            countables.retain(|it| it.name != "PERF_CP_ALWAYS_COUNT");
            Ok(Self { kgsl, chip, countables })
        }))
    }

    pub fn list(&self) -> CounterList {
        let describe = |it: &Countable| CounterInfo {
            name: it.name.to_owned(),
            group: it.group_name().to_owned(),
            is_per_draw: false,
            is_additive: true,
        };
        CounterList {
            route: "the kernel driver".to_owned(),
            chip_id: Some(self.chip.id),
            counters: self.countables.iter().map(describe).collect(),
        }
    }

    /// See [`Kgsl::count`]. `chosen` are positions in the list.
    pub fn count(
        &self,
        chosen: &[u32],
        runs: usize,
        run: impl FnMut(usize, &mut dyn FnMut()) -> Result<(), String>,
    ) -> Result<Counted, String> {
        let wanted: Option<Vec<_>> =
            chosen.iter().map(|at| self.countables.get(*at as usize).copied()).collect();
        let (rows, gaps) =
            self.kgsl.count(&wanted.ok_or("there is no such counter")?, runs, run)?;
        Ok(Counted { rows, gaps })
    }
}
