//! Follows a device's submits until their work can be written, and marks its frames.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use drawscope_capture::Boundary;
use drawscope_layer_core::{Frames, Tally};
use drawscope_perfetto::{Name, Track, now_ns};
use parking_lot::Mutex;

use super::clock::{Calibration, GpuClock};
use super::flight::{Carrier, Flight, Submit};
use super::output::Channel;
use super::script::Script;
use super::timeline::Timeline;
use crate::driver::Driver;
use crate::gpu::Queue;
use crate::vk;

const MAX_SPARE_CARRIERS: usize = 16;
/// The app has waited for all its work, but our copies lie just behind it.
const CLOSING_WAIT: Duration = Duration::from_secs(10);
const SHARED: &str = "its command buffer runs on two queues at once";

pub struct Queues {
    driver: Arc<Driver>,
    /// Counts the process's devices from 0. Each has its own frames.
    number: u32,
    gpu: String,
    vendor_and_model: [u32; 2],
    calibration: Calibration,
    /// Each has an allocation, and most of those that the driver allows must be left to the app.
    max_carriers: usize,
    /// Until the device is destroyed.
    channel: Option<&'static Mutex<Channel>>,
    queues: Vec<Followed>,
    pub frames: Frames,
    frame_track: Option<Track>,
    frame_start_ns: Option<u64>,
    /// Of the last submit, so that polling it can end a frame.
    pub last_fence: vk::Fence,
}

struct Followed {
    queue: Queue,
    timeline: Timeline,
    flights: VecDeque<Flight>,
    /// They have landed, and are yet to be recycled.
    spare: Vec<Carrier>,
}

impl Queues {
    pub fn new(
        driver: Arc<Driver>,
        properties: &vk::PhysicalDeviceProperties,
        calibration: Calibration,
    ) -> Self {
        static DEVICES: AtomicU32 = AtomicU32::new(0);
        Self {
            driver,
            number: DEVICES.fetch_add(1, Ordering::Relaxed),
            vendor_and_model: [properties.vendor_id, properties.device_id],
            gpu: vk::fixed_string(&properties.device_name),
            calibration,
            max_carriers: properties.limits.max_memory_allocation_count as usize / 4,
            channel: Some(Channel::take(None)),
            queues: Vec::new(),
            frames: Frames::default(),
            frame_track: None,
            frame_start_ns: None,
            last_fence: vk::Fence::NULL,
        }
    }

    pub fn add_queue(&mut self, handle: vk::Queue, family: u32, index: u32) {
        let Some(channel) = self.channel.filter(|_| handle != vk::Queue::NULL) else { return };
        if self.followed(handle).is_none() {
            let (queue, channel) = (Queue::new(&self.driver, handle, family), &mut *channel.lock());
            let clock = GpuClock::new(self.calibration, self.driver.tick_ns, queue.timestamp_bits);
            let timeline = Timeline::new(
                channel,
                format!("GPU {} queue {family}.{index}", self.number),
                clock,
                now_ns(),
            );
            timeline
                .open(channel, &format!("vksp-queue_{}", handle.0))
                .uint("deviceNumber", self.number)
                .text("deviceName", &self.gpu)
                .uint("vendorID", self.vendor_and_model[0])
                .uint("deviceID", self.vendor_and_model[1])
                .uint("isSoftware", self.driver.is_software)
                .uint("isCalibrated", self.calibration != Calibration::None);
            self.queues.push(Followed {
                queue,
                timeline,
                flights: VecDeque::new(),
                spare: Vec::new(),
            });
        }
    }

    fn followed(&mut self, handle: vk::Queue) -> Option<&mut Followed> {
        self.queues.iter_mut().find(|it| it.queue.handle == handle)
    }

    pub fn add_label(&mut self, queue: vk::Queue, label: Flight) {
        if let Some(followed) = self.followed(queue) {
            followed.flights.push_back(label);
        }
        self.collect(Duration::ZERO);
    }

    /// Counts a submit into its frame, and gives the frame's number.
    pub fn count(
        &mut self,
        work: Tally,
        is_labelled: bool,
        submitted_ns: u64,
        fence: vk::Fence,
    ) -> u64 {
        if is_labelled {
            self.frames.expect(Boundary::Label);
        }
        if self.frames.is_restarted_by(work) {
            self.end_frame(submitted_ns);
        }
        self.frames.add_submit(work);
        self.frame_start_ns.get_or_insert(submitted_ns);
        self.last_fence = fence;
        self.frames.number
    }

    /// Ends the frame if one of the `events` that a call stands for does so.
    pub fn note(&mut self, events: &[Boundary], now_ns: u64) {
        if events.iter().any(|event| self.frames.is_ended_by(*event)) {
            self.end_frame(now_ns);
        }
    }

    fn end_frame(&mut self, now_ns: u64) {
        let Some(channel) = self.channel else { return };
        let (channel, boundary) = (&mut *channel.lock(), self.frames.boundary());
        let (number, tally) = self.frames.advance();
        // Threads may get here in another order than they read the clock.
        let start_ns = self.frame_start_ns.unwrap_or(now_ns);
        let end_ns = *self.frame_start_ns.insert(now_ns.max(start_ns));
        let add_track =
            || channel.add_track(Track::of_process(), format!("GPU {} frames", self.number));
        let track = *self.frame_track.get_or_insert_with(add_track);
        (channel.sequence.begin(track, start_ns, Name::Text(&format!("Frame {number}"))))
            .uint("frame", number)
            .uint("deviceNumber", self.number)
            .text("boundary", boundary.as_str())
            .uint("drawCount", tally.draws)
            .uint("dispatchCount", tally.dispatches)
            .uint("passCount", tally.render_passes)
            .uint("submitCount", tally.submits);
        channel.sequence.end(track, end_ns);
        channel.flush_if_full();
    }

