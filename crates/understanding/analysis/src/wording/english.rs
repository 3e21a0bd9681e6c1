//! Findings in English.

use super::Wording;
use super::numbers::{bytes as size, count, number, percent, time};
use crate::{Fact, Finding, Rule, Subject};

pub fn wording(finding: &Finding) -> Wording {
    let (title, advice) = rule(finding.rule);
    Wording {
        title: title.to_owned(),
        place: place(finding),
        reasons: finding.facts.iter().map(fact).collect(),
        advice: advice.to_owned(),
    }
}

fn place(finding: &Finding) -> String {
    let position = match (finding.api_id, finding.api_ids.len(), finding.pass_id) {
        (Some(id), 1, _) => format!("draw {id}"),
        (Some(id), draws, _) => format!("draw {id} and {} more", draws.saturating_sub(1)),
        (None, _, Some(pass)) => format!("pass {pass}"),
        (None, _, None) => "the frame".to_owned(),
    };
    let Subject { name, category, call } = &finding.subject;
    match (name, category.as_ref().or(call.as_ref())) {
        (Some(name), _) => format!("{name} ({position})"),
        (None, Some(kind)) => format!("{kind}, {position}"),
        (None, None) => position,
    }
}

fn rule(rule: Rule) -> (&'static str, &'static str) {
    match rule {
        Rule::CostlyShader => (
            "Costly fragment shader",
            "Do less for each pixel: shorten loops, move work to the vertex shader or into a \
             look-up texture, and use half precision, or draw the effect at a lower resolution. \
             Time an edit with record --replace-shader.",
        ),
        Rule::CostlyVertexShader => (
            "Costly vertex shader",
            "Do less for each vertex: compute on the CPU what is the same for all of them, and \
             skin or deform a mesh once instead of in every pass. A tile-based GPU runs the \
             position code twice.",
        ),
        Rule::CostlyDispatch => (
            "Costly compute shader",
            "Do less in each invocation, run it at a lower resolution, or spread it over frames.",
        ),
        Rule::StalledShader => (
            "Shader waits instead of working",
            "Use fewer registers, so that more waves fit: half precision, no unrolled loops, no \
             large local arrays. Avoid fetches that depend on other fetches.",
        ),
        Rule::ReplacedShader => (
            "Your shader is faster",
            "Check the image difference, and put the replacement into the app.",
        ),
        Rule::TextureTraffic => (
            "Texture fetches hold the draw up",
            "Give its textures mipmaps, compress them (ASTC or BC) and make them no larger than \
             they appear. Take fewer samples, close together, with less anisotropy.",
        ),
        Rule::DenseGeometry => (
            "Too many triangles for its size",
            "Use a simpler level of detail, with triangles of 4 pixels or more, and a coarser mesh \
             for shadows. Cull what is off screen or hidden before drawing it.",
        ),
        Rule::Overdraw => (
            "The same pixels are drawn many times",
            "Use fewer and smaller layers: trim sprites to their visible shape, drop the nearly \
             transparent ones, and draw soft effects at half resolution. Draw opaque things front \
             to back with blending off.",
        ),
        Rule::MemoryTraffic => (
            "Memory traffic holds the draw up",
            "Move fewer bytes: narrower and fewer render targets, smaller buffer elements, and \
             uniform buffers instead of storage buffers. Storage usage on an image can turn its \
             framebuffer compression off.",
        ),
        Rule::Preempted => (
            "Other work interrupted the draw",
            "Its clocks include someone else's work, often the compositor's. Capture again before \
             changing the draw; if it recurs, close overlays and finish the frame earlier.",
        ),
        Rule::UnexplainedCost => (
            "Costly for its pixels, cause not proved",
            "Record again with a longer --measure-for, on a machine that is otherwise idle, so \
             that the experiments can name the cause.",
        ),
        Rule::NeedlessLoad => (
            "Attachment is loaded for nothing",
            "Set its loadOp to CLEAR or DONT_CARE. In OpenGL ES, clear or invalidate it first.",
        ),
        Rule::NeedlessStore => (
            "Attachment is stored and never read",
            "Set its storeOp to DONT_CARE and make the image transient, so that it never leaves \
             tile memory. In OpenGL ES, call glInvalidateFramebuffer after the last draw.",
        ),
        Rule::UnusedAttachment => (
            "Depth buffer is attached and not used",
            "Take it out of this pass, or give it LOAD_OP_NONE and STORE_OP_NONE.",
        ),
        Rule::MergeablePasses => (
            "Passes could be one",
            "Record their draws in one render pass, so that the attachments stay in tile memory.",
        ),
        Rule::UnreadOutput => (
            "Nothing reads this pass's output",
            "Skip the pass, unless a later frame reads its result.",
        ),
        Rule::NoPixels => {
            ("Draws that cover no pixel", "Cull them on the CPU, by frustum and by occlusion.")
        }
        Rule::UncompressedTexture => (
            "Uncompressed texture",
            "Compress it with ASTC or ETC2, or BC on the desktop: a quarter of the bytes or less.",
        ),
        Rule::UnmippedTexture => (
            "Texture without mipmaps is drawn small",
            "Generate its mipmaps, and let the view and the sampler use them.",
        ),
        Rule::SubPixelTriangles => (
            "Triangles smaller than a pixel",
            "Switch to a simpler level of detail at this distance; aim for 4 pixels or more each.",
        ),
        Rule::FatVertices => (
            "Large vertices",
            "Pack them: half floats for UVs, 10-bit normals and tangents, 8-bit colours. Keep \
             positions in a stream of their own, which is all that binning and shadows fetch.",
        ),
        Rule::FullPrecision => (
            "Full precision throughout a costly shader",
            "Use mediump or half for colours, normals and lighting, which mobile GPUs compute up \
             to twice as fast. Keep positions, depth and UVs at full precision.",
        ),
        Rule::SpilledRegisters => (
            "Shader keeps values in memory",
            "Index local arrays by constants only, and keep fewer values alive at once: use \
             mediump, unroll less, or split the shader.",
        ),
        Rule::ManyRegisters => (
            "Shader needs many registers",
            "Few waves fit in a core, so waits for textures and memory are not hidden. Use \
             mediump, unroll less, and fetch values close to where they are used.",
        ),
        Rule::LateDepth => (
            "Shader defeats the early depth test",
            "Use a variant without discard or depth output for materials that need neither, and \
             draw those that do after all other opaque geometry.",
        ),
        Rule::TinyDraws => {
            ("Many tiny draws", "Merge them into one vertex buffer, or draw them as instances.")
        }
    }
}

