//! Looking things up in a capture.

use super::*;

pub struct Capture {
    pub frame: Frame,
    pub run: Run,
    reader: CaptureReader,
}

impl Capture {
    #[track_caller]
    pub fn open(bench: &Bench, run: Run) -> Self {
        let reader = CaptureReader::open(&bench.capture_file());
        let reader = reader.unwrap_or_else(|error| panic!("{error}\n{}", run.terminal));
        let frame = reader.frame().unwrap();
        let status = if frame.partial.is_some() { 2 } else { 0 };
        assert_eq!(run.status.code(), Some(status), "the status of record:\n{}", run.terminal);
        let of_passes = frame.passes.iter().flat_map(|pass| &pass.notes);
        let of_draws = frame.draws.iter().flat_map(|draw| &draw.notes);
        for note in frame.notes.iter().chain(of_passes).chain(of_draws) {
            println!("note: {note}");
        }
        Self { frame, run, reader }
    }

    pub fn blob(&self, id: &BlobId) -> Vec<u8> {
        self.reader.blob(id).unwrap()
    }

    #[track_caller]
    pub fn assert_passes(&self, kinds: &[PassKind]) {
        assert_eq!(self.frame.passes.iter().map(|pass| pass.kind).collect::<Vec<_>>(), kinds);
    }

    pub fn draws_in(&self, pass: u32) -> Vec<&Draw> {
        self.frame.draws.iter().filter(|draw| draw.pass_id == Some(pass)).collect()
    }

    /// All of the frame's draws, which must be `N`.
    #[track_caller]
    pub fn draws<const N: usize>(&self) -> [&Draw; N] {
        assert_eq!(self.frame.draws.len(), N, "the number of draws");
        std::array::from_fn(|index| &self.frame.draws[index])
    }

    pub fn markers(&self) -> Vec<String> {
        self.frame.draws.iter().map(|draw| draw.markers.join("/")).collect()
    }

    #[track_caller]
    pub fn attachment(&self, pass: u32, index: usize) -> &Attachment {
        &self.frame.passes[pass as usize].attachments[index]
    }

    #[track_caller]
    pub fn image(&self, id: impl Into<Option<u64>>) -> &Image {
        let id = id.into().expect("an image id");
        self.frame.images.iter().find(|image| image.id == id).expect("the image is listed")
    }

    #[track_caller]
    pub fn image_name(&self, id: impl Into<Option<u64>>) -> &str {
        self.image(id).name.as_deref().expect("the image has its name")
    }

    #[track_caller]
    pub fn buffer_name(&self, id: u64) -> &str {
        let buffer = self.frame.buffers.iter().find(|buffer| buffer.id == id);
        buffer.expect("the buffer is listed").name.as_deref().expect("the buffer has its name")
    }

    #[track_caller]
    pub fn state(&self, draw: &Draw) -> &RenderState {
        &self.frame.states[draw.state.expect("the draw has a state") as usize]
    }

    #[track_caller]
    pub fn mesh(&self, draw: &Draw) -> &Mesh {
        &self.frame.meshes[draw.mesh.expect("the draw has a mesh") as usize]
    }

    #[track_caller]
    pub fn pipeline(&self, draw: &Draw) -> &Pipeline {
        let mut pipelines = self.frame.pipelines.iter();
        pipelines
            .find(|pipeline| Some(pipeline.id) == draw.pipeline_id)
            .expect("the pipeline is listed")
    }

    #[track_caller]
    pub fn shader(&self, draw: &Draw, stage: Stage) -> &Shader {
        let stage = self.pipeline(draw).stages.iter().find(|one| one.stage == stage);
        let id = stage.expect("the pipeline has the stage").shader_id;
        self.frame
            .shaders
            .iter()
            .find(|shader| Some(shader.id) == id)
            .expect("the shader is listed")
    }

