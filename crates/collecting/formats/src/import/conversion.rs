//! Collects the capture files that an import writes.

use std::path::{Path, PathBuf};

use drawscope_capture::{CaptureReader, CaptureWriter, FILE_EXTENSION, Frame};

use crate::error::{Place, Result};

pub struct Conversion {
    folder: PathBuf,
    pub captures: Vec<Converted>,
    /// What was passed over, and why.
    pub warnings: Vec<String>,
}

pub struct Converted {
    pub file: PathBuf,
    /// It was a capture file already, and its source was not read.
    pub is_copy: bool,
    /// Only the latest frame is kept, so that memory does not grow with their number.
    frame: Option<Frame>,
}

impl Converted {
    pub fn into_frame(self) -> Result<Frame> {
        match self.frame {
            Some(frame) => Ok(frame),
            None => Ok(CaptureReader::open(&self.file)?.frame()?),
        }
    }
}

impl Conversion {
    /// Capture files and temporary ones are written to `folder`, which the caller removes.
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), captures: Vec::new(), warnings: Vec::new() }
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn begin(&mut self) -> Result<CaptureWriter> {
        Ok(CaptureWriter::create(&self.next_file())?)
    }

    pub(super) fn finish(&mut self, writer: CaptureWriter, frame: Frame) -> Result<()> {
        // The writer checks this too, but would blame its own file.
        frame.validate().at(frame.source.path.as_deref().unwrap_or_default())?;
        writer.finish(&frame)?;
        self.push(frame, false);
        Ok(())
    }

    /// Takes a copy of one of our own capture files, and reads all of it to prove it whole.
    pub(super) fn copy(&mut self, capture: &Path) -> Result<()> {
        let frame = CaptureReader::open(capture)?.frame()?;
        super::sdp::verify_zip(capture)?;
        std::fs::copy(capture, self.next_file()).in_file(capture)?;
        self.push(frame, true);
        Ok(())
    }

    fn next_file(&self) -> PathBuf {
        self.folder.join(format!("{}.{FILE_EXTENSION}", self.captures.len()))
    }

    fn push(&mut self, frame: Frame, is_copy: bool) {
        if let Some(previous) = self.captures.last_mut() {
            previous.frame = None;
        }
        self.captures.push(Converted { file: self.next_file(), is_copy, frame: Some(frame) });
    }
}
