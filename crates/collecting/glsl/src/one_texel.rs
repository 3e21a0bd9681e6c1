//! Sends every texture read to one spot, so that all of them hit the cache.
//!
//! Each coordinate is multiplied by a uniform that is zero. So the arithmetic behind it stays, no
//! two reads can be merged, and only traffic is saved.

use crate::{Glsl, ZERO};

/// For a coordinate whose last component is a divisor or a depth to compare, and for a direction.
/// A direction's length does not matter, so it is pulled to the middle of one face.
const HELPERS: &str = "\
highp vec3 drawscope_but_last(highp vec3 c) { return vec3(c.xy * drawscope_zero, c.z); }
highp vec4 drawscope_but_last(highp vec4 c) { return vec4(c.xyz * drawscope_zero, c.w); }
highp vec3 drawscope_to_face(highp vec3 c) { return c * drawscope_zero + vec3(1.0, 0.0, 0.0); }
highp vec4 drawscope_to_face(highp vec4 c) { return vec4(drawscope_to_face(c.xyz), c.w); }
";

impl Glsl {
    /// Reads that decide a discard or the depth stay as they are, since changing them would change
    /// how many pixels are shaded. So do buffer textures, which hold data and not pictures.
    pub fn one_texel_shader(&self) -> Result<String, String> {
        let reads = self.code().filter_map(|at| Some((at, self.sampler_read(at)?)));
        let mut reads: Vec<_> = reads.filter(|(_, sampler)| !sampler.contains("Buffer")).collect();
        if reads.is_empty() {
            return Err("the shader samples no texture".to_owned());
        }
        let deciding = self.deciding_words();
        reads.retain(|(at, _)| !deciding.contains(at));
        if reads.is_empty() {
            return Err(
                "every texture that the shader samples decides its discard or its depth".to_owned()
            );
        }
        let mut words = self.words.clone();
        for (call, sampler) in reads {
            let (function, arguments) = (&self.words[call], self.arguments(call));
            let scaled = ("((", format!(") * {ZERO})"));
            let has_last = function.contains("Proj")
                || (sampler.contains("Shadow") && !function.contains("Gather"));
            let coordinate = match () {
                () if function.starts_with("texelFetch") => ("((", format!(") * int({ZERO}))")),
                () if sampler.contains("Cube") => ("drawscope_to_face(", ")".to_owned()),
                () if has_last => ("drawscope_but_last(", ")".to_owned()),
                () => scaled.clone(),
            };
            let gradients = if function.contains("Grad") { 2 } else { 0 };
            let wraps = [coordinate].into_iter().chain(std::iter::repeat_n(scaled, gradients));
            for (argument, (before, after)) in
                arguments.iter().skip(1).filter(|it| !it.is_empty()).zip(wraps)
            {
                words[argument.start].insert_str(0, before);
                words[argument.end - 1] += &after;
            }
        }
        Ok(self.assemble(HELPERS, &words, ""))
    }
}
