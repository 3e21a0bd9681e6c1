//! Finds the snapshots that a user means by one side of a comparison.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use drawscope_analysis::diff::{is_same_run, newest_build};
use drawscope_capture::{CaptureReader, FILE_EXTENSION, Frame};
use drawscope_store::SnapshotSummary;
use serde::Serialize;

use crate::snapshot::Snapshot;
use crate::{Error, Result, Service, SnapshotId};

/// Each is held in memory, and more add little to what is known of the noise.
const MOST_SNAPSHOTS: usize = 32;

/// Where a side's snapshots may come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// For callers from afar, who may not read this machine's files.
    Project,
    ProjectAndFiles,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ComparedSnapshot {
    /// Null for a capture file that is not in the project.
    pub snapshot_id: Option<i64>,
    pub name: String,
    pub frame_number: Option<u64>,
    pub gpu: Option<String>,
}

#[derive(Clone)]
pub(super) struct Side {
    /// Oldest first, each with the name that it has now. Never empty.
    pub snapshots: Vec<(Arc<Snapshot>, String)>,
    pub notes: Vec<String>,
    /// Its reference named snapshots of the other side too.
    pub overlaps: bool,
}

enum Source<'a> {
    Stored(&'a SnapshotSummary),
    File(CaptureReader),
}

impl Service {
    /// With no reference, the frames of the newest recording. What `other` holds is left out,
    /// unless nothing else is there: so a name can stand for the earlier runs of that name.
    pub(super) fn side(
        &self,
        reference: Option<&str>,
        reach: Reach,
        other: Option<&Side>,
    ) -> Result<Side> {
        let Some(reference) = reference else { return self.newest_recording() };
        let mut entries = self.store.entries()?;
        entries.reverse();
        let stored: Vec<_> = entries.iter().map(|(summary, _)| summary).collect();
        // A name or a path may hold a comma itself.
        let mut sources = match sources(reference, &stored, reach) {
            Err(Error::NotFound(_)) if reference.contains(',') => {
                let parts = reference.split(',').map(str::trim).filter(|part| !part.is_empty());
                let found = parts.map(|part| sources(part, &stored, reach));
                found.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect()
            }
            found => found?,
        };
        let mut seen = std::collections::HashSet::new();
        sources.retain(|source| seen.insert(source.hash().to_owned()));
        let is_shared = |source: &Source<'_>| {
            let mut others = other.iter().flat_map(|side| &side.snapshots);
            others.any(|(it, _)| it.capture.content_hash() == source.hash())
        };
        let (mut notes, overlaps) = (Vec::new(), sources.iter().any(is_shared));
        if sources.is_empty() {
            return Err(Error::Invalid(format!("\"{reference}\" names no snapshot")));
        } else if !sources.iter().all(is_shared) {
            sources.retain(|source| !is_shared(source));
        }
        if sources.len() > MOST_SNAPSHOTS {
            let found = sources.len();
            notes.push(format!(
                "\"{reference}\" has {found} snapshots; the last {MOST_SNAPSHOTS} were used"
            ));
            sources.drain(..found - MOST_SNAPSHOTS);
        }
        let mut snapshots = sources
            .into_iter()
            .map(|it| self.open_source(it, &stored))
            .collect::<Result<Vec<_>>>()?;
        snapshots.sort_by(|a, b| a.0.frame.source.captured_at.cmp(&b.0.frame.source.captured_at));
        // A name is used again for build after build, whereas a list or a folder was chosen.
        let is_name = snapshots.iter().all(|(_, name)| name == reference);
        let side = Side { snapshots, notes, overlaps };
        Ok(if is_name { side.newest_build() } else { side })
    }

    fn newest_recording(&self) -> Result<Side> {
        // Says what to do when the project is empty.
        self.find(None)?;
        let mut snapshots: Vec<(Arc<Snapshot>, String)> = Vec::new();
        for (summary, _) in self.store.entries()?.iter().take(MOST_SNAPSHOTS) {
            let next = snapshots.last().map(|(next, _)| &next.frame);
            let number = next.and_then(|next| next.source.frame_number?.checked_sub(1));
            // An import's captures may be of any scenes.
            if next.is_some() && (summary.frame_number != number || summary.source_path.is_some()) {
                break;
            }
            let earlier = self.open_source(Source::Stored(summary), &[])?;
            if next.is_some_and(|next| !is_same_run(&earlier.0.frame, next)) {
                break;
            }
            snapshots.push(earlier);
        }
        snapshots.reverse();
        Ok(Side { snapshots, notes: Vec::new(), overlaps: false })
    }

    fn open_source(
        &self,
        source: Source<'_>,
        stored: &[&SnapshotSummary],
    ) -> Result<(Arc<Snapshot>, String)> {
        match source {
            Source::Stored(summary) => {
                let id: SnapshotId = summary.snapshot_id.unwrap_or_default();
                Ok((self.cached_snapshot(id)?, summary.name.clone()))
            }
            Source::File(capture) => {
                if let Some(summary) =
                    stored.iter().find(|it| it.content_hash == capture.content_hash())
                {
                    return self.open_source(Source::Stored(summary), stored);
                }
                let frame = capture.frame()?;
                let name = frame.source.name.clone();
                Ok((Arc::new(Snapshot { id: None, frame, capture }), name))
            }
        }
    }
}

