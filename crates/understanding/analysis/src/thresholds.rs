//! The limits behind the findings. `thresholds.toml` holds and explains the defaults.

use std::collections::BTreeMap;

use toml::Spanned;

/// Declares the sections and their keys once, for the fields and for the look-up by name.
macro_rules! sections {
    ($($section:ident: $type:ident { $($key:ident)+ })+) => {
        #[derive(Clone, Debug, PartialEq)]
        pub struct Thresholds {
            $(pub(crate) $section: $type,)+
        }

        $(
            #[derive(Clone, Debug, PartialEq)]
            pub(crate) struct $type {
                $(pub $key: f64,)+
            }
        )+

        impl Thresholds {
            const UNSET: Self = Self { $($section: $type { $($key: f64::NAN,)+ },)+ };

            fn sections(&mut self) -> Vec<(&'static str, Vec<(&'static str, &mut f64)>)> {
                vec![$((stringify!($section), vec![$((stringify!($key), &mut self.$section.$key)),+])),+]
            }
        }
    };
}

sections! {
    experiments: ExperimentLimits {
        min_saving_share shader_cost_ratio arithmetic_cost_ratio shader_fill_ratio
        shader_instructions texture_cost_ratio
        texture_share pixels_per_triangle vertex_cost_ratio layers explained_share min_unproven_share
    }
    counters: CounterLimits {
        min_saving_share min_group_saving_share busy_pct vertex_time_pct pixels_per_triangle
        vertex_count_ratio alu_instructions alu_clocks shader_cost_ratio texture_stall_pct
        texture_l1_miss_pct texture_l2_miss_pct textures_per_fragment bytes_per_fragment
        memory_stall_pct bytes_per_clock shader_stall_pct layers group_layers
    }
    advice: AdviceLimits {
        min_cost_share min_shader_share min_attachment_bytes min_texture_texels texels_per_pixel
        pixels_per_triangle min_triangles vertex_bytes min_vertex_traffic_bytes
        min_float_operations half_precision_share batch_draws tiny_draw_vertices most_per_rule
        max_registers
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ThresholdsError {
    /// From 1.
    pub line: usize,
    pub cause: String,
}

type Document = BTreeMap<Spanned<String>, Spanned<toml::Value>>;
type Sections = BTreeMap<String, Document>;

impl Thresholds {
    /// The defaults with their explanations, for users to copy from.
    pub const DEFAULT_TOML: &str = include_str!("../thresholds.toml");

    /// The defaults, with the values that `text` sets in their place.
    pub fn parse(text: &str) -> Result<Self, ThresholdsError> {
        Self::default().overridden(text)
    }

    fn overridden(mut self, text: &str) -> Result<Self, ThresholdsError> {
        let at = |offset: usize, cause: String| ThresholdsError {
            line: text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1,
            cause,
        };
        let syntax = |error: toml::de::Error| {
            at(error.span().map_or(0, |span| span.start), error.message().to_owned())
        };
        let mut known = self.sections();
        let section_names = names(&known);
        for (name, value) in toml::from_str::<Document>(text).map_err(syntax)? {
            if !value.get_ref().is_table() || !known.iter().any(|(it, _)| it == name.get_ref()) {
                let cause =
                    format!("{:?} is not a section; they are {section_names}", name.get_ref());
                return Err(at(name.span().start, cause));
            }
        }
        let mut given: Sections = toml::from_str(text).map_err(syntax)?;
        for (section, fields) in &mut known {
            for (key, value) in given.remove(*section).unwrap_or_default() {
                let (offset, key) = (key.span().start, key.into_inner());
                let Some((_, field)) = fields.iter_mut().find(|(name, _)| *name == key) else {
                    let cause = format!("[{section}] has no {key:?}; it has {}", names(fields));
                    return Err(at(offset, cause));
                };
                **field = number(&key, value.get_ref()).map_err(|cause| at(offset, cause))?;
            }
        }
        Ok(self)
    }
}

impl Default for Thresholds {
    fn default() -> Self {
        Self::UNSET.overridden(Self::DEFAULT_TOML).expect("the embedded thresholds are valid")
    }
}

fn names<T>(entries: &[(&str, T)]) -> String {
    entries.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
}

fn number(key: &str, value: &toml::Value) -> Result<f64, String> {
    let (most, wanted) = match key.rsplit('_').next() {
        Some("share") => (1.0, "a fraction from 0 to 1, such as 0.05 for 5%"),
        Some("pct") => (100.0, "a number from 0 to 100"),
        _ => (f64::MAX, "a number, 0 or more"),
    };
    let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
    number
        .filter(|number| (0.0..=most).contains(number))
        .ok_or_else(|| format!("{key} must be {wanted}, not {value}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_embedded_file_sets_every_threshold() {
        for (section, fields) in Thresholds::default().sections() {
            for (key, value) in fields {
                assert!(value.is_finite(), "[{section}] {key} has no default");
            }
        }
    }

    #[test]
    fn an_override_changes_only_what_it_names() {
        let mut expected = Thresholds::default();
        expected.counters.layers = 2.0;
        for text in [
            "[counters]\nlayers = 2",
            "\u{feff}[counters]\r\nlayers=2.0\r\n",
            "counters.layers = 2",
        ] {
            assert_eq!(Thresholds::parse(text), Ok(expected.clone()), "{text:?}");
        }
        assert_eq!(Thresholds::parse(""), Ok(Thresholds::default()));
    }

    #[test]
    fn mistakes_name_their_line_and_cause() {
        for (text, line, cause) in [
            ("\n[counter]\nlayers = 2", 2, "\"counter\" is not a section"),
            ("# mine\nlayers = 2", 2, "\"layers\" is not a section"),
            ("[advice]\n\nlayers = 2", 3, "[advice] has no \"layers\""),
            ("[advice]\nmin_cost_share = 5", 2, "a fraction from 0 to 1"),
            ("[counters]\nbusy_pct = \"50%\"", 2, "from 0 to 100, not \"50%\""),
            ("[counters]\nlayers = -1", 2, "0 or more"),
            ("[counters]\nlayers = nan", 2, "0 or more"),
            ("[counters]\nlayers = 2\nlayers = 3", 3, "duplicate"),
            ("[counters]\n\n\nlayers = 1,5", 4, ""),
        ] {
            let error = Thresholds::parse(text).unwrap_err();
            assert!(error.line == line && error.cause.contains(cause), "{text:?}: {error}");
        }
    }
}
