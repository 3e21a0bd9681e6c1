//! Which programs a client may start.

use std::ffi::OsString;
use std::path::Path;

use super::Trust;
use crate::{Error, Result};

const DEMO: &str = "demo";
/// The demo's flags that only choose what it draws. Others write files, or make it end at once.
const DEMO_FLAGS: &[&str] = &[
    "--scene",
    "--problems",
    "--draws",
    "--size",
    "--load",
    "--frames",
    "--animate",
    "--no-labels",
    "--xr-label",
];

#[derive(Clone, Debug, Default)]
pub struct Programs {
    /// The command that draws the built-in scene.
    pub demo: Vec<OsString>,
    /// The command that was named when the server started, if one was.
    pub named: Vec<OsString>,
}

impl Programs {
    /// The first is started when a request names none.
    pub(super) fn names(&self) -> Vec<String> {
        self.name().into_iter().chain([DEMO.to_owned()]).collect()
    }

    fn name(&self) -> Option<String> {
        let file = Path::new(self.named.first()?).file_name()?.display().to_string();
        Some(if file == DEMO { format!("./{DEMO}") } else { file })
    }

    /// The command for a name or a command line, with `args` added.
    ///
    /// Arguments can make almost any program do anything, so adding one takes the same trust as
    /// naming another program.
    pub(super) fn command(
        &self,
        line: &str,
        args: &[String],
        trust: Trust,
    ) -> Result<Vec<OsString>> {
        let name = self.name();
        let is_whole_name = name.as_deref() == Some(line);
        let mut asked = if is_whole_name { vec![line.to_owned()] } else { words(line)? };
        asked.extend_from_slice(args);
        if asked.iter().any(|word| word.contains('\0')) {
            return Err(Error::Invalid("a command cannot hold a NUL character".to_owned()));
        }
        let (first, rest) = (&asked[0], &asked[1..]);
        let with_rest =
            |start: &[OsString]| start.iter().cloned().chain(rest.iter().map(Into::into)).collect();

        if first == DEMO {
            let flags = rest.iter().filter(|word| word.starts_with('-'));
            let mut flags = flags.map(|word| word.split_once('=').map_or(&**word, |it| it.0));
            return match flags.find(|flag| !DEMO_FLAGS.contains(flag)) {
                Some(flag) if trust != Trust::Full => Err(Error::Forbidden(format!(
                    "without the token the demo takes only {}, and not {flag}",
                    DEMO_FLAGS.join(", ")
                ))),
                _ => Ok(with_rest(&self.demo)),
            };
        }
        let is_named = name.as_ref() == Some(first);
        let command = if is_named { with_rest(&self.named) } else { with_rest(&[first.into()]) };
        if trust != Trust::Full && command != self.named {
            return Err(Error::Forbidden(format!(
                "this command was not named when the server started, so it needs the token; \
                 these do not: {}",
                self.names().join(", ")
            )));
        }
        Ok(command)
    }
}

/// The demo rides in drawscope's own program file, whose name would not tell what was captured.
pub(super) fn snapshot_name(line: &str) -> Option<String> {
    words(line).ok()?.into_iter().next().filter(|first| first == DEMO)
}

/// Never empty. No shell sees the line, so nothing in it is expanded.
fn words(line: &str) -> Result<Vec<String>> {
    match shlex::split(line) {
        Some(words) if !words.is_empty() => Ok(words),
        Some(_) => Err(Error::Invalid("the command line names no program".to_owned())),
        None => Err(Error::Invalid(format!("a quotation is not closed in: {line}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(line: &str, args: &[&str], trust: Trust) -> Result<String> {
        let programs = Programs {
            demo: vec!["self".into(), "demo-app".into()],
            named: vec!["/my games/game".into(), "--level".into(), "3".into()],
        };
        let args: Vec<_> = args.iter().map(|it| it.to_string()).collect();
        Ok(programs.command(line, &args, trust)?.join("|".as_ref()).into_string().unwrap())
    }

    #[test]
    fn what_was_named_starts_without_the_token() {
        for (line, args, expected) in [
            ("game", &[][..], "/my games/game|--level|3"),
            ("\"/my games/game\" --level", &["3"], "/my games/game|--level|3"),
            ("demo --size=64x64", &["--load", "2"], "self|demo-app|--size=64x64|--load|2"),
        ] {
            assert_eq!(command(line, args, Trust::Limited).unwrap(), expected);
        }
    }

    #[test]
    fn anything_else_needs_it() {
        for (line, args, expected) in [
            ("game", &["-x"][..], "/my games/game|--level|3|-x"),
            ("game -x", &[], "/my games/game|--level|3|-x"),
            ("'/my games/game'", &[], "/my games/game"),
            ("/other/game --level 3", &[], "/other/game|--level|3"),
            ("other $HOME; a", &["b c"], "other|$HOME;|a|b c"),
            ("demo --screenshot=a", &[], "self|demo-app|--screenshot=a"),
            ("demo", &["--screenshot", "a"], "self|demo-app|--screenshot|a"),
        ] {
            assert!(matches!(command(line, args, Trust::Limited), Err(Error::Forbidden(_))));
            assert_eq!(command(line, args, Trust::Full).unwrap(), expected);
        }
    }

    #[test]
    fn a_line_that_is_no_command_is_refused() {
        for line in ["", "  ", "game 'a", "a\0b"] {
            assert!(matches!(command(line, &[], Trust::Full), Err(Error::Invalid(_))), "{line}");
        }
    }
}
