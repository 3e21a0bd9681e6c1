//! Samples as CSV and as JSON Lines. Keys hold only letters, digits, dots and underscores.

use std::io::{self, Write};

use drawscope_service::telemetry::{Batch, Metric, Sample, Value, rounded};
use serde::Serializer;
use serde_json::json;

use super::Sink;

pub struct Csv {
    out: Box<dyn Write>,
    /// Until it is written.
    header: Option<Vec<String>>,
}

pub struct JsonLines {
    out: Box<dyn Write>,
    keys: Vec<String>,
}

impl Csv {
    pub fn new(out: Box<dyn Write>, metrics: &[Metric]) -> Self {
        let names = ["time_s", "time_ns"].into_iter().chain(metrics.iter().map(|it| &*it.key));
        Self { out, header: Some(names.map(str::to_owned).collect()) }
    }
}

impl Sink for Csv {
    fn take(&mut self, batch: &Batch, started_ns: i64) -> io::Result<()> {
        let cell = |value: &Option<Value>| match value {
            Some(Value::Number(number)) => rounded(*number).to_string(),
            Some(Value::Flag(flag)) => u8::from(*flag).to_string(),
            value => value.as_ref().map(Value::to_string).unwrap_or_default(),
        };
        let row = |sample: &Sample| {
            let times = [seconds(sample, started_ns).to_string(), sample.time_ns.to_string()];
            times.into_iter().chain(sample.values.iter().map(cell)).collect::<Vec<_>>()
        };
        let mut csv = csv::Writer::from_writer(Vec::new());
        for row in self.header.take().into_iter().chain(batch.samples.iter().map(row)) {
            csv.write_record(row)?;
        }
        self.out.write_all(&csv.into_inner().map_err(|error| error.into_error())?)
    }
}

impl JsonLines {
    pub fn new(out: Box<dyn Write>, metrics: &[Metric]) -> Self {
        Self { out, keys: metrics.iter().map(|metric| metric.key.clone()).collect() }
    }
}

impl Sink for JsonLines {
    fn take(&mut self, batch: &Batch, started_ns: i64) -> io::Result<()> {
        let value = |value: &Option<Value>| match value {
            Some(Value::Number(number)) => json!(rounded(*number)),
            Some(Value::Flag(flag)) => json!(flag),
            Some(Value::Unsigned(number)) => json!(number),
            Some(Value::Signed(number)) => json!(number),
            Some(Value::Text(text)) => json!(text),
            None => json!(null),
        };
        let mut lines = Vec::new();
        for sample in &batch.samples {
            let (time_s, time_ns) = (json!(seconds(sample, started_ns)), sample.time_ns);
            write!(lines, r#"{{"time_s":{time_s},"time_ns":{time_ns},"values":"#)?;
            let values = self.keys.iter().zip(sample.values.iter().map(value));
            serde_json::Serializer::new(&mut lines).collect_map(values)?;
            lines.extend(b"}\n");
        }
        self.out.write_all(&lines)
    }
}

/// To the microsecond.
fn seconds(sample: &Sample, started_ns: i64) -> f64 {
    ((sample.time_ns - started_ns) / 1000) as f64 / 1e6
}
