//! The Hexagon NPU, through FastRPC calls to the `sysmonquery` module that runs on it.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{self, NonNull};

use super::Opened;
use super::library::{Library, require_local};
use crate::{Backend, Catalog, Host, Metric, Reading, Value};

pub struct Domain {
    key: &'static str,
    name: &'static str,
    id: c_int,
    uri: &'static CStr,
    /// How many of the four metrics it has the units for.
    metrics: usize,
    /// The Windows services whose drivers come with the library.
    #[cfg_attr(not(windows), expect(dead_code))]
    services: [&'static str; 2],
}

pub const COMPUTE: Domain = Domain {
    key: "npu",
    name: "NPU",
    id: 3,
    uri: c"file:///libsysmonquery_skel.so?sysmonquery_skel_handle_invoke&_modver=1.0&_dom=cdsp",
    metrics: 4,
    services: ["qcnspmcdm", "qcnspmcdm_8480"],
};

pub const AUDIO: Domain = Domain {
    key: "adsp",
    name: "Audio DSP",
    id: 0,
    uri: c"file:///libsysmonquery_skel.so?sysmonquery_skel_handle_invoke&_modver=1.0&_dom=adsp",
    metrics: 2,
    services: ["qcadsprpc", "qcadsprpc_8480"],
};

const CONTROL_UNSIGNED_MODULE: u32 = 2;
const INIT: u32 = scalars(2, 1, 0);
const GET_PROFILE: u32 = scalars(3, 1, 2);
const DEINIT: u32 = scalars(4, 1, 0);
/// The heap and flags of memory that the DSP can write.
const HEAP: (c_int, u32) = if cfg!(windows) { (0, 0) } else { (-1, 0x0800_0001) };

/// What the module writes: fourteen slots, most of them reserved.
type Profile = [u32; 14];

const fn scalars(method: u32, inputs: u32, outputs: u32) -> u32 {
    method << 24 | inputs << 16 | outputs << 8
}

/// `remote_arg`. Its other member is a 64-bit handle, which sets its alignment.
#[repr(C, align(8))]
struct Argument {
    data: *mut c_void,
    length: usize,
}

struct Calls {
    open: unsafe extern "C" fn(*const c_char, *mut u64) -> c_int,
    invoke: unsafe extern "C" fn(u64, u32, *mut Argument) -> c_int,
    close: unsafe extern "C" fn(u64) -> c_int,
    allocate: unsafe extern "C" fn(c_int, u32, c_int) -> *mut c_void,
    free: unsafe extern "C" fn(*mut c_void),
}

struct Npu {
    catalog: Catalog,
    calls: Calls,
    handle: u64,
    is_initialized: bool,
    profile: Option<NonNull<Profile>>,
    _library: Library,
}

// SAFETY: a FastRPC handle and its memory belong to the process, not to a thread.
unsafe impl Send for Npu {}

pub fn open(host: &Host, domain: &Domain) -> Opened {
    require_local(host)?;
    #[cfg(windows)]
    let library =
        Library::load(super::windows::driver::beside(domain.services, "libcdsprpc.dll")?)?;
    #[cfg(not(windows))]
    let library = Library::load("libcdsprpc.so")?;
    // SAFETY: the types are those of FastRPC's remote.h and rpcmem.h, and `Npu` keeps the library.
    let calls = unsafe {
        Calls {
            open: library.function("remote_handle64_open")?,
            invoke: library.function("remote_handle64_invoke")?,
            close: library.function("remote_handle64_close")?,
            allocate: library.function("rpcmem_alloc")?,
            free: library.function("rpcmem_free")?,
        }
    };
    if !cfg!(windows) {
        ask_for_signed_process(&library, domain)?;
    }
    let mut handle = 0;
    // SAFETY: the URI ends in NUL, and the handle is ours to be written.
    let status = unsafe { (calls.open)(domain.uri.as_ptr(), &mut handle) };
    check("opening libsysmonquery_skel.so on the DSP", status)?;

    let catalog = catalog(domain);
    let mut npu =
        Npu { catalog, calls, handle, is_initialized: false, profile: None, _library: library };
    check("starting the DSP's monitor", npu.invoke(INIT, &mut [Argument::of(&mut 0u32)]))?;
    npu.is_initialized = true;
    // SAFETY: the call takes only numbers.
    let memory = unsafe { (npu.calls.allocate)(HEAP.0, HEAP.1, size_of::<Profile>() as c_int) };
    let profile = NonNull::new(memory.cast::<Profile>()).ok_or("FastRPC has no memory to share")?;
    // SAFETY: the memory has just been allocated with this size, on a page of its own.
    unsafe { profile.write(Profile::default()) };
    npu.profile = Some(profile);
    Ok(Box::new(npu))
}

/// The monitor needs privileges that an unsigned process on the DSP lacks.
fn ask_for_signed_process(library: &Library, domain: &Domain) -> Result<(), String> {
    type Control = unsafe extern "C" fn(u32, *mut c_void, u32) -> c_int;
    let mut request: [c_int; 2] = [domain.id, 0];
    // SAFETY: the type is that of remote.h, and the request has the length that is given.
    let status = unsafe {
        let control: Control = library.function("remote_session_control")?;
        control(CONTROL_UNSIGNED_MODULE, request.as_mut_ptr().cast(), size_of_val(&request) as u32)
    };
    check("asking for a signed process on the DSP", status)
}

fn catalog(domain: &Domain) -> Catalog {
    let all = [
        ("q6_load", "Q6 load", "%", "The effective clock, as a share of the highest"),
        ("q6_clock", "Q6 clock", "MHz", "The average clock"),
        ("hvx_load", "HVX load", "%", "The vector unit's cycles, as a share of the highest clock"),
        ("hmx_load", "HMX load", "%", "The matrix unit's cycles, as a share of the highest clock"),
    ];
    let metric = |(key, name, unit, description)| {
        Metric::new(format!("{}.{key}", domain.key), format!("{} {name}", domain.name), unit)
            .described(description)
    };
    let metrics = all.into_iter().take(domain.metrics).map(metric).collect();
    Catalog { metrics, ..Catalog::default() }
}

impl Npu {
    fn invoke(&self, scalars: u32, arguments: &mut [Argument]) -> c_int {
        // SAFETY: the handle is open, and each caller gives the buffers that its scalars count.
        unsafe { (self.calls.invoke)(self.handle, scalars, arguments.as_mut_ptr()) }
    }

