//! A scripted app, seen through the protocol.

use std::io::{self, ErrorKind};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, thread};

use drawscope_capture::{Api, Boundary, Call, CaptureReader, Draw, Frame};
use drawscope_protocol::*;
use drawscope_recorder::{Options, Recorder, Trigger};
use drawscope_target::{Launch, Layer};

/// What each draw takes.
pub const DRAW_NS: f64 = 1e5;

pub struct App(PathBuf);

pub struct Device {
    stream: UnixStream,
    mode: Mode,
    number: u64,
    boundary: Boundary,
    /// The host's last orders: the mode, and the frame before which to hold again.
    pub orders: (Mode, Option<u64>),
}

impl App {
    pub fn device(&self, program: &str) -> io::Result<Device> {
        let mut stream = UnixStream::connect(&self.0)?;
        let hello = Hello {
            version: VERSION,
            process_id: 1,
            command: vec![format!("/apps/{program}")],
            application: None,
            api: Api::Vulkan,
            device: Some(Default::default()),
            capabilities: Capabilities::default(),
        };
        send(&mut stream, &Event::Hello(hello))?;
        let (mode, boundary) = (Mode::Idle, Boundary::Present);
        let mut device = Device { stream, mode, number: 1, boundary, orders: (mode, None) };
        device.hold()?;
        Ok(device)
    }
}

impl Device {
    pub fn send(&mut self, event: Event) -> io::Result<()> {
        send(&mut self.stream, &event)
    }

    /// Until the host says `Run` or `Resume`.
    fn hold(&mut self) -> io::Result<()> {
        loop {
            match receive(&mut self.stream)? {
                Command::Run { mode, hold_before, .. } => {
                    (self.mode, self.orders) = (mode, (mode, hold_before))
                }
                Command::Resume => {}
                Command::Hold | Command::Outline(_) => continue,
                Command::Ask(request) => {
                    panic!("unknown shaders must not be replayed: {request:?}")
                }
            }
            return Ok(());
        }
    }

    pub fn next_command(&mut self) -> io::Result<Command> {
        self.stream.set_read_timeout(Some(Duration::from_secs(60)))?;
        receive(&mut self.stream)
    }

    /// Counts frames from 1 again, as the layer does when it finds a better boundary.
    pub fn end_frames_with(&mut self, boundary: Boundary) {
        (self.boundary, self.number) = (boundary, 1);
    }

    /// One render pass, whose shaders are not known.
    pub fn pass(&mut self, draws: u32) -> io::Result<()> {
        let (signature, shape) = (draws.into(), 1);
        if self.mode == Mode::Capture {
            let draw = |id| Draw { call: Call { id, ..Call::default() }, ..Draw::default() };
            let draws =
                (1..=draws.into()).map(|id| UnitDraw { draw: draw(id), ..UnitDraw::default() });
            self.send(Event::Unit(Box::new(Unit {
                signature,
                shape,
                draws: draws.collect(),
                ..Unit::default()
            })))?;
            self.hold()?;
        }
        if self.mode != Mode::Idle {
            let time = UnitTime { index: 0, signature, shape, ns: DRAW_NS * f64::from(draws) };
            self.send(Event::Timed { frame: self.number, times: vec![time] })?;
        }
        if self.mode == Mode::Capture {
            self.send(Event::Ran)?;
            self.hold()?;
        }
        Ok(())
    }

    /// The first of them creates a pipeline.
    pub fn frames(&mut self, count: u32, draws: u32) -> io::Result<()> {
        for at in 0..count {
            self.pass(draws)?;
            self.send(Event::FrameEnded(FrameSummary {
                number: self.number,
                boundary: self.boundary,
                mode: self.mode,
                draws,
                dispatches: 0,
                render_passes: 1,
                submits: 1,
                pipelines_created: u32::from(at == 0),
                wall_ns: 1_000_000,
                is_held: true,
            }))?;
            self.number += 1;
            self.hold()?;
        }
        Ok(())
    }
}

pub struct Outcome {
    /// As read back from their files.
    pub frames: Vec<Frame>,
    pub shortfall: Option<String>,
}

impl Outcome {
    /// Each frame's number and its draws.
    pub fn captured(&self) -> Vec<(u64, usize)> {
        self.frames.iter().map(|it| (it.source.frame_number.unwrap(), it.draws.len())).collect()
    }
}

pub fn with(trigger: Trigger) -> Options {
    Options { trigger, ..Options::default() }
}

/// Records an app that does what `script` does and then exits with status 7.
pub fn record(
    options: Options,
    process: Option<&str>,
    script: impl FnOnce(&App) -> io::Result<()> + Send,
) -> Result<Outcome, String> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("socket-path");
    let text = "printf %s $DRAWSCOPE_SOCKET > $0.new; mv $0.new $0; while [ -f $0 ]; do sleep 0.02; done; exit 7";
    let command = vec!["sh".into(), "-c".into(), text.into(), file.clone().into()];
    let launch = Launch {
        command,
        layer: Layer::Embedded(b"no test here loads it"),
        gles: drawscope_target::Gles::Off,
        shares_stdin: true,
        owner: None,
    };
    let mut recorder = Recorder::start(&launch, process.map(str::to_owned), None).unwrap();
    while !file.exists() {
        thread::sleep(Duration::from_millis(5));
    }
    let app = App(fs::read_to_string(&file).unwrap().into());
    let recording = thread::scope(|scope| {
        scope.spawn(|| {
            let result = script(&app);
            fs::remove_file(&file).unwrap();
            // The host may hang up at any time.
            let hung_up =
                [ErrorKind::UnexpectedEof, ErrorKind::BrokenPipe, ErrorKind::ConnectionReset];
            assert!(
                result.as_ref().err().is_none_or(|it| hung_up.contains(&it.kind())),
                "{result:?}"
            );
        });
        let recording = recorder.capture(&options, folder.path(), &|_| {});
        drop(recorder);
        recording
    });
    let recording = recording.map_err(|error| error.to_string())?;
    let read = |path| CaptureReader::open(path).unwrap().frame().unwrap();
    let frames = recording.frames.iter().map(|recorded| read(&recorded.path)).collect();
    Ok(Outcome { frames, shortfall: recording.shortfall })
}
