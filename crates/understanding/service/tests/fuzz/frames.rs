//! Capture files: damaged ones, and whole ones with an odd frame.

use std::collections::HashMap;

use drawscope_analysis::{Inputs, Thresholds, analyze};
use drawscope_assets::{PreviewOptions, Surface, overdraw_statistics, preview};
use drawscope_capture::*;
use drawscope_service::compare::diff;
use fastrand::Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::harness::fuzz;
use crate::mutate::{self, pick};
use crate::project::Project;

const FORMATS: &[&str] = &[
    "R8_UINT",
    "R8G8B8A8_SRGB",
    "R5G6B5_UNORM_PACK16",
    "A2B10G10R10_SNORM_PACK32",
    "R16_UINT",
    "R32_UINT",
    "R16G16B16A16_SFLOAT",
    "R64G64_SFLOAT",
    "B10G11R11_UFLOAT_PACK32",
    "D32_SFLOAT",
    "E5B9G9R9_UFLOAT_PACK32",
    "X8_D24_UNORM_PACK32",
    "D24_UNORM_S8_UINT",
    "S8_UINT",
    "PNG",
    "BC1_RGBA_UNORM_BLOCK",
    "BC3_SRGB_BLOCK",
    "BC5_SNORM_BLOCK",
    "BC6H_SFLOAT_BLOCK",
    "BC7_UNORM_BLOCK",
    "ETC2_R8G8B8A1_UNORM_BLOCK",
    "ETC2_R8G8B8A8_SRGB_BLOCK",
    "EAC_R11G11_SNORM_BLOCK",
    "ASTC_4x4_UNORM_BLOCK",
    "ASTC_12x10_SRGB_BLOCK",
    "ASTC_6x5_SFLOAT_BLOCK",
];
const COUNTERS: &[&str] = &[
    "Clocks",
    "Fragments Shaded",
    "Vertices Shaded",
    "% Shaders Busy",
    "% Texture Fetch Stall",
    "% Time ALUs Working",
    "Read Total (Bytes)",
    "Write Total (Bytes)",
    "Preemptions",
];

/// The recording, with the counters and pictures that a small one lacks.
pub struct Seed {
    frame: Frame,
    blobs: HashMap<BlobId, Vec<u8>>,
    words: Vec<String>,
}

impl Seed {
    pub fn new() -> Self {
        let capture = crate::recording();
        let mut frame = capture.frame().unwrap();
        frame.counters = COUNTERS.iter().map(|name| Counter::named(name)).collect();
        let mut rng = Rng::with_seed(0);
        for draw in &mut frame.draws {
            draw.counters = COUNTERS.iter().map(|_| Some(rng.f64() * 100.0)).collect();
            draw.state_calls.truncate(1);
        }
        frame.series.iter_mut().for_each(|series| series.samples.truncate(9));
        let noise: Vec<u8> = (0..4096).map(|_| rng.u8(..)).collect();
        let (format, blob) = ("R8G8B8A8_UNORM".to_owned(), BlobId::of(&noise));
        let pixels =
            Pixels { format, width: 16, height: 16, slices: 1, mip: 0, blob: blob.clone() };
        let attachments = frame.passes.iter_mut().flat_map(|pass| &mut pass.attachments);
        attachments.for_each(|attachment| attachment.output = Some(pixels.clone()));
        frame.textures.iter_mut().for_each(|texture| texture.levels = vec![pixels.clone()]);
        let counts = Some(Pixels { format: "R16_SFLOAT".to_owned(), ..pixels.clone() });
        frame.passes.iter_mut().for_each(|pass| pass.overdraw = counts.clone());
        frame.draws.iter_mut().step_by(3).for_each(|draw| draw.coverage = counts.clone());
        frame.screenshot = Some(pixels);

        let mut words = mutate::words(&json!(frame));
        let ids = words.iter().filter_map(|word| BlobId::try_from(word.clone()).ok());
        let mut blobs: HashMap<_, _> =
            ids.filter_map(|id| Some((id.clone(), capture.blob(&id).ok()?))).collect();
        blobs.insert(blob, noise);
        words.extend(FORMATS.iter().map(|format| format.to_string()));
        Self { frame, blobs, words }
    }

