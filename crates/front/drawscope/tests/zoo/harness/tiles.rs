//! What the zoo's tiles must look like, worked out here from their definition.
//!
//! Tile `n` covers `8n <= x < 8n + 16` and `y < 8n + 8` of a 64 by 64 target, and adds
//! `(n + 1, 2, 8 - n, 1)` to it. The target is never cleared, and the third frame is captured.

use std::fmt::Debug;

use super::*;

pub const SIZE: u32 = 64;

pub fn covers(tile: u32, x: u32, y: u32) -> bool {
    (8 * tile..8 * tile + 16).contains(&x) && y < 8 * tile + 8
}

pub fn each_pixel<T>(value: impl Fn(u32, u32) -> T) -> Vec<T> {
    (0..SIZE * SIZE).map(|at| value(at % SIZE, at / SIZE)).collect()
}

/// How many of the tiles cover each pixel.
pub fn layers(tiles: &[u32]) -> Vec<u32> {
    each_pixel(|x, y| tiles.iter().filter(|tile| covers(**tile, x, y)).count() as u32)
}

pub fn picture(tiles: &[u32]) -> Vec<[u8; 4]> {
    each_pixel(|x, y| {
        let colors = tiles.iter().filter(|tile| covers(**tile, x, y)).map(|n| [n + 1, 2, 8 - n, 1]);
        colors.fold([0; 4], |sum, color| std::array::from_fn(|at| sum[at] + color[at] as u8))
    })
}

/// Names the first pixel that differs, instead of printing thousands.
#[track_caller]
fn assert_same<T: PartialEq + Debug>(what: &str, found: &[T], expected: &[T]) {
    assert_eq!(found.len(), expected.len(), "the pixels in {what}");
    if let Some(at) = (0..found.len()).find(|at| found[*at] != expected[*at]) {
        let (x, y) = (at as u32 % SIZE, at as u32 / SIZE);
        panic!("{what} has {:?} at {x}, {y} instead of {:?}", found[at], expected[at]);
    }
}

impl Capture {
    /// The frame is these render passes on the canvas, with one plain draw for each tile.
    #[track_caller]
    pub fn assert_scene(&self, passes: &[&[u32]]) {
        self.assert_passes(&vec![Render; passes.len()]);
        let mut drawn = passes.concat().repeat(2);
        for (pass, tiles) in (0..).zip(passes) {
            drawn.extend(*tiles);
            self.assert_tile_pass(pass, tiles);
            self.assert_output(pass, 0, &drawn);
        }
    }

    /// The pass loads and stores the canvas, and has one plain draw for each tile.
    #[track_caller]
    pub fn assert_tile_pass(&self, pass: u32, tiles: &[u32]) {
        let Pass { width, height, .. } = self.frame.passes[pass as usize];
        assert_eq!([width, height], [Some(SIZE); 2]);
        let canvas = self.attachment(pass, 0);
        assert_eq!((canvas.load, canvas.store), (Some(LoadOp::Load), Some(StoreOp::Store)));
        assert_eq!((&*canvas.format, canvas.width, canvas.height), ("R8G8B8A8_UNORM", SIZE, SIZE));
        for (draw, tile) in self.draws_in(pass).into_iter().zip(tiles) {
            assert_eq!((draw.kind, &*draw.call.name), (DrawKind::Draw, "vkCmdDraw"));
            assert_eq!(direct(draw), [6, 1, 6 * tile, 0].map(Some));
            assert!(self.state(draw).blends(), "{:?}", self.state(draw));
            assert_eq!(self.state(draw).viewport, Some([0.0, 0.0, 64.0, 64.0]));
            self.assert_stages(draw, &[Stage::Vertex, Stage::Fragment]);
        }
        self.assert_work(pass, &tiles.chunks(1).collect::<Vec<_>>());
    }

