//! Parquet tables in Hive's folder layout, into which any number of captures can be exported.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::Result as ParquetResult;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::files::{Output, write_file};
use super::tables::{self, Counters, Table, Values};
use super::{Exportable, Written};
use crate::error::Result;

const PARTITIONS: [&str; 3] = ["app", "gpu", "device"];
/// What Hive, Spark and DuckDB read as NULL.
const UNKNOWN: &str = "__HIVE_DEFAULT_PARTITION__";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
/// File systems allow 255 bytes in a name.
const MAX_PARTITION_BYTES: usize = 200;

/// Writes `<table>/app=…/gpu=…/device=…/<capture id>.parquet`. Every table is written, rows or
/// none, so that a glob always matches and exporting again replaces all of it.
pub fn export_parquet(subject: &Exportable<'_>, folder: &Path) -> Result<Written> {
    let (frame, source) = (subject.frame, &subject.frame.source);
    let values = [&source.app, &source.device.gpu, &source.device.model];
    let partition: PathBuf = PARTITIONS
        .iter()
        .zip(values)
        .map(|(key, value)| partition(key, value.as_deref()))
        .collect();
    let tables = [
        tables::snapshot(subject),
        tables::passes(&frame.passes),
        tables::draws(frame, Counters::Known),
        tables::other_counters(frame),
        tables::findings(subject.findings),
        tables::series(frame),
    ];
    let written = Written::files(tables.len());
    for mut table in tables {
        // Spark and BigQuery refuse a column that is both in the file and in its path.
        table.columns.retain(|(name, _)| name != "capture_id" && !PARTITIONS.contains(&&**name));
        let ids = Values::Text(vec![Some(subject.capture_id.to_owned()); table.rows]);
        table.columns.insert(0, ("capture_id".to_owned(), ids));
        let file = folder
            .join(table.name)
            .join(&partition)
            .join(format!("{}.parquet", subject.capture_id));
        write_file(&file, |out| write_table(out, &table).map_err(io::Error::other))?;
    }
    Ok(written)
}

fn partition(key: &str, value: Option<&str>) -> String {
    let mut name = format!("{key}=");
    for letter in value.filter(|value| !value.is_empty()).unwrap_or(UNKNOWN).chars() {
        if name.len() < MAX_PARTITION_BYTES {
            name.extend(utf8_percent_encode(letter.encode_utf8(&mut [0; 4]), ESCAPED));
        }
    }
    name
}

fn write_table(out: Output<'_>, table: &Table) -> ParquetResult<()> {
    let fields = table.columns.iter().map(|(name, values)| {
        let (physical, logical) = match values {
            Values::Whole(_) => (Physical::INT64, None),
            Values::Real(_) => (Physical::DOUBLE, None),
            Values::Text(_) | Values::List(_) => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        };
        let field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
        field.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
    });
    let schema =
        Type::group_type_builder(table.name).with_fields(fields.collect::<Result<_, _>>()?);
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut file = SerializedFileWriter::new(out, Arc::new(schema.build()?), Arc::new(properties))?;
    if table.rows > 0 {
        let mut group = file.next_row_group()?;
        for (_, values) in &table.columns {
            let Some(mut column) = group.next_column()? else { break };
            write_values(&mut column, values)?;
            column.close()?;
        }
        group.close()?;
    }
    file.close().map(drop)
}

fn write_values(column: &mut SerializedColumnWriter<'_>, values: &Values) -> ParquetResult<()> {
    match values {
        // An id above 2^63 keeps its bits, as it does in the project's database.
        Values::Whole(all) => {
            write::<Int64Type>(column, all.iter().map(|it| it.map(|it| it as i64)))
        }
        Values::Real(all) => write::<DoubleType>(column, all.iter().copied()),
        Values::Text(all) => {
            write::<ByteArrayType>(column, all.iter().map(|it| it.as_deref().map(ByteArray::from)))
        }
        Values::List(all) => {
            let as_json = |list| Some(serde_json::json!(list).to_string().into_bytes().into());
            write::<ByteArrayType>(column, all.iter().map(as_json))
        }
    }
}

fn write<T: DataType>(
    column: &mut SerializedColumnWriter<'_>,
    values: impl Iterator<Item = Option<T::T>>,
) -> ParquetResult<()> {
    let (mut present, mut levels) = (Vec::new(), Vec::new());
    for value in values {
        levels.push(i16::from(value.is_some()));
        present.extend(value);
    }
    column.typed::<T>().write_batch(&present, Some(&levels), None).map(drop)
}
