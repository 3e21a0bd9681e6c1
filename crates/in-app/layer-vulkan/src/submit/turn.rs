//! What a device's submits share: the session, the queues, and our work that is still in flight.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use drawscope_layer_core::Session;
use drawscope_protocol::{Event, Mode};

use super::segment::Timing;
use crate::describe::{Catalog, outline};
use crate::device::Device;
use crate::driver::Driver;
use crate::extract::Snapshot;
use crate::gpu::{Queue, Work};
use crate::stream::{Account, Stream};
use crate::vk;

/// For work that may be waiting for the app, which cannot go on while we wait.
const BRIEF_WAIT: Duration = Duration::from_millis(250);
/// For work that is merely slow.
const PATIENT_WAIT: Duration = Duration::from_secs(30);
/// How long work that we could not follow is assumed to keep its queue busy.
const UNFOLLOWED_BUSY_TIME: Duration = Duration::from_secs(1);
/// Enough for several frames in flight, each of several submits.
const MOST_SPARE: usize = 32;

pub struct Turn {
    pub session: Session,
    pub catalog: Catalog,
    /// Until it has been taken.
    pub snapshot: Option<Snapshot>,
    /// Of the last submit, so that polling it can end a frame.
    pub last_fence: vk::Fence,
    pub units_in_frame: u32,
    queues: Vec<QueueState>,
    queues_used_in_frame: Vec<vk::Queue>,
    in_flight: Vec<InFlight>,
    /// Finished and reset. Making and freeing the pools for each submit would slow the app.
    spare: Vec<Work>,
}

pub struct QueueState {
    pub queue: Queue,
    pub queue_labels: Vec<String>,
    /// Command buffers' labels belong to the queue too: one may end what another began.
    pub buffer_labels: Vec<String>,
    /// When work was last submitted that has no fence of ours behind it.
    pub unfollowed_since: Option<Instant>,
    /// That work waits for an event which the app sets from the CPU.
    pub waits_for_host: bool,
}

/// It is dropped only once its work's mark has been reached.
pub struct InFlight {
    pub work: Work,
    pub timing: Option<Timing>,
}

impl Turn {
    pub fn new(session: Session, snapshot: Option<Snapshot>) -> Self {
        Self {
            session,
            catalog: Catalog::default(),
            snapshot,
            last_fence: vk::Fence::NULL,
            units_in_frame: 0,
            queues: Vec::new(),
            queues_used_in_frame: Vec::new(),
            in_flight: Vec::new(),
            spare: Vec::new(),
        }
    }

    pub fn add_queue(&mut self, queue: Queue) {
        if self.queue(queue.handle).is_none() {
            self.queues.push(QueueState {
                queue,
                queue_labels: Vec::new(),
                buffer_labels: Vec::new(),
                unfollowed_since: None,
                waits_for_host: false,
            });
        }
    }

    pub fn queue(&mut self, handle: vk::Queue) -> Option<&mut QueueState> {
        self.queues.iter_mut().find(|state| state.queue.handle == handle)
    }

    pub fn has_several_queues(&self) -> bool {
        self.queues.len() > 1
    }

    /// Counted from 0 in the order of first use in this frame.
    pub fn queue_number(&mut self, handle: vk::Queue) -> u32 {
        if !self.queues_used_in_frame.contains(&handle) {
            self.queues_used_in_frame.push(handle);
        }
        self.queues_used_in_frame.iter().take_while(|used| **used != handle).count() as u32
    }

    /// Notes the labels of a batch that is being submitted.
    pub fn add(&mut self, queue: vk::Queue, account: &mut Account, is_followed: bool) {
        if let Some(state) = self.queue(queue) {
            account.update_labels(&mut state.buffer_labels);
            state.unfollowed_since = (!is_followed).then(Instant::now);
            state.waits_for_host |= account.waits_for_host;
        }
    }

    /// Learns that one queue, or with `None` all of them, have finished their work.
    pub fn note_idle(&mut self, queue: Option<vk::Queue>) {
        for state in self
            .queues
            .iter_mut()
            .filter(|state| queue.is_none_or(|queue| queue == state.queue.handle))
        {
            (state.unfollowed_since, state.waits_for_host) = (None, false);
        }
    }

    pub fn send_objects(&mut self, driver: &Driver) {
        let objects = self.catalog.take_unsent(driver);
        if objects != Default::default() {
            self.session.send(&Event::Objects(objects));
        }
    }

