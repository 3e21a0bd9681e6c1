//! Rows with named columns, from a CSV file or a database, whose errors say exactly where.

use csv::StringRecord;

use super::number::{self, DecimalMark};
use crate::error::{Error, Result};

pub(crate) trait Table {
    fn header(&self) -> &Header;

    fn each_row(&self, take: &mut dyn FnMut(Row<'_>) -> Result<()>) -> Result<()>;

    /// Decides what "1,234" and "1.234" are.
    fn decimal_mark(&self, _of: &str) -> Option<DecimalMark> {
        Some(DecimalMark::Point)
    }
}

/// `None` is a column that the table lacks, and reads as empty.
pub(crate) type Column = Option<usize>;

pub(crate) struct Header {
    /// The file, and the entry or table in it.
    pub place: String,
    pub names: Vec<String>,
}

impl Header {
    /// Ignores case and spaces.
    pub fn column(&self, name: &str) -> Column {
        self.names.iter().position(|known| same_name(known, name))
    }

    pub fn columns<const N: usize>(&self, names: [&str; N]) -> [Column; N] {
        names.map(|name| self.column(name))
    }

    pub fn require<const N: usize>(&self, names: [&str; N]) -> Result<[Column; N]> {
        match names.iter().find(|name| self.column(name).is_none()) {
            None => Ok(self.columns(names)),
            Some(name) => {
                let found = self.names.join(", ");
                Err(Error::at(&self.place, format!("there is no column {name}, only: {found}")))
            }
        }
    }
}

pub(crate) fn same_name(a: &str, b: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub table: &'a dyn Table,
    /// As a spreadsheet or the database counts it.
    pub number: u64,
    pub cells: &'a StringRecord,
}

impl<'a> Row<'a> {
    pub fn untrimmed(&self, column: Column) -> &'a str {
        column.and_then(|column| self.cells.get(column)).unwrap_or_default()
    }

    pub fn text(&self, column: Column) -> &'a str {
        self.untrimmed(column).trim()
    }

    pub fn non_empty(&self, column: Column) -> Option<String> {
        Some(self.text(column)).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    pub fn real(&self, column: Column) -> Result<Option<f64>> {
        let text = self.text(column);
        self.check(column, number::real(text, || self.table.decimal_mark(text)))
    }

    pub fn whole<T: TryFrom<i128>>(&self, column: Column) -> Result<Option<T>> {
        let text = self.text(column);
        self.check(column, number::whole(text, || self.table.decimal_mark(text)))
    }

    pub fn or_zero<T: TryFrom<i128> + Default>(&self, column: Column) -> Result<T> {
        Ok(self.whole(column)?.unwrap_or_default())
    }

    pub fn required<T: TryFrom<i128>>(&self, column: Column) -> Result<T> {
        self.whole(column)?.ok_or_else(|| self.error(column, "a number is needed here"))
    }

    /// A time that the table has in microseconds.
    pub fn nanoseconds(&self, column: Column) -> Result<i64> {
        let microseconds: i64 = self.required(column)?;
        microseconds.checked_mul(1000).ok_or_else(|| self.error(column, "it is out of range"))
    }

    /// The id of an object, where 0 stands for none.
    pub fn object(&self, column: Column) -> Result<Option<u64>> {
        Ok(self.whole(column)?.filter(|id| *id != 0))
    }

    pub fn check<T>(&self, column: Column, result: Result<T, String>) -> Result<T> {
        result.map_err(|cause| self.error(column, cause))
    }

    pub fn error(&self, column: Column, cause: impl std::fmt::Display) -> Error {
        let header = self.table.header();
        let name = column.map(|column| format!(", column {}", header.names[column]));
        Error::at(
            format!("{}, row {}{}", header.place, self.number, name.unwrap_or_default()),
            cause,
        )
    }
}
