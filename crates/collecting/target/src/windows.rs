//! Everything that is particular to Windows: job objects and exit codes.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::fs::{Metadata, OpenOptions};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;
use std::{io, ptr};

use signal_hook::consts::{SIGBREAK, SIGINT, SIGTERM};
use tempfile::TempDir;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JobObjectBasicAccountingInformation, QueryInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

use crate::LIBRARY_FILE;
use crate::claim::FOLDER_PREFIX;

pub(crate) const INTERRUPTS: [i32; 3] = [SIGINT, SIGTERM, SIGBREAK];

/// A crash shows as an exit code with the two bits of an error status set.
pub(crate) fn unnatural_end(status: ExitStatus) -> Option<String> {
    let code = status.code()?.cast_unsigned();
    (code >> 28 == 0xC).then(|| format!("crashed with status {code:#X}"))
}

/// The temporary folder is the user's own here.
pub(crate) fn private_folder() -> io::Result<TempDir> {
    TempDir::with_prefix(FOLDER_PREFIX)
}

/// So is all that is in it.
pub(crate) fn is_own(_in_temporary_folder: &Metadata) -> bool {
    true
}

/// Keeps Ctrl-C from the process.
pub(crate) fn set_apart(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// Whether the app that was given this socket still runs: a loaded library cannot be written.
pub(crate) fn is_in_use(socket: &Path) -> bool {
    let opened = OpenOptions::new().write(true).open(socket.with_file_name(LIBRARY_FILE));
    opened.is_err_and(|cause| cause.kind() != io::ErrorKind::NotFound)
}

/// An app's job object is lost with its host, so here nothing can be tried.
pub(crate) fn end_abandoned(_socket: &Path) -> Vec<String> {
    Vec::new()
}

/// The processes of one launch, in a job object.
pub(crate) struct Family(OwnedHandle);

impl Family {
    pub fn new(leader: &Child, _socket: &Path) -> io::Result<Self> {
        // SAFETY: both arguments may be null.
        let job = unsafe { CreateJobObjectW(ptr::null(), ptr::null()) };
        if job.is_null() {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the new handle is ours alone, and the child's is open while it is borrowed.
        // Assigning fails if the child has ended already, which leaves the job rightly empty.
        unsafe {
            AssignProcessToJobObject(job, leader.as_raw_handle());
            Ok(Self(OwnedHandle::from_raw_handle(job)))
        }
    }

    pub fn is_running(&self) -> bool {
        self.accounts().ActiveProcesses > 0
    }

    pub fn processor_time(&self) -> Duration {
        let accounts = self.accounts();
        Duration::from_nanos(100 * (accounts.TotalUserTime + accounts.TotalKernelTime) as u64)
    }

    /// Windows has no way to ask any process to end, so this always forces.
    pub fn end(&self, _force: bool) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }

    fn accounts(&self) -> JOBOBJECT_BASIC_ACCOUNTING_INFORMATION {
        let mut accounts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let size = size_of_val(&accounts) as u32;
        // SAFETY: the handle is open, and the buffer is of the class and size that are named.
        unsafe {
            QueryInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectBasicAccountingInformation,
                (&raw mut accounts).cast::<c_void>(),
                size,
                ptr::null_mut(),
            )
        };
        accounts
    }
}
