//! NVIDIA GPUs, through NVML.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::path::PathBuf;

use super::Opened;
use super::library::{Library, require_local};
use crate::{Backend, Catalog, Host, Metric, Reading, Signal, Value};

const GRAPHICS_CLOCK: c_uint = 0;
const MEMORY_CLOCK: c_uint = 2;
const DIE_SENSOR: c_uint = 0;
/// Among the reasons for a lower clock: the power limit, which many cards meet under any full load.
const POWER_CAP: u64 = 0x4;
/// Hardware slowdown, software and hardware thermal slowdown, and the power brake.
const SLOWDOWNS: u64 = 0x8 | 0x20 | 0x40 | 0x80;

type Device = *mut c_void;
type Get<T> = unsafe extern "C" fn(Device, *mut T) -> c_int;
type GetOf = unsafe extern "C" fn(Device, c_uint, *mut c_uint) -> c_int;

#[derive(Clone, Copy)]
enum Source {
    Load,
    Clock(c_uint),
    Temperature,
    Power,
    Reason(u64),
}

struct Calls {
    shut_down: unsafe extern "C" fn() -> c_int,
    error_text: unsafe extern "C" fn(c_int) -> *const c_char,
    count: unsafe extern "C" fn(*mut c_uint) -> c_int,
    device: unsafe extern "C" fn(c_uint, *mut Device) -> c_int,
    name: unsafe extern "C" fn(Device, *mut c_char, c_uint) -> c_int,
    /// Of the GPU, then of its memory.
    utilization: Result<Get<[c_uint; 2]>, String>,
    clock: Result<GetOf, String>,
    temperature: Result<GetOf, String>,
    milliwatts: Result<Get<c_uint>, String>,
    reasons: Result<Get<u64>, String>,
}

struct Nvml {
    catalog: Catalog,
    sources: Vec<(Device, Source)>,
    calls: Calls,
    _library: Library,
}

// SAFETY: NVML is thread-safe, and its device handles belong to the process.
unsafe impl Send for Nvml {}

pub fn open(host: &Host) -> Opened {
    require_local(host)?;
    let library = Library::load(library_path())?;
    // SAFETY: the types are those of nvml.h, and `Nvml` keeps the library.
    let (calls, status) = unsafe {
        let calls = Calls {
            shut_down: library.function("nvmlShutdown")?,
            error_text: library.function("nvmlErrorString")?,
            count: library.function("nvmlDeviceGetCount_v2")?,
            device: library.function("nvmlDeviceGetHandleByIndex_v2")?,
            name: library.function("nvmlDeviceGetName")?,
            utilization: library.function("nvmlDeviceGetUtilizationRates"),
            clock: library.function("nvmlDeviceGetClockInfo"),
            temperature: library.function("nvmlDeviceGetTemperature"),
            milliwatts: library.function("nvmlDeviceGetPowerUsage"),
            reasons: (library.function("nvmlDeviceGetCurrentClocksEventReasons"))
                .or_else(|_| library.function("nvmlDeviceGetCurrentClocksThrottleReasons")),
        };
        (calls, library.function::<unsafe extern "C" fn() -> c_int>("nvmlInit_v2")?())
    };
    calls.check(status)?;
    let mut nvml = Nvml { catalog: Catalog::default(), sources: vec![], calls, _library: library };
    // SAFETY: NVML is initialised, and the call writes one number.
    let count = nvml.calls.get(|count| unsafe { (nvml.calls.count)(count) })?;
    for index in 0..count {
        if let Err(reason) = nvml.add(index, count) {
            nvml.catalog.lacks(format!("nvidia.{index}"), reason);
        }
    }
    if count == 0 { Err("NVML lists no GPU".to_owned()) } else { Ok(Box::new(nvml)) }
}

/// Given a bare name, Windows would also search the working folder.
fn library_path() -> PathBuf {
    if !cfg!(windows) {
        return "libnvidia-ml.so.1".into();
    }
    let windows = std::env::var_os("SystemRoot").unwrap_or_else(|| r"C:\Windows".into());
    PathBuf::from(windows).join(r"System32\nvml.dll")
}

