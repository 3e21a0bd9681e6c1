//! CSV as programs write it and spreadsheets save it again.

use std::cell::OnceCell;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::number::{self, DecimalMark};
use super::table::{Header, Row, Table, same_name};
use crate::error::{Error, Place, Result, quoted};

const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];
/// How far down the header may stand, below a title or export details.
const MAX_ROWS_ABOVE_HEADER: usize = 50;
const HEAD_BYTES: usize = 1 << 18;

pub(crate) struct CsvTable {
    text: String,
    separator: u8,
    header: Header,
    /// Counted in records, from 0.
    header_record: usize,
    decimal_mark: OnceCell<Marks>,
}

/// Which decimal marks the file's unambiguous numbers use.
#[derive(Clone, Copy, Default)]
struct Marks {
    point: bool,
    comma: bool,
}

impl CsvTable {
    /// The header is the first row that `is_header` accepts with any of the separators.
    pub fn find(
        text: String,
        place: &str,
        is_header: impl Fn(&Header) -> bool,
    ) -> Result<Self, String> {
        let head = &text.as_bytes()[..text.len().min(HEAD_BYTES)];
        let found = SEPARATORS.into_iter().find_map(|separator| {
            let head = without_spaces_before_quotes(&String::from_utf8_lossy(head), separator);
            let records = reader(&head, separator).into_records().map_while(Result::ok);
            let mut headers = records.take(MAX_ROWS_ABOVE_HEADER).enumerate().map(|(at, cells)| {
                let names = cells.iter().map(|name| name.trim().to_owned()).collect();
                (separator, at, Header { place: place.to_owned(), names })
            });
            headers.find(|(.., header)| is_header(header))
        });
        let Some((separator, header_record, header)) = found else {
            let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
            return Err(quoted(first));
        };
        let text = if text.contains(" \"") {
            without_spaces_before_quotes(&text, separator)
        } else {
            text
        };
        Ok(Self { text, separator, header, header_record, decimal_mark: OnceCell::new() })
    }

    /// Only columns of nothing but numbers count: a dotted id or a name can look like one.
    fn marks(&self) -> Marks {
        let mut columns = vec![Some(Marks::default()); self.header.names.len()];
        for id in self.header.columns(["ID", "#", "dc_id"]).into_iter().flatten() {
            columns[id] = None;
        }
        let records = reader(&self.text, self.separator).into_records().map_while(Result::ok);
        for cells in records.skip(self.header_record + 1) {
            for (column, cell) in columns.iter_mut().zip(&cells) {
                let Some(marks) = column else { continue };
                if number::real(cell, || Some(DecimalMark::Point)).is_err() {
                    *column = None;
                } else if cell.contains(['.', ',']) {
                    let mark = number::decimal_mark_of(cell.trim());
                    marks.point |= mark == Some(DecimalMark::Point);
                    marks.comma |= mark == Some(DecimalMark::Comma);
                }
            }
        }
        let any = |has: fn(&Marks) -> bool| columns.iter().flatten().any(has);
        Marks { point: any(|it| it.point), comma: any(|it| it.comma) }
    }

    /// A program that formats its last column for a European locale splits `61,5` in two.
    fn mend_split_value(&self, cells: &mut StringRecord) {
        let columns = self.header.names.len();
        let is_split = self.separator == b','
            && cells.len() == columns + 1
            && same_name(&self.header.names[columns - 1], "Value")
            && cells[columns - 1].trim().parse::<i64>().is_ok()
            && cells[columns].starts_with(|c: char| c.is_ascii_digit());
        if is_split {
            // With an exponent, the number cannot be mistaken for one in thousands.
            let exponent = if cells[columns].contains(['e', 'E']) { "" } else { "e0" };
            let value = format!("{}.{}{exponent}", &cells[columns - 1], cells[columns].trim());
            cells.truncate(columns - 1);
            cells.push_field(&value);
        }
    }
}

impl Table for CsvTable {
    fn header(&self) -> &Header {
        &self.header
    }

