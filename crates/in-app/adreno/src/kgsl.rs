//! Counters through KGSL, Qualcomm's kernel driver. They count all work on the GPU, of every
//! process, and can be read only from the CPU.
#![allow(unsafe_code)]

use std::ffi::{c_ulong, c_void};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

use crate::Countable;

const DEVICE: &str = "/dev/kgsl-3d0";
const GATE_IS_CLOSED: &str = "the kernel's counter gate is closed: record with \
    --open-counter-gate on Android, or write 1 to /sys/class/kgsl/kgsl-3d0/perfcounter as root";
const SOME_ARE_HELD: &str =
    "the kernel or another tool holds all of their group; close any other profiler";
const DEVICE_INFO: u32 = 1;
const MOST_IN_ONE_READ: usize = 100;

/// The argument of an ioctl.
trait Request: Sized {
    const NUMBER: u32;
    /// Whether the kernel writes to it too.
    const HAS_ANSWER: bool = true;
    const CODE: u32 = (if Self::HAS_ANSWER { 3 } else { 1 }) << 30
        | (size_of::<Self>() as u32) << 16
        | 0x09 << 8
        | Self::NUMBER;
}

#[repr(C)]
struct GetProperty {
    kind: u32,
    value: *mut c_void,
    size: usize,
}

impl Request for GetProperty {
    const NUMBER: u32 = 0x02;
}

#[repr(C)]
#[derive(Default)]
struct DeviceInfo {
    device_id: u32,
    chip_id: u32,
    mmu_enabled: u32,
    gmem_base: c_ulong,
    gpu_id: u32,
    gmem_size: usize,
}

#[repr(C)]
struct Reserve {
    group: u32,
    countable: u32,
    registers: [u32; 2],
    padding: u32,
}

impl Request for Reserve {
    const NUMBER: u32 = 0x38;
}

#[repr(C)]
struct Release {
    group: u32,
    countable: u32,
    padding: [u32; 2],
}

impl Request for Release {
    const NUMBER: u32 = 0x39;
    const HAS_ANSWER: bool = false;
}

#[repr(C)]
struct Read {
    entries: *mut Entry,
    count: u32,
    padding: [u32; 2],
}

impl Request for Read {
    const NUMBER: u32 = 0x3B;
}

#[repr(C)]
struct Entry {
    group: u32,
    countable: u32,
    value: u64,
}

pub struct Kgsl(File);

/// For each run, each countable's count.
type Rows = Vec<Vec<Option<f64>>>;

/// Counters that are ours until this is dropped, with their positions among those wanted.
struct Reserved<'a> {
    kgsl: &'a Kgsl,
    countables: Vec<(usize, Countable)>,
}

