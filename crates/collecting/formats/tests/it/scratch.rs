//! A folder to write sources in and import them from.

use std::fs;
use std::path::{Path, PathBuf};

use drawscope_capture::{CaptureReader, Draw, Frame};
use drawscope_formats::{Conversion, Exportable};
use serde_json::Value;
use tempfile::TempDir;

pub struct Scratch(TempDir);

#[derive(Default)]
pub struct Imported {
    pub frames: Vec<Frame>,
    pub captures: Vec<CaptureReader>,
    pub warnings: Vec<String>,
}

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// Frames are read back from their capture files.
    pub fn try_import(&self, name: impl AsRef<Path>) -> Result<Imported, String> {
        let staging = TempDir::with_prefix_in(".staging", self.0.path()).unwrap().keep();
        let mut conversion = Conversion::new(&staging);
        drawscope_formats::import(&self.path(name), &mut conversion)
            .map_err(|it| it.to_string())?;
        let files = conversion.captures.iter().map(|it| CaptureReader::open(&it.file).unwrap());
        let captures: Vec<CaptureReader> = files.collect();
        let frames = captures.iter().map(|capture| capture.frame().unwrap()).collect();
        Ok(Imported { frames, captures, warnings: conversion.warnings })
    }

    #[track_caller]
    pub fn import(&self, name: impl AsRef<Path>) -> Imported {
        self.try_import(name).unwrap()
    }

    #[track_caller]
    pub fn frame(&self, name: impl AsRef<Path>) -> Frame {
        let mut frames = self.import(name).frames;
        assert_eq!(frames.len(), 1);
        frames.remove(0)
    }

    /// The import is refused, with all of `parts` in its message.
    #[track_caller]
    pub fn refuses(&self, name: impl AsRef<Path>, parts: &[&str]) {
        let Err(message) = self.try_import(name) else { panic!("it was imported: {parts:?}") };
        for part in parts {
            assert!(message.contains(part), "no {part:?} in: {message}");
        }
    }
}

pub fn counter(frame: &Frame, draw: &Draw, key: &str) -> Option<f64> {
    *draw.counters.get(frame.counters.iter().position(|counter| counter.key == key)?)?
}

/// One counter of every draw.
pub fn counters(frame: &Frame, key: &str) -> Vec<Option<f64>> {
    frame.draws.iter().map(|draw| counter(frame, draw, key)).collect()
}

#[track_caller]
pub fn assert_note(frame: &Frame, part: &str) {
    assert!(
        frame.notes.iter().any(|note| note.contains(part)),
        "no {part:?} in {:#?}",
        frame.notes
    );
}

pub fn exportable<'a>(
    frame: &'a Frame,
    blobs: &'a dyn drawscope_capture::BlobSource,
) -> Exportable<'a> {
    Exportable { frame, blobs, capture_id: "0123456789abcdef0123456789abcdef", findings: &[] }
}

/// A picture file of one colour.
pub fn picture(width: u32, height: u32, format: image::ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let pixels = image::RgbImage::from_pixel(width, height, image::Rgb([200, 40, 10]));
    pixels.write_to(&mut file, format).unwrap();
    file.into_inner()
}
