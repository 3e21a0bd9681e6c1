//! Reads a call's arguments from text of the form `( mode = GL_TRIANGLES, count = 900 )`.

use drawscope_capture::Arguments;

use crate::text::number;

/// The first of the arguments `names` that holds a whole number.
pub(super) fn argument<T: TryFrom<i128>>(parameters: &str, names: &[&str]) -> Option<T> {
    let pairs = parameters.split([',', '(', ')']).filter_map(|pair| pair.split_once('='));
    pairs
        .filter(|(name, _)| names.iter().any(|wanted| wanted.eq_ignore_ascii_case(name.trim())))
        .find_map(|(_, value)| number::whole(value, || None).ok()?)
}

pub(super) fn arguments(call: &str, text: &str) -> Arguments {
    let get = |names: &[&str]| argument::<u32>(text, names);
    let count_if = |family: &str| get(&["count"]).filter(|_| call.contains(family));
    let vertex_count = get(&["vertexCount"]).or(count_if("DrawArrays"));
    let index_count = get(&["indexCount"]).or(count_if("Elements"));
    let is_single = call.starts_with("gl")
        && !call.contains("Instanced")
        && vertex_count.or(index_count).is_some();
    let groups =
        ["x", "y", "z"].map(|it| get(&[&format!("groupCount{it}"), &format!("num_groups_{it}")]));
    Arguments {
        vertex_count,
        index_count,
        instance_count: get(&["instanceCount", "primcount"]).or(is_single.then_some(1)),
        first_vertex: get(&["firstVertex", "first"]),
        first_index: get(&["firstIndex"]),
        vertex_offset: argument(text, &["vertexOffset", "basevertex"]),
        first_instance: get(&["firstInstance", "baseinstance"]),
        draw_count: get(&["drawCount"]),
        group_count: match groups {
            [Some(x), Some(y), Some(z)] => Some([x, y, z]),
            _ => None,
        },
    }
}