fn fact(fact: &Fact) -> String {
    match *fact {
        Fact::CostShare { share } => format!("It takes {} of the frame.", percent(share)),
        Fact::ShadingTime { ns } => {
            format!("Against a flat shader, its shading takes {}.", time(ns))
        }
        Fact::IncludesTextures => {
            "That includes its texture fetches, which could not be timed apart.".into()
        }
        Fact::TextureTime { ns } => {
            format!("With every sample taken from one texel, the pass is {} faster.", time(ns))
        }
        Fact::GeometryTime { ns } => {
            format!("With its pixels cut away, it still takes {}.", time(ns))
        }
        Fact::PixelTime { ns } => {
            format!("With its pixels cut away, the pass is {} faster.", time(ns))
        }
        Fact::FragmentCost { ratio } => format!(
            "For each fragment, that is {} times the cost of an ordinary one in this frame.",
            number(ratio)
        ),
        Fact::VertexCost { ratio } => {
            format!("Each vertex costs as much as {} ordinary fragments.", number(ratio))
        }
        Fact::InvocationCost { ratio } => {
            format!("Each invocation costs as much as {} ordinary fragments.", number(ratio))
        }
        Fact::FillCost { ratio } => format!(
            "Shading costs at least {} times as much as filling the same pixels.",
            number(ratio)
        ),
        Fact::Instructions { count: n } => {
            format!("The shader has {} arithmetic and texture instructions.", count(n.into()))
        }
        Fact::Triangles { count: n, pixels_each } => {
            format!("Its {} triangles draw {} pixels each.", count(n), number(pixels_each))
        }
        Fact::Vertices { count: n, ratio } => format!(
            "It shades {} vertices, {} times the median draw of its pass.",
            count(n),
            number(ratio)
        ),
        Fact::Layers { layers } => {
            format!("Each pixel that it covers is drawn {} times.", number(layers))
        }
        Fact::TargetLayers { layers } => {
            format!("It draws enough to cover the whole target {} times.", number(layers))
        }
        Fact::UncoversOthers => {
            "Cutting it away uncovered other draws, so the real saving may be larger.".into()
        }
        Fact::Untested => "Its experiments did not run, or were too noisy to tell.".into(),
        Fact::RestOfGroup => {
            "Draws of this pipeline that have their own finding are not counted here.".into()
        }
        Fact::Replacement { ref file } => {
            format!("The pass was timed with {file} in the shader's place.")
        }
        Fact::ImageDifference { changed_share, max_difference } => format!(
            "{} of the pixels change, by at most {} of a channel's range.",
            percent(changed_share),
            percent(max_difference)
        ),
        Fact::Counter { ref name, value } => format!("{name}: {}.", number(value)),
        Fact::ClocksEach { clocks } => {
            format!("Arithmetic takes {} clocks each time the shader runs.", number(clocks))
        }
        Fact::BytesPerFragment { bytes } => {
            format!("Its counters show {} of traffic for each fragment.", size(bytes))
        }
        Fact::Preemptions { count: n } => format!("Preemptions while it ran: {}.", count(n)),
        Fact::Image { id, ref name, ref format, width, height } => {
            let name = name.clone().or(id.map(|id| format!("Image {id}")));
            format!("{} is {width}×{height}, {format}.", name.as_deref().unwrap_or("The image"))
        }
        Fact::Traffic { bytes } => {
            format!("On a tile-based GPU that moves up to {} in every frame.", size(bytes))
        }
        Fact::PassOverhead { ns } => format!(
            "All the pass's loads, clears and stores take {} on this GPU, so it saves no more here.",
            time(ns)
        ),
        Fact::LoadsOverwritten => "The first draw replaces every pixel that was loaded.".into(),
        Fact::LoadsUndefined => {
            "The pass before did not store it, so what is loaded is undefined.".into()
        }
        Fact::LoadsCleared => "It is cleared by a separate command, and then loaded.".into(),
        Fact::NeverRead => {
            "Nothing in this frame samples, loads, copies or shows the result.".into()
        }
        Fact::NeverTested => "It is loaded, and no draw in the pass tests or writes it.".into(),
        Fact::SameAttachments { first_pass, passes } => format!(
            "{passes} passes in a row, from pass {first_pass}, store and reload the same attachments."
        ),
        Fact::NoSamples { draws: 1 } => "The draw is off screen, facing away or hidden.".into(),
        Fact::NoSamples { draws } => {
            format!("{} draws are off screen, facing away or hidden.", count(draws.into()))
        }
        Fact::TextureBytes { bytes } => {
            format!("It is not compressed: its largest level takes {}.", size(bytes))
        }
        Fact::Minified { texels_per_pixel } => format!(
            "It is sampled without mipmaps, and has {} texels for each pixel drawn.",
            number(texels_per_pixel)
        ),
        Fact::VertexBytes { each, total } => format!(
            "Each vertex takes {}, which comes to {} in every frame.",
            size(each),
            size(total)
        ),
        Fact::HalfPrecision { share } => {
            format!("{} of its float operations use half precision.", percent(share))
        }
        Fact::MachineCode {
            stage,
            instructions,
            arithmetic,
            transcendental,
            texture,
            idle_cycles,
        } => {
            let [all, arithmetic, transcendental, texture] =
                [instructions, arithmetic, transcendental, texture].map(count);
            let idle = idle_cycles.map(|it| format!(" It idles for {} cycles.", count(it)));
            format!(
                "The {stage} shader compiles to {all} instructions: {arithmetic} arithmetic, \
                 {transcendental} transcendental and {texture} texture.{}",
                idle.unwrap_or_default()
            )
        }
        Fact::PrivateMemory { stage, accesses } => {
            let accesses = accesses.map(|it| format!(", with {} loads and stores", count(it)));
            format!("The {stage} shader uses private memory{}.", accesses.unwrap_or_default())
        }
        Fact::Registers { stage, count: n, waves } => {
            let waves = waves.map(|it| format!(", so a core holds {} waves", count(it)));
            format!("The {stage} shader needs {} registers{}.", count(n), waves.unwrap_or_default())
        }
        Fact::Discards => "The shader can discard, and the draw writes depth.".into(),
        Fact::WritesDepth => "The shader writes depth itself.".into(),
        Fact::MoreLikeIt { count: n } => format!("Cheaper cases of this that are not listed: {n}."),
        Fact::SmallDraws { draws, vertices_each } => format!(
            "{} draws share one pipeline and have {} vertices each.",
            count(draws.into()),
            number(vertices_each)
        ),
    }
}