impl Kgsl {
    /// `None` if the GPU has another kernel driver.
    pub fn open() -> Option<Result<Self, String>> {
        match File::options().read(true).write(true).open(DEVICE) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened.map(Self).map_err(|it| format!("cannot open {DEVICE}: {it}"))),
        }
    }

    pub fn chip_id(&self) -> Result<u32, String> {
        let mut info = DeviceInfo::default();
        let (value, size) = ((&raw mut info).cast(), size_of::<DeviceInfo>());
        // SAFETY: `info` has the size that is named.
        let asked = unsafe { self.call(&mut GetProperty { kind: DEVICE_INFO, value, size }) };
        asked.map(|()| info.chip_id).map_err(|cause| format!("the kernel names no chip: {cause}"))
    }

    /// For each of `runs` stretches of work, what each countable counted in it, and why any
    /// got no counter.
    ///
    /// A group has only a few counters, and the kernel and other tools hold some. So each stretch
    /// is run as often as it takes, and a countable that never gets a counter is `None`. `run` is
    /// given the stretch's number and a function to call at its start and at its end, both times
    /// with the GPU idle.
    pub fn count(
        &self,
        wanted: &[Countable],
        runs: usize,
        mut run: impl FnMut(usize, &mut dyn FnMut()) -> Result<(), String>,
    ) -> Result<(Rows, Vec<String>), String> {
        let mut counts = vec![vec![None; wanted.len()]; runs];
        let mut waiting: Vec<(usize, Countable)> = wanted.iter().copied().enumerate().collect();
        let (mut has_counted, mut refusal) = (false, None);
        loop {
            let reserved = self.reserve(&mut waiting, &mut refusal);
            if reserved.countables.is_empty() {
                break;
            }
            has_counted = true;
            for (number, counts) in counts.iter_mut().enumerate() {
                let mut readings = Vec::new();
                run(number, &mut || readings.push(reserved.read()))?;
                let [before, after] = &readings.into_iter().collect::<Result<Vec<_>, _>>()?[..]
                else {
                    return Err("the counters were not read twice".to_owned());
                };
                for (at, (position, _)) in reserved.countables.iter().enumerate() {
                    // A counter that went back was wiped in between, as by a power collapse.
                    counts[*position] = after[at].checked_sub(before[at]).map(|it| it as f64);
                }
            }
        }
        if has_counted || wanted.is_empty() {
            let held = (!waiting.is_empty()).then(|| SOME_ARE_HELD.to_owned());
            let refused = refusal.map(|cause| format!("the kernel refused them ({cause})"));
            return Ok((counts, held.into_iter().chain(refused).collect()));
        }
        match refusal {
            Some(cause) if cause.kind() == io::ErrorKind::PermissionDenied => Err(format!(
                "the kernel lets this app reserve no counter ({cause}): the device's policy keeps \
                 them from apps, and only a rooted or userdebug system can change that"
            )),
            Some(cause) if waiting.is_empty() => Err(format!(
                "the kernel knows none of the counters that this chip should have ({cause})"
            )),
            _ => Err("another tool holds all of the GPU's counters: close it".to_owned()),
        }
    }

    /// Takes what it can. Only those whose group is full are left waiting, and `refusal` gets any
    /// other cause.
    fn reserve(
        &self,
        waiting: &mut Vec<(usize, Countable)>,
        refusal: &mut Option<io::Error>,
    ) -> Reserved<'_> {
        let mut reserved = Reserved { kgsl: self, countables: Vec::new() };
        waiting.retain(|&(position, it)| {
            if reserved.countables.len() == MOST_IN_ONE_READ {
                return true;
            }
            let (group, countable) = (it.group as u32, it.id);
            // SAFETY: the request holds no pointer.
            let taken = unsafe {
                self.call(&mut Reserve { group, countable, registers: [0; 2], padding: 0 })
            };
            match taken {
                Ok(()) => reserved.countables.push((position, it)),
                Err(cause) if cause.raw_os_error() == Some(libc::EBUSY) => return true,
                Err(cause) => *refusal = Some(cause),
            }
            false
        });
        reserved
    }

    /// # Safety
    /// Each pointer in `request` must be valid for what the kernel writes through it.
    unsafe fn call<R: Request>(&self, request: &mut R) -> io::Result<()> {
        loop {
            // SAFETY: the code is made from the type of its argument.
            if unsafe { libc::ioctl(self.0.as_raw_fd(), R::CODE as _, &raw mut *request) } == 0 {
                return Ok(());
            }
            let cause = io::Error::last_os_error();
            if cause.kind() != io::ErrorKind::Interrupted {
                return Err(cause);
            }
        }
    }
}

impl Reserved<'_> {
    /// The kernel answers 0 for a countable that is not reserved, so no other is ever asked for.
    fn read(&self) -> Result<Vec<u64>, String> {
        let entry =
            |(_, it): &(_, Countable)| Entry { group: it.group as u32, countable: it.id, value: 0 };
        let mut entries: Vec<Entry> = self.countables.iter().map(entry).collect();
        let count = entries.len() as u32;
        let mut request = Read { entries: entries.as_mut_ptr(), count, padding: [0; 2] };
        // SAFETY: there are as many entries as are named.
        match unsafe { self.kgsl.call(&mut request) } {
            Ok(()) => Ok(entries.iter().map(|entry| entry.value).collect()),
            Err(cause) if cause.raw_os_error() == Some(libc::EPERM) => {
                Err(GATE_IS_CLOSED.to_owned())
            }
            Err(cause) => Err(format!("the kernel did not read the counters: {cause}")),
        }
    }
}

impl Drop for Reserved<'_> {
    fn drop(&mut self) {
        for (_, it) in &self.countables {
            let mut request = Release { group: it.group as u32, countable: it.id, padding: [0; 2] };
            // SAFETY: the request holds no pointer. Closing the device releases what this cannot.
            let _ = unsafe { self.kgsl.call(&mut request) };
        }
    }
}

// The kernel's header, checked whenever this is compiled for any target.
const _: () = {
    use std::mem::offset_of;
    assert!(Reserve::CODE == 0xC014_0938 && Release::CODE == 0x4010_0939);
    assert!(size_of::<Entry>() == 16 && offset_of!(Entry, value) == 8);
    assert!(offset_of!(DeviceInfo, chip_id) == 4);
    if size_of::<usize>() == 8 {
        assert!(GetProperty::CODE == 0xC018_0902 && Read::CODE == 0xC018_093B);
        assert!(offset_of!(GetProperty, value) == 8 && offset_of!(GetProperty, size) == 16);
        assert!(size_of::<DeviceInfo>() == 40 && offset_of!(Read, count) == 8);
    } else {
        assert!(GetProperty::CODE == 0xC00C_0902 && Read::CODE == 0xC010_093B);
        assert!(size_of::<DeviceInfo>() == 24);
    }
};
