//! Puts into words why an app gave no frame, or only part of one.

use std::path::Path;
use std::time::Duration;

use drawscope_capture::{Api, Boundary};

use super::{Recorder, device};
use crate::Trigger;
use crate::link::INTERRUPTED;

/// Why a recording stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum End {
    Done,
    AppGone,
    /// The numbered frame went by with nothing to capture.
    Missed,
    TimedOut(Duration),
    Interrupted,
}

impl Recorder {
    pub(super) fn program(&self) -> String {
        let program = Path::new(&self.command[0]);
        let started = || program.file_name().unwrap_or(program.as_os_str()).display().to_string();
        self.program.clone().unwrap_or_else(started)
    }

    /// What became of the app, once a device's connection has closed.
    pub(super) fn fate(&mut self) -> String {
        // A crash closes the socket a moment before the process can be waited for.
        let exit = self.target.exit(Duration::from_secs(2));
        let started = self.program();
        let busiest = self.devices.values().max_by_key(|device| device.frames_ended());
        let app =
            busiest.and_then(|device| device::program(&device.hello)).filter(|app| *app != started);
        match (&self.fault, exit, app) {
            (Some(fault), ..) => fault.clone(),
            (None, Some(exit), None) => format!("{started} {exit}"),
            (None, Some(exit), Some(app)) => {
                format!("{app} ended ({started}, which started it, {exit})")
            }
            (None, None, app) => {
                format!("{} ended or closed its graphics device", app.unwrap_or(started))
            }
        }
    }

    pub(super) fn why_no_frame(&mut self, end: End, trigger: &Trigger) -> String {
        let (what, advice) = match end {
            End::Interrupted => return format!("{INTERRUPTED} before a frame was captured"),
            End::Missed => ("nothing was captured".to_owned(), ""),
            End::TimedOut(after) => {
                let what = format!("timed out after {} s", after.as_secs_f64());
                (what, " Use --timeout to wait longer.")
            }
            End::AppGone | End::Done => (self.fate(), ""),
        };
        let of_target = self.target.advice().map(|it| format!(" {it}")).unwrap_or_default();
        format!("{what}: {}.{of_target}{advice}", self.how_far(trigger))
    }

    fn how_far(&mut self, trigger: &Trigger) -> String {
        let ended = self.devices.values().map(|device| device.frames_ended()).max();
        match (ended, trigger, &self.process) {
            (None, _, Some(name)) if !self.passed_over.is_empty() => {
                self.passed_over.dedup();
                let others = self.passed_over.join(", ");
                format!(
                    "no process named \"{name}\" created a graphics device, but these did: {others}"
                )
            }
            (None, ..) if self.api.wanted.is_some() && (self.api.ruled_out.is_some() || !self.has_loaded_api) => {
                let wanted = self.api.wanted.map_or("", Api::as_str);
                format!("the app never used {wanted}, which --api asks for")
            }
            (None, ..) if self.has_loaded_api => {
                "the app loaded Vulkan but created no device".to_owned()
            }
            (None, ..) => {
                "the app never used Vulkan or OpenGL ES, found no driver, or could not load the layer".to_owned()
            }
            (Some(0), ..) => {
                let missing = match self.boundary {
                    Some(Boundary::Present) => "presented nothing (see --boundary)",
                    Some(Boundary::Label) => "marked no end of a frame (see --boundary)",
                    _ => "finished no frame",
                };
                let is_gles = self.devices.values().all(|it| it.hello.api == Api::Gles);
                let created = if is_gles { "an OpenGL ES context" } else { "a Vulkan device" };
                format!("the app created {created} but {missing}")
            }
            (Some(ended), Trigger::Frame(number), _) if *number > ended => {
                format!("the app never reached frame {number}; its last was frame {ended}")
            }
            (Some(_), Trigger::Frame(number), _) => format!(
                "frame {number} gave the GPU no work, or began before the app was known to present (see --boundary)"
            ),
            (Some(ended), Trigger::Representative | Trigger::Spike(_), _) => {
                format!("the app drew and dispatched nothing up to frame {ended}")
            }
            (Some(ended), Trigger::After(delay), _) => {
                let seconds = delay.as_secs_f64();
                format!("the app drew no frame after {seconds} s; its last was frame {ended}")
            }
            (Some(ended), Trigger::Flag(_), _) => {
                format!("no frame was asked for and drawn; the app's last was frame {ended}")
            }
        }
    }
}