/// Tries `text` as an id, a name, a version, and then as a path. `stored` is oldest first.
fn sources<'a>(
    text: &str,
    stored: &[&'a SnapshotSummary],
    reach: Reach,
) -> Result<Vec<Source<'a>>> {
    let (id, version) = (text.parse().ok(), text.strip_prefix("version:"));
    let is_of_version = |it: &SnapshotSummary| {
        let in_project =
            it.project.as_ref().zip(it.version.as_ref()).map(|(a, b)| format!("{a}/{b}"));
        version.is_some() && (version == it.version.as_deref() || version == in_project.as_deref())
    };
    let tests: [&dyn Fn(&SnapshotSummary) -> bool; 3] =
        [&|it| id.is_some() && it.snapshot_id == id, &|it| it.name == text, &is_of_version];
    for (at, test) in tests.into_iter().enumerate() {
        let found: Vec<_> = stored.iter().copied().filter(|it| test(it)).collect();
        if at == 2 && found.iter().any(|it| it.project != found[0].project) {
            let cause = format!("several projects have \"{text}\": write version:PROJECT/NAME");
            return Err(Error::Invalid(cause));
        } else if !found.is_empty() {
            return Ok(found.into_iter().map(Source::Stored).collect());
        }
    }
    let (path, missing) =
        (Path::new(text), format!("no snapshot has the id, name or version \"{text}\""));
    match reach {
        Reach::Project => Err(Error::NotFound(missing)),
        _ if path.is_file() => Ok(vec![Source::File(CaptureReader::open(path)?)]),
        _ if path.is_dir() => in_folder(path),
        _ => Err(Error::NotFound(format!("{missing}, and it is not a capture file or a folder"))),
    }
}

fn in_folder<'a>(folder: &Path) -> Result<Vec<Source<'a>>> {
    let wrong =
        |cause: &dyn std::fmt::Display| Error::Invalid(format!("{}: {cause}", folder.display()));
    let entries = fs::read_dir(folder).map_err(|cause| wrong(&cause))?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    // macOS leaves a "._" file beside each one that it copies to another file system.
    paths.retain(|path| {
        let is_hidden = path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        !is_hidden && path.extension().is_some_and(|it| it.eq_ignore_ascii_case(FILE_EXTENSION))
    });
    match paths.len() {
        0 => return Err(wrong(&format!("it holds no .{FILE_EXTENSION} file"))),
        1..=MOST_SNAPSHOTS => paths.sort(),
        count => {
            return Err(wrong(&format!(
                "it holds {count} captures, and a side may have {MOST_SNAPSHOTS}"
            )));
        }
    }
    paths.iter().map(|path| Ok(Source::File(CaptureReader::open(path)?))).collect()
}

impl Source<'_> {
    fn hash(&self) -> &str {
        match self {
            Self::Stored(summary) => &summary.content_hash,
            Self::File(capture) => capture.content_hash(),
        }
    }
}

impl Side {
    /// Without the earlier runs that do other work.
    pub fn newest_build(mut self) -> Self {
        if let Some(build) = newest_build(&self.frames()) {
            let last = self.listed().swap_remove(build.start - 1);
            let id = last.snapshot_id.map(|id| format!(" (snapshot {id})")).unwrap_or_default();
            self.notes.push(format!(
                "{}{id} and any before it are left out, since later runs do other work: {}",
                last.name, build.change
            ));
            self.snapshots.drain(..build.start);
        }
        self
    }

    /// `None` if nothing would be left.
    pub fn without(&self, other: &Self) -> Option<Self> {
        let hashes: Vec<_> = other.snapshots.iter().map(|it| it.0.capture.content_hash()).collect();
        let mut rest = self.clone();
        rest.snapshots.retain(|it| !hashes.contains(&it.0.capture.content_hash()));
        Some(rest).filter(|rest| !rest.snapshots.is_empty())
    }

    pub fn frames(&self) -> Vec<&Frame> {
        self.snapshots.iter().map(|(snapshot, _)| &snapshot.frame).collect()
    }

    pub fn last(&self) -> &Snapshot {
        &self.snapshots[self.snapshots.len() - 1].0
    }

    pub fn listed(&self) -> Vec<ComparedSnapshot> {
        let list = |(snapshot, name): &(Arc<Snapshot>, String)| ComparedSnapshot {
            snapshot_id: snapshot.id,
            name: name.clone(),
            frame_number: snapshot.frame.source.frame_number,
            gpu: snapshot.frame.source.device.gpu.clone(),
        };
        self.snapshots.iter().map(list).collect()
    }
}
