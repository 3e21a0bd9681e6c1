//! The bytes behind a dispatch's bindings: in one file, or in one file for each binding.
//!
//! The one file is little-endian `u32`s: a magic number, the version and the dispatch's id. Then
//! come records (set, binding, length, bytes), and three times `0xFFFFFFFF`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde_bytes::ByteBuf;

use crate::{Dispatch, Error, MAX_RECORD_BYTES, Result, Slot};

const MAGIC: u32 = 0x766B_7370;
const VERSION: u32 = 1;
const END: u32 = u32::MAX;

pub type Records = BTreeMap<Slot, ByteBuf>;

/// `path` with more at the end of its name.
pub fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Where a module's buffers file belongs.
pub fn path_for(module: &Path) -> PathBuf {
    suffixed(module, ".buffers")
}

fn io_error(verb: &'static str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Io { verb, path: path.to_owned(), cause }
}

/// Reads the file, and checks that it belongs to `dispatch`.
pub fn read(path: &Path, dispatch: &Dispatch) -> Result<Records> {
    let wrong = |cause: String| Error::Buffers { path: path.to_owned(), cause };
    let failed = |place: &str, cause: io::Error| match cause.kind() {
        io::ErrorKind::UnexpectedEof => wrong(format!("it is cut off {place}")),
        _ => io_error("read", path)(cause),
    };
    let mut file = BufReader::new(File::open(path).map_err(io_error("read", path))?);
    let [magic, version, id] = three_words(&mut file).map_err(|it| failed("in its header", it))?;
    if magic != MAGIC {
        return Err(wrong(format!(
            "it is no buffers file: its magic number is {magic:#010x}, not {MAGIC:#010x}"
        )));
    }
    if version != VERSION {
        return Err(wrong(format!("its version is {version}, and only {VERSION} can be read")));
    }
    if id != dispatch.id {
        return Err(wrong(format!("its dispatchId is {id}, but the module's is {}", dispatch.id)));
    }
    let (sizes, mut records) = (dispatch.record_sizes(), Records::new());
    loop {
        let head = three_words(&mut file).map_err(|it| failed("before its end mark", it))?;
        if head.contains(&END) {
            return Ok(records);
        }
        let (slot, length) = (Slot { set: head[0], binding: head[1] }, u64::from(head[2]));
        // Grown as bytes arrive, so that a false length reserves nothing.
        let mut bytes = Vec::new();
        (&mut file).take(length).read_to_end(&mut bytes).map_err(io_error("read", path))?;
        if bytes.len() as u64 != length {
            let found = bytes.len();
            return Err(wrong(format!(
                "it is cut off: binding {slot} has {found} of {length} bytes"
            )));
        }
        check_length(&sizes, slot, length).map_err(wrong)?;
        records.insert(slot, bytes.into());
    }
}

fn three_words(file: &mut impl Read) -> io::Result<[u32; 3]> {
    let mut words = [[0; 4]; 3];
    file.read_exact(words.as_flattened_mut())?;
    Ok(words.map(u32::from_le_bytes))
}

fn check_length(
    sizes: &BTreeMap<Slot, u64>,
    slot: Slot,
    length: u64,
) -> std::result::Result<(), String> {
    match sizes.get(&slot) {
        Some(size) if *size == length => Ok(()),
        Some(size) => Err(format!("binding {slot} has {length} bytes, but the module says {size}")),
        None => Err(format!("the module has no buffer or image at binding {slot}")),
    }
}

pub fn write(path: &Path, dispatch_id: u32, records: &Records) -> Result<()> {
    let words = |words: [u32; 3]| words.map(u32::to_le_bytes).concat();
    save(path, |file| {
        file.write_all(&words([MAGIC, VERSION, dispatch_id]))?;
        for (slot, bytes) in records {
            if bytes.len() as u64 > MAX_RECORD_BYTES {
                return Err(io::Error::other(format!("binding {slot} is over the limit of 4 GiB")));
            }
            file.write_all(&words([slot.set, slot.binding, bytes.len() as u32]))?;
            file.write_all(bytes)?;
        }
        file.write_all(&words([END; 3]))
    })
}

/// Writes `MODULE.buffers.SET.BINDING` for each record.
pub fn write_each(module: &Path, records: &Records) -> Result<Vec<PathBuf>> {
    let write = |(slot, bytes): (&Slot, &ByteBuf)| {
        let path = suffixed(module, &format!(".buffers.{slot}"));
        save(&path, |file| file.write_all(bytes)).map(|()| path)
    };
    records.iter().map(write).collect()
}

/// The files named `MODULE.buffers.*` in order, each with its binding if its name ends in one.
pub fn files_of_bindings(module: &Path) -> Result<Vec<(PathBuf, Option<Slot>)>> {
    let start = suffixed(Path::new(module.file_name().unwrap_or_default()), ".buffers.");
    let folder = module.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(io_error("list", folder))? {
        let name = entry.map_err(io_error("list", folder))?.file_name();
        if let Some(end) =
            name.as_encoded_bytes().strip_prefix(start.as_os_str().as_encoded_bytes())
        {
            let end = String::from_utf8_lossy(end);
            // "0.01" must not take the place of "0.1".
            let slot = end.parse().ok().filter(|slot: &Slot| slot.to_string() == end);
            files.push((module.with_file_name(&name), slot));
        }
    }
    files.sort();
    Ok(files)
}

/// Reads what [`write_each`] wrote. Also gives the files whose names only look like those.
pub fn read_each(module: &Path, dispatch: &Dispatch) -> Result<(Records, Vec<PathBuf>)> {
    let (sizes, mut records, mut skipped) = (dispatch.record_sizes(), Records::new(), Vec::new());
    for (path, slot) in files_of_bindings(module)? {
        let Some(slot) = slot else {
            skipped.push(path);
            continue;
        };
        let length = fs::metadata(&path).map_err(io_error("read", &path))?.len();
        check_length(&sizes, slot, length)
            .map_err(|cause| Error::Buffers { path: path.clone(), cause })?;
        records.insert(slot, fs::read(&path).map_err(io_error("read", &path))?.into());
    }
    Ok((records, skipped))
}

/// What was at `path` stays there until the new file is whole.
pub fn save(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    // Renaming over a device, a pipe or a link would replace it.
    if path.symlink_metadata().is_ok_and(|it| !it.is_file()) {
        let saved = File::create(path).and_then(|mut file| fill(&mut file));
        return saved.map_err(io_error("write", path));
    }
    let part = suffixed(path, &format!("-{}.part", std::process::id()));
    let saved = File::create(&part).and_then(|mut file| fill(&mut file));
    saved.and_then(|()| fs::rename(&part, path)).map_err(|cause| {
        // It may never have been made.
        let _ = fs::remove_file(&part);
        io_error("write", path)(cause)
    })
}
