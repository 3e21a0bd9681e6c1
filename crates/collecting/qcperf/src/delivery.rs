//! Calls the client back, from a thread that is not the one that samples.

use std::cell::Cell;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::UNIX_EPOCH;

use drawscope_telemetry::{Batch, Missing, Sample, Value, clock};

use crate::abi::*;
use crate::lock;
use crate::names::Named;

thread_local! {
    static IS_DELIVERY: Cell<bool> = const { Cell::new(false) };
}

pub struct Client {
    backend_id: u8,
    on_message: Option<MessageCallback>,
    pub on_data: Mutex<Option<DataCallback>>,
}

pub struct Delivery {
    thread: JoinHandle<()>,
    is_silenced: Arc<AtomicBool>,
}

/// Each metric's position among a sample's values.
type Columns = Vec<(usize, Named)>;

impl Client {
    pub fn new(backend_id: u8, on_message: Option<MessageCallback>) -> Self {
        Self { backend_id, on_message, on_data: Mutex::default() }
    }

    pub fn tell(&self, capability_id: u8, level: Level, text: &str) {
        let (backend_id, length, ended) = (self.backend_id, text.len(), format!("{text}\0"));
        if let Some(on_message) = self.on_message {
            on_message(&mut Message {
                backend_id,
                capability_id,
                text: ended.as_ptr(),
                length,
                level,
            });
        }
    }

    fn give(&self, capability_id: u8, columns: &Columns, samples: &[Sample], offset_ns: i64) {
        let (mut responses, mut texts) = (Vec::new(), Vec::new());
        for sample in samples {
            let timestamp = (sample.time_ns + offset_ns) as u64;
            for (at, named) in columns {
                let value = match &sample.values[*at] {
                    Some(Value::Number(number)) => (named.convert)(*number),
                    Some(value) => value.clone(),
                    None => continue,
                };
                let value = generic(value, &mut texts);
                responses.push(MetricResponse { timestamp, metric_id: named.id, value });
            }
        }
        let on_data = *lock(&self.on_data);
        if let Some(on_data) = on_data.filter(|_| !responses.is_empty()) {
            on_data(&mut Data {
                backend_id: self.backend_id,
                capability_id,
                responses: responses.as_mut_ptr(),
                response_count: responses.len() as u32,
            });
        }
    }
}

/// `texts` keeps what the result points to.
fn generic(value: Value, texts: &mut Vec<Vec<u8>>) -> GenericType {
    let empty = GenericType::default();
    match value {
        Value::Flag(flag) => GenericType { data_type: 0, flag, ..empty },
        Value::Unsigned(unsigned) => GenericType { data_type: 1, unsigned, ..empty },
        Value::Signed(signed) => GenericType { data_type: 2, signed, ..empty },
        Value::Number(number) => GenericType { data_type: 3, number, ..empty },
        Value::Text(text) => {
            let (text_length, mut bytes) = (text.len(), (text + "\0").into_bytes());
            let text = bytes.as_mut_ptr();
            texts.push(bytes);
            GenericType { data_type: 4, text, text_length, ..empty }
        }
    }
}

impl Delivery {
    pub fn start(
        client: &Arc<Client>,
        capability_id: u8,
        columns: Columns,
        batches: Receiver<Batch>,
    ) -> io::Result<Self> {
        let (client, is_silenced) = (Arc::clone(client), Arc::<AtomicBool>::default());
        let (silenced, offset_ns) = (Arc::clone(&is_silenced), clock_offset_ns());
        let deliver = move || {
            IS_DELIVERY.set(true);
            let may_call = || !silenced.load(Ordering::Acquire);
            for Batch { samples, problems, dropped } in batches {
                let problem = |Missing { key, reason }| format!("{key}: {reason}");
                let drops =
                    format!("{dropped} samples were dropped: the data callback is too slow");
                let warnings =
                    problems.into_iter().map(problem).chain((dropped > 0).then_some(drops));
                for warning in warnings.filter(|_| may_call()) {
                    client.tell(capability_id, Level::Warning, &warning);
                }
                if may_call() {
                    client.give(capability_id, &columns, &samples, offset_ns);
                }
            }
        };
        let thread = thread::Builder::new().name("qcperf-delivery".to_owned()).spawn(deliver)?;
        Ok(Self { thread, is_silenced })
    }

    /// Whether this thread is in a callback. If so it must wait for no delivery: not for its own,
    /// nor for one that may be waiting for it.
    pub fn is_calling() -> bool {
        IS_DELIVERY.get()
    }

    pub fn is_running(&self) -> bool {
        !self.thread.is_finished()
    }

    pub fn silence(&self) {
        self.is_silenced.store(true, Ordering::Release);
    }

    /// Waits for the last callback. The sampler must have stopped.
    pub fn finish(self) {
        self.thread.join().ok();
    }
}

/// libqcperf counts from boot on Windows and ARM64, and from 1970 elsewhere.
fn clock_offset_ns() -> i64 {
    if cfg!(any(windows, target_arch = "aarch64")) {
        return 0;
    }
    UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as i64 - clock::now_ns()
}