impl Nvml {
    fn add(&mut self, index: c_uint, count: c_uint) -> Result<(), String> {
        let (mut device, mut model) = (std::ptr::null_mut(), [0u8; 96]);
        // SAFETY: each call writes one handle, or text of no more than the length given.
        unsafe {
            self.calls.check((self.calls.device)(index, &mut device))?;
            self.calls.check((self.calls.name)(device, model.as_mut_ptr().cast(), 96))?;
        }
        let model = CStr::from_bytes_until_nul(&model).unwrap_or_default().to_string_lossy();
        let key = |word: &str| format!("nvidia.{index}.{word}");
        let gpu = if count > 1 { format!("NVIDIA GPU {index}") } else { "NVIDIA GPU".to_owned() };
        let metric = |word: &str, unit, description: &str| {
            Metric::new(key(word), format!("{gpu} {}", word.replace('_', " ")), unit)
                .described(format!("{model}: {description}"))
        };
        let clock = Signal::GpuClock { load: key("load"), limit: key("clock_limit") };
        for (metric, source) in [
            (metric("load", "%", "the share of the time in which it had work"), Source::Load),
            (
                metric("clock", "MHz", "the graphics clock").signalling(clock),
                Source::Clock(GRAPHICS_CLOCK),
            ),
            (metric("memory_clock", "MHz", "its memory's clock"), Source::Clock(MEMORY_CLOCK)),
            (metric("temperature", "°C", "the die's temperature"), Source::Temperature),
            (metric("power", "W", "what the whole board draws"), Source::Power),
            (metric("power_cap", "", "held to its power limit"), Source::Reason(POWER_CAP)),
            (
                metric("slowdown", "", "slowed for heat, or by its power supply")
                    .signalling(Signal::Cooling),
                Source::Reason(SLOWDOWNS),
            ),
        ] {
            match self.value(device, source, &mut None) {
                Ok(_) => {
                    self.catalog.metrics.push(metric);
                    self.sources.push((device, source));
                }
                Err(reason) => self.catalog.lacks(metric.key, reason),
            }
        }
        Ok(())
    }

    /// `reasons` remembers the last device's, since two metrics share that call.
    fn value(
        &self,
        device: Device,
        source: Source,
        reasons: &mut Option<(Device, u64)>,
    ) -> Reading {
        let calls = &self.calls;
        let of = |call: &Result<GetOf, String>, which| {
            let call = call.clone()?;
            // SAFETY: the device is NVML's own, and the call writes one number.
            calls.get(|number| unsafe { call(device, which, number) }).map(f64::from)
        };
        let number = match source {
            Source::Load => calls.of_device(&calls.utilization, device)?[0].into(),
            Source::Clock(which) => of(&calls.clock, which)?,
            Source::Temperature => of(&calls.temperature, DIE_SENSOR)?,
            Source::Power => f64::from(calls.of_device(&calls.milliwatts, device)?) / 1e3,
            Source::Reason(bits) => {
                let all = match *reasons {
                    Some((known, all)) if known == device => all,
                    _ => reasons.insert((device, calls.of_device(&calls.reasons, device)?)).1,
                };
                return Ok(Value::Flag(all & bits != 0));
            }
        };
        Ok(Value::Number(number))
    }
}

impl Calls {
    fn of_device<T: Default>(
        &self,
        call: &Result<Get<T>, String>,
        device: Device,
    ) -> Result<T, String> {
        let call = call.clone()?;
        // SAFETY: the device is NVML's own, and the call writes one `T`.
        self.get(|value| unsafe { call(device, value) })
    }

    fn get<T: Default>(&self, call: impl FnOnce(*mut T) -> c_int) -> Result<T, String> {
        let mut value = T::default();
        self.check(call(&mut value)).map(|()| value)
    }

    fn check(&self, status: c_int) -> Result<(), String> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: NVML has a constant string for every status, known or not.
        let text = unsafe { CStr::from_ptr((self.error_text)(status)) };
        Err(format!("NVML says: {}", text.to_string_lossy()))
    }
}

impl Backend for Nvml {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn read(&mut self, wanted: &[bool]) -> Vec<(usize, Reading)> {
        let mut reasons = None;
        let chosen = self.sources.iter().enumerate().filter(|(at, _)| wanted[*at]);
        chosen
            .map(|(at, (device, source))| (at, self.value(*device, *source, &mut reasons)))
            .collect()
    }
}

impl Drop for Nvml {
    fn drop(&mut self) {
        // SAFETY: it matches the one successful initialisation.
        unsafe { (self.calls.shut_down)() };
    }
}
