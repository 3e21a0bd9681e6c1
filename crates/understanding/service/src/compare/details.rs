//! Reads the blobs behind a comparison's differences: shader sources, and the values in buffers.

use anyhow::Context;
use drawscope_analysis::diff::{Diff, DifferingData, ShaderEdit};
use drawscope_assets::uniform_values;
use drawscope_capture::{BlobSource, Draw, Language, PipelineStage, Shader};
use similar::{Algorithm, ChangeTag, capture_diff_slices, group_diff_ops};

use crate::code::code_in;
use crate::show::pipeline_of;
use crate::snapshot::Snapshot;

/// Each takes two runs of the translator. The draws that matter come first.
const MOST_SHADER_EDITS: usize = 8;
const MOST_DECODED_DRAWS: usize = 200;
/// Each may be megabytes.
const MOST_DECODED_BUFFERS: usize = 16;
const MOST_VALUES_NAMED: usize = 3;
/// A longer value, such as a matrix, is only named.
const LONGEST_VALUE: usize = 60;
const MOST_SOURCE_LINES: usize = 10_000;
const CONTEXT_LINES: usize = 2;

type Both<T> = [T; 2];

pub(super) fn fill_in(diff: &mut Diff, snapshots: Both<&Snapshot>) {
    let mut buffers_left = MOST_DECODED_BUFFERS;
    for draw in diff.draws.iter_mut().take(MOST_DECODED_DRAWS) {
        let Some((base, new)) = draw.base.zip(draw.new) else { continue };
        let draws =
            [(0, base), (1, new)].map(|(side, at)| &snapshots[side].frame.draws[at.draw_index]);
        for difference in &mut draw.differences {
            match difference.data {
                Some(DifferingData::Shader(from, to)) => {
                    difference.shader_edit =
                        edit(&mut diff.shader_edits, snapshots, draws, [from, to]);
                }
                Some(DifferingData::Uniforms(from, to)) => {
                    difference.text.extend(values(snapshots, draws, [from, to]));
                }
                Some(DifferingData::Storage(from, to)) if buffers_left > 0 => {
                    buffers_left -= 1;
                    difference.text.extend(stored(snapshots, draws, [from, to]));
                }
                Some(DifferingData::Storage(..)) | None => {}
            }
        }
    }
}

/// Its position among the edits, to which it is added if it is new and there is room.
fn edit(
    edits: &mut Vec<ShaderEdit>,
    snapshots: Both<&Snapshot>,
    draws: Both<&Draw>,
    stages: Both<usize>,
) -> Option<usize> {
    let find = |side: usize| -> Option<(&Shader, &PipelineStage)> {
        let frame = &snapshots[side].frame;
        let stage = &pipeline_of(frame, draws[side])?.stages[stages[side]];
        Some((frame.shaders.iter().find(|it| Some(it.id) == stage.shader_id)?, stage))
    };
    let shaders = [find(0)?, find(1)?];
    let [base_shader_id, new_shader_id] = shaders.map(|(shader, _)| shader.id);
    let is_same =
        |it: &ShaderEdit| (it.base_shader_id, it.new_shader_id) == (base_shader_id, new_shader_id);
    let known = edits.iter().position(is_same);
    if known.is_some() || edits.len() == MOST_SHADER_EDITS {
        return known;
    }
    let in_language = |language| -> anyhow::Result<String> {
        let source = |side: usize| {
            let code =
                code_in(language, shaders[side].0, shaders[side].1, &snapshots[side].capture)?;
            anyhow::Ok(String::from_utf8_lossy(&code).into_owned())
        };
        hunks(&source(0)?, &source(1)?)
    };
    let diff = in_language(Language::Glsl).or_else(|error| {
        in_language(Language::Hlsl)
            .or_else(|_| in_language(Language::Disassembly))
            .map_err(|_| error)
    });
    let reason = diff.as_ref().err().map(|error| format!("{error:#}"));
    let stage = shaders[1].0.stage.to_string();
    edits.push(ShaderEdit { stage, base_shader_id, new_shader_id, diff: diff.ok(), reason });
    Some(edits.len() - 1)
}

fn hunks(base: &str, new: &str) -> anyhow::Result<String> {
    let lines = [base, new].map(|text| text.lines().collect::<Vec<_>>());
    let is_short = lines.iter().all(|lines| lines.len() <= MOST_SOURCE_LINES);
    anyhow::ensure!(is_short, "it is over the limit of {MOST_SOURCE_LINES} lines");
    let [from, to] =
        lines.each_ref().map(|all| all.iter().map(|it| without_ids(it)).collect::<Vec<_>>());
    let mut text = String::new();
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Patience, &from, &to), CONTEXT_LINES)
    {
        text += &format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&hunk));
        for change in hunk.iter().flat_map(|step| step.iter_changes(&lines[0], &lines[1])) {
            let mark = match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            };
            text += &format!("{mark}{}\n", change.value());
        }
    }
    Some(text).filter(|text| !text.is_empty()).context("the two read the same but for their ids")
}

