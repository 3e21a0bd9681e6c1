//! libqcperf's C interface, over drawscope's telemetry. `include/qcperf.h` documents each function.
//!
//! No callback runs while the library's lock is held, so a callback may call the library.

// The file's name, libqcperfCore, is part of the interface.
#![allow(non_snake_case)]
#![allow(unsafe_code)]

mod abi;
mod backends;
mod connection;
mod delivery;
mod names;

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::abi::*;
use crate::backends::{BACKENDS, Backend};
use crate::connection::Connection;
use crate::delivery::{Client, Delivery};

type Result<T = ()> = std::result::Result<T, Code>;

/// Absent until `qcperf_init`.
static CONNECTIONS: Mutex<Option<Vec<Connection>>> = Mutex::new(None);

#[unsafe(no_mangle)]
extern "C" fn qcperf_init() -> Code {
    guarded(|| {
        let mut all = lock(&CONNECTIONS);
        if all.is_some() {
            return Err(Code::AlreadyInitialized);
        }
        let mut room = Vec::new();
        room.try_reserve_exact(BACKENDS.len()).map_err(|_| Code::CallocFailed)?;
        *all = Some(room);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn qcperf_version(version: Out<VersionInfo>) -> Code {
    guarded(|| {
        let parts = [
            env!("CARGO_PKG_VERSION_MAJOR"),
            env!("CARGO_PKG_VERSION_MINOR"),
            env!("CARGO_PKG_VERSION_PATCH"),
        ];
        let [major, minor, patch] = parts.map(|part| part.parse().unwrap_or(u8::MAX));
        version.ok_or(Code::NullPointer)?.write(VersionInfo { build: 0, major, minor, patch });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn qcperf_connect_backend(id: u32, on_message: Option<MessageCallback>) -> Code {
    let mut messages = Vec::new();
    let code = guarded(|| {
        let mut all = lock(&CONNECTIONS);
        let all = all.as_mut().ok_or(Code::NotInitialized)?;
        let backend = Backend::with_id(id).ok_or(Code::InvalidBackendId)?;
        if all.iter().any(|connection| connection.id() == id) {
            return Err(Code::BackendAlreadyConnected);
        }
        all.push(Connection::open(backend, Client::new(backend.id, on_message), &mut messages)?);
        Ok(())
    });
    let client = Client::new(id as u8, on_message);
    messages.iter().for_each(|(level, text)| client.tell(0, *level, text));
    code
}

#[unsafe(no_mangle)]
extern "C" fn qcperf_get_capabilities_info(id: u32, info: Out<BackendInfo>) -> Code {
    guarded(|| {
        connected(id, info, |all, at, info| {
            info.write(all[at].info());
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn qcperf_set_data_callback(id: u32, on_data: Option<DataCallback>) -> Code {
    guarded(|| connected(id, on_data, |all, at, on_data| all[at].set_data_callback(on_data)))
}

#[unsafe(no_mangle)]
extern "C" fn qcperf_start(id: u32, request: Option<&Request>) -> Code {
    guarded(|| connected(id, request.copied(), |all, at, request| all[at].start(request)))
}

#[unsafe(no_mangle)]
extern "C" fn qcperf_stop(id: u32, request: Out<Request>) -> Code {
    guarded(|| {
        let deliveries = connected(id, request, |all, at, _| Ok(all[at].stop()))?;
        deliveries.into_iter().for_each(Delivery::finish);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn qcperf_disconnect_backend(id: u32) -> Code {
    guarded(|| {
        connected(id, Some(()), |all, at, ()| Ok(all.swap_remove(at)))?.close();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn qcperf_deinit() -> Code {
    guarded(|| {
        let all = lock(&CONNECTIONS).take().ok_or(Code::NotInitialized)?;
        all.into_iter().for_each(Connection::close);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn qcperf_get_error_info(code: u32, info: Out<ReturnCodeInfo>) -> Code {
    guarded(|| {
        let (text, length) = fixed(sentence(code));
        info.ok_or(Code::InvalidArguments)?.write(ReturnCodeInfo { code, text, length });
        Ok(())
    })
}

/// Makes the checks that most functions share, and gives `act` the backend's position.
fn connected<A, T>(
    id: u32,
    argument: Option<A>,
    act: impl FnOnce(&mut Vec<Connection>, usize, A) -> Result<T>,
) -> Result<T> {
    let mut all = lock(&CONNECTIONS);
    let all = all.as_mut().ok_or(Code::NotInitialized)?;
    let argument = Backend::with_id(id).and(argument).ok_or(Code::InvalidArguments)?;
    let at = all.iter().position(|it| it.id() == id).ok_or(Code::BackendNotConnected)?;
    act(all, at, argument)
}

/// A panic must not end the client's program.
fn guarded(call: impl FnOnce() -> Result) -> Code {
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    result.unwrap_or(Err(Code::Failed)).err().unwrap_or(Code::Success)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
