//! Rebuilds the tree of debug markers, which the export flattens without depths or ends.
//!
//! A marker's row holds the total of everything inside it. So each command is charged to all open
//! markers, and a marker ends when its total is used up.

/// Deeper nesting is taken for markers that merely repeat a total.
const MAX_DEPTH: usize = 64;

pub(super) struct MarkerTree {
    open: Vec<Marker>,
    /// Without totals, a command belongs to the nearest marker above it.
    has_totals: bool,
    opened: u64,
    mismatches: usize,
}

struct Marker {
    name: String,
    serial: u64,
    left: f64,
    /// What rounding in the file may leave over.
    slack: f64,
    commands: u64,
}

impl Marker {
    fn is_used_up(&self) -> bool {
        self.left <= self.slack
    }
}

impl MarkerTree {
    pub fn new(has_totals: bool) -> Self {
        Self { open: Vec::new(), has_totals, opened: 0, mismatches: 0 }
    }

    pub fn open(&mut self, name: &str, total: Option<f64>) {
        let (total, has_totals) = (total.unwrap_or(0.0), self.has_totals);
        self.close_while(|it| !has_totals || it.is_used_up() || it.left + it.slack < total);
        self.open.truncate(MAX_DEPTH - 1);
        self.opened += 1;
        let (name, slack) = (name.to_owned(), total.abs() * 1e-9);
        self.open.push(Marker { name, serial: self.opened, left: total, slack, commands: 0 });
    }

    /// The markers around a command, and a number that tells the innermost from its namesakes.
    pub fn charge(&mut self, cost: Option<f64>) -> (Vec<String>, u64) {
        let cost = cost.unwrap_or(0.0);
        // A command that cost nothing fits anywhere, so it stays with the one before it.
        if self.has_totals && cost > 0.0 {
            self.close_while(Marker::is_used_up);
        }
        for marker in &mut self.open {
            marker.left -= cost;
            marker.commands += 1;
        }
        let names = self.open.iter().map(|marker| marker.name.clone()).collect();
        (names, self.open.last().map_or(0, |marker| marker.serial))
    }

    /// How many markers have a total that is not the sum of their commands.
    pub fn finish(mut self) -> usize {
        self.close_while(|_| true);
        self.mismatches
    }

    fn close_while(&mut self, has_ended: impl Fn(&Marker) -> bool) {
        while let Some(marker) = self.open.pop_if(|marker| has_ended(marker)) {
            // A row of totals below the table has no commands, and is no marker.
            if self.has_totals && marker.commands > 0 && marker.left.abs() > marker.slack {
                self.mismatches += 1;
            }
        }
    }
}
