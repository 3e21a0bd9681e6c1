//! The files of an archive, zipped or not.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use crate::error::{Error, Place, Result, quoted};
use crate::import::listing::{Listing, capture_id};
use crate::text;

const MAX_ENTRIES: usize = 200_000;
const MAX_UNPACKED_BYTES: u64 = 16 << 30;
/// Real archives unpack to about twice their size; Deflate allows a thousand times.
const MAX_EXPANSION: u64 = 200;
/// Below this, even the greatest expansion does no harm.
const HARMLESS_BYTES: u64 = 256 << 20;

type Zip = ZipArchive<BufReader<File>>;

pub(in crate::import) struct Container {
    pub path: PathBuf,
    zip: Option<RefCell<Zip>>,
    /// By name in lower case, with `/` between its parts.
    entries: BTreeMap<String, Entry>,
    /// The N of each `snapshot_N`, empty ones too.
    pub folders: Vec<u64>,
}

pub(super) struct Entry {
    /// As the archive spells it.
    pub name: String,
    pub size: u64,
    location: Location,
}

enum Location {
    Zipped(usize),
    File(PathBuf),
}

impl Container {
    pub fn open(path: &Path) -> Result<Self> {
        let mut container = Self {
            path: path.to_owned(),
            zip: None,
            entries: BTreeMap::new(),
            folders: Vec::new(),
        };
        if path.is_dir() {
            container.list_folder()?;
        } else {
            container.list_zip()?;
        }
        container.folders.sort_unstable();
        container.folders.dedup();
        Ok(container)
    }

    fn list_folder(&mut self) -> Result<()> {
        let root = Listing::of(&self.path)?;
        let mut listings = vec![(String::new(), root.files)];
        for (name, folder) in &root.folders {
            if let Some(id) = capture_id(name) {
                self.folders.push(id);
                listings.push((format!("snapshot_{id}/"), Listing::of(folder)?.files));
            }
        }
        for (folder, files) in listings {
            for (key, path) in files {
                let name = format!("{folder}{}", crate::import::listing::name_of(&path));
                let size = path.metadata().in_file(&path)?.len();
                let entry = Entry { name, size, location: Location::File(path) };
                self.entries.insert(format!("{folder}{key}"), entry);
            }
        }
        Ok(())
    }

    fn list_zip(&mut self) -> Result<()> {
        let (zip, entries) = open_zip(&self.path)?;
        // Zipping an unzipped archive again usually wraps it in its folder.
        let roots = entries.iter().filter_map(|entry| {
            let parts: Vec<&str> = entry.name.split('/').collect();
            let at = parts.iter().position(|part| {
                part.eq_ignore_ascii_case("sdp.db") || capture_id(part).is_some()
            })?;
            Some(parts[..at].iter().map(|part| format!("{part}/")).collect::<String>())
        });
        let roots = roots.filter(|root| !root.starts_with("__MACOSX"));
        let roots: std::collections::BTreeSet<String> = roots.collect();
        let root = roots.iter().min_by_key(|root| root.len()).cloned().unwrap_or_default();
        if let Some(other) = roots.iter().find(|other| !other.starts_with(&root)) {
            let (root, other) = (quoted(&root), quoted(other));
            let cause = format!("it holds several runs, in {root} and {other}: unzip it first");
            return Err(Error::in_file(&self.path, cause));
        }
        for entry in entries {
            let Some(name) = entry.name.strip_prefix(&root) else { continue };
            let mut key = name.to_lowercase();
            if let Some((folder, rest)) = key.split_once('/')
                && let Some(id) = capture_id(folder)
            {
                self.folders.push(id);
                key = format!("snapshot_{id}/{rest}");
            }
            if !key.ends_with('/')
                && let Some(twice) = self.entries.insert(key, entry)
            {
                return Err(Error::at(self.place(&twice), "the archive has this entry twice"));
            }
        }
        self.zip = Some(RefCell::new(zip));
        Ok(())
    }

