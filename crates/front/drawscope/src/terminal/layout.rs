//! Tables, bars and wrapped text. All text given here must be clean already.

use console::{Alignment, Term, measure_text_width, pad_str, style};

/// Prose is wrapped to this, or to the terminal if that is narrower.
const PROSE_WIDTH: usize = 100;
const GAP: &str = "  ";

pub struct Table {
    /// A `>` before a heading sets its column to the right; a `<`, or neither, to the left.
    headings: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new<T: ToString>(headings: impl IntoIterator<Item = T>) -> Self {
        Self { headings: headings.into_iter().map(|it| it.to_string()).collect(), rows: Vec::new() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// Leaves out the columns in which no row has anything.
    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.headings.len()).rev() {
            if self.rows.iter().all(|row| measure_text_width(&row[column]) == 0) {
                self.remove(column);
            }
        }
        self
    }

    /// Keeps rows from wrapping at `width`. It gives up `spare` columns, in that order, to make room
    /// for the last one, whose plain text it then cuts at the start: the end of a path of markers
    /// says the most. Returns whether a column was given up.
    pub fn fit(&mut self, width: usize, spare: &[&str]) -> bool {
        const ROOM_FOR_A_NAME: usize = 24;
        let room = |table: &Self| {
            let others = table.widths().into_iter().rev().skip(1);
            width.saturating_sub(others.map(|width| width + GAP.len()).sum())
        };
        let wanted = self.widths().last().map_or(0, |last| ROOM_FOR_A_NAME.min(*last));
        let columns = self.headings.len();
        for name in spare {
            let column = self.headings.iter().position(|heading| title(heading) == *name);
            if let Some(column) = column.filter(|_| room(self) < wanted) {
                self.remove(column);
            }
        }
        let room = room(self).max(wanted / 2);
        for cell in self.rows.iter_mut().filter_map(|row| row.last_mut()) {
            *cell = keep_end(cell, room);
        }
        self.headings.len() < columns
    }

    fn remove(&mut self, column: usize) {
        self.headings.remove(column);
        self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
    }

    pub fn render(&self, indent: usize) -> String {
        let widths = self.widths();
        let line = |cells: &[String]| {
            let mut line = " ".repeat(indent);
            for ((cell, heading), width) in cells.iter().zip(&self.headings).zip(&widths) {
                let side =
                    if heading.starts_with('>') { Alignment::Right } else { Alignment::Left };
                line += &pad_str(cell, *width, side, None);
                line += GAP;
            }
            line.trim_end().to_owned()
        };
        let titles: Vec<_> =
            self.headings.iter().map(|heading| title(heading).to_owned()).collect();
        let head = style(line(&titles)).dim().to_string();
        [head]
            .into_iter()
            .chain(self.rows.iter().map(|row| line(row)))
            .map(|it| it + "\n")
            .collect()
    }

    fn widths(&self) -> Vec<usize> {
        let width = |(column, heading): (usize, &String)| {
            let cells = self.rows.iter().map(|row| row[column].as_str());
            // One huge value must not pad every other row to its width.
            let widest = cells.chain([title(heading)]).map(measure_text_width).max();
            widest.unwrap_or_default().min(PROSE_WIDTH)
        };
        self.headings.iter().enumerate().map(width).collect()
    }
}

fn title(heading: &str) -> &str {
    heading.strip_prefix(['>', '<']).unwrap_or(heading)
}

fn keep_end(text: &str, width: usize) -> String {
    if measure_text_width(text) <= width {
        return text.to_owned();
    }
    let starts = text.char_indices().rev().map(|(at, _)| at);
    let start = starts.take_while(|at| measure_text_width(&text[*at..]) < width).last();
    format!("…{}", &text[start.unwrap_or(text.len())..])
}

/// The line that opens a section, after a blank one.
pub fn heading(title: &str, remark: &str) -> String {
    let remark = if remark.is_empty() { String::new() } else { format!(" {remark}") };
    format!("\n{}{}\n", style(title).bold(), style(remark).dim())
}

/// `part` of the full length, from 0 to 1. An estimate's bar is hollow.
pub fn bar(part: f64, is_estimate: bool) -> String {
    const CELLS: f64 = 14.0;
    const PARTIAL: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (part.clamp(0.0, 1.0) * CELLS * 8.0).ceil() as usize;
    if is_estimate {
        style("░".repeat(eighths.div_ceil(8))).dim().to_string()
    } else {
        style("█".repeat(eighths / 8) + PARTIAL[eighths % 8]).cyan().to_string()
    }
}

pub fn wrap(text: &str, indent: usize) -> String {
    let width = terminal_width().map_or(PROSE_WIDTH, |width| width.min(PROSE_WIDTH));
    let margin = " ".repeat(indent);
    let (mut lines, mut used) = (String::new(), usize::MAX);
    for word in text.split(' ').filter(|word| !word.is_empty()) {
        let length = measure_text_width(word);
        if used.saturating_add(1 + length) > width {
            lines += &format!("\n{margin}{word}");
            used = indent + length;
        } else {
            lines += &format!(" {word}");
            used += 1 + length;
        }
    }
    lines.strip_prefix('\n').map_or(String::new(), |lines| format!("{lines}\n"))
}

/// Absent when stdout is no terminal.
pub fn terminal_width() -> Option<usize> {
    Term::stdout().size_checked().map(|(_, columns)| columns.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spare_columns_go_only_until_the_name_has_room() {
        let fitted = |width| {
            let mut table = Table::new([">id", "size", "kind", "name"]);
            table.row(["7", "640×360", "render", "Frame/Water"].map(str::to_owned));
            let has_lost = table.fit(width, &["size", "kind"]);
            (table.render(0).lines().last().unwrap().to_owned(), has_lost)
        };
        assert_eq!(fitted(32), (" 7  640×360  render  Frame/Water".to_owned(), false));
        assert_eq!(fitted(31), (" 7  render  Frame/Water".to_owned(), true));
        assert_eq!(fitted(11), (" 7  …/Water".to_owned(), true));
    }

    #[test]
    fn a_long_name_keeps_its_end_within_the_width() {
        assert_eq!(keep_end("Frame/Opaque/Water", 18), "Frame/Opaque/Water");
        assert_eq!(keep_end("Frame/Opaque/Water", 7), "…/Water");
        assert_eq!(keep_end("场景/水面", 6), "…/水面");
    }
}