    /// Only inside the app's call on the queue, once the driver has taken the submit's work.
    pub fn follow(&mut self, handle: vk::Queue, mut submit: Submit) {
        let stamps = submit.plan();
        if self.is_shared_with_another_queue(handle, &submit) {
            submit.give_up(SHARED);
        }
        let has_room =
            self.queues.iter().map(|it| it.flights.len()).sum::<usize>() < self.max_carriers;
        let driver = self.driver.clone();
        let Some(followed) = self.followed(handle) else { return };
        followed.spare.drain(..followed.spare.len().saturating_sub(MAX_SPARE_CARRIERS));
        if stamps > 0 {
            let spare = followed.spare.iter().position(|it| it.capacity >= stamps);
            let mut carrier = spare.map(|index| followed.spare.remove(index));
            carrier.take_if(|it| it.recycle().is_err());
            let mut carrier = carrier.or_else(|| {
                has_room.then(|| Carrier::new(&driver, followed.queue, stamps).ok())?
            });
            carrier.take_if(|carrier| carrier.launch(&submit, stamps).is_err());
            if carrier.is_none() {
                submit.give_up("there was no memory to copy its timestamps to");
            }
            submit.carrier = carrier;
        }
        followed.flights.push_back(Flight::Submit(submit));
    }

    /// Whether another queue may still write or copy the same queries. If so, it gives up too.
    fn is_shared_with_another_queue(&mut self, handle: vk::Queue, submit: &Submit) -> bool {
        let mut moved = Vec::new();
        submit.each_run(|script| {
            let before = script.last_queue.swap(handle.0, Ordering::Relaxed);
            if script.stamp_count > 0 && before != 0 && before != handle.0 {
                moved.push(script);
            }
        });
        if moved.is_empty() {
            return false;
        }
        self.collect(Duration::ZERO);
        let mut is_shared = false;
        let others = self.queues.iter_mut().filter(|it| it.queue.handle != handle);
        for flight in others.flat_map(|it| &mut it.flights) {
            let Flight::Submit(other) = flight else { continue };
            let mut has_it = false;
            other.each_run(|script: &Script| {
                has_it |= moved.iter().any(|it| std::ptr::eq(*it, script))
            });
            if has_it {
                other.give_up(SHARED);
                is_shared = true;
            }
        }
        is_shared
    }

    /// Writes the work that has finished, or does within `bound`. It resets and destroys nothing,
    /// since that calls the app's allocator, which may not be called on the writer's thread.
    pub fn collect(&mut self, bound: Duration) {
        let Some(channel) = self.channel else { return };
        let deadline = (!bound.is_zero()).then(|| Instant::now() + bound);
        for Followed { timeline, flights, spare, .. } in &mut self.queues {
            while let Some(flight) = flights.front_mut() {
                match flight {
                    Flight::BeginQueueLabel(text) => {
                        timeline.begin_label(&mut channel.lock(), text, true)
                    }
                    Flight::EndQueueLabel => timeline.end_label(&mut channel.lock(), true),
                    Flight::Submit(submit) => {
                        let left = deadline
                            .map_or(bound, |it| it.saturating_duration_since(Instant::now()));
                        match submit.carrier.as_ref().map(|it| it.has_landed(left)) {
                            Some(Ok(false)) => break,
                            Some(Err(_)) => {
                                submit.give_up("the device was lost");
                                submit.carrier = None;
                            }
                            Some(Ok(true)) => timeline.clock.recalibrate(&self.driver, now_ns()),
                            None => {}
                        }
                        let carrier = submit.carrier.take();
                        let stamps = carrier.as_ref().map_or(&[][..], Carrier::stamps);
                        timeline.add(&mut channel.lock(), submit, stamps, now_ns());
                        spare.extend(carrier);
                    }
                }
                flights.pop_front();
            }
        }
    }

    /// Puts the work that has finished into the trace at once.
    pub fn write_now(&mut self) {
        self.collect(Duration::ZERO);
        self.channel.inspect(|channel| channel.lock().flush());
    }

    /// For when the process ends: writes what finishes within `bound`, and ends open labels.
    pub fn wind_up(&mut self, bound: Duration) {
        // A signal's handler may have called `exit` while this thread was emptying the channel.
        let Some(channel) = self.channel.filter(|it| it.try_lock_for(bound).is_some()) else {
            return;
        };
        self.collect(bound);
        self.queues.iter_mut().for_each(|it| it.timeline.hide_labels(&mut channel.lock(), 0));
    }

    pub fn close(&mut self) {
        self.wind_up(CLOSING_WAIT);
        if self.queues.iter().any(|it| !it.flights.is_empty()) {
            self.driver.abandon();
        }
        self.queues.clear();
        self.channel.take().inspect(|channel| channel.lock().give_back());
    }
}
