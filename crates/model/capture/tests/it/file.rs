//! The capture file: what is written comes back, and what is damaged is named.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use drawscope_capture::*;
use serde_json::{Value, json};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

struct Sample {
    folder: TempDir,
    path: PathBuf,
    frame: Frame,
    blob: BlobId,
    hash: String,
}

fn code() -> Vec<u8> {
    (0..2000_u32).map(|at| (at % 23) as u8).collect()
}

fn sample() -> Sample {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("frame.drawscope");
    let mut writer = CaptureWriter::create(&path).unwrap();
    let blob = writer.add_blob(&code()).unwrap();
    assert_eq!(writer.add_blob(&code()).unwrap(), blob);
    let interval = Some(Interval { low_ns: 0.1, high_ns: 1e9 / 3.0 });
    let frame = Frame {
        source: Source { name: "夜 \"scene\"\n".into(), ..Source::default() },
        passes: vec![Pass::default()],
        counters: vec![Counter::named("Clocks"), Counter::named("% Shaders Busy")],
        draws: vec![Draw {
            call: Call { id: u64::MAX, name: "vkCmdDraw".into(), parameters: "3, 1".into() },
            pass_id: Some(0),
            arguments: Arguments { first_vertex: Some(0), ..Arguments::default() },
            time: GpuTime::measured(
                Estimate { ns: 0.1 + 0.2, interval, samples: 9 },
                Method::Ablation,
            ),
            counters: vec![Some(0.0), None],
            ..Draw::default()
        }],
        shaders: vec![Shader {
            id: 4,
            stage: Stage::Fragment,
            name: None,
            entry_point: Some("main".into()),
            code: vec![Code { language: Language::SpirV, blob: blob.clone() }],
            statistics: None,
        }],
        ..Frame::default()
    };
    let hash = writer.finish(&frame).unwrap();
    Sample { folder, path, frame, blob, hash }
}

fn entries(path: &Path) -> Vec<(String, Vec<u8>)> {
    let mut archive = ZipArchive::new(File::open(path).unwrap()).unwrap();
    let read = |at| {
        let (mut entry, mut bytes) = (archive.by_index(at).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (entry.name().to_owned(), bytes)
    };
    (0..ZipArchive::new(File::open(path).unwrap()).unwrap().len()).map(read).collect()
}

/// Replaces one entry's bytes, keeping the ZIP itself sound.
fn rewrite(path: &Path, name: &str, new: &[u8]) {
    let entries = entries(path);
    let mut zip = ZipWriter::new(File::create(path).unwrap());
    for (entry, old) in entries {
        zip.start_file(&entry, SimpleFileOptions::default()).unwrap();
        zip.write_all(if entry == name { new } else { &old }).unwrap();
    }
    zip.finish().unwrap();
}

fn edit_json(path: &Path, name: &str, edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let (_, bytes) = entries(path).into_iter().find(|(entry, _)| entry == name).unwrap();
    let mut value = serde_json::from_slice(&bytes).unwrap();
    edit(&mut value);
    let bytes = serde_json::to_vec(&value).unwrap();
    rewrite(path, name, &bytes);
    bytes
}

/// As another writer would: with the manifest's hash to match.
fn edit_frame(path: &Path, edit: impl FnOnce(&mut Value)) {
    let hash = BlobId::of(&edit_json(path, "frame.json", edit));
    edit_json(path, "manifest.json", |manifest| manifest["content_hash"] = json!(hash));
}

/// Changes the unpacked size that the central directory states for an entry.
fn state_size(path: &Path, name: &str, size: u32) {
    let mut bytes = fs::read(path).unwrap();
    let name_at = bytes.windows(name.len()).rposition(|it| it == name.as_bytes()).unwrap();
    let header = name_at - 46;
    assert_eq!(&bytes[header..header + 4], b"PK\x01\x02");
    bytes[header + 24..header + 28].copy_from_slice(&size.to_le_bytes());
    fs::write(path, bytes).unwrap();
}

fn read(path: &Path) -> Result<Frame, CaptureError> {
    CaptureReader::open(path)?.frame()
}

#[track_caller]
fn assert_refused(path: &Path, cause: &str) {
    let message = read(path).unwrap_err().to_string();
    assert!(message.contains(cause) && message.contains("frame.drawscope"), "{message}");
}

#[test]
fn a_frame_and_its_blobs_come_back_exactly() {
    let sample = sample();
    let reader = CaptureReader::open(&sample.path).unwrap();
    assert_eq!(reader.frame().unwrap(), sample.frame);
    assert_eq!(reader.blob(&sample.blob).unwrap(), code());
    assert_eq!(reader.content_hash(), sample.hash);
    assert!(reader.blob(&BlobId::of(b"other")).is_err());
}

#[test]
fn a_blob_is_stored_once() {
    let sample = sample();
    let names: Vec<_> = entries(&sample.path).into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, [&format!("blobs/{}", sample.blob), "frame.json", "manifest.json"]);
}

#[test]
fn the_hash_follows_the_content() {
    let mut first = sample();
    assert_eq!(first.hash, sample().hash);
    first.frame.draws[0].counters[1] = Some(1.0);
    let changed = CaptureWriter::create(&first.path).unwrap().finish(&first.frame).unwrap();
    assert_ne!(changed, first.hash);
}

#[test]
fn an_unfinished_or_invalid_capture_leaves_the_old_file_alone() {
    let sample = sample();
    CaptureWriter::create(&sample.path).unwrap().add_blob(b"abandoned").unwrap();
    let mut invalid = sample.frame.clone();
    invalid.passes.clear();
    let error = CaptureWriter::create(&sample.path).unwrap().finish(&invalid).unwrap_err();
    assert!(error.to_string().contains("there is no pass 0"), "{error}");
    assert_eq!(read(&sample.path).unwrap(), sample.frame);
    assert_eq!(fs::read_dir(sample.folder.path()).unwrap().count(), 1);
}