    pub(super) fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.get(&name.to_lowercase())
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.entries.iter().map(|(key, entry)| (key.as_str(), entry))
    }

    /// The lower-case names of the files in `snapshot_N`.
    pub(super) fn files_of(&self, capture: u64) -> Vec<&str> {
        let folder = format!("snapshot_{capture}/");
        let inside =
            self.entries.range(folder.clone()..).map_while(|(key, _)| key.strip_prefix(&folder));
        inside.filter(|name| !name.contains('/')).collect()
    }

    pub(super) fn place(&self, entry: &Entry) -> String {
        format!("{}, entry {}", self.path.display(), entry.name)
    }

    pub(super) fn read(&self, entry: &Entry) -> Result<Vec<u8>> {
        text::check_size(entry.size).at(self.place(entry))?;
        let mut bytes = Vec::with_capacity(entry.size as usize);
        self.copy(entry, &mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn copy(&self, entry: &Entry, out: &mut impl Write) -> Result<()> {
        let copied = match (&entry.location, &self.zip) {
            (Location::Zipped(index), Some(zip)) => unpack(&mut zip.borrow_mut(), *index, out),
            (Location::Zipped(_), None) => Err(io::ErrorKind::NotFound.into()),
            (Location::File(path), _) => File::open(path)
                .and_then(|file| io::copy(&mut file.take(entry.size), out))
                .map(drop),
        };
        copied.at(self.place(entry))
    }
}

/// Reads every entry to its end, where its checksum is verified.
pub(in crate::import) fn verify_zip(path: &Path) -> Result<()> {
    let mut zip = ZipArchive::new(BufReader::new(File::open(path).in_file(path)?)).in_file(path)?;
    let mut total = 0u64;
    for index in 0..zip.len() {
        total = total.saturating_add(zip.by_index_raw(index).in_file(path)?.size());
    }
    check_total(total).in_file(path)?;
    for index in 0..zip.len() {
        let place =
            format!("{}, entry {}", path.display(), zip.name_for_index(index).unwrap_or(""));
        unpack(&mut zip, index, &mut io::sink()).at(place)?;
    }
    Ok(())
}

fn check_total(unpacked: u64) -> Result<(), String> {
    if unpacked > MAX_UNPACKED_BYTES {
        return Err(format!("it unpacks to {unpacked} bytes, over the limit of 16 GiB"));
    }
    Ok(())
}

/// Checks names and sizes from the directory alone, before anything is unpacked.
fn open_zip(path: &Path) -> Result<(Zip, Vec<Entry>)> {
    let refuse = |cause: String| Err(Error::in_file(path, cause));
    let file = File::open(path).in_file(path)?;
    let packed = file.metadata().in_file(path)?.len();
    let mut zip = match ZipArchive::new(BufReader::with_capacity(1 << 16, file)) {
        Ok(zip) => zip,
        Err(cause) => return refuse(format!("the ZIP file is cut off or damaged ({cause})")),
    };
    if zip.len() > MAX_ENTRIES {
        return refuse(format!("its {} entries are over the limit of {MAX_ENTRIES}", zip.len()));
    }
    let mut entries = Vec::new();
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index).in_file(path)?;
        let name = entry.name().replace('\\', "/");
        let has_drive = name.as_bytes().get(1) == Some(&b':');
        if name.starts_with('/') || has_drive || name.split('/').any(|part| part == "..") {
            return refuse(format!("the entry {} leads outside the archive", quoted(&name)));
        }
        entries.push(Entry { name, size: entry.size(), location: Location::Zipped(index) });
    }
    let unpacked = entries.iter().fold(0u64, |sum, entry| sum.saturating_add(entry.size));
    check_total(unpacked).in_file(path)?;
    if unpacked > HARMLESS_BYTES && unpacked / MAX_EXPANSION > packed {
        return refuse(format!(
            "its {packed} bytes unpack to {unpacked}, over the limit of {MAX_EXPANSION} times as \
             many: if you trust it, unzip it and import the folder"
        ));
    }
    Ok((zip, entries))
}

fn unpack(zip: &mut Zip, index: usize, out: &mut impl Write) -> io::Result<()> {
    let entry = zip.by_index(index)?;
    let size = entry.size();
    // One byte more reaches the end, where the checksum is verified, and shows up a false size.
    let mut source = BufReader::with_capacity(1 << 16, entry.take(size.saturating_add(1)));
    if io::copy(&mut source, out)? != size {
        return Err(io::Error::other("its size is not the one that the archive states"));
    }
    Ok(())
}
