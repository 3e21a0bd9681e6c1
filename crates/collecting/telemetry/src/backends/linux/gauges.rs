//! A backend whose metrics are formulas over the numbers in some files.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use crate::files::Text;
use crate::{Backend, Catalog, Host, Metric, Reading, Value};

/// A file that holds a number.
#[derive(Clone)]
pub struct Input {
    path: String,
    /// The position of its text among those that are read together.
    place: usize,
    parse: fn(&str) -> Option<f64>,
    /// How many of the file's units make one of the metric's.
    per_unit: f64,
    /// In the metric's unit. Sensors that are off report numbers far outside it.
    plausible: RangeInclusive<f64>,
}

#[derive(Clone, Copy)]
pub enum Formula {
    /// The inputs are alternatives, the best first.
    First,
    /// Of those inputs that can be read.
    Highest,
    Mean,
    /// It needs every input.
    Custom(fn(&[f64]) -> Result<f64, String>),
}

/// A metric that is offered if its files can be read at the start.
pub struct Gauge {
    pub metric: Metric,
    pub formula: Formula,
    pub inputs: Vec<Input>,
    /// Offered even if they cannot, as for a core that is offline now.
    pub may_appear: bool,
}

pub struct Gauges {
    host: Host,
    catalog: Catalog,
    gauges: Vec<Gauge>,
    /// What was wanted last, and the files for it.
    polled: (Vec<bool>, Vec<String>),
}

type Texts = [Text];

impl Input {
    pub fn new(path: String, per_unit: f64, plausible: RangeInclusive<f64>) -> Self {
        Self { path, place: 0, parse: whole_number, per_unit, plausible }
    }

    pub fn parsed_by(self, parse: fn(&str) -> Option<f64>) -> Self {
        Self { parse, ..self }
    }

    fn number(&self, texts: &Texts) -> Result<f64, String> {
        let text = texts[self.place].as_ref()?;
        let number = (self.parse)(text).map(|number| number / self.per_unit);
        number.filter(|number| self.plausible.contains(number)).ok_or_else(|| {
            let start: String = text.chars().take(40).collect();
            format!("{} holds {start:?}, which is no plausible value", self.path)
        })
    }
}

pub fn whole_number(text: &str) -> Option<f64> {
    text.trim().parse::<i64>().ok().map(|number| number as f64)
}

impl Gauge {
    pub fn new(metric: Metric, formula: Formula, inputs: impl IntoIterator<Item = Input>) -> Self {
        Self { metric, formula, inputs: inputs.into_iter().collect(), may_appear: false }
    }

    /// The numbers that the formula works on.
    fn numbers(&self, texts: &Texts) -> Result<Vec<f64>, String> {
        let all = self.inputs.iter().map(|input| input.number(texts));
        if matches!(self.formula, Formula::Custom(_)) {
            return all.collect();
        }
        let good: Vec<f64> = all.flatten().collect();
        match self.inputs.first() {
            Some(first) if good.is_empty() => first.number(texts).map(|number| vec![number]),
            Some(_) => Ok(good),
            None => Err("it has no file to read".to_owned()),
        }
    }

    fn value(&self, texts: &Texts) -> Reading {
        let numbers = self.numbers(texts)?;
        Ok(Value::Number(match self.formula {
            Formula::First => numbers[0],
            Formula::Highest => numbers.into_iter().fold(f64::MIN, f64::max),
            Formula::Mean => numbers.iter().sum::<f64>() / numbers.len() as f64,
            Formula::Custom(formula) => formula(&numbers)?,
        }))
    }
}

impl Gauges {
    /// `catalog` holds what is already known to be missing.
    pub fn open(host: &Host, mut candidates: Vec<Gauge>, mut catalog: Catalog) -> Self {
        let texts = host.read_all(&place_files(candidates.iter_mut()));
        let mut gauges = Vec::new();
        for mut gauge in candidates {
            if let Some(reason) = gauge.numbers(&texts).err().filter(|_| !gauge.may_appear) {
                catalog.lacks(gauge.metric.key, reason);
                continue;
            }
            let first_good = gauge.inputs.iter().find(|input| input.number(&texts).is_ok());
            if let (Formula::First, Some(input)) = (gauge.formula, first_good) {
                gauge.inputs = vec![input.clone()];
            }
            catalog.metrics.push(gauge.metric.clone());
            gauges.push(gauge);
        }
        Self { host: host.clone(), catalog, gauges, polled: Default::default() }
    }
}

impl Backend for Gauges {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn read(&mut self, wanted: &[bool]) -> Vec<(usize, Reading)> {
        if self.polled.0 != wanted {
            let chosen = self.gauges.iter_mut().zip(wanted).filter(|(_, is_wanted)| **is_wanted);
            self.polled = (wanted.to_vec(), place_files(chosen.map(|(gauge, _)| gauge)));
        }
        let texts = self.host.poll(&self.polled.1);
        let chosen = self.gauges.iter().enumerate().filter(|(at, _)| wanted[*at]);
        chosen.map(|(at, gauge)| (at, gauge.value(&texts))).collect()
    }
}

/// Lists each file once, however many metrics share it, and tells each input its place.
fn place_files<'a>(gauges: impl Iterator<Item = &'a mut Gauge>) -> Vec<String> {
    let (mut paths, mut places) = (Vec::new(), HashMap::new());
    for input in gauges.flat_map(|gauge| &mut gauge.inputs) {
        input.place = *places.entry(input.path.clone()).or_insert_with(|| {
            paths.push(input.path.clone());
            paths.len() - 1
        });
    }
    paths
}
