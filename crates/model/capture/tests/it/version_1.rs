//! A file that was written in format 1 opens whole.

use std::fs::File;
use std::path::Path;

use drawscope_capture::{BlobId, BlobSource, CaptureReader};
use serde_json::Value;
use zip::ZipArchive;

/// A later release may add fields, and may leave out of its files what was null.
fn assert_within(stored: &Value, read: &Value, place: &str) {
    match (stored, read) {
        (Value::Object(fields), _) => fields
            .iter()
            .for_each(|(key, it)| assert_within(it, &read[key], &format!("{place}.{key}"))),
        (Value::Array(stored), Value::Array(read)) if stored.len() == read.len() => {
            stored.iter().zip(read).for_each(|(stored, read)| assert_within(stored, read, place))
        }
        _ => assert_eq!(stored, read, "{place}"),
    }
}

#[test]
fn every_field_and_blob_of_a_recording_is_read() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../python/tests/fixtures/v1/valley.drawscope");
    let capture = CaptureReader::open(&path).unwrap();
    let frame = capture.frame().unwrap();
    assert_eq!(frame.draws.len(), 309);

    let mut zip = ZipArchive::new(File::open(path).unwrap()).unwrap();
    let stored: Value = serde_json::from_reader(zip.by_name("frame.json").unwrap()).unwrap();
    // Through text, as a 32-bit float is otherwise widened.
    let read = serde_json::from_slice(&serde_json::to_vec(&frame).unwrap()).unwrap();
    assert_within(&stored, &read, "frame");

    let blobs: Vec<_> = zip.file_names().filter_map(|name| name.strip_prefix("blobs/")).collect();
    assert!(blobs.len() > frame.shaders.len());
    for name in blobs {
        let id = BlobId::try_from(name.to_owned()).unwrap();
        assert_eq!(BlobId::of(&capture.blob(&id).unwrap()), id);
    }
}
