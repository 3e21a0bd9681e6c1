//! Clues from debug labels, object names and the identifiers in shaders.

use drawscope_capture::{BlobSource, Draw, Language, Shader};
use rustc_hash::{FxHashMap, FxHashSet};

use super::traits::Traits;
use super::vote::{Clue, Kind};
use super::words::{self, Meaning};
use crate::view::FrameView;

/// Remembers what each name and shader means, since thousands of draws share them.
pub struct Names<'a> {
    view: &'a FrameView<'a>,
    blobs: &'a dyn BlobSource,
    names: FxHashMap<&'a str, Meaning>,
    identifiers: FxHashMap<String, Meaning>,
    shaders: FxHashMap<u64, Meaning>,
}

impl<'a> Names<'a> {
    pub fn new(view: &'a FrameView<'a>, blobs: &'a dyn BlobSource) -> Self {
        let (names, identifiers, shaders) = Default::default();
        Self { view, blobs, names, identifiers, shaders }
    }

    /// The first of the names that says what is drawn, and whether any speaks of shadows.
    pub fn meaning(&mut self, names: impl IntoIterator<Item = &'a str>) -> Meaning {
        let mut all = Meaning::default();
        for name in names {
            let one = *self.names.entry(name).or_insert_with(|| words::of_name(name));
            if all.kind.is_none() || (all.is_broad && one.kind.is_some()) {
                all = Meaning { is_shadow: all.is_shadow, is_prepass: all.is_prepass, ..one };
            }
            all.is_shadow |= one.is_shadow;
            all.is_prepass |= one.is_prepass;
        }
        all
    }

    pub fn of_markers(&mut self, draw: &'a Draw) -> Meaning {
        let pass_name = self.view.pass(draw).and_then(|pass| pass.name.as_ref());
        let innermost_first = self.view.markers(draw).iter().rev().chain(pass_name);
        self.meaning(innermost_first.map(String::as_str))
    }

    pub fn clues(&mut self, draw: &'a Draw, traits: &Traits) -> Vec<Clue> {
        let view = self.view;
        let pipeline = view.pipeline(draw).map(|pipeline| &pipeline.name);
        let shaders = view.shaders(draw).flat_map(|shader| [&shader.name, &shader.entry_point]);
        let objects = pipeline.into_iter().chain(shaders).filter_map(Option::as_deref);
        let objects = self.meaning(objects.chain(view.vertex_buffer_name(draw)));
        // A render target's name says who wrote it, and every lit draw may sample the sky.
        let images = view.textures(draw).filter_map(|texture| view.image(texture.image_id));
        let images = images.filter(|image| !image.is_target);
        let mut textures = self.meaning(images.filter_map(|image| image.name.as_deref()));
        textures.kind =
            textures.kind.filter(|kind| !matches!(kind, Kind::Scene | Kind::PostProcess));
        let mut code = view.shaders(draw).map(|shader| self.of_shader(shader));
        let code = code.find(|meaning| meaning.kind.is_some()).unwrap_or_default();
        [
            (self.of_markers(draw), 0.92, "its debug label says so"),
            (objects, 0.85, "the name of its pipeline, shader or mesh says so"),
            (code, 0.7, "its shader's variables say so"),
            (textures, 0.6, "the name of its texture says so"),
        ]
        .into_iter()
        .filter_map(|(meaning, strength, reason)| {
            let kind = meaning.kind.filter(|kind| traits.could_be(*kind))?;
            let clue =
                Clue { subcategory: meaning.subcategory, ..Clue::new(kind, strength, reason) };
            Some(if meaning.is_broad { Clue { strength: 0.3, ..clue.fallback() } } else { clue })
        })
        .collect()
    }

    fn of_shader(&mut self, shader: &Shader) -> Meaning {
        if let Some(meaning) = self.shaders.get(&shader.id) {
            return *meaning;
        }
        let source;
        let identifiers: Vec<&str> = match &shader.statistics {
            Some(statistics) => statistics.identifiers.iter().map(String::as_str).collect(),
            None => {
                source = self.source_of(shader);
                let words = source.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                let mut seen = FxHashSet::default();
                words.filter(|word| seen.insert(*word)).collect()
            }
        };
        let mut meanings = identifiers.into_iter().map(|identifier| {
            let known = self.identifiers.entry(identifier.to_owned());
            *known.or_insert_with(|| words::of_identifier(identifier))
        });
        let meaning = meanings.find(|meaning| meaning.kind.is_some()).unwrap_or_default();
        self.shaders.insert(shader.id, meaning);
        meaning
    }

    /// Imports carry text in place of reflection. Text that cannot be read is one clue fewer.
    fn source_of(&self, shader: &Shader) -> String {
        let blob = shader.code_in(Language::Glsl).or(shader.code_in(Language::Hlsl));
        let bytes = blob.and_then(|blob| self.blobs.blob(blob).ok()).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