    /// A few of its draws, mostly those with experiments.
    pub fn part(&self, rng: &mut Rng) -> Frame {
        let mut frame = self.frame.clone();
        let tried: Vec<_> = frame.experiments.iter().filter_map(|it| it.api_ids.first()).collect();
        frame.draws.retain(|it| rng.u8(..if tried.contains(&&it.api_id()) { 3 } else { 40 }) == 0);
        // Most changes should hit something that is in use.
        frame.buffers.truncate(9);
        frame.meshes.truncate(6);
        frame.textures.truncate(6);
        for draw in &mut frame.draws {
            draw.mesh = draw.mesh.map(|at| at % 6);
            draw.textures.iter_mut().for_each(|at| *at %= 6);
        }
        let ids: Vec<_> = frame.draws.iter().map(Draw::api_id).collect();
        frame.experiments.retain(|it| it.api_ids.iter().any(|id| ids.contains(id)));
        frame.pipelines.retain(|it| frame.draws.iter().any(|draw| draw.pipeline_id == Some(it.id)));
        let stages = || frame.pipelines.iter().flat_map(|it| &it.stages);
        frame.shaders.retain(|it| stages().any(|stage| stage.shader_id == Some(it.id)));
        if rng.u8(..4) == 0 {
            frame.draws.iter_mut().for_each(|draw| draw.time = GpuTime::missing("imported"));
            frame.source.kind = SourceKind::SdpArchive;
        }
        frame
    }

    pub fn save(&self, frame: &Frame, path: &std::path::Path) {
        let mut writer = CaptureWriter::create(path).unwrap();
        let words = mutate::words(&json!(frame));
        let ids = words.into_iter().filter_map(|word| BlobId::try_from(word).ok());
        ids.filter_map(|id| self.blobs.get(&id)).for_each(|it| drop(writer.add_blob(it).unwrap()));
        writer.finish(frame).unwrap();
    }

    fn make_odd(&self, rng: &mut Rng, frame: &mut Frame) {
        match rng.u8(..23) {
            0..=3 => self.change(rng, frame, |it| &mut it.draws),
            4..=6 => self.change(rng, frame, |it| &mut it.passes),
            7 | 8 => self.change(rng, frame, |it| &mut it.experiments),
            9 | 10 => self.change(rng, frame, |it| &mut it.meshes),
            11 => self.change(rng, frame, |it| &mut it.images),
            12 => self.change(rng, frame, |it| &mut it.textures),
            13 => self.change(rng, frame, |it| &mut it.shaders),
            14 => self.change(rng, frame, |it| &mut it.pipelines),
            15 => self.change(rng, frame, |it| &mut it.states),
            16 => self.change(rng, frame, |it| &mut it.uniform_layouts),
            17 => self.change(rng, frame, |it| &mut it.buffers),
            18 => self.change(rng, frame, |it| &mut it.counters),
            19 => self.change(rng, frame, |it| &mut it.series),
            20 => self.change(rng, frame, |it| &mut it.time),
            21 => self.change(rng, frame, |it| &mut it.screenshot),
            _ => self.change(rng, frame, |it| &mut it.source),
        }
    }

    /// Leaves the part as it is if the frame would be refused.
    fn change<T: Serialize + DeserializeOwned>(
        &self,
        rng: &mut Rng,
        frame: &mut Frame,
        part: fn(&mut Frame) -> &mut T,
    ) {
        let mut value = json!(part(frame));
        mutate::json(rng, &mut value, &self.words);
        let Ok(odd) = serde_json::from_value(value) else { return };
        let before = std::mem::replace(part(frame), odd);
        if frame.validate().is_err() {
            *part(frame) = before;
        }
    }
}

#[test]
fn odd_frames() {
    let (seed, project) = (Seed::new(), Project::new());
    fuzz("odd frames", 4, |rng| {
        let (mut frame, path) = (seed.part(rng), project.scratch.path("odd.drawscope"));
        (0..rng.u8(5..40)).for_each(|_| seed.make_odd(rng, &mut frame));
        seed.save(&frame, &path);
        // What can be written can be read.
        CaptureReader::open(&path).unwrap().frame().unwrap();
        project.import(rng, &path)
    });
}