    /// Before the batch's own labels are noted.
    pub fn send_outline(&mut self, device: &Device, queue: vk::Queue, stream: &Stream) {
        let place = (self.session.frame_number(), self.units_in_frame);
        let state = self.queues.iter().filter(|state| state.queue.handle == queue);
        let labels = state.flat_map(|it| it.queue_labels.iter().chain(&it.buffer_labels));
        self.session.send(&Event::Outline(outline(&device.objects, stream, labels, place)));
    }

    /// Marks the work and keeps it until it has finished.
    pub fn follow(&mut self, device: &Device, work: Work, timing: Option<Timing>) {
        if work.mark().is_ok() {
            self.keep(InFlight { work, timing });
        }
        self.collect(device, Duration::ZERO);
    }

    pub fn spare_work(&mut self, queue: vk::Queue) -> Option<Work> {
        let at = self.spare.iter().position(|work| work.queue.handle == queue)?;
        Some(self.spare.remove(at))
    }

    pub fn keep(&mut self, marked: InFlight) {
        self.in_flight.push(marked);
    }

    /// Whether submitted work may be waiting for something that the app has yet to do.
    fn may_need_app(&self, device: &Device) -> bool {
        self.queues.iter().any(|state| state.waits_for_host)
            || device.objects.timelines.lock().has_open_wait(&device.driver)
    }

    /// How long to wait for submitted work before assuming that it needs the app to go on.
    pub fn patience(&self, device: &Device) -> Duration {
        if self.may_need_app(device) { BRIEF_WAIT } else { PATIENT_WAIT }
    }

    /// Sends the times of work that finishes within `bound`.
    pub fn collect(&mut self, device: &Device, bound: Duration) {
        let deadline = Instant::now() + bound;
        let is_over = |flight: &mut InFlight| {
            flight.work.wait(deadline.saturating_duration_since(Instant::now())) != Ok(false)
        };
        let mut over: Vec<_> = self.in_flight.extract_if(.., is_over).collect();
        if self.in_flight.is_empty() {
            let followed = self.queues.iter_mut().filter(|state| state.unfollowed_since.is_none());
            followed.for_each(|state| state.waits_for_host = false);
        }
        if device.driver.is_software && self.may_need_app(device) {
            self.in_flight.extend(over.extract_if(.., |flight| flight.timing.is_some()));
        }
        for InFlight { mut work, timing } in over {
            if device.driver.is_abandoned() {
                break;
            }
            work.spare_stamps = timing.map(|timing| timing.report(&mut self.session));
            if self.spare.len() < MOST_SPARE && work.recycle().is_ok() {
                self.spare.push(work);
            }
        }
    }

    /// Waits for the other queues as far as it can, and says whether one may still be busy.
    pub fn is_contended(&mut self, device: &Device, own: vk::Queue) -> bool {
        self.collect(device, self.patience(device));
        let is_recent = |since: Instant| since.elapsed() < UNFOLLOWED_BUSY_TIME;
        !self.in_flight.is_empty()
            || self.queues.iter().any(|state| {
                state.queue.handle != own && state.unfollowed_since.is_some_and(is_recent)
            })
    }

    pub fn end_frame(&mut self, device: &Device) {
        let is_captured = self.session.mode() == Mode::Capture;
        self.collect(device, if is_captured { self.patience(device) } else { Duration::ZERO });
        if is_captured && !self.in_flight.is_empty() {
            self.session.send(&Event::Note(
                "Some work was still waiting for the app when the frame ended, so it has no time."
                    .to_owned(),
            ));
        }
        (self.catalog, self.units_in_frame) = (Catalog::default(), 0);
        self.queues_used_in_frame.clear();
        self.session.tally().pipelines_created =
            device.pipelines_created.swap(0, Ordering::Relaxed);
        let ns = device.compile_ns.swap(0, Ordering::Relaxed);
        if ns > 0 && self.session.wants_outlines() {
            self.session.send(&Event::Compiled { frame: self.session.frame_number(), ns });
        }
        self.session.end_frame();
    }

    /// The app has waited for all its work, but our marks lie just behind it.
    pub fn close(&mut self, device: &Device) {
        self.in_flight.iter_mut().for_each(|flight| flight.timing = None);
        self.collect(device, PATIENT_WAIT);
        if !self.in_flight.is_empty() {
            device.driver.abandon();
        }
        self.in_flight.clear();
        self.spare.clear();
        self.catalog = Catalog::default();
        self.snapshot.take().into_iter().for_each(Snapshot::give_up);
        self.session.close();
    }
}
