//! Writes one snapshot's rows, with each value beside the name of its column.

use drawscope_capture::GpuTime;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, Statement};

use crate::{Result, SnapshotId};

/// `insert!(table, column = value, ...; more)`, where `more` is further columns and values. Every
/// row of one [`Table`] must name the same columns.
macro_rules! insert {
    ($table:expr, $($column:ident = $value:expr),+ $(,)? $(; $more:expr)?) => {
        $table.insert(
            [$((stringify!($column), $crate::table::Cell::cell(&$value))),+]
                .into_iter()$(.chain($more))?
        )
    };
}
pub(crate) use insert;

/// The snapshot that is being written, inside a transaction.
#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub connection: &'a Connection,
    pub snapshot_id: SnapshotId,
}

impl<'a> Writer<'a> {
    pub fn table(self, name: &'static str) -> Table<'a> {
        Table { writer: self, name, statement: None }
    }

    pub fn clear(self, table: &str) -> Result<()> {
        let delete = format!("DELETE FROM \"{table}\" WHERE snapshot_id = ?1");
        self.connection.execute(&delete, [self.snapshot_id])?;
        Ok(())
    }
}

pub struct Table<'a> {
    writer: Writer<'a>,
    name: &'static str,
    statement: Option<Statement<'a>>,
}

impl Table<'_> {
    pub fn insert<'v>(
        &mut self,
        row: impl Iterator<Item = (&'v str, ValueRef<'v>)> + Clone,
    ) -> Result<()> {
        let statement = match &mut self.statement {
            Some(statement) => statement,
            empty => {
                let (name, id) = (self.name, self.writer.snapshot_id);
                let columns: String = row.clone().map(|(name, _)| format!(", {name}")).collect();
                let values = ", ?".repeat(row.clone().count());
                let sql =
                    format!("INSERT INTO {name} (snapshot_id{columns}) VALUES ({id}{values})");
                empty.insert(self.writer.connection.prepare(&sql)?)
            }
        };
        for (position, (_, value)) in row.enumerate() {
            statement.raw_bind_parameter(position + 1, ToSqlOutput::Borrowed(value))?;
        }
        statement.raw_execute()?;
        Ok(())
    }
}

/// The five columns that say how long something took.
pub fn time_columns(time: &GpuTime) -> [(&str, ValueRef<'_>); 5] {
    let interval = time.estimate.and_then(|estimate| estimate.interval);
    let text = |text| Option::map_or(text, ValueRef::Null, |text: &str| ValueRef::from(text));
    [
        ("gpu_ns", real(time.ns())),
        ("gpu_ns_low", real(interval.map(|interval| interval.low_ns))),
        ("gpu_ns_high", real(interval.map(|interval| interval.high_ns))),
        ("method", text(time.method.map(|method| method.as_str()))),
        ("reason", text(crate::naming::reason(time))),
    ]
}

pub fn real(value: Option<f64>) -> ValueRef<'static> {
    value.filter(|value| value.is_finite()).map_or(ValueRef::Null, ValueRef::Real)
}

/// The model has 0 or "" for a size or a format that a source did not give.
pub fn known<T: Cell + Default + PartialEq>(value: &T) -> Option<&T> {
    (*value != T::default()).then_some(value)
}

pub trait Cell {
    fn cell(&self) -> ValueRef<'_>;
}

macro_rules! integer_cells {
    ($($integer:ty),+) => {$(
        impl Cell for $integer {
            /// An id of 2⁶³ or more keeps its bits, and so reads as negative.
            fn cell(&self) -> ValueRef<'_> {
                ValueRef::Integer(*self as i64)
            }
        }
    )+};
}
integer_cells!(bool, i32, u32, i64, u64, usize);

impl Cell for f64 {
    fn cell(&self) -> ValueRef<'_> {
        real(Some(*self))
    }
}

impl Cell for str {
    fn cell(&self) -> ValueRef<'_> {
        self.into()
    }
}

impl Cell for String {
    fn cell(&self) -> ValueRef<'_> {
        self.as_str().into()
    }
}

impl Cell for ValueRef<'_> {
    fn cell(&self) -> ValueRef<'_> {
        *self
    }
}

impl<T: Cell + ?Sized> Cell for &T {
    fn cell(&self) -> ValueRef<'_> {
        T::cell(self)
    }
}

impl<T: Cell> Cell for Option<T> {
    fn cell(&self) -> ValueRef<'_> {
        self.as_ref().map_or(ValueRef::Null, T::cell)
    }
}

/// A list as JSON text.
pub fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("lists of plain values are JSON")
}
