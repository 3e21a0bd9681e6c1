//! Performance counters.
#![allow(unsafe_code)]

use std::ptr;

use windows_sys::Win32::System::Performance::*;

use super::decode::Instances;
use super::{from_wide, wide};

/// `PDH_FMT_NOCAP100`: without it, some counters are cut off at 100.
const UNCAPPED: u32 = 0x8000;

/// One counter, with all its instances.
pub struct Counter {
    path: String,
    query: PDH_HQUERY,
    counter: PDH_HCOUNTER,
}

// SAFETY: PDH's handles belong to the process, and `&mut` keeps to one call at a time.
unsafe impl Send for Counter {}

impl Counter {
    /// The names are the English ones, whatever the system's language.
    pub fn open(object: &str, name: &str) -> Result<Self, String> {
        let path = format!(r"\{object}(*)\{name}");
        let (mut query, mut counter) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the call writes one handle.
        check(&path, unsafe { PdhOpenQueryW(ptr::null(), 0, &mut query) })?;
        // SAFETY: the query is open, the path ends in NUL, and the call writes one handle.
        let added = unsafe { PdhAddEnglishCounterW(query, wide(&path).as_ptr(), 0, &mut counter) };
        let mut opened = Self { path, query, counter };
        check(&opened.path, added)?;
        // A rate has no value until it has been collected twice.
        opened.collect()?;
        Ok(opened)
    }

    pub fn collect(&mut self) -> Result<(), String> {
        // SAFETY: the query is open.
        check(&self.path, unsafe { PdhCollectQueryData(self.query) })
    }

    /// An instance that has no valid value now is NaN.
    pub fn read(&mut self) -> Result<Instances, String> {
        type Item = PDH_FMT_COUNTERVALUE_ITEM_W;
        self.collect()?;
        let (mut bytes, mut count, format) = (0, 0, PDH_FMT_DOUBLE | UNCAPPED);
        let mut fetch = |bytes: &mut u32, items| {
            // SAFETY: `items` has room for `bytes`, which is 0 when it is null.
            unsafe { PdhGetFormattedCounterArrayW(self.counter, format, bytes, &mut count, items) }
        };
        let status = fetch(&mut bytes, ptr::null_mut());
        if status != PDH_MORE_DATA {
            return check(&self.path, status).map(|()| Vec::new());
        }
        // The names are written after the items.
        let mut items = vec![Item::default(); (bytes as usize).div_ceil(size_of::<Item>())];
        check(&self.path, fetch(&mut bytes, items.as_mut_ptr()))?;
        let instance = |item: &Item| {
            let is_valid = item.FmtValue.CStatus <= PDH_CSTATUS_NEW_DATA;
            // SAFETY: PDH wrote a name that ends in NUL, and the double that was asked for.
            let (name, value) =
                unsafe { (from_wide(item.szName), item.FmtValue.Anonymous.doubleValue) };
            (name, if is_valid { value } else { f64::NAN })
        };
        Ok(items.iter().take(count as usize).map(instance).collect())
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        // SAFETY: the query is open, and is not used again.
        unsafe { PdhCloseQuery(self.query) };
    }
}

fn check(path: &str, status: u32) -> Result<(), String> {
    match status {
        0 => Ok(()),
        PDH_CSTATUS_NO_OBJECT | PDH_CSTATUS_NO_COUNTER | PDH_CSTATUS_NO_INSTANCE | PDH_NO_DATA => {
            Err(format!("Windows has no counter {path} here"))
        }
        _ => Err(format!("the counter {path} failed with PDH error {status:#x}")),
    }
}
