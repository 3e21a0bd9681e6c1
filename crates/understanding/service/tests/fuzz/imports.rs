//! Other tools' files.

use std::fs;

use drawscope_service::export::{ExportFormat, ExportRequest};
use fastrand::Rng;
use rusqlite::Connection;

use crate::archive::Archive;
use crate::frames::Seed;
use crate::harness::fuzz;
use crate::mutate::{self, pick};
use crate::project::Project;
use crate::seed;

#[test]
fn profiler_csv() {
    let (seeds, project) =
        (["snapshot.csv", "realtime.csv", "trace.csv"].map(seed), Project::new());
    fuzz("profiler CSV", 10, |rng| {
        let mut text = pick(rng, &seeds).clone();
        mutate::times(rng).for_each(|_| mutate::text(rng, &mut text));
        project.import(rng, &project.scratch.write("odd.csv", text))
    });
}

#[test]
fn archives() {
    let (whole, project) = (Archive::minimal(), Project::new());
    whole.save_unzipped(&project.scratch, "whole");
    let database = Connection::open(project.scratch.path("whole/sdp.db")).unwrap();
    let sql = "SELECT t.name, c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c";
    let mut select = database.prepare(sql).unwrap();
    let columns = select.query_map([], |row| row.try_into()).unwrap();
    let columns: Vec<(String, String)> = columns.map(Result::unwrap).collect();
    fuzz("archives", 10, |rng| {
        let mut archive = whole.clone();
        for _ in mutate::times(rng) {
            let (table, column) = pick(rng, &columns);
            let cell = match rng.u8(..10) {
                0 => pick(rng, &["NULL", "''", "'é'", "x'00ff'", "-1", "1e308", "0.5"]).to_string(),
                _ => mutate::integer(rng).cast_signed().to_string(),
            };
            let at = rng.usize(..archive.files.len());
            if rng.bool() {
                let rows = pick(rng, &["1", "rowid = 1", "rowid = 2"]);
                archive =
                    archive.sql(&format!("UPDATE {table} SET {column} = {cell} WHERE {rows}"));
            } else {
                // A damaged header would end most cases early.
                let file = archive.files.values_mut().nth(at).unwrap();
                let header = file.iter().position(|it| *it == b'\n').filter(|_| rng.u8(..9) > 0);
                let mut rows = file.split_off(header.map_or(0, |end| end + 1));
                mutate::text(rng, &mut rows);
                file.extend(rows);
            }
        }
        let mut zipped = archive.zipped();
        if rng.u8(..8) == 0 {
            mutate::bytes(rng, &mut zipped);
        }
        project.import(rng, &project.scratch.write("odd.sdp", zipped))
    });
}

#[test]
fn exports_and_pysdp_folders() {
    let (seed, project) = (Seed::new(), Project::new());
    let (scratch, capture) = (&project.scratch, project.scratch.path("seed.drawscope"));
    seed.save(&seed.part(&mut Rng::with_seed(0)), &capture);
    let formats = [ExportFormat::Csv, ExportFormat::Json, ExportFormat::Pysdp];
    for (format, name) in formats.into_iter().zip(["odd.csv", "odd.json", "odd"]) {
        let request = ExportRequest { format, output: scratch.path(name), rules: None };
        project.service.export(capture.to_str(), &request, &|_| {}).unwrap();
    }
    let mut files = vec![scratch.path("odd.csv"), scratch.path("odd.json"), scratch.path("odd")];
    while let Some(at) = files.iter().position(|it| it.is_dir()) {
        let entries = fs::read_dir(files.remove(at)).unwrap();
        files.extend(entries.map(|it| it.unwrap().path()));
    }
    files.retain(|it| it.extension().is_some_and(|it| it == "json" || it == "csv"));
    files.sort();
    let files: Vec<_> = files.into_iter().map(|it| (fs::read(&it).unwrap(), it)).collect();
    fuzz("exports and pysdp folders", 4, |rng| {
        files.iter().for_each(|(whole, path)| fs::write(path, whole).unwrap());
        let (mut bytes, path) = pick(rng, &files).clone();
        match serde_json::from_slice(&bytes) {
            Ok(mut value) if rng.u8(..10) > 0 => {
                let words = mutate::words(&value);
                mutate::times(rng).for_each(|_| mutate::json(rng, &mut value, &words));
                bytes = value.to_string().into_bytes();
            }
            _ => mutate::times(rng).for_each(|_| mutate::text(rng, &mut bytes)),
        }
        fs::write(&path, bytes).unwrap();
        let folder = scratch.path("odd");
        project.import(rng, if path.starts_with(&folder) { &folder } else { &path })
    });
}

#[test]
fn traces() {
    let (seeds, project) = (["frames.pftrace", "dispatch.pftrace"].map(seed), Project::new());
    fuzz("traces", 6, |rng| {
        let mut trace = pick(rng, &seeds).clone();
        (0..1 << rng.u8(..8)).for_each(|_| mutate::protobuf(rng, &mut trace));
        if rng.u8(..8) == 0 {
            mutate::bytes(rng, &mut trace);
        }
        let path = project.scratch.write("odd.pftrace", trace);
        if rng.u8(..4) == 0 {
            let _ = drawscope_lab::Extraction::of_trace(&path, 0, None, None);
        }
        project.import(rng, &path)
    });
}