/// Without a project, which gets through many times as many cases.
#[test]
fn analysis() {
    let (seed, thresholds, corrections) = (Seed::new(), &Thresholds::default(), &HashMap::new());
    fuzz("analysis", 10, |rng| {
        let plain = seed.part(rng);
        let mut frame = plain.clone();
        (0..rng.u8(5..40)).for_each(|_| seed.make_odd(rng, &mut frame));
        let analysis = &analyze(&frame, Inputs { blobs: &seed.blobs, thresholds, corrections });
        assert!(analysis.failures.is_empty(), "{:?}", analysis.failures);
        diff(&[&plain], &[&frame]);
        diff(&[&frame, &frame], &[&plain, &frame]);
        true
    });
}

#[test]
fn capture_files() {
    let (scratch, name) = (crate::scratch::Scratch::new(), "damaged.drawscope");
    let mut writer = CaptureWriter::create(&scratch.path(name)).unwrap();
    let blobs = [vec![1; 9], vec![2; 900]].map(|it| (writer.add_blob(&it).unwrap(), it));
    let frame = Frame { draws: vec![Draw::default()], ..Frame::default() };
    writer.finish(&frame).unwrap();
    let whole = std::fs::read(scratch.path(name)).unwrap();
    fuzz("capture files", 500, |rng| {
        let mut bytes = whole.clone();
        mutate::times(rng).for_each(|_| mutate::bytes(rng, &mut bytes));
        let Ok(capture) = CaptureReader::open(&scratch.write(name, bytes)) else { return false };
        for (id, bytes) in &blobs {
            assert!(capture.blob(id).ok().is_none_or(|it| it == *bytes), "another blob was read");
        }
        capture.frame().inspect(|read| assert_eq!(*read, frame)).is_ok()
    });
}

#[test]
fn pixels() {
    fuzz("pixels", 300, |rng| {
        let side = |rng: &mut Rng| match rng.u8(..20) {
            0 => mutate::integer(rng) as u32,
            _ => rng.u32(1..20),
        };
        let (format, width, height) = (pick(rng, FORMATS), side(rng), side(rng));
        // Few bits of a block choose its mode, so both sparse and dense ones are wanted.
        let mask = *pick(rng, &[0xff, 0xff, 0x83, 0x0f]);
        let bytes: Vec<u8> = (0..4096).map(|_| rng.u8(..) & mask).collect();
        let Ok(surface) = Surface::new(format, width, height, rng.u32(..3), bytes) else {
            return false;
        };
        let _ = overdraw_statistics(&surface);
        preview(&surface, &PreviewOptions::default()).is_ok()
    });
}

#[test]
fn meshes_and_uniforms() {
    let seed = Seed::new();
    let is_held = |mesh: &&Mesh| mesh.streams.iter().any(|stream| stream.data.is_some());
    let meshes: Vec<Value> = seed.frame.meshes.iter().filter(is_held).map(|it| json!(it)).collect();
    let mut words = seed.words.clone();
    words.extend(["TRIANGLE_FAN", "TRIANGLE_STRIP", "LINE_STRIP", "a[].b[]"].map(str::to_owned));
    fuzz("meshes and uniforms", 40, |rng| {
        let layout = json!(pick(rng, &seed.frame.uniform_layouts));
        let [mesh, layout] = [pick(rng, &meshes).clone(), layout].map(|mut value| {
            mutate::times(rng).for_each(|_| mutate::json(rng, &mut value, &words));
            value
        });
        if let Ok(layout) = serde_json::from_value(layout) {
            drawscope_assets::uniform_text(&layout, &[0xfe; 200]);
        }
        let Ok(mesh) = serde_json::from_value(mesh) else { return false };
        let _ = drawscope_assets::mesh_statistics(&mesh, &seed.blobs);
        drawscope_assets::decode_mesh(&mesh, &seed.blobs).is_ok()
    });
}
