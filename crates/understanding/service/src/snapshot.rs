//! Finds the snapshot that a user means, and opens it.

use std::path::Path;

use drawscope_capture::{CaptureReader, Draw, Frame};
use drawscope_store::{Corrections, Located, NewCapture, Reader};

use crate::{Error, Result, Service, SnapshotId};

pub struct Snapshot {
    /// Absent for a capture file that is not in the project.
    pub id: Option<SnapshotId>,
    pub frame: Frame,
    /// The frame's blobs, and the path of its file.
    pub capture: CaptureReader,
}

pub(crate) enum Found {
    /// With a name, every snapshot that has it, the newest last. Never empty.
    InProject(Vec<Located>),
    Outside(CaptureReader),
}

impl Service {
    /// Opens the snapshot with this id or name, or this capture file; with `None`, the newest.
    pub fn open_snapshot(&self, reference: Option<&str>) -> Result<Snapshot> {
        self.open_found(self.find(reference)?)
    }

    /// A snapshot's rows, without the cost of reading its frame where the project has them.
    pub(crate) fn reader(&self, reference: Option<&str>) -> Result<Reader> {
        match self.find(reference)? {
            Found::InProject(all) => Ok(self.store.reader(newest(&all).snapshot_id)?),
            outside => self.reader_of(&self.open_found(outside)?),
        }
    }

    pub(crate) fn reader_of(&self, snapshot: &Snapshot) -> Result<Reader> {
        let Snapshot { id, frame, capture } = snapshot;
        let content_hash = capture.content_hash();
        let Some(id) = *id else {
            let analyzed = self.run_analysis(frame, capture, &Corrections::new());
            let new = NewCapture { file: capture.path(), content_hash, frame };
            return Ok(Reader::outside_project(new, &analyzed)?);
        };
        let reader = self.store.reader(id)?;
        if reader.summary().content_hash != content_hash {
            return Err(drawscope_store::StoreError::Gone(id).into());
        }
        Ok(reader)
    }

    /// Tries `reference` as an id, then as a name, then as a path.
    pub(crate) fn find(&self, reference: Option<&str>) -> Result<Found> {
        let Some(text) = reference else {
            let empty = "the project has no snapshots yet: record or import one";
            let newest = self.store.newest()?.ok_or_else(|| Error::NotFound(empty.to_owned()))?;
            return Ok(Found::InProject(vec![newest]));
        };
        if let Ok(id) = text.parse()
            && let Some(located) = self.store.by_id(id)?
        {
            return Ok(Found::InProject(vec![located]));
        }
        let named = self.store.by_name(text)?;
        if !named.is_empty() {
            return Ok(Found::InProject(named));
        }
        if !Path::new(text).is_file() {
            return Err(Error::NotFound(format!(
                "no snapshot has the id or name \"{text}\", and it is not a capture file"
            )));
        }
        let capture = CaptureReader::open(Path::new(text))?;
        Ok(match self.store.by_hash(capture.content_hash())? {
            Some(located) => Found::InProject(vec![located]),
            None => Found::Outside(capture),
        })
    }

    fn open_found(&self, found: Found) -> Result<Snapshot> {
        let (id, capture) = match found {
            Found::InProject(all) => {
                let Located { snapshot_id, file_name } = newest(&all);
                (Some(*snapshot_id), CaptureReader::open(&self.store.folder().capture(file_name))?)
            }
            Found::Outside(capture) => (None, capture),
        };
        Ok(Snapshot { id, frame: capture.frame()?, capture })
    }
}

impl Snapshot {
    pub fn draw(&self, api_id: u64) -> Result<&Draw> {
        let draws = &self.frame.draws;
        draws.iter().find(|draw| draw.api_id() == api_id).ok_or_else(|| {
            let nearest = draws.iter().map(Draw::api_id).min_by_key(|id| id.abs_diff(api_id));
            Error::NotFound(match nearest {
                Some(id) => format!(
                    "the snapshot has no draw with the api_id {api_id}; the nearest is {id}"
                ),
                None => "the snapshot has no draws".to_owned(),
            })
        })
    }
}

fn newest(all: &[Located]) -> &Located {
    all.last().expect("a snapshot was found")
}
