//! A real-time ETW session that listens to the ACPI driver. It touches no session but its own.
#![allow(unsafe_code)]

use std::mem::offset_of;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{io, process, ptr};

use windows_sys::Win32::Foundation::ERROR_ACCESS_DENIED;
use windows_sys::Win32::System::Diagnostics::Etw::*;
use windows_sys::core::GUID;

use super::decode::Zones;
use super::wide;
use crate::lock;

/// Microsoft-Windows-Kernel-Acpi, and its keyword for thermal events.
const ACPI: (GUID, u64) = (GUID::from_u128(0xc514638f_7723_485b_bcfc_96565d735d4a), 0x2);
/// Microsoft-Windows-Thermal-Polling. While it is enabled, Windows reads the sensors regularly.
const POLLING: (GUID, u64) = (GUID::from_u128(0xe8a7c168_81ee_465c_8e8e_d39a2ac1ca41), 0);

pub struct Session {
    control: CONTROLTRACE_HANDLE,
    zones: Arc<Mutex<Zones>>,
    consumer: Option<(PROCESSTRACE_HANDLE, JoinHandle<()>)>,
}

/// Windows writes the session's name after the properties.
#[repr(C)]
struct Properties {
    fixed: EVENT_TRACE_PROPERTIES,
    name: [u16; 1024],
}

impl Session {
    /// Returns once the zones have been described.
    pub fn start() -> Result<Self, String> {
        static STARTED: AtomicU32 = AtomicU32::new(0);
        let number = STARTED.fetch_add(1, Ordering::Relaxed);
        let mut name = wide(&format!("drawscope-thermal-{}-{number}", process::id()));
        let (mut control, mut properties) = (CONTROLTRACE_HANDLE::default(), Properties::new());
        // SAFETY: the name ends in NUL, and the properties have the room that they state.
        check(unsafe { StartTraceW(&mut control, name.as_ptr(), (&raw mut properties).cast()) })?;
        let mut session = Self { control, zones: Arc::default(), consumer: None };
        session.listen(&mut name)?;
        session.tell(ACPI, EVENT_CONTROL_CODE_ENABLE_PROVIDER)?;
        session.tell(POLLING, EVENT_CONTROL_CODE_ENABLE_PROVIDER).ok();
        session.tell(ACPI, EVENT_CONTROL_CODE_CAPTURE_STATE)?;

        let mut known = 0;
        for _ in 0..15 {
            session.control(EVENT_TRACE_CONTROL_FLUSH);
            thread::sleep(Duration::from_millis(100));
            let before = std::mem::replace(&mut known, lock(&session.zones).0.len());
            if known > 0 && known == before {
                break;
            }
        }
        Ok(session)
    }

    pub fn zones(&self) -> Zones {
        lock(&self.zones).clone()
    }

    fn listen(&mut self, name: &mut [u16]) -> Result<(), String> {
        let mode = PROCESS_TRACE_MODE_REAL_TIME | PROCESS_TRACE_MODE_EVENT_RECORD;
        let mut log = EVENT_TRACE_LOGFILEW {
            LoggerName: name.as_mut_ptr(),
            Anonymous1: EVENT_TRACE_LOGFILEW_0 { ProcessTraceMode: mode },
            Anonymous2: EVENT_TRACE_LOGFILEW_1 { EventRecordCallback: Some(on_event) },
            Context: Arc::as_ptr(&self.zones).cast_mut().cast(),
            ..Default::default()
        };
        // SAFETY: the name ends in NUL, and the zones outlive the thread that calls back.
        let trace = unsafe { OpenTraceW(&mut log) };
        if trace.Value as usize == usize::MAX {
            return Err(format!("cannot listen to ETW: {}", io::Error::last_os_error()));
        }
        let consume = move || {
            // SAFETY: the handle is open. The call returns once the session stops.
            unsafe { ProcessTrace(&trace, 1, ptr::null(), ptr::null()) };
        };
        let thread = thread::Builder::new().name("telemetry-etw".to_owned()).spawn(consume);
        self.consumer = Some((trace, thread.map_err(|it| format!("cannot start a thread: {it}"))?));
        Ok(())
    }

    fn tell(&self, (provider, keywords): (GUID, u64), code: u32) -> Result<(), String> {
        let level = TRACE_LEVEL_VERBOSE as u8;
        // SAFETY: the session is ours, and the parameters may be null.
        check(unsafe {
            EnableTraceEx2(self.control, &provider, code, level, keywords, 0, 0, ptr::null())
        })
    }

    fn control(&self, code: EVENT_TRACE_CONTROL) {
        let mut properties = Properties::new();
        // SAFETY: the session is ours, and the properties have the room that they state.
        unsafe { ControlTraceW(self.control, ptr::null(), (&raw mut properties).cast(), code) };
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.control(EVENT_TRACE_CONTROL_STOP);
        if let Some((trace, thread)) = self.consumer.take() {
            // SAFETY: the handle is open, and is not used again.
            unsafe { CloseTrace(trace) };
            thread.join().ok();
        }
    }
}

impl Properties {
    fn new() -> Self {
        let mut fixed = EVENT_TRACE_PROPERTIES {
            LogFileMode: EVENT_TRACE_REAL_TIME_MODE,
            FlushTimer: 1,
            LoggerNameOffset: offset_of!(Self, name) as u32,
            ..Default::default()
        };
        (fixed.Wnode.BufferSize, fixed.Wnode.Flags) =
            (size_of::<Self>() as u32, WNODE_FLAG_TRACED_GUID);
        Self { fixed, name: [0; 1024] }
    }
}

unsafe extern "system" fn on_event(record: *mut EVENT_RECORD) {
    // SAFETY: ETW passes a valid record, with the context that `listen` gave it.
    let (record, zones) = unsafe { (&*record, &*(*record).UserContext.cast::<Mutex<Zones>>()) };
    let parts = |id: GUID| (id.data1, id.data2, id.data3, id.data4);
    if parts(record.EventHeader.ProviderId) == parts(ACPI.0) {
        lock(zones).learn(record.EventHeader.EventDescriptor.Id, |name| field(record, name));
    }
}

/// By name, through the provider's manifest, since the layout differs between Windows versions.
fn field(record: &EVENT_RECORD, name: &str) -> Option<Vec<u8>> {
    let name = wide(name);
    let (address, mut size) = (name.as_ptr().expose_provenance() as u64, 0);
    let which =
        PROPERTY_DATA_DESCRIPTOR { PropertyName: address, ArrayIndex: u32::MAX, Reserved: 0 };
    // SAFETY: the record is ETW's, the name ends in NUL, and the buffer has the size that is given.
    unsafe {
        check(TdhGetPropertySize(record, 0, ptr::null(), 1, &which, &mut size)).ok()?;
        let mut bytes = vec![0; size as usize];
        check(TdhGetProperty(record, 0, ptr::null(), 1, &which, size, bytes.as_mut_ptr())).ok()?;
        Some(bytes)
    }
}

fn check(status: u32) -> Result<(), String> {
    match status {
        0 => Ok(()),
        ERROR_ACCESS_DENIED => {
            Err("ETW needs an administrator, or a member of Performance Log Users".to_owned())
        }
        _ => Err(format!("ETW failed: {}", io::Error::from_raw_os_error(status as i32))),
    }
}