    fn profile(&self) -> Result<Profile, String> {
        let profile = self.profile.ok_or("FastRPC has no memory to share")?;
        let (mut input, mut count) = ([size_of::<Profile>() as u32, 0], 0i32);
        let output = Argument { data: profile.as_ptr().cast(), length: size_of::<Profile>() };
        let arguments = &mut [Argument::of(&mut input), Argument::of(&mut count), output];
        check("reading the DSP's monitor", self.invoke(GET_PROFILE, arguments))?;
        if count <= 0 {
            return Err("the DSP's monitor had no figures".to_owned());
        }
        // SAFETY: the memory is ours until it is freed, and the call that wrote it has returned.
        Ok(unsafe { profile.read() })
    }
}

impl Backend for Npu {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn read(&mut self, wanted: &[bool]) -> Vec<(usize, Reading)> {
        let values = self.profile().map(|slots| {
            let share = |slot: usize| f64::from(f32::from_bits(slots[slot]));
            [share(0), f64::from(slots[1]) / 1e3, share(3), share(4)]
        });
        (0..wanted.len()).map(|at| (at, values.clone().map(|it| Value::Number(it[at])))).collect()
    }
}

impl Drop for Npu {
    fn drop(&mut self) {
        if self.is_initialized {
            self.invoke(DEINIT, &mut [Argument::of(&mut 0u32)]);
        }
        // SAFETY: both came from this library, and neither is used again.
        unsafe {
            if let Some(profile) = self.profile {
                (self.calls.free)(profile.as_ptr().cast());
            }
            (self.calls.close)(self.handle);
        }
    }
}

impl Argument {
    fn of<T>(value: &mut T) -> Self {
        Self { data: ptr::from_mut(value).cast(), length: size_of::<T>() }
    }
}

fn check(doing: &str, status: c_int) -> Result<(), String> {
    if status == 0 { Ok(()) } else { Err(format!("{doing} failed with FastRPC error {status:#x}")) }
}
