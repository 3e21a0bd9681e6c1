//! The chips, by id and by name.

use self::Generation::{A6, A7, A8};

/// Vulkan's vendor id.
pub const QUALCOMM: u32 = 0x5143;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Generation {
    A6 = 6,
    A7 = 7,
    A8 = 8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chip {
    /// Its core, major, minor and patch bytes up to Adreno 730, and opaque after it.
    pub id: u32,
    /// What follows "Adreno". Some ids are sold under several.
    pub models: &'static [&'static str],
    /// Of the architecture, which the model's first digit does not always give.
    pub generation: Generation,
    pub shader_cores: u32,
    takes_any_patch: bool,
}

const fn chip(id: u32, models: &'static [&str], generation: Generation, shader_cores: u32) -> Chip {
    Chip { id, models, generation, shader_cores, takes_any_patch: false }
}

const fn any_patch(id: u32, models: &'static [&str], shader_cores: u32) -> Chip {
    Chip { takes_any_patch: true, ..chip(id, models, A6, shader_cores) }
}

const CHIPS: &[Chip] = &[
    any_patch(0x0601_0000, &["610"], 1),
    any_patch(0x0601_0800, &["618"], 1),
    any_patch(0x0601_0900, &["619"], 1),
    any_patch(0x0602_0000, &["620"], 1),
    any_patch(0x0603_0000, &["630"], 2),
    chip(0x0603_0500, &["643", "7c+ Gen 3", "8c Gen 3"], A6, 2),
    any_patch(0x0604_0000, &["640"], 2),
    any_patch(0x0605_0000, &["650"], 3),
    any_patch(0x0606_0000, &["660"], 3),
    chip(0x0606_0201, &["644", "662"], A6, 3),
    chip(0x0606_0300, &["663"], A6, 3),
    any_patch(0x0608_0000, &["680"], 4),
    any_patch(0x0609_0000, &["690"], 8),
    chip(0x0700_2000, &["702"], A6, 1),
    chip(0x0700_0400, &["704"], A6, 1),
    chip(0x0703_0001, &["730"], A7, 4),
    chip(0x0703_0002, &["725"], A7, 4),
    chip(0x4303_0B00, &["735"], A7, 3),
    chip(0x4303_0C00, &["X1-45"], A7, 3),
    chip(0x4305_0A00, &["A32"], A7, 6),
    chip(0x4305_0A01, &["740"], A7, 6),
    chip(0x4305_0B00, &["740v3"], A7, 6),
    chip(0x4305_0C01, &["X1-85"], A7, 6),
    chip(0x4305_1401, &["750"], A7, 6),
    chip(0x4401_0000, &["810"], A8, 1),
    chip(0x4403_0A20, &["829"], A8, 4),
    chip(0x4405_0000, &["830"], A8, 6),
    chip(0x4405_0001, &["830"], A8, 6),
    chip(0x4405_0A31, &["840"], A8, 6),
    chip(0x4407_0031, &["X2-85"], A8, 6),
    chip(0x4407_0041, &["X2-90"], A8, 8),
];

impl Chip {
    /// Mainline Linux puts a speed bin above the low 32 bits, which is ignored.
    pub fn by_id(id: u64) -> Option<Self> {
        let id = id as u32;
        CHIPS.iter().copied().find(|it| it.id == id || it.takes_any_patch && it.id >> 8 == id >> 8)
    }

    /// From a device or renderer name: "Turnip Adreno (TM) 740", "FD660".
    pub fn by_name(name: &str) -> Option<Self> {
        let name = name.replace("(TM)", "").replace("(R)", "");
        let after = name.split_once("Adreno").map(|it| it.1).or(name.strip_prefix("FD"))?.trim();
        let is_named = |model: &&str| {
            after.strip_prefix(model).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        };
        CHIPS.iter().copied().find(|chip| chip.models.iter().any(is_named))
    }

    /// From what a graphics API says of a device. Qualcomm's Vulkan driver and Turnip give the
    /// chip's id as the device's.
    pub fn detect(vendor_id: Option<u32>, device_id: Option<u32>, name: &str) -> Option<Self> {
        let id = device_id.filter(|_| vendor_id == Some(QUALCOMM));
        id.and_then(|id| Self::by_id(id.into())).or_else(|| Self::by_name(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(chip: Option<Chip>) -> Option<(&'static str, u8, u32)> {
        chip.map(|chip| (chip.models[0], chip.generation as u8, chip.shader_cores))
    }

    #[test]
    fn ids_are_found_whatever_their_patch_and_speed_bin() {
        for (id, expected) in [
            (0x0603_0001, Some(("630", 6, 2))),
            (0x0606_0001, Some(("660", 6, 3))),
            (0x00AC_0603_0500, Some(("643", 6, 2))),
            (0x0700_2000, Some(("702", 6, 1))),
            (0x0703_0002, Some(("725", 7, 4))),
            (0x4405_0001, Some(("830", 8, 6))),
            (0x4407_0041, Some(("X2-90", 8, 8))),
            (0x4305_0A02, None),
            (0x0504_0001, None),
        ] {
            assert_eq!(described(Chip::by_id(id)), expected, "{id:#x}");
        }
    }

    #[test]
    fn a_name_counts_when_the_id_is_no_chips() {
        for (name, model) in [
            ("Adreno (TM) 740", Some("740")),
            ("Turnip Adreno (TM) 740v3", Some("740v3")),
            ("Qualcomm(R) Adreno(TM) X1-85 GPU", Some("X1-85")),
            ("FD660", Some("660")),
            ("Adreno (TM) 619L", None),
            ("GeForce GT 740", None),
        ] {
            let chip = Chip::detect(Some(0x10DE), Some(0x0603_0001), name);
            assert_eq!(chip.map(|chip| chip.models[0]), model, "{name}");
        }
    }
}
