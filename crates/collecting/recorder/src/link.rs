//! Questions to a paused layer.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use drawscope_capture::{Method, WorkCounts};
use drawscope_measure::Gpu;
use drawscope_protocol::{
    Capabilities, Change, Command, Data, Event, ExecutableObject, Extracted, Reach, Read, Reply,
    Request, Variant, Writes,
};
use drawscope_target::{ConnectionId, Message, Target};

pub(crate) const INTERRUPTED: &str = "the recording was interrupted";
/// A short `--timeout` is about reaching the frame, and must not cut off a slow compile.
const LEAST_PATIENCE: Duration = Duration::from_secs(30);

/// Expects one kind of reply.
macro_rules! ask {
    ($link:expr, $request:expr, $reply:pat => $value:expr) => {
        match $link.ask($request)? {
            $reply => Ok($value),
            _ => Err("the layer answered another question".to_owned()),
        }
    };
}

/// Lasts for one pause. Every error is a reason that a user can read.
pub(crate) struct Link<'a> {
    target: &'a mut Target,
    id: ConnectionId,
    cancel: &'a AtomicBool,
    patience: Duration,
    capabilities: Capabilities,
    started: Instant,
    /// Called about ten times a second.
    on_wait: &'a dyn Fn(),
    /// What the layer said besides its replies, for the caller to handle.
    pub aside: Vec<Message>,
    /// Why nothing more can be asked.
    pub lost: Option<String>,
}

impl<'a> Link<'a> {
    pub fn new(
        target: &'a mut Target,
        id: ConnectionId,
        options: &'a crate::Options,
        capabilities: Capabilities,
        on_wait: &'a dyn Fn(),
    ) -> Self {
        let (cancel, patience) = (&*options.cancel, options.patience().max(LEAST_PATIENCE));
        let (started, aside) = (Instant::now(), Vec::new());
        Self { target, id, cancel, patience, capabilities, started, on_wait, aside, lost: None }
    }

    fn ask(&mut self, request: Request) -> Result<Reply, String> {
        if let Some(reason) = &self.lost {
            return Err(reason.clone());
        }
        self.target.send(self.id, &Command::Ask(request));
        let asked = Instant::now();
        let reason = loop {
            (self.on_wait)();
            if self.cancel.load(Ordering::Relaxed) {
                break INTERRUPTED.to_owned();
            }
            match self.target.next_from(self.id, Duration::from_millis(100)) {
                Some(Message::Event(Event::Reply(reply))) => return reply,
                Some(message) => {
                    let reason = match &message {
                        Message::Event(Event::Failed(cause)) => Some(cause.clone()),
                        Message::Event(_) => None,
                        Message::Closed(_) => Some("the app went away".to_owned()),
                    };
                    self.aside.push(message);
                    if let Some(reason) = reason {
                        break reason;
                    }
                }
                None if asked.elapsed() > self.patience => {
                    break format!("the GPU gave no answer for {} s", self.patience.as_secs());
                }
                None => {}
            }
        };
        Err(self.lost.insert(reason).clone())
    }

    pub fn protect(&mut self, writes: Writes) -> Result<(), String> {
        ask!(self, Request::Protect(writes), Reply::Done => ())
    }

    pub fn build(&mut self, pipeline_id: u64, change: Change) -> Result<u64, String> {
        ask!(self, Request::Build { pipeline_id, change }, Reply::Built(id) => id)
    }

    pub fn executables(&mut self, pipeline_id: u64) -> Result<Vec<ExecutableObject>, String> {
        ask!(self, Request::Executables { pipeline_id }, Reply::Executables(all) => all)
    }

    pub fn list_counters(&mut self) -> Result<drawscope_protocol::CounterList, String> {
        ask!(self, Request::ListCounters, Reply::CounterList(list) => list)
    }

    pub fn read_counters(
        &mut self,
        counters: &[u32],
        runs: Option<Vec<Variant>>,
    ) -> Result<drawscope_protocol::Counted, String> {
        let request = Request::ReadCounters { counters: counters.to_vec(), runs };
        ask!(self, request, Reply::Counters(counted) => counted)
    }

    pub fn extract(&mut self, reach: Reach) -> Result<Extracted, String> {
        ask!(self, Request::Extract(reach), Reply::Extracted(extracted) => *extracted)
    }

    /// For a request that replies with one piece of data.
    pub fn datum(&mut self, request: Request) -> Result<Data, String> {
        let data = ask!(self, request, Reply::Data(data) => data.into_iter().next())?;
        data.unwrap_or_else(|| Err("the layer sent no data".to_owned()))
    }

    /// Makes reads, each given with its likely size, in as few requests as memory allows, and
    /// hands over each result with its position.
    pub fn read(
        &mut self,
        reads: &[(Read, u64)],
        mut take: impl FnMut(usize, Result<Data, String>),
    ) {
        const BATCH_BYTES: u64 = 64 << 20;
        let mut start = 0;
        while start < reads.len() {
            let mut bytes = 0;
            let fits = |read: &&(Read, u64)| {
                bytes += read.1;
                bytes <= BATCH_BYTES
            };
            let count = reads[start..].iter().take_while(fits).count().max(1);
            let batch = reads[start..start + count].iter().map(|read| read.0).collect();
            let results = match self.ask(Request::Read(batch)) {
                Ok(Reply::Data(data)) if data.len() == count => data,
                Ok(_) => vec![Err("the layer sent no data".to_owned()); count],
                Err(reason) => vec![Err(reason); count],
            };
            (start..).zip(results).for_each(|(at, result)| take(at, result));
            start += count;
        }
    }
}

impl Gpu for Link<'_> {
    fn time(&mut self, variants: &[Variant], order: &[u32]) -> Result<Vec<f64>, String> {
        let request = Request::Time { variants: variants.to_vec(), order: order.to_vec() };
        ask!(self, request, Reply::Times(times) => times)
    }

    fn stamp(&mut self, repeats: u32) -> Result<Vec<Vec<f64>>, String> {
        ask!(self, Request::Stamp { repeats }, Reply::Stamps(stamps) => stamps)
    }

    fn stamp_method(&self) -> Method {
        if self.capabilities.elapsed_timer { Method::Elapsed } else { Method::Timestamp }
    }

    fn count(&mut self, variant: &Variant) -> Result<Vec<WorkCounts>, String> {
        ask!(self, Request::Count(variant.clone()), Reply::Counts(counts) => counts)
    }

    fn now(&self) -> Duration {
        self.started.elapsed()
    }

    fn tick_ns(&self) -> f64 {
        self.capabilities.tick_ns
    }
}
