//! The budget file: limits on time and counts, for the frame, a pass, a marker or a category.

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

#[derive(Clone, Debug, PartialEq)]
pub struct Budget {
    /// In the order of the file.
    pub(super) limits: Vec<Limit>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Limit {
    pub scope: Scope,
    /// Empty for the frame. A `*` stands for any text.
    pub pattern: String,
    pub measure: Measure,
    pub most: f64,
    pub scope_line: usize,
    pub line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    Frame,
    Pass,
    Marker,
    Category,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Measure {
    Milliseconds,
    Clocks,
    Draws,
    Dispatches,
    Passes,
    Vertices,
    Triangles,
    Pixels,
}

const SCOPES: [(&str, Scope); 4] = [
    ("frame", Scope::Frame),
    ("pass", Scope::Pass),
    ("marker", Scope::Marker),
    ("category", Scope::Category),
];
const MEASURES: [(&str, Measure); 8] = [
    ("ms", Measure::Milliseconds),
    ("clocks", Measure::Clocks),
    ("draws", Measure::Draws),
    ("dispatches", Measure::Dispatches),
    ("passes", Measure::Passes),
    ("vertices", Measure::Vertices),
    ("triangles", Measure::Triangles),
    ("pixels", Measure::Pixels),
];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct BudgetError {
    pub line: usize,
    pub cause: String,
}

type Key<'a> = Spanned<DeString<'a>>;

struct Parser {
    line_starts: Vec<usize>,
    limits: Vec<Limit>,
}

impl Budget {
    pub fn parse(text: &str) -> Result<Self, BudgetError> {
        let line_starts = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        let mut parser = Parser { line_starts, limits: Vec::new() };
        let root = DeTable::parse(text).map_err(|error| BudgetError {
            line: parser.line(error.span().map_or(0, |span| span.start)),
            cause: error.message().to_owned(),
        })?;
        for (key, value) in root.get_ref() {
            parser.section(key, value.get_ref())?;
        }
        let mut limits = parser.limits;
        if limits.is_empty() {
            let cause = "it sets no limit; a budget looks like [frame], then ms = 16.6";
            return Err(BudgetError { line: 1, cause: cause.to_owned() });
        }
        limits.sort_by_key(|limit| limit.line);
        Ok(Self { limits })
    }

    pub fn has_categories(&self) -> bool {
        self.limits.iter().any(|limit| limit.scope == Scope::Category)
    }
}

impl Limit {
    /// `pass "Shadows"`
    pub fn place(&self) -> String {
        match self.scope {
            Scope::Frame => "frame".to_owned(),
            scope => format!("{} \"{}\"", scope.name(), self.pattern),
        }
    }
}

impl Scope {
    pub fn name(self) -> &'static str {
        name_in(&SCOPES, self)
    }
}

impl Measure {
    pub fn name(self) -> &'static str {
        name_in(&MEASURES, self)
    }
}

fn name_in<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|(_, it)| *it == value).map_or("", |(name, _)| name)
}

impl Parser {
    fn line(&self, offset: usize) -> usize {
        1 + self.line_starts.partition_point(|start| *start <= offset)
    }

    fn wrong(&self, key: &Key<'_>, cause: String) -> BudgetError {
        BudgetError { line: self.line(key.span().start), cause }
    }

    fn one_of<T: Copy>(
        &self,
        key: &Key<'_>,
        what: &str,
        table: &[(&str, T)],
    ) -> Result<T, BudgetError> {
        let found = table.iter().find(|(name, _)| name == key.get_ref());
        found.map(|(_, value)| *value).ok_or_else(|| {
            let names: Vec<_> = table.iter().map(|(name, _)| *name).collect();
            self.wrong(key, format!("\"{}\" is no {what}: use {}", key.get_ref(), names.join(", ")))
        })
    }

    fn section(&mut self, key: &Key<'_>, value: &DeValue<'_>) -> Result<(), BudgetError> {
        let scope = self.one_of(key, "kind of budget", &SCOPES)?;
        if scope == Scope::Frame {
            return self.limits(scope, (key, ""), value);
        }
        let named = value.as_table().filter(|table| !table.is_empty());
        let named = named.ok_or_else(|| self.misshapen(scope, key))?;
        named
            .iter()
            .try_for_each(|(name, it)| self.limits(scope, (name, name.get_ref()), it.get_ref()))
    }

    fn misshapen(&self, scope: Scope, key: &Key<'_>) -> BudgetError {
        let name = if scope == Scope::Frame { "" } else { ".\"NAME\"" };
        self.wrong(
            key,
            format!("expected [{}{name}], with a limit such as ms = 2 below it", scope.name()),
        )
    }

    fn limits(
        &mut self,
        scope: Scope,
        (heading, pattern): (&Key<'_>, &str),
        value: &DeValue<'_>,
    ) -> Result<(), BudgetError> {
        let table = value.as_table().filter(|table| !table.is_empty());
        for (key, value) in table.ok_or_else(|| self.misshapen(scope, heading))? {
            if value.get_ref().is_table() {
                return Err(self.misshapen(scope, key));
            }
            let measure = self.one_of(key, "limit", &MEASURES)?;
            let most = match value.get_ref() {
                DeValue::Integer(it) => {
                    i64::from_str_radix(it.as_str(), it.radix()).ok().map(|it| it as f64)
                }
                DeValue::Float(it) => it.as_str().parse().ok(),
                _ => None,
            };
            let most =
                most.filter(|most| (0.0..f64::INFINITY).contains(most)).ok_or_else(|| {
                    self.wrong(
                        key,
                        format!("{} must be a number, 0 or more, without quotes", key.get_ref()),
                    )
                })?;
            let [scope_line, line] = [heading, key].map(|key| self.line(key.span().start));
            let pattern = pattern.to_owned();
            self.limits.push(Limit { scope, pattern, measure, most, scope_line, line });
        }
        Ok(())
    }
}
