//! Gathers the extensions and features to enable, by the tables that come from `vk.xml`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_void;
use std::ptr;

use ash::vk;
use drawscope_vksp::spirv::Capability;

use super::generated::{CAPABILITIES, DEPENDENCIES, FEATURES, PROMOTIONS, SPIRV_EXTENSIONS};
use crate::{Result, cannot};

#[derive(Clone, Copy)]
pub enum Source {
    /// The 2 of Vulkan 1.2.
    Version(u32),
    Extension(&'static str),
}

/// One way to get something.
pub struct Way {
    source: Source,
    /// Its name, its struct's `sType` or [`CORE`], and its place among that struct's booleans.
    feature: Option<(&'static str, i32, usize)>,
}

pub const fn plain(source: Source) -> Way {
    Way { source, feature: None }
}

pub const fn feature(source: Source, name: &'static str, tag: i32, index: usize) -> Way {
    Way { source, feature: Some((name, tag, index)) }
}

/// Stands for `VkPhysicalDeviceFeatures`, which has no `sType`.
const CORE: i32 = 0;

/// Any struct of features, and also `VkPhysicalDeviceFeatures2`. None has more booleans.
#[repr(C)]
struct Switches {
    tag: i32,
    next: *mut c_void,
    values: [vk::Bool32; 64],
}

impl Switches {
    fn new(tag: i32) -> Self {
        let tag =
            if tag == CORE { vk::StructureType::PHYSICAL_DEVICE_FEATURES_2.as_raw() } else { tag };
        Self { tag, next: ptr::null_mut(), values: [0; 64] }
    }
}

pub struct Features {
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    device_name: String,
    minor_version: u32,
    offered: BTreeSet<String>,
    pub extensions: BTreeSet<&'static str>,
    pub names: BTreeSet<&'static str>,
    structs: BTreeMap<i32, Switches>,
}

fn row<T>(table: &'static [(&str, &[T])], name: &str) -> &'static [T] {
    table.iter().find(|(known, _)| *known == name).map_or(&[], |(_, values)| values)
}

impl Features {
    /// The instance must outlive it.
    pub(super) fn new(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        (device_name, minor_version): (String, u32),
    ) -> Result<Self> {
        // SAFETY: a plain query.
        let offered = unsafe { instance.enumerate_device_extension_properties(physical) }?;
        let offered = offered.iter().map(|it| drawscope_vulkan::fixed_string(&it.extension_name));
        let (extensions, names, structs) = Default::default();
        let (instance, offered) = (instance.clone(), offered.collect());
        Ok(Self {
            instance,
            physical,
            device_name,
            minor_version,
            offered,
            extensions,
            names,
            structs,
        })
    }

    fn has(&self, source: Source) -> bool {
        match source {
            Source::Version(minor) => self.minor_version >= minor,
            Source::Extension(name) => self.offered.contains(name),
        }
    }

    /// Whether the device has it. One that has become a part of its version needs no enabling.
    pub(super) fn enable_extension(&mut self, name: &'static str) -> bool {
        let is_offered = self.offered.contains(name);
        let is_core = row(PROMOTIONS, name).iter().any(|version| self.has(*version));
        if is_offered && !is_core && self.extensions.insert(name) {
            for needed in row(DEPENDENCIES, name) {
                if let Source::Extension(needed) = needed {
                    self.enable_extension(needed);
                }
            }
        }
        is_offered
    }

    fn is_offered(&self, tag: i32, index: usize) -> bool {
        let (mut head, mut other) = (Switches::new(CORE), Switches::new(tag));
        if tag != CORE {
            head.next = (&raw mut other).cast();
        }
        // SAFETY: both have the layout of a struct of features that the device knows.
        unsafe {
            self.instance.get_physical_device_features2(self.physical, &mut *(&raw mut head).cast())
        };
        (if tag == CORE { head } else { other }).values[index] != 0
    }

    /// Switches on each of the features that the device has, since a capability may stand for
    /// several. Only if it has none does a version or an extension count by itself.
    fn take(&mut self, ways: &[Way]) -> bool {
        let mut is_met = false;
        for way in ways {
            let Some((name, tag, index)) = way.feature else { continue };
            if !self.names.contains(name) && self.has(way.source) && self.is_offered(tag, index) {
                self.names.insert(name);
                self.structs.entry(tag).or_insert_with(|| Switches::new(tag)).values[index] = 1;
                self.enable_source(way.source);
            }
            is_met |= self.names.contains(name);
        }
        let plain = ways.iter().find(|way| way.feature.is_none() && self.has(way.source));
        is_met || plain.is_some_and(|way| self.enable_source(way.source))
    }

    fn enable_source(&mut self, source: Source) -> bool {
        match source {
            Source::Version(_) => true,
            Source::Extension(name) => self.enable_extension(name),
        }
    }

    fn lacks(&self, what: &str) -> Result<()> {
        cannot(format!("the shader needs {what}, which {} does not have", self.device_name))
    }

    /// Whether the device has the feature.
    pub fn enable(&mut self, name: &str) -> bool {
        self.take(row(FEATURES, name))
    }

    pub fn require(&mut self, name: &str) -> Result<()> {
        if self.enable(name) { Ok(()) } else { self.lacks(&format!("the feature {name}")) }
    }

    pub fn require_spirv(&mut self, minor: u8) -> Result<()> {
        let is_met = match minor {
            0..=3 => true,
            4 => self.minor_version >= 2 || self.enable_extension("VK_KHR_spirv_1_4"),
            5 => self.minor_version >= 2,
            _ => minor == 6 && self.minor_version >= 3,
        };
        if is_met { Ok(()) } else { self.lacks(&format!("SPIR-V 1.{minor}")) }
    }

    pub fn require_spirv_extension(&mut self, name: &str) -> Result<()> {
        let ways = row(SPIRV_EXTENSIONS, name);
        // Drivers accept some that only compilers know, so an unknown one is left to the driver.
        if ways.is_empty() || self.take(ways) { Ok(()) } else { self.lacks(name) }
    }

    pub fn require_capability(&mut self, number: u32) -> Result<()> {
        let is_its = |name: &str| name.parse().is_ok_and(|it: Capability| it as u32 == number);
        let Some((name, ways)) = CAPABILITIES.iter().find(|(name, _)| is_its(name)) else {
            let name =
                Capability::from_u32(number).map_or(number.to_string(), |it| format!("{it:?}"));
            return cannot(format!(
                "the shader needs the capability {name}, unknown to Vulkan 1.4"
            ));
        };
        if self.take(ways) && self.has_subgroup_operations(number) {
            return Ok(());
        }
        self.lacks(&format!("the capability {name}"))
    }

    /// The first eight kinds of operation have their capabilities and their bits in the same order.
    fn has_subgroup_operations(&self, capability: u32) -> bool {
        let bit = capability.wrapping_sub(Capability::GroupNonUniform as u32);
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
        // SAFETY: a plain query.
        unsafe { self.instance.get_physical_device_properties2(self.physical, &mut properties) };
        bit >= 8 || subgroups.supported_operations.as_raw() >> bit & 1 != 0
    }

    /// For a device's create info. It is valid until `self` is changed or moved.
    pub(super) fn chain(&mut self) -> *const c_void {
        let link = |next: *const c_void, switches: &mut Switches| {
            switches.next = next.cast_mut();
            ptr::from_mut(switches).cast_const().cast()
        };
        self.structs.values_mut().fold(ptr::null(), link)
    }
}
