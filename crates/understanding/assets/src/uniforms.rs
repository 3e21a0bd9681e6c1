//! The values in a uniform block or the push constants, by name.

use drawscope_capture::{Scalar, UniformLayout, UniformMember};
use serde::Serialize;
use serde_json::Value;

/// Enough for a 256 KiB block of floats. A layout from a file can claim any length.
const MAX_STEPS: u32 = 1 << 17;
const MAX_ARRAY_DEPTH: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct UniformValue {
    /// With the indices of any arrays of structs: `lights[2].color`.
    pub name: String,
    /// As in GLSL: `vec3`, `mat4`, `uint[8]`.
    #[serde(rename = "type")]
    pub type_name: String,
    pub offset: u64,
    /// A number, a boolean, or nested arrays; a matrix is an array of columns. NaN and infinity
    /// are strings. What lies beyond the data is null, or is left off the end of its array.
    pub value: Value,
}

/// In the order of their offsets.
pub fn uniform_values(layout: &UniformLayout, data: &[u8]) -> Vec<UniformValue> {
    let mut reader = Reader { data, steps: 0, values: Vec::new() };
    for member in layout.members.iter().filter(|member| member.arrays.len() <= MAX_ARRAY_DEPTH) {
        reader.add(member, member.name.clone(), &member.arrays, member.offset.into());
    }
    reader.values.sort_by_key(|value| value.offset);
    reader.values
}

/// One line for each value: `vec3 light.color = [1.0,0.5,0.0]`.
pub fn uniform_text(layout: &UniformLayout, data: &[u8]) -> String {
    let line =
        |it: UniformValue| format!("{} {} = {}\n", it.type_name, it.name.escape_debug(), it.value);
    uniform_values(layout, data).into_iter().map(line).collect()
}

struct Reader<'a> {
    data: &'a [u8],
    steps: u32,
    values: Vec<UniformValue>,
}

impl Reader<'_> {
    /// Each `[]` in the name stands for one of the outermost arrays.
    fn add(&mut self, member: &UniformMember, name: String, arrays: &[(u32, u32)], offset: u64) {
        if let Some(((length, stride), inner)) =
            arrays.split_first().filter(|_| name.contains("[]"))
        {
            for at in 0..*length {
                let offset = offset + u64::from(at) * u64::from(*stride);
                if !self.step_to(offset) {
                    break;
                }
                self.add(member, name.replacen("[]", &format!("[{at}]"), 1), inner, offset);
            }
            return;
        }
        let (across, down) = match member.is_row_major && member.columns > 1 {
            true => (member.scalar_bytes, member.matrix_stride),
            false => (member.matrix_stride, member.scalar_bytes),
        };
        let mut axes = arrays.to_vec();
        axes.extend([(member.columns, across), (member.rows, down)].iter().filter(|it| it.0 > 1));
        let value = self.read(member, &axes, offset);
        let lengths: String = arrays.iter().map(|(length, _)| format!("[{length}]")).collect();
        self.values.push(UniformValue {
            name,
            type_name: type_name(member) + &lengths,
            offset,
            value,
        });
    }

    fn read(&mut self, member: &UniformMember, axes: &[(u32, u32)], offset: u64) -> Value {
        let Some(((length, stride), inner)) = axes.split_first() else {
            let bytes = usize::try_from(offset).ok().and_then(|start| self.data.get(start..));
            let bytes = bytes.and_then(|bytes| bytes.get(..member.scalar_bytes as usize));
            return bytes.map_or(Value::Null, |bytes| scalar(member.scalar, bytes));
        };
        let offsets = (0..*length).map(|at| offset + u64::from(at) * u64::from(*stride));
        let items: Vec<Value> = offsets
            .map_while(|offset| self.step_to(offset).then(|| self.read(member, inner, offset)))
            .collect();
        if items.is_empty() { Value::Null } else { items.into() }
    }

    fn step_to(&mut self, offset: u64) -> bool {
        self.steps = self.steps.saturating_add(1);
        self.steps <= MAX_STEPS && offset < self.data.len() as u64
    }
}

fn scalar(kind: Scalar, bytes: &[u8]) -> Value {
    let bits = bytes.iter().take(8).rfold(0, |bits, byte| bits << 8 | u64::from(*byte));
    // Through text, so that 0.1 is not widened to 0.10000000149.
    let float = |text: String| match text.parse::<f64>() {
        Ok(number) if number.is_finite() => number.into(),
        _ => text.into(),
    };
    match (kind, bytes.len()) {
        (Scalar::Bool, 1..=8) => (bits != 0).into(),
        (Scalar::Unsigned, 1..=8) => bits.into(),
        (Scalar::Signed, size @ 1..=8) => {
            ((bits << (64 - 8 * size)).cast_signed() >> (64 - 8 * size)).into()
        }
        (Scalar::Float, 2) => float(half::f16::from_bits(bits as u16).to_string()),
        (Scalar::Float, 4) => float(f32::from_bits(bits as u32).to_string()),
        (Scalar::Float, 8) => float(f64::from_bits(bits).to_string()),
        _ => Value::Null,
    }
}

fn type_name(member: &UniformMember) -> String {
    let letter = match member.scalar {
        Scalar::Float => 'f',
        Scalar::Signed => 'i',
        Scalar::Unsigned => 'u',
        Scalar::Bool => 'b',
    };
    let (scalar, prefix) = match (member.scalar, u64::from(member.scalar_bytes) * 8) {
        (Scalar::Float, 32) => ("float".to_owned(), String::new()),
        (Scalar::Float, 64) => ("double".to_owned(), "d".to_owned()),
        (scalar, 32) => (scalar.to_string(), letter.to_string()),
        (scalar, bits) => (format!("{scalar}{bits}_t"), format!("{letter}{bits}")),
    };
    match (member.columns, member.rows) {
        (0 | 1, 0 | 1) => scalar,
        (0 | 1, rows) => format!("{prefix}vec{rows}"),
        (columns, rows) if columns == rows => format!("{prefix}mat{rows}"),
        (columns, rows) => format!("{prefix}mat{columns}x{rows}"),
    }
}
