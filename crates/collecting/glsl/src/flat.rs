//! Fragment shaders that cover the same samples as the original, without its shading.
//!
//! A new `main` calls the original only if that can discard, set the depth or store. It then
//! overwrites the colours, so the driver's compiler drops all that fed them.

use crate::outline::Variable;
use crate::{Glsl, ZERO};

const ORIGINAL: &str = "drawscope_main";

impl Glsl {
    /// Writes a constant to each colour output. With `keeps_alpha`, as alpha to coverage needs, the
    /// first output's alpha is still computed.
    ///
    /// The inputs are still read, in a branch that is never taken. Otherwise the driver would drop
    /// the vertex work behind them, and that would pass for a saving in shading.
    pub fn flat_shader(&self, keeps_alpha: bool) -> String {
        let (variables, mut main) = (self.variables(), self.main_until_colours(keeps_alpha));
        let outputs = self.written_outputs(&variables);
        for (at, (name, of)) in outputs.iter().enumerate() {
            // Neither 0 nor 1, for which a driver or the blender may skip work.
            main += &match of.as_str() {
                "vec4" if keeps_alpha && at == 0 => format!("{name}.rgb = vec3(0.5);\n"),
                of if of.starts_with(['i', 'u']) => format!("{name} = {of}(1);\n"),
                of => format!("{name} = {of}(0.5);\n"),
            };
        }
        let mentioned = self.mentioned();
        let inputs = variables.iter().filter(|it| matches!(it.storage, "in" | "varying"));
        let terms: Vec<String> =
            inputs.filter(|it| mentioned.contains(it.name)).flat_map(terms).collect();
        if let Some((name, of)) = outputs.first().filter(|_| !terms.is_empty()) {
            main += &format!("if ({ZERO} > 0.5) {name} = {of}({});\n", terms.join(" + "));
        }
        self.assemble("", &self.with_main_renamed(), &(main + "}\n"))
    }

    /// Writes 1 to every channel of the first colour attachment, and to no other.
    pub fn counting_shader(&self) -> String {
        let (mut words, main) = (self.with_main_renamed(), self.main_until_colours(false));
        if self.version == 100 {
            let output = if self.words.iter().any(|it| it == "gl_FragData") {
                "gl_FragData[0]"
            } else {
                "gl_FragColor"
            };
            return self.assemble("", &words, &format!("{main}{output} = vec4(1.0);\n}}\n"));
        }
        // Its outputs become ordinary variables, which an alpha test may read back.
        for output in self.variables().iter().filter(|it| matches!(it.storage, "out" | "inout")) {
            let qualifiers = words[output.qualifiers.clone()].iter_mut();
            qualifiers
                .filter(|it| !matches!(it.as_str(), "highp" | "mediump" | "lowp"))
                .for_each(String::clear);
        }
        let output = "layout(location = 0) out highp vec4 drawscope_count;\n";
        self.assemble(output, &words, &format!("{main}drawscope_count = vec4(1.0);\n}}\n"))
    }

    fn with_main_renamed(&self) -> Vec<String> {
        let is_main = |at: usize| self.words[at] == "main" && self.is_call(at);
        let word =
            |at: usize| if is_main(at) { ORIGINAL.to_owned() } else { self.words[at].clone() };
        (0..self.words.len()).map(word).collect()
    }

    fn main_until_colours(&self, keeps_alpha: bool) -> String {
        let is_needed = keeps_alpha || self.decides_coverage() || self.writes_storage();
        format!(
            "void main() {{\n{}",
            if is_needed { format!("{ORIGINAL}();\n") } else { String::new() }
        )
    }

    /// Each as an expression, with its type.
    fn written_outputs(&self, variables: &[Variable]) -> Vec<(String, String)> {
        let mut outputs = Vec::new();
        for at in self.code() {
            let name = self.words[at].as_str();
            let declared = variables
                .iter()
                .find(|it| it.name == name && matches!(it.storage, "out" | "inout"));
            let (of, is_array) = match (name, declared) {
                ("gl_FragColor", _) => ("vec4", false),
                ("gl_FragData", _) => ("vec4", true),
                (_, Some(output)) => (output.of, output.length.is_some()),
                _ => continue,
            };
            // Outputs are indexed by constants, or by a loop's counter, which is not in scope here.
            let index = self.words.get(at + 2).and_then(|it| it.parse::<u32>().ok()).unwrap_or(0);
            let output = (
                if is_array { format!("{name}[{index}]") } else { name.to_owned() },
                of.to_owned(),
            );
            if !outputs.contains(&output) {
                outputs.push(output);
            }
        }
        outputs
    }
}

/// Floats that together depend on every component of an input.
fn terms(input: &Variable) -> Vec<String> {
    let name = input
        .block
        .map_or_else(|| input.name.to_owned(), |block| format!("{block}.{}", input.name));
    let elements = match input.length.as_ref().map(|it| it.parse().unwrap_or(1)) {
        Some(length) => (0..length.min(64)).map(|at: u32| format!("{name}[{at}]")).collect(),
        None => vec![name],
    };
    let sides: Vec<char> = input.of.chars().filter(char::is_ascii_digit).collect();
    let term = |element: String| match (
        input.of.trim_start_matches(['i', 'u']),
        sides.first(),
        sides.last(),
    ) {
        (of, Some(columns), Some(rows)) if of.starts_with("mat") => {
            Some(format!("dot({element} * vec{columns}(1.0), vec{rows}(1.0))"))
        }
        (of, Some(size), _) if of.starts_with("vec") => {
            Some(format!("dot(vec{size}({element}), vec{size}(1.0))"))
        }
        _ => matches!(input.of, "float" | "int" | "uint").then(|| format!("float({element})")),
    };
    elements.into_iter().filter_map(term).collect()
}
