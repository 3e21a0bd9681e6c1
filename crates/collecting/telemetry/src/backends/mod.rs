//! Every backend that there is.

#[cfg(feature = "dummy")]
mod dummy;
#[cfg(any(feature = "npu", feature = "nvml"))]
mod library;
mod linux;
#[cfg(feature = "npu")]
mod npu;
#[cfg(feature = "nvml")]
mod nvml;
#[cfg(any(windows, test))]
mod windows;

use crate::{Backend, Host};

type Opened = Result<Box<dyn Backend>, String>;

pub struct Kind {
    pub name: &'static str,
    /// It is opened unless backends are asked for by name.
    pub is_default: bool,
    /// Absent where its Cargo feature is off.
    open: Option<fn(&Host) -> Opened>,
}

macro_rules! kind {
    ($name:literal, $feature:literal, $is_default:literal, $open:expr) => {
        Kind {
            name: $name,
            is_default: $is_default,
            #[cfg(feature = $feature)]
            open: Some($open),
            #[cfg(not(feature = $feature))]
            open: None,
        }
    };
}

/// Windows has its own sources. An Android device that is plugged into it does not.
macro_rules! by_system {
    ($module:ident) => {
        |host| {
            #[cfg(windows)]
            if host.is_local() {
                return windows::$module::open();
            }
            linux::$module::open(host)
        }
    };
}

/// In the order in which they are read: what changes fastest is nearest to the sample's time.
pub const BACKENDS: &[Kind] = &[
    kind!("cpu", "cpu", true, by_system!(cpu)),
    kind!("gpu", "gpu", true, by_system!(gpu)),
    kind!("nvidia", "nvml", true, nvml::open),
    kind!("npu", "npu", true, |host| npu::open(host, &npu::COMPUTE)),
    kind!("adsp", "npu", false, |host| npu::open(host, &npu::AUDIO)),
    kind!("thermal", "thermal", true, by_system!(thermal)),
    kind!("power", "power", true, by_system!(power)),
    kind!("dummy", "dummy", false, dummy::open),
];

impl Kind {
    pub fn named(name: &str) -> Option<&'static Self> {
        BACKENDS.iter().find(|kind| kind.name == name)
    }

    pub fn is_built_in(&self) -> bool {
        self.open.is_some()
    }

    pub fn open(&self, host: &Host) -> Opened {
        let opened = self.open.ok_or("it was left out of this build")?(host);
        host.lost().map_or(opened, Err)
    }
}

pub(crate) fn names() -> Vec<&'static str> {
    BACKENDS.iter().map(|kind| kind.name).collect()
}