    /// The draw has just these stages, each with its SPIR-V and statistics.
    #[track_caller]
    pub fn assert_stages(&self, draw: &Draw, stages: &[Stage]) {
        let mut found: Vec<_> = self.pipeline(draw).stages.iter().map(|one| one.stage).collect();
        found.sort();
        assert_eq!(found, stages);
        for stage in stages {
            let shader = self.shader(draw, *stage);
            assert_eq!((shader.stage, shader.entry_point.as_deref()), (*stage, Some("main")));
            let code = self.blob(shader.code_in(Language::SpirV).expect("the shader's SPIR-V"));
            assert_eq!(code[..4], 0x0723_0203u32.to_le_bytes());
            assert!(
                shader.statistics.as_ref().is_some_and(|counts| counts.instructions > 0),
                "{shader:?}"
            );
        }
    }

    /// Sorted by binding and element.
    pub fn textures(&self, draw: &Draw) -> Vec<&Texture> {
        let mut textures: Vec<_> =
            draw.textures.iter().map(|at| &self.frame.textures[*at as usize]).collect();
        textures.sort_by_key(|texture| (texture.binding, texture.element));
        textures
    }

    /// The draw can sample just these images, and each level holds the bytes that the app uploaded.
    #[track_caller]
    pub fn assert_textures(&self, draw: &Draw, names: &[&str]) {
        let textures = self.textures(draw);
        let found: Vec<_> =
            textures.iter().map(|texture| self.image_name(texture.image_id)).collect();
        assert_eq!(found, names);
        for (texture, name) in textures.into_iter().zip(names) {
            let view = texture.view.as_ref().expect("the texture's view");
            let mips: Vec<_> = texture.levels.iter().map(|level| level.mip).collect();
            let in_view: Vec<_> = (view.base_mip..view.base_mip + view.mips).collect();
            assert_eq!(mips, in_view, "the mips of {name}: {:?}", texture.missing);
            for level in &texture.levels {
                let uploaded = self.run.said(&format!("upload {name}/{}", level.mip));
                assert_eq!(
                    uploaded,
                    [BlobId::of(&self.blob(&level.blob)).as_str()],
                    "{name}: {level:?}"
                );
            }
        }
    }

    /// The 32-bit scalars of one uniform or push constant.
    #[track_caller]
    pub fn uniform(&self, draw: &Draw, name: &str) -> Vec<f64> {
        let found = draw.uniforms.iter().find_map(|block| {
            let members = &self.frame.uniform_layouts[block.layout as usize].members;
            Some((block, members.iter().find(|member| member.name == name)?))
        });
        let Some((block, member)) = found else {
            panic!("no uniform {name} in {:?} of {:?}", draw.uniforms, self.frame.uniform_layouts)
        };
        let (length, stride) = member.arrays.first().copied().unwrap_or((1, 0));
        let columns = (0..length).flat_map(|at| {
            (0..member.columns).map(move |column| at * stride + column * member.matrix_stride)
        });
        let offsets = columns
            .flat_map(|start| (0..member.rows).map(move |row| member.offset + start + 4 * row));
        let data = self.blob(&block.data);
        let scalar = |offset: u32| {
            let bytes = data[offset as usize..][..4].try_into().unwrap();
            match member.scalar {
                Scalar::Float => f32::from_le_bytes(bytes).into(),
                Scalar::Signed => i32::from_le_bytes(bytes).into(),
                Scalar::Unsigned | Scalar::Bool => u32::from_le_bytes(bytes).into(),
            }
        };
        offsets.map(scalar).collect::<Vec<f64>>()
    }

    /// The draw was given the zoo's tint `tint` and picture `picture`.
    #[track_caller]
    pub fn assert_tint(&self, draw: &Draw, tint: u32, picture: u32) {
        assert_eq!(self.uniform(draw, "tint"), [f64::from(tint + 1) / 256.0; 4]);
        self.assert_textures(draw, &[&format!("picture-{picture}")]);
    }
}

/// Vertex count, instance count, first vertex and first instance.
pub fn direct(draw: &Draw) -> [Option<u32>; 4] {
    let Arguments { vertex_count, instance_count, first_vertex, first_instance, .. } =
        draw.arguments;
    [vertex_count, instance_count, first_vertex, first_instance]
}