    fn each_row(&self, take: &mut dyn FnMut(Row<'_>) -> Result<()>) -> Result<()> {
        let names = &self.header.names;
        let mut seen = std::collections::HashSet::new();
        if let Some(twice) = names.iter().find(|n| !n.is_empty() && !seen.insert(n.to_lowercase()))
        {
            let cause = format!("two columns are named {}", quoted(twice));
            return Err(Error::at(&self.header.place, cause));
        }
        let mut reader = reader(&self.text, self.separator);
        let (mut cells, mut lines) = (StringRecord::new(), Lines::default());
        for record in 0.. {
            if !reader.read_record(&mut cells).at(&self.header.place)? {
                break;
            }
            let number = lines.at(&self.text, cells.position().map_or(0, |at| at.byte() as usize));
            if record <= self.header_record || cells.iter().all(|cell| cell.trim().is_empty()) {
                continue;
            }
            self.mend_split_value(&mut cells);
            let row = Row { table: self, number, cells: &cells };
            if cells.iter().skip(names.len()).any(|cell| !cell.trim().is_empty()) {
                let (found, expected) = (cells.len(), names.len());
                let cause = format!(
                    "it has {found} cells for {expected} columns: put quotes around any name or \
                     number that holds the separator"
                );
                return Err(row.error(None, cause));
            }
            let end = reader.position().byte() as usize;
            if end == self.text.len()
                && ends_inside_quotes(&self.text[lines.byte..], self.separator)
            {
                return Err(row.error(None, "a quote is never closed: the file may be cut off"));
            }
            take(row)?;
        }
        Ok(())
    }

    fn decimal_mark(&self, of: &str) -> Option<DecimalMark> {
        match *self.decimal_mark.get_or_init(|| self.marks()) {
            Marks { point: true, comma: false } => Some(DecimalMark::Point),
            Marks { point: false, comma: true } => Some(DecimalMark::Comma),
            // Locales that put a point between thousands do not separate cells with commas.
            Marks { point: false, comma: false } if self.separator == b',' && of.contains('.') => {
                Some(DecimalMark::Point)
            }
            Marks { .. } => None,
        }
    }
}

fn reader(text: &str, separator: u8) -> Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes())
}

/// The reader's own line numbers are off after CRLF, a lone CR and blank lines.
#[derive(Default)]
struct Lines {
    byte: usize,
    ended: u64,
}

impl Lines {
    /// The line of the first record at or after `byte`, which only ever rises.
    fn at(&mut self, text: &str, byte: usize) -> u64 {
        let bytes = text.as_bytes();
        let start = byte + bytes[byte..].iter().take_while(|b| matches!(b, b'\r' | b'\n')).count();
        let ends_line = |at: &usize| {
            bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
        };
        self.ended += (self.byte..start).filter(ends_line).count() as u64;
        self.byte = start;
        self.ended + 1
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    CellStart,
    Plain,
    Quoted,
    AfterQuote,
}

impl State {
    fn after(self, letter: char, separator: u8) -> Self {
        match (self, letter) {
            (Self::Quoted, '"') => Self::AfterQuote,
            (Self::Quoted, _) | (Self::CellStart | Self::AfterQuote, '"') => Self::Quoted,
            (_, '\r' | '\n') => Self::CellStart,
            _ if letter == char::from(separator) => Self::CellStart,
            (Self::CellStart, ' ') => Self::CellStart,
            _ => Self::Plain,
        }
    }
}

fn ends_inside_quotes(record: &str, separator: u8) -> bool {
    let end = record.chars().fold(State::CellStart, |state, letter| state.after(letter, separator));
    end == State::Quoted
}

/// The profiler puts a space after each separator, and the reader then misses an opening quote.
fn without_spaces_before_quotes(text: &str, separator: u8) -> String {
    let (mut clean, mut state) = (String::with_capacity(text.len()), State::CellStart);
    for letter in text.chars() {
        if state == State::CellStart && letter == '"' {
            clean.truncate(clean.trim_end_matches(' ').len());
        }
        state = state.after(letter, separator);
        clean.push(letter);
    }
    clean
}
