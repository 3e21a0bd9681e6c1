//! Finds the code that decides which pixels a fragment shader covers, and at what depth.
//!
//! It follows names and ignores order and scope, so it finds too much and never too little.

use std::collections::HashSet;
use std::ops::Range;

use crate::Glsl;
use crate::words::{closing, is_name};

/// Far deeper than any real shader nests.
const DEEPEST: usize = 64;

struct Statement {
    words: Range<usize>,
    /// The position of its function's name.
    function: usize,
    /// The conditions of the branches and loops around it.
    guards: Vec<Range<usize>>,
}

impl Glsl {
    pub(crate) fn decides_coverage(&self) -> bool {
        self.writes_depth()
            || ["discard", "gl_SampleMask"].iter().any(|it| self.mentioned().contains(it))
    }

    /// The positions of the words that a discard or the depth may depend on.
    pub(crate) fn deciding_words(&self) -> HashSet<usize> {
        let mut open = Vec::new();
        for (function, body) in self.reachable() {
            self.add_statements(body.clone(), *function, &[], &mut open);
        }
        let word = |at: usize| self.words[at].as_str();
        let mut names = HashSet::from(["gl_FragDepth", "gl_FragDepthEXT", "gl_SampleMask"]);
        // Their parameters matter, so every call of them does.
        let mut functions: HashSet<&str> = HashSet::new();
        let mut deciding = HashSet::new();
        loop {
            let may_set = |call: usize| {
                let mut parameters = self.function(word(call)).flat_map(|it| it.0..it.1.start);
                parameters.any(|at| matches!(word(at), "out" | "inout"))
                    && (call..=closing(&self.words, call + 1)).any(|at| names.contains(word(at)))
            };
            let decides = |it: &mut Statement| {
                it.words.clone().any(|at| match word(at) {
                    "discard" => true,
                    "return" | "break" | "continue" => functions.contains(word(it.function)),
                    name if self.is_call(at) => functions.contains(name) || may_set(at),
                    name => names.contains(name) && self.is_assigned(at),
                })
            };
            let found: Vec<Statement> = open.extract_if(.., decides).collect();
            if found.is_empty() {
                return deciding;
            }
            for Statement { words, function, guards } in found {
                functions.insert(word(function));
                for at in guards.into_iter().flatten().chain(words) {
                    deciding.insert(at);
                    if self.is_call(at) && self.function(word(at)).next().is_some() {
                        functions.insert(word(at));
                        // It may answer through its parameters.
                        let parameters = self.function(word(at)).flat_map(|it| it.0..it.1.start);
                        let ends = parameters.filter(|at| matches!(word(at + 1), "," | ")" | "["));
                        names.extend(ends.map(word).filter(|name| is_name(name)));
                    } else if is_name(word(at)) && !self.is_call(at) && word(at - 1) != "." {
                        names.insert(word(at));
                    }
                }
            }
        }
    }

    fn add_statements(
        &self,
        range: Range<usize>,
        function: usize,
        guards: &[Range<usize>],
        all: &mut Vec<Statement>,
    ) {
        let mut at = range.start;
        while at < range.end {
            at = self.add_statement(at..range.end, function, guards, all);
        }
    }

    /// Adds the first statement of a range, and gives where the next begins.
    fn add_statement(
        &self,
        range: Range<usize>,
        function: usize,
        guards: &[Range<usize>],
        all: &mut Vec<Statement>,
    ) -> usize {
        let Range { start, end } = range;
        let word = |at: usize| if at < end { self.words[at].as_str() } else { "" };
        let inside = |header: Range<usize>| [guards, &[header]].concat();
        match word(start) {
            "{" if guards.len() < DEEPEST => {
                let close = closing(&self.words, start);
                self.add_statements(start + 1..close, function, &inside(0..0), all);
                close + 1
            }
            "do" => start + 1,
            "if" | "for" | "while" | "switch" if guards.len() < DEEPEST && start + 1 < end => {
                let body = closing(&self.words, start + 1) + 1;
                let inner = inside(start + 1..body);
                all.push(Statement { words: start + 1..body, function, guards: guards.to_vec() });
                let next = self.add_statement(body..end, function, &inner, all);
                match word(next) {
                    "else" => self.add_statement(next + 1..end, function, &inner, all),
                    _ => next,
                }
            }
            _ => {
                let last = (start..end).find(|at| word(*at) == ";").unwrap_or(end.max(start));
                all.push(Statement { words: start..last, function, guards: guards.to_vec() });
                last + 1
            }
        }
    }
}