/// Unnamed values are called by their SPIR-V ids (`_57`, `%57`), and one edit shifts them all.
fn without_ids(line: &str) -> String {
    let (mut kept, mut is_in_id, mut before) = (String::new(), false, ' ');
    for letter in line.chars() {
        is_in_id &= letter.is_ascii_digit();
        if !is_in_id {
            kept.push(letter);
            is_in_id = matches!(letter, '_' | '%') && !before.is_alphanumeric();
        }
        before = letter;
    }
    kept
}

/// ": params [40.0,0.0] → [58.0,0.0], model"
fn values(snapshots: Both<&Snapshot>, draws: Both<&Draw>, blocks: Both<usize>) -> Option<String> {
    let decode = |side: usize| {
        let (snapshot, block) = (snapshots[side], &draws[side].uniforms[blocks[side]]);
        let layout = &snapshot.frame.uniform_layouts[block.layout as usize];
        Some(uniform_values(layout, &snapshot.capture.blob(&block.data).ok()?))
    };
    let (base, new) = (decode(0)?, decode(1)?);
    let changed =
        base.iter().zip(&new).filter(|(from, to)| from.name == to.name && from.value != to.value);
    let mut named: Vec<_> = (changed.take(MOST_VALUES_NAMED + 1))
        .map(|(from, to)| match format!("{} → {}", from.value, to.value) {
            values if values.len() <= 2 * LONGEST_VALUE => format!("{} {values}", to.name),
            _ => to.name.clone(),
        })
        .collect();
    named.iter_mut().skip(MOST_VALUES_NAMED).for_each(|it| *it = "and more".to_owned());
    (!named.is_empty()).then(|| format!(": {}", named.join(", ")))
}

fn stored(snapshots: Both<&Snapshot>, draws: Both<&Draw>, bindings: Both<usize>) -> Option<String> {
    let read = |side: usize| {
        let (.., data) = &draws[side].replay.as_ref()?.bindings[bindings[side]];
        snapshots[side].capture.blob(data).ok()
    };
    Some(changed_words(&read(0)?, &read(1)?))
}

/// ": at byte 400, 500 → 680"
fn changed_words(base: &[u8], new: &[u8]) -> String {
    if base.len() != new.len() {
        return format!(": {} → {} bytes", base.len(), new.len());
    }
    // The layout is not known. As a float, a small integer would be denormal or not a number.
    let text = |word: &[u8; 4]| match i32::from_le_bytes(*word) {
        whole if whole.unsigned_abs() < 1 << 23 => whole.to_string(),
        _ => format!("{:?}", f32::from_le_bytes(*word)),
    };
    let words = base.as_chunks().0.iter().zip(new.as_chunks().0).enumerate();
    let mut changed = words.filter(|(_, (from, to))| from != to);
    let Some((at, (from, to))) = changed.next() else { return String::new() };
    let more = Some(changed.count()).filter(|count| *count > 0);
    let more = more.map(|count| format!(", and {count} more of its words")).unwrap_or_default();
    format!(": at byte {}, {} → {}{more}", 4 * at, text(from), text(to))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_word_that_differs_is_named() {
        let bytes = |words: [i32; 3]| words.map(i32::to_le_bytes).concat();
        let base = bytes([7, 500, 1.5f32.to_bits() as i32]);
        let said = |new| changed_words(&base, &bytes(new));
        assert_eq!(said([7, 680, 0]), ": at byte 4, 500 → 680, and 1 more of its words");
        assert_eq!(said([7, 500, -2]), ": at byte 8, 1.5 → -2");
        assert_eq!(changed_words(&base, &[0; 4]), ": 12 → 4 bytes");
    }

    #[test]
    fn shifted_ids_are_no_edit() {
        let base = "float _12 = a;\nfloat light_1 = _12;\nb = 1;\nc;\nd;\ne;\nreturn _12;\n";
        let new = "float _15 = a;\nfloat light_2 = _15;\nb = 1;\nc;\nd;\ne;\nreturn _15;\n";
        assert_eq!(
            hunks(base, new).unwrap(),
            "@@ -1,4 +1,4 @@\n float _12 = a;\n-float light_1 = _12;\n+float light_2 = _15;\n b = 1;\n c;\n"
        );
        assert!(hunks("x = _1;", "x = _2;").is_err());
    }
}