#[test]
fn a_number_that_could_not_be_read_back_is_not_written() {
    let sample = sample();
    let write = |frame: &Frame| CaptureWriter::create(&sample.path).unwrap().finish(frame);
    let sampling = |sampler| Frame {
        textures: vec![Texture { sampler: Some(sampler), ..Texture::default() }],
        ..Frame::default()
    };
    let unlimited = Sampler { max_lod: f32::INFINITY, lod_bias: f32::NAN, ..Sampler::default() };
    let states = vec![RenderState { viewport: Some([f32::INFINITY; 4]), ..Default::default() }];
    let statistics = vec![DriverStatistic { value: f64::NAN, ..DriverStatistic::default() }];
    let executables = vec![Executable { statistics, ..Executable::default() }];
    let pipelines = vec![Pipeline { executables, ..Pipeline::default() }];
    for frame in [
        sampling(unlimited.clone()),
        Frame { states, ..Frame::default() },
        Frame { pipelines, ..Frame::default() },
    ] {
        assert!(write(&frame).unwrap_err().to_string().contains("not finite"));
    }
    write(&sampling(unlimited.made_finite())).unwrap();
    let limited = Sampler { max_lod: f32::MAX, ..Sampler::default() };
    assert_eq!(read(&sample.path).unwrap(), sampling(limited));
}

#[test]
fn a_file_cut_off_anywhere_is_refused() {
    let sample = sample();
    let whole = fs::read(&sample.path).unwrap();
    for length in 0..whole.len() {
        fs::write(&sample.path, &whole[..length]).unwrap();
        assert_refused(&sample.path, if length < 2 { "not a drawscope" } else { "cut off" });
    }
}

#[test]
fn a_changed_byte_never_gives_other_data() {
    let sample = sample();
    let whole = fs::read(&sample.path).unwrap();
    let mut refused = 0;
    for at in 0..whole.len() {
        let mut bytes = whole.clone();
        bytes[at] ^= 0x55;
        fs::write(&sample.path, bytes).unwrap();
        let opened = CaptureReader::open(&sample.path).ok();
        match opened.and_then(|it| Some((it.frame().ok()?, it.blob(&sample.blob).ok()?))) {
            Some(read) => assert_eq!(read, (sample.frame.clone(), code()), "byte {at}"),
            None => refused += 1,
        }
    }
    assert!(refused > whole.len() / 2, "{refused} of {}", whole.len());
}

#[test]
fn a_newer_format_is_refused_with_advice() {
    let sample = sample();
    edit_json(&sample.path, "manifest.json", |it| it["version"] = json!(FORMAT_VERSION + 1));
    assert_refused(&sample.path, "install a newer drawscope");
}

#[test]
fn fields_from_a_later_release_are_passed_over() {
    let sample = sample();
    edit_frame(&sample.path, |frame| frame["draws"][0]["added_later"] = json!([1]));
    edit_json(&sample.path, "manifest.json", |manifest| manifest["added_later"] = json!(true));
    assert_eq!(read(&sample.path).unwrap(), sample.frame);
}

#[test]
fn other_files_are_not_taken_for_captures() {
    let sample = sample();
    rewrite(&sample.path, "manifest.json", br#"{"format": "other", "version": 1}"#);
    assert_refused(&sample.path, "not a drawscope capture");
    fs::write(&sample.path, "Name,Clocks\n").unwrap();
    assert_refused(&sample.path, "not a drawscope capture");
}

#[test]
fn a_frame_that_was_tampered_with_is_refused() {
    let (unhashed, dangling, climbing) = (sample(), sample(), sample());
    edit_json(&unhashed.path, "frame.json", |frame| frame["partial"] = json!("edited"));
    assert_refused(&unhashed.path, "hash");
    edit_frame(&dangling.path, |frame| frame["draws"][0]["mesh"] = json!(3));
    assert_refused(&dangling.path, "there is no mesh 3");
    edit_frame(&climbing.path, |frame| frame["shaders"][0]["code"][0]["blob"] = json!("../x"));
    assert_refused(&climbing.path, "not a blob id");
}

#[test]
fn false_sizes_are_refused() {
    for size in [10, 1 << 29, (1 << 30) + 1] {
        let sample = sample();
        state_size(&sample.path, &format!("blobs/{}", sample.blob), size);
        let error = CaptureReader::open(&sample.path).unwrap().blob(&sample.blob).unwrap_err();
        assert!(error.to_string().contains("is damaged: blob"), "{size}: {error}");
        state_size(&sample.path, "frame.json", size);
        assert_refused(&sample.path, "is damaged: frame.json");
    }
}

#[test]
fn a_false_size_is_named_as_the_cause() {
    for (size, cause) in [(10, "size"), (1 << 29, "size"), ((1 << 30) + 1, "over the limit")] {
        let sample = sample();
        state_size(&sample.path, "frame.json", size);
        assert_refused(&sample.path, cause);
    }
}

#[test]
fn a_number_that_json_cannot_hold_never_makes_an_unreadable_file() {
    let sample = sample();
    let mut frame = sample.frame.clone();
    frame.draws[0].time.estimate = Some(Estimate { ns: f64::NAN, ..Estimate::default() });
    let written = CaptureWriter::create(&sample.path).unwrap().finish(&frame);
    assert!(read(&sample.path).is_ok(), "the writer said {written:?}");
}
