use drawscope_assets::{uniform_text, uniform_values};
use drawscope_capture::{Scalar, UniformLayout, UniformMember};
use serde_json::json;

use crate::support::*;

pub fn float(name: &str, offset: u32) -> UniformMember {
    UniformMember {
        name: name.into(),
        offset,
        scalar: Scalar::Float,
        scalar_bytes: 4,
        rows: 1,
        columns: 1,
        matrix_stride: 0,
        is_row_major: false,
        arrays: Vec::new(),
    }
}

fn text(members: &[UniformMember], data: &[u8]) -> String {
    uniform_text(&UniformLayout { members: members.to_vec(), ..UniformLayout::default() }, data)
}

#[test]
fn matrices_read_as_columns_whichever_way_they_are_stored() {
    let data = floats(&[1.0, 2.0, 3.0, 0.0, 4.0, 5.0, 6.0, 0.0]);
    let columns = UniformMember { columns: 2, rows: 3, matrix_stride: 16, ..float("m", 0) };
    let rows = UniformMember { columns: 3, rows: 2, is_row_major: true, ..columns.clone() };
    assert_eq!(
        text(&[columns, rows], &data),
        "mat2x3 m = [[1.0,2.0,3.0],[4.0,5.0,6.0]]\nmat3x2 m = [[1.0,4.0],[2.0,5.0],[3.0,6.0]]\n"
    );
}

#[test]
fn arrays_of_structs_are_listed_element_by_element() {
    let members = [
        UniformMember { arrays: vec![(2, 12)], ..float("lights[].range", 0) },
        UniformMember { arrays: vec![(2, 12), (2, 4)], ..float("lights[].cone", 4) },
    ];
    assert_eq!(
        text(&members, &floats(&[0.1, 2.0, 3.0, 4.0, f32::NAN, f32::INFINITY])),
        "float lights[0].range = 0.1\nfloat[2] lights[0].cone = [2.0,3.0]\n\
         float lights[1].range = 4.0\nfloat[2] lights[1].cone = [\"NaN\",\"inf\"]\n"
    );
}

#[test]
fn each_scalar_reads_as_its_type_and_missing_data_is_not_made_up() {
    let members = vec![
        UniformMember { scalar: Scalar::Signed, scalar_bytes: 2, ..float("small", 0) },
        UniformMember { scalar_bytes: 2, ..float("half", 2) },
        UniformMember { scalar: Scalar::Unsigned, arrays: vec![(1000, 4)], ..float("words", 4) },
        float("beyond", 64),
    ];
    let layout = UniformLayout { members, ..UniformLayout::default() };
    let values = uniform_values(&layout, &[0xfe, 0xff, 0x00, 0x38, 0xff, 0xff, 0xff, 0xff]);
    assert_eq!(
        serde_json::to_value(values).unwrap(),
        json!([
            {"name": "small", "type": "int16_t", "offset": 0, "value": -2},
            {"name": "half", "type": "float16_t", "offset": 2, "value": 0.5},
            {"name": "words", "type": "uint[1000]", "offset": 4, "value": [u32::MAX]},
            {"name": "beyond", "type": "float", "offset": 64, "value": null},
        ])
    );
}
