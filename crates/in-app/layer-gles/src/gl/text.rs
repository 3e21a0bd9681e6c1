//! Calls and enumerants as text.

use drawscope_capture::Call;

use super::{ENUMERANTS, Id};

pub struct Parameter {
    pub name: &'static str,
    /// For an enumerant, its group in the registry, which may be empty. `bits` is a bit field.
    pub group: Option<&'static str>,
    pub show: fn(u64) -> String,
}

/// Without its `GL_` prefix. Small values have many names, so they need their group.
pub fn enumerant_name(value: u32, group: &str) -> Option<&'static str> {
    let mut named = ENUMERANTS.iter().filter(|it| it.0 == value);
    let in_group = named.clone().find(|it| it.2.split(',').any(|it| it == group && !it.is_empty()));
    in_group.or_else(|| named.next().filter(|_| value >= 0x100)).map(|it| it.1)
}

pub fn call_text(number: u64, id: Id, arguments: &[u64]) -> Call {
    let show = |(parameter, &word): (&Parameter, &u64)| {
        let value = match parameter.group {
            Some("bits") => format!("{word:#x}"),
            Some(group) => enumerant_name(word as u32, group)
                .map_or_else(|| format!("{word:#x}"), |name| format!("GL_{name}")),
            None => (parameter.show)(word),
        };
        format!("{}: {value}", parameter.name.trim_start_matches("r#"))
    };
    let parameters: Vec<String> = id.command().parameters.iter().zip(arguments).map(show).collect();
    Call { id: number, name: id.name().to_owned(), parameters: parameters.join(", ") }
}
