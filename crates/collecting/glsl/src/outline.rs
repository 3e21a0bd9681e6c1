//! A shader's functions and global variables.

use std::collections::HashSet;
use std::ops::Range;

use crate::Glsl;
use crate::words::{closing, is_name, split};

/// A declaration or a function at the top level. Ranges are of the shader's words.
pub(crate) struct Item {
    pub all: Range<usize>,
    /// For a function: the position of its name, and what is between its braces.
    pub function: Option<(usize, Range<usize>)>,
}

#[derive(Clone)]
pub(crate) struct Variable<'a> {
    /// `uniform`, `in`, `varying` and so on, or nothing.
    pub storage: &'a str,
    /// Its declaration up to its type.
    pub qualifiers: Range<usize>,
    pub of: &'a str,
    pub name: &'a str,
    /// Between its brackets.
    pub length: Option<String>,
    /// It is declared inside a block that has a name of its own.
    pub block: Option<&'a str>,
}

const STORAGE: [&str; 8] =
    ["uniform", "buffer", "in", "out", "inout", "varying", "attribute", "shared"];
#[rustfmt::skip]
const QUALIFIERS: [&str; 17] = [
    "const", "highp", "mediump", "lowp", "flat", "smooth", "noperspective", "centroid", "sample",
    "patch", "invariant", "precise", "readonly", "writeonly", "coherent", "volatile", "restrict",
];

pub(crate) fn items(words: &[String]) -> Vec<Item> {
    let (mut items, mut start, mut at) = (Vec::new(), 0, 0);
    while at < words.len() {
        let mut function = None;
        if matches!(words[at].as_str(), "(" | "[" | "{") {
            let (open, close) = (at, closing(words, at));
            at = close;
            if words[open] == "("
                && open > start
                && words.get(close + 1).is_some_and(|it| it == "{")
            {
                at = closing(words, close + 1);
                function = Some((open - 1, close + 2..at.max(close + 2)));
            }
        }
        if function.is_some() || words[at] == ";" {
            items.push(Item { all: std::mem::replace(&mut start, at + 1)..at + 1, function });
        }
        at += 1;
    }
    items
}

impl Glsl {
    /// Each overload's name and body.
    pub(crate) fn function(&self, name: &str) -> impl Iterator<Item = &(usize, Range<usize>)> {
        let functions = self.items.iter().filter_map(|item| item.function.as_ref());
        functions.filter(move |(at, _)| self.words[*at] == name)
    }

    /// The functions that `main` can reach, itself first.
    pub(crate) fn reachable(&self) -> Vec<&(usize, Range<usize>)> {
        let mut found: Vec<_> = self.function("main").collect();
        let (mut seen, mut next) = (HashSet::from(["main"]), 0);
        while let Some((_, body)) = found.get(next) {
            for name in self.calls(body.clone()).map(|at| self.words[at].as_str()) {
                if seen.insert(name) {
                    found.extend(self.function(name));
                }
            }
            next += 1;
        }
        found
    }

    /// The position of each word of reachable code.
    pub(crate) fn code(&self) -> impl Iterator<Item = usize> {
        self.reachable().into_iter().flat_map(|(_, body)| body.clone())
    }

    /// Every word of reachable code.
    pub(crate) fn mentioned(&self) -> HashSet<&str> {
        self.code().map(|at| self.words[at].as_str()).collect()
    }

    pub(crate) fn is_call(&self, at: usize) -> bool {
        is_name(&self.words[at]) && self.words.get(at + 1).is_some_and(|next| next == "(")
    }

    pub(crate) fn calls(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        range.filter(|at| self.is_call(*at))
    }

    /// Of the call whose name is at this position.
    pub(crate) fn arguments(&self, call: usize) -> Vec<Range<usize>> {
        split(&self.words, call + 2..closing(&self.words, call + 1), ",")
    }

    /// The global variables, and the members of blocks.
    pub(crate) fn variables(&self) -> Vec<Variable<'_>> {
        let declarations = self.items.iter().filter(|item| item.function.is_none());
        declarations
            .flat_map(|item| self.declared(item.all.start..item.all.end - 1, false))
            .collect()
    }

    fn declared(&self, range: Range<usize>, is_member: bool) -> Vec<Variable<'_>> {
        let word = |at: usize| if at < range.end { self.words[at].as_str() } else { "" };
        let (mut at, mut storage) = (range.start, "");
        loop {
            match word(at) {
                "layout" => at = closing(&self.words, at + 1),
                word if STORAGE.contains(&word) => storage = word,
                word if QUALIFIERS.contains(&word) => {}
                _ => break,
            }
            at += 1;
        }
        let (qualifiers, of) = (range.start..at, word(at));
        if matches!(of, "" | "precision" | "struct") {
            return Vec::new();
        }
        if word(at + 1) == "{" && !is_member {
            let close = closing(&self.words, at + 1);
            let block = Some(word(close + 1)).filter(|name| is_name(name));
            let members = split(&self.words, at + 2..close, ";").into_iter();
            let members = members.flat_map(|member| self.declared(member, true));
            return members.map(|member| Variable { storage, block, ..member }).collect();
        }
        let brackets = |at: usize| {
            let inside = (word(at) == "[").then(|| at + 1..closing(&self.words, at).max(at + 1))?;
            Some(self.words[inside].join(" "))
        };
        let of_type = brackets(at + 1);
        let names = if of_type.is_some() { closing(&self.words, at + 1) + 1 } else { at + 1 };
        let variable = |part: Range<usize>| {
            let (name, length) = (word(part.start), brackets(part.start + 1).or(of_type.clone()));
            let qualifiers = qualifiers.clone();
            (is_name(name) && word(part.start + 1) != "(").then_some(Variable {
                storage,
                qualifiers,
                of,
                name,
                length,
                block: None,
            })
        };
        split(&self.words, names..range.end, ",").into_iter().filter_map(variable).collect()
    }

    pub(crate) fn has_qualifier(&self, variable: &Variable, qualifier: &str) -> bool {
        self.words[variable.qualifiers.clone()].iter().any(|word| word == qualifier)
    }

    /// The type of the sampler that a texture function at this position reads.
    pub(crate) fn sampler_read(&self, call: usize) -> Option<&str> {
        let name = &self.words[call];
        let is_read = ["texture", "texelFetch", "shadow2D"].iter().any(|it| name.starts_with(it))
            && !name.starts_with("textureSize")
            && !name.starts_with("textureQuery")
            && self.is_call(call)
            && self.function(name).next().is_none();
        let argument = is_read.then(|| self.arguments(call).into_iter().next())??;
        let outside = split(&self.words, argument, ".").pop()?;
        // The nearest declaration before it is the one in scope, but for odd shadowing.
        let declares = |at: &usize| {
            let rest =
                self.words[at + 1..].iter().take_while(|it| !matches!(it.as_str(), ";" | ")"));
            let mut names =
                rest.take_while(|it| !it.contains("sampler") || **it == self.words[outside.start]);
            is_sampler_type(&self.words[*at]) && names.any(|it| *it == self.words[outside.start])
        };
        Some((0..call).rev().find(declares).map_or("sampler2D", |at| &self.words[at]))
    }
}

fn is_sampler_type(word: &str) -> bool {
    let rest = word.trim_start_matches(['i', 'u']).strip_prefix("sampler");
    rest.is_some_and(|it| {
        ["2D", "3D", "Cube", "External", "Buffer"].iter().any(|kind| it.starts_with(kind))
    })
}
