//! Where packets go: a file, or Perfetto's service.

use std::io;

use drawscope_layer_core::write_log;
use drawscope_perfetto::{Sequence, TraceFile};

use super::settings::Destination;

/// vulkan-shader-profiler's, so that configurations and queries made for it work.
const CATEGORY: &str = "vksp";
/// Longer than another thread waits for the service's answer.
#[cfg(unix)]
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(3);

pub enum Sink {
    File(TraceFile),
    #[cfg(unix)]
    Traced(Box<super::wary::WaryMutex<drawscope_perfetto::Traced>>),
}

impl Sink {
    pub fn open(destination: &Destination, process: &str) -> Result<Self, String> {
        let (path, file) = match destination {
            Destination::Shared(path) => (path, TraceFile::join(path)),
            Destination::Own(path) => (path, Self::create(path)),
            Destination::Traced(socket) => return Self::connect(socket.as_deref(), process),
        };
        file.map(Self::File).map_err(|cause| format!("cannot write {}: {cause}", path.display()))
    }

    fn create(path: &std::path::Path) -> io::Result<TraceFile> {
        let (file, earlier) = TraceFile::create_keeping_earlier(path)?;
        earlier.inspect(|it| write_log(format_args!("the earlier trace is now {}", it.display())));
        Ok(file)
    }

    #[cfg(unix)]
    fn connect(socket: Option<&std::path::Path>, process: &str) -> Result<Self, String> {
        use drawscope_perfetto::Traced;
        let socket = socket.map_or_else(Traced::default_socket, Into::into);
        match Traced::connect(&socket, process, CATEGORY) {
            Ok(traced) => Ok(Self::Traced(Box::new(super::wary::WaryMutex::new(traced, PATIENCE)))),
            Err(cause) => Err(format!("cannot join traced at {}: {cause}", socket.display())),
        }
    }

    #[cfg(not(unix))]
    fn connect(_: Option<&std::path::Path>, _: &str) -> Result<Self, String> {
        Err("traced can be joined only on Linux and Android".to_owned())
    }

    pub fn new_sequence(&self) -> Sequence {
        if matches!(self, Self::File(_)) {
            Sequence::new(CATEGORY)
        } else {
            Sequence::unnumbered(CATEGORY)
        }
    }

    /// Empties the sequence, and says whether it must restart. `None` if the sink cannot be had,
    /// which leaves the sequence as it is.
    #[cfg_attr(not(unix), allow(unused_variables))]
    pub fn write(
        &self,
        sequence: &mut Sequence,
        writer: u16,
        is_start: bool,
    ) -> Option<io::Result<bool>> {
        match self {
            Self::File(file) => Some(file.append(sequence).map(|()| false)),
            #[cfg(unix)]
            Self::Traced(traced) => {
                let must_restart = traced.lock()?.send(writer, sequence.bytes(), is_start);
                sequence.clear();
                Some(must_restart)
            }
        }
    }

    /// Returns once all that was written has left the process, or the sink cannot be had.
    pub fn drain(&self) -> io::Result<()> {
        match self {
            Self::File(_) => Ok(()),
            #[cfg(unix)]
            Self::Traced(traced) => traced.lock().map_or(Ok(()), |mut it| it.drain()),
        }
    }
}
