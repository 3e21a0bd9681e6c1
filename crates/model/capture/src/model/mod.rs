//! The frame model.
//!
//! Objects that the app created keep an `id` that is unique among their kind in one frame. Things
//! that many draws share (states, texture bindings, meshes) sit in tables on [`Frame`] and are
//! named by their position there.

mod counters;
mod draw;
mod experiment;
mod frame;
mod image;
mod label;
mod mesh;
mod pacing;
mod pass;
mod shader;
mod state;
mod time;
mod validate;

pub use counters::*;
pub use draw::*;
pub use experiment::*;
pub use frame::*;
pub use image::*;
pub use label::*;
pub use mesh::*;
pub use pacing::*;
pub use pass::*;
pub use shader::*;
pub use state::*;
pub use time::*;

/// Declares an enum that is stored, queried and printed under the same names.
#[doc(hidden)]
#[macro_export]
macro_rules! named_enum {
    // As a `literal`, the text would be hidden from the derive that writes the OpenAPI schema.
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:tt,)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
        $(#[$meta])*
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $text)] $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(self.as_str())
            }
        }
    };
}
use named_enum;

/// Keeps absent values out of the file.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
