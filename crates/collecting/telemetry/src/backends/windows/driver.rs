//! Finds a library that is installed beside a driver.
#![allow(unsafe_code)]

use std::{env, ptr};

use windows_sys::Win32::System::Services::*;

use super::{decode, from_wide, wide};

/// In the folder of the first of `services` that is installed.
pub fn beside(services: [&str; 2], name: &str) -> Result<String, String> {
    let windows = env::var("SystemRoot").map_err(|cause| format!("SystemRoot: {cause}"))?;
    let found = services.iter().find_map(|it| decode::beside_driver(&binary(it)?, &windows, name));
    found.ok_or_else(|| format!("there is no driver service {}", services.join(" or ")))
}

fn binary(service: &str) -> Option<String> {
    /// The most that the call ever writes.
    const BYTES: usize = 8192;
    let count = BYTES.div_ceil(size_of::<QUERY_SERVICE_CONFIGW>());
    let (mut config, mut needed) = (vec![QUERY_SERVICE_CONFIGW::default(); count], 0);
    // SAFETY: a null handle only makes the next call fail. The buffer has the size that is given,
    // and on success it holds the path, ended by NUL.
    unsafe {
        let manager = OpenSCManagerW(ptr::null(), ptr::null(), SC_MANAGER_CONNECT);
        let service = OpenServiceW(manager, wide(service).as_ptr(), SERVICE_QUERY_CONFIG);
        let is_read =
            QueryServiceConfigW(service, config.as_mut_ptr(), BYTES as u32, &mut needed) != 0;
        CloseServiceHandle(service);
        CloseServiceHandle(manager);
        let path = config[0].lpBinaryPathName;
        (is_read && !path.is_null()).then(|| from_wide(path))
    }
}
