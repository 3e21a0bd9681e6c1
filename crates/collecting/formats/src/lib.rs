//! Other tools' files, in and out.
//!
//! [`import`] turns whatever a path holds into capture files, and the `export_` functions write a
//! frame for other tools. Nothing here knows the store.

mod error;
mod export;
mod import;
mod pysdp_names;
mod table_names;
mod text;

pub use error::Error;
pub use export::{
    AttributionRules, Exportable, ExportedFinding, Written, copy_file, export_csv, export_json,
    export_parquet, export_pysdp, write_text,
};
pub use import::{
    ArchiveSchema, Conversion, Converted, EntrySchema, TableSchema, archive_schema, import,
};
