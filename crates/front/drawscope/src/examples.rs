//! Ends each command's `--help` with the lines of `examples.txt` that begin with its name.

use clap::Command;

const EXAMPLES: &str = include_str!("examples.txt");
const FIRST_STEPS: [&str; 4] = ["demo", "record -- ./game", "top", "serve"];

pub fn add_to(drawscope: Command) -> Command {
    show(drawscope, FIRST_STEPS.into_iter()).mut_subcommands(|command| add_own(command, ""))
}

/// `parents` are the names of the commands above it, each with a space after it.
fn add_own(command: Command, parents: &str) -> Command {
    let name = format!("{parents}{} ", command.get_name());
    let own = EXAMPLES.lines().filter(|line| format!("{line} ").starts_with(&name));
    show(command, own).mut_subcommands(|below| add_own(below, &name))
}

fn show<'a>(command: Command, examples: impl Iterator<Item = &'a str>) -> Command {
    let before = command.get_after_help().map(|text| format!("{text}\n\n")).unwrap_or_default();
    let lines = examples.fold(String::new(), |all, line| all + "\n  drawscope " + line);
    command.after_help(format!("{before}Examples:{lines}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_is_a_valid_command_line() {
        for line in EXAMPLES.lines().chain(FIRST_STEPS) {
            let words = shlex::split(&format!("drawscope {line}")).unwrap();
            let words = words.into_iter().take_while(|word| word != ">");
            if let Err(error) = crate::command_line().try_get_matches_from(words) {
                panic!("{line}: {error}");
            }
        }
    }

    #[test]
    fn every_command_has_an_example() {
        let mut commands = vec![crate::command_line()];
        while let Some(command) = commands.pop() {
            let help = command.get_after_help().unwrap().to_string();
            assert!(help.contains("Examples:\n  drawscope "), "{}", command.get_name());
            commands.extend(command.get_subcommands().cloned());
        }
    }
}