    /// The pass's draws make these tiles, by their counts, their coverage and the overdraw.
    #[track_caller]
    pub fn assert_work(&self, pass: u32, draws: &[&[u32]]) {
        for (draw, tiles) in self.draws_in(pass).into_iter().zip(draws) {
            let count = tiles.len() as u64;
            let WorkCounts { vertices, primitives, .. } = draw.work;
            assert_eq!(
                [vertices, primitives],
                [Some(6 * count), Some(2 * count)],
                "{:?}",
                draw.call
            );
        }
        self.assert_fragments(pass, &draws.iter().map(|tiles| layers(tiles)).collect::<Vec<_>>());
    }

    /// For each draw of the pass, how many of its fragments pass in each pixel.
    #[track_caller]
    pub fn assert_fragments(&self, pass: u32, expected: &[Vec<u32>]) {
        let (draws, samples) = (self.draws_in(pass), self.attachment(pass, 0).samples);
        assert_eq!(draws.len(), expected.len(), "the number of draws in pass {pass}");
        for (draw, counts) in draws.iter().zip(expected) {
            let pixels = u64::from(counts.iter().sum::<u32>());
            assert_eq!(
                draw.work.samples_passed,
                Some(pixels * u64::from(samples)),
                "{:?}",
                draw.call
            );
            // Only the costliest draws have coverage, and in so small a frame chance picks them.
            if let Some(coverage) = &draw.coverage {
                self.assert_counts(&format!("the coverage of {:?}", draw.call), coverage, counts);
            }
        }
        let total =
            each_pixel(|x, y| expected.iter().map(|counts| counts[(y * SIZE + x) as usize]).sum());
        let overdraw = self.frame.passes[pass as usize].overdraw.as_ref();
        self.assert_counts("the overdraw", overdraw.expect("the pass's overdraw"), &total);
    }

    #[track_caller]
    pub fn assert_counts(&self, what: &str, pixels: &Pixels, expected: &[u32]) {
        let expected: Vec<_> = expected.iter().map(|count| *count as f32).collect();
        let found = self.texels(pixels, "R16_SFLOAT").into_iter();
        let found: Vec<_> = found.map(|bytes| half::f16::from_le_bytes(bytes).to_f32()).collect();
        assert_same(what, &found, &expected);
    }

    /// When the pass ended, the attachment held the sum of these tiles.
    #[track_caller]
    pub fn assert_output(&self, pass: u32, attachment: usize, tiles: &[u32]) {
        self.assert_colors(&self.attachment(pass, attachment).output, &picture(tiles));
    }

    #[track_caller]
    pub fn assert_colors(&self, pixels: &Option<Pixels>, expected: &[[u8; 4]]) {
        let pixels = pixels.as_ref().expect("the image's pixels");
        let found = match &*pixels.format {
            "B8G8R8A8_UNORM" => {
                let texels = self.texels(pixels, "B8G8R8A8_UNORM").into_iter();
                texels.map(|[blue, green, red, alpha]| [red, green, blue, alpha]).collect()
            }
            _ => self.texels(pixels, "R8G8B8A8_UNORM"),
        };
        assert_same("the image", &found, expected);
    }

    #[track_caller]
    pub fn assert_depths(&self, pixels: Option<&Pixels>, expected: &[f32]) {
        let found = self.texels(pixels.expect("the depth image's pixels"), "D32_SFLOAT");
        assert_same(
            "the depth",
            &found.into_iter().map(f32::from_le_bytes).collect::<Vec<_>>(),
            expected,
        );
    }

    #[track_caller]
    fn texels<const BYTES: usize>(&self, pixels: &Pixels, format: &str) -> Vec<[u8; BYTES]> {
        assert_eq!((&*pixels.format, pixels.width, pixels.height), (format, SIZE, SIZE));
        self.blob(&pixels.blob).as_chunks().0.to_vec()
    }
}

/// For a draw that may be out of a replay's reach: any count that it does have is right.
#[track_caller]
pub fn assert_no_false_counts(draw: &Draw, tiles: &[u32]) {
    let samples = u64::from(layers(tiles).iter().sum::<u32>());
    assert!(draw.work.samples_passed.is_none_or(|found| found == samples), "{:?}", draw.work);
    assert!(
        draw.work.vertices.is_none_or(|found| found == 6 * tiles.len() as u64),
        "{:?}",
        draw.work
    );
}
