//! Load and clocks: from the kernel's own tables, or else from performance counters.
#![allow(unsafe_code)]

use std::ptr;

use windows_sys::Wdk::System::SystemInformation::{
    NtQuerySystemInformation, SystemProcessorPerformanceInformation,
};
use windows_sys::Win32::System::Power::{CallNtPowerInformation, ProcessorInformation};
use windows_sys::Win32::System::Threading::GetActiveProcessorCount;

use super::decode::{self, ProcessorTimes};
use super::pdh::Counter;
use crate::backend::Joined;
use crate::backends::Opened;
use crate::{Backend, Catalog, Metric, Reading, Value};

const OBJECT: &str = "Processor Information";
const ALL_GROUPS: u16 = 0xffff;

struct Load {
    catalog: Catalog,
    cores: usize,
    last: Vec<ProcessorTimes>,
    /// The kernel's table holds only one group of up to 64 cores.
    fallback: Option<Counter>,
}

struct Clocks {
    catalog: Catalog,
    cores: usize,
    fallback: Option<Counter>,
}

pub fn open() -> Opened {
    // SAFETY: the call takes only a number.
    let cores = unsafe { GetActiveProcessorCount(ALL_GROUPS) } as usize;
    let of_cores = |word: &'static str, unit, description: &'static str| {
        (0..cores).map(move |core| {
            let name = format!("Core {core} {}", word.replace('_', " "));
            Metric::new(format!("cpu.{core}.{word}"), name, unit).described(description).detail()
        })
    };

    let mut load = Load { catalog: Catalog::default(), cores, last: Vec::new(), fallback: None };
    match times(cores)
        .map(|_| None)
        .or_else(|_| Counter::open(OBJECT, "% Processor Time").map(Some))
    {
        Ok(fallback) => {
            let total = Metric::new("cpu.load", "CPU load", "%").described("The time not idle");
            load.catalog.metrics.push(total);
            load.catalog.metrics.extend(of_cores("load", "%", "The time not idle"));
            load.fallback = fallback;
        }
        Err(reason) => load.catalog.lacks("cpu.load", reason),
    }

    let mut clocks = Clocks { catalog: Catalog::default(), cores, fallback: None };
    let counter = |_| Counter::open(OBJECT, "Processor Frequency").map(Some);
    match megahertz(cores).map(|_| None).or_else(counter) {
        Ok(fallback) => {
            let metrics = &mut clocks.catalog.metrics;
            let mean = Metric::new("cpu.frequency", "CPU frequency", "MHz");
            metrics.push(mean.described("The mean over the cores"));
            metrics.extend(of_cores("frequency", "MHz", "The core's clock"));
            if fallback.is_none() {
                metrics.extend(of_cores("max_frequency", "MHz", "The core's rated clock"));
            }
            clocks.fallback = fallback;
        }
        Err(reason) => clocks.catalog.lacks("cpu.frequency", reason),
    }
    Ok(Box::new(Joined::new(load, clocks)))
}

impl Backend for Load {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn begin(&mut self) {
        self.last = times(self.cores).unwrap_or_default();
        self.fallback.as_mut().map(Counter::collect);
    }

    fn read(&mut self, wanted: &[bool]) -> Vec<(usize, Reading)> {
        let values = match &mut self.fallback {
            Some(counter) => counter.read().map(|all| with_mean(decode::by_core(&all))),
            None => times(self.cores).map(|now| {
                let (cores, total) = decode::loads(&self.last, &now);
                self.last = now;
                [total].into_iter().chain(cores).collect()
            }),
        };
        readings(values, wanted.len())
    }
}

impl Backend for Clocks {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn read(&mut self, wanted: &[bool]) -> Vec<(usize, Reading)> {
        let values = match &mut self.fallback {
            Some(counter) => counter.read().map(|all| with_mean(decode::by_core(&all))),
            None => megahertz(self.cores).map(|(now, highest)| {
                with_mean(now).into_iter().chain(highest.into_iter().map(Some)).collect()
            }),
        };
        readings(values, wanted.len())
    }
}

fn with_mean(cores: Vec<f64>) -> Vec<Option<f64>> {
    let mean = cores.iter().sum::<f64>() / cores.len() as f64;
    [mean].into_iter().chain(cores).map(Some).collect()
}

fn readings(values: Result<Vec<Option<f64>>, String>, count: usize) -> Vec<(usize, Reading)> {
    match values {
        Ok(values) => (0..count)
            .zip(values)
            .filter_map(|(at, it)| Some((at, Ok(Value::Number(it?)))))
            .collect(),
        Err(reason) => (0..count).map(|at| (at, Err(reason.clone()))).collect(),
    }
}

fn times(cores: usize) -> Result<Vec<ProcessorTimes>, String> {
    let mut table = vec![ProcessorTimes::default(); cores];
    let (bytes, mut written) = (size_of_val(&table[..]) as u32, 0);
    let class = SystemProcessorPerformanceInformation;
    // SAFETY: the table has the length that is given.
    let status =
        unsafe { NtQuerySystemInformation(class, table.as_mut_ptr().cast(), bytes, &mut written) };
    if status != 0 || written != bytes {
        return Err(format!("the kernel gave no times for all cores (status {status:#x})"));
    }
    Ok(table)
}

/// Each core's clock now, and its highest.
fn megahertz(cores: usize) -> Result<(Vec<f64>, Vec<f64>), String> {
    // `PROCESSOR_POWER_INFORMATION`: the core's number, those two, and three other fields.
    let mut table = vec![[0u32; 6]; cores];
    let (output, bytes) = (table.as_mut_ptr().cast(), size_of_val(&table[..]) as u32);
    // SAFETY: the table has the length that is given, and this level takes no input.
    let status =
        unsafe { CallNtPowerInformation(ProcessorInformation, ptr::null(), 0, output, bytes) };
    if status != 0 || table.iter().any(|core| core[1] == 0) {
        return Err(format!("the kernel gave no clocks for all cores (status {status:#x})"));
    }
    Ok(table.iter().map(|core| (f64::from(core[2]), f64::from(core[1]))).unzip())
}
