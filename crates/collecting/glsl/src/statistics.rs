//! Counts a shader's work from its text.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use drawscope_capture::{ShaderStatistics, Stage};

use crate::Glsl;
use crate::words::{closing, is_assignment, is_name};

#[rustfmt::skip]
const OPERATORS: [&str; 33] = [
    "+", "-", "*", "/", "%", "+=", "-=", "*=", "/=", "%=", "++", "--", "<", ">", "<=", ">=", "==",
    "!=", "&&", "||", "^^", "!", "~", "&", "|", "^", "<<", ">>", "&=", "|=", "^=", "<<=", ">>=",
];
/// The last three hide a square root.
#[rustfmt::skip]
const TRANSCENDENTAL: [&str; 21] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh",
    "pow", "exp", "log", "exp2", "log2", "sqrt", "inversesqrt", "length", "distance",
];

impl Glsl {
    /// Each operator and built-in function is one operation, and a function of the shader's own
    /// counts at each call. The text does not say at what precision an operation runs, so those two
    /// counts stay zero.
    pub fn statistics(&self, stage: Stage) -> ShaderStatistics {
        let (mentioned, variables) = (self.mentioned(), self.variables());
        let interface = variables.iter().filter(|it| !matches!(it.storage, "" | "shared"));
        let used = interface.filter(|it| mentioned.contains(it.name));
        ShaderStatistics {
            discards: mentioned.contains("discard"),
            writes_depth: self.writes_depth(),
            forces_early_tests: self.words.iter().any(|word| word == "early_fragment_tests"),
            writes_storage: self.writes_storage(),
            indexes_matrices_by_input: stage == Stage::Vertex && self.indexes_matrices_by_input(),
            workgroup_size: self.workgroup_size().filter(|_| stage == Stage::Compute),
            identifiers: used.map(|it| it.name.to_owned()).collect(),
            ..self.count("main", &mut HashMap::new())
        }
    }

    /// Whether code that can run mentions a variable. `name` may go on with members and indices.
    pub fn uses(&self, name: &str) -> bool {
        self.mentioned().contains(name.split(['.', '[']).next().unwrap_or(name))
    }

    /// Whether it declares an image or a buffer's member that it cannot store to.
    pub fn only_reads(&self, name: &str) -> bool {
        self.variables().iter().any(|it| it.name == name && self.has_qualifier(it, "readonly"))
    }

    pub(crate) fn writes_depth(&self) -> bool {
        self.mentioned().iter().any(|word| word.starts_with("gl_FragDepth"))
    }

    pub(crate) fn writes_storage(&self) -> bool {
        let variables = self.variables();
        let stored = variables.iter().filter(|it| it.storage == "buffer");
        let stored: HashSet<&str> = stored.map(|it| it.block.unwrap_or(it.name)).collect();
        self.code().any(|at| {
            let word = self.words[at].as_str();
            let stores =
                ["imageStore", "imageAtomic", "atomic"].iter().any(|it| word.starts_with(it));
            (stores && self.is_call(at)) || (stored.contains(word) && self.is_assigned(at))
        })
    }

    /// Whether the name at this position, with its members and indices, is assigned to.
    pub(crate) fn is_assigned(&self, name: usize) -> bool {
        let mut at = name + 1;
        loop {
            match self.words.get(at).map_or("", String::as_str) {
                "." => at += 2,
                "[" => at = closing(&self.words, at) + 1,
                word => {
                    let before = name.checked_sub(1).map_or("", |at| &self.words[at]);
                    return before != "." && (is_assignment(word) || matches!(before, "++" | "--"));
                }
            }
        }
    }

    fn count<'a>(
        &'a self,
        name: &'a str,
        known: &mut HashMap<&'a str, ShaderStatistics>,
    ) -> ShaderStatistics {
        if let Some(counted) = known.get(name) {
            return counted.clone();
        }
        // An overload may call another, and that must not go round for ever.
        known.insert(name, ShaderStatistics::default());
        let bodies: Vec<Range<usize>> = self.function(name).map(|it| it.1.clone()).collect();
        let overloads = bodies.into_iter().map(|body| self.count_body(body, known));
        let costliest = overloads.max_by_key(|it| it.instructions).unwrap_or_default();
        known.insert(name, costliest.clone());
        costliest
    }

    fn count_body<'a>(
        &'a self,
        body: Range<usize>,
        known: &mut HashMap<&'a str, ShaderStatistics>,
    ) -> ShaderStatistics {
        let mut total = ShaderStatistics::default();
        for at in body {
            let (word, mut one) = (self.words[at].as_str(), ShaderStatistics::default());
            match word {
                "if" | "switch" | "?" => one.branches = 1,
                "for" | "while" => one.loops = 1,
                "return" => {}
                _ if OPERATORS.contains(&word) => one.alu = 1,
                _ if !self.is_call(at) || self.is_type(word) => {}
                _ if self.function(word).next().is_some() => one = self.count(word, known),
                _ => match self.sampler_read(at) {
                    Some(sampler) => {
                        (one.texture_samples, one.depth_compares) =
                            (1, sampler.contains("Shadow").into());
                    }
                    None => {
                        let is_slow = TRANSCENDENTAL.contains(&word) || word == "normalize";
                        (one.alu, one.transcendental) = (1, is_slow.into());
                    }
                },
            }
            for (sum, more) in [
                (&mut total.alu, one.alu),
                (&mut total.transcendental, one.transcendental),
                (&mut total.texture_samples, one.texture_samples),
                (&mut total.depth_compares, one.depth_compares),
                (&mut total.branches, one.branches),
                (&mut total.loops, one.loops),
            ] {
                *sum = sum.saturating_add(more);
            }
        }
        let kinds = [total.alu, total.texture_samples, total.branches, total.loops];
        ShaderStatistics { instructions: kinds.into_iter().fold(0, u32::saturating_add), ..total }
    }

    fn is_type(&self, word: &str) -> bool {
        let stem = word.trim_end_matches(|last: char| last.is_ascii_digit() || last == 'x');
        matches!(stem, "float" | "int" | "uint" | "bool" | "vec" | "ivec" | "uvec" | "bvec" | "mat")
            || self.words.windows(2).any(|pair| pair[0] == "struct" && pair[1] == word)
    }

    fn indexes_matrices_by_input(&self) -> bool {
        let variables = self.variables();
        let inputs = variables.iter().filter(|it| matches!(it.storage, "in" | "attribute"));
        let mut from_input: HashSet<&str> = inputs.map(|it| it.name).collect();
        let is_matrices = |word: &str| {
            variables
                .iter()
                .any(|it| it.name == word && it.length.is_some() && it.of.starts_with("mat"))
        };
        for at in self.code().filter(|at| is_name(&self.words[*at])) {
            let mentions =
                |words: &[String]| words.iter().any(|it| from_input.contains(it.as_str()));
            let (word, rest) = (self.words[at].as_str(), &self.words[at + 1..]);
            if rest.first().is_some_and(|it| it == "[") && is_matrices(word) {
                if mentions(&self.words[at + 1..=closing(&self.words, at + 1)]) {
                    return true;
                }
            } else if self.is_assigned(at)
                && rest.split(|it| it == ";").next().is_some_and(mentions)
            {
                from_input.insert(word);
            }
        }
        false
    }

    fn workgroup_size(&self) -> Option<[u32; 3]> {
        let side = |name: &str| match self.words.iter().position(|word| word == name) {
            Some(at) => self.words.get(at + 2)?.trim_end_matches('u').parse().ok(),
            None => Some(1),
        };
        Some([side("local_size_x")?, side("local_size_y")?, side("local_size_z")?])
    }
}
