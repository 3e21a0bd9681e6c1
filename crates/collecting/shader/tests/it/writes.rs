use drawscope_capture::Stage;
use drawscope_shader::{Reflection, reflect};

use crate::support::*;

fn written(reflection: &Reflection) -> Vec<u32> {
    reflection.resources.iter().filter(|it| it.is_written).map(|it| it.binding).collect()
}

#[test]
fn stores_atomics_and_image_writes_count_and_reads_do_not() {
    let body = "
        #extension GL_KHR_memory_scope_semantics : require
        layout(binding = 0) buffer A { float read_only[]; };
        layout(binding = 1) buffer B { vec4 stored[]; } many[2];
        layout(binding = 2) buffer C { uint counter; };
        layout(binding = 3) buffer D { float whole_part; };
        layout(binding = 4, r32ui) uniform uimage2D atomic_image;
        layout(binding = 5, r32f) uniform image2D written_image;
        layout(binding = 6, r32f) uniform image2D read_image;
        layout(binding = 7) buffer E { uint loaded; };
        shared float scratch;
        void main() {
            scratch = read_only[read_only.length() - 1] + imageLoad(read_image, ivec2(0)).x;
            many[1].stored[3].y = modf(scratch, whole_part);
            atomicAdd(counter, atomicLoad(loaded, gl_ScopeWorkgroup, 0, 0));
            imageAtomicMax(atomic_image, imageSize(read_image), 1u);
            imageStore(written_image, ivec2(0), vec4(1));
        }";
    let reflection = reflected(Stage::Compute, body);
    assert_eq!(reflection.resources.len(), 8);
    assert_eq!(written(&reflection), [1, 2, 3, 4, 5]);
    assert!(!reflection.writes_through_address && !reflection.writes_unknown);
}

#[test]
fn writes_are_found_through_parameters_and_aliases() {
    let body = "
        layout(binding = 0) uniform writeonly image2D passed;
        layout(binding = 1) buffer Floats { float floats[]; };
        layout(binding = 1) buffer Words { uint words[]; };
        layout(binding = 2) buffer Untouched { uint other; };
        void inner(writeonly image2D image) { imageStore(image, ivec2(0), vec4(floats[0])); }
        void outer(writeonly image2D image) { inner(image); }
        void main() { outer(passed); words[0] = other; }";
    for spirv in forms(Stage::Compute, body) {
        let reflection = reflect(&code(Stage::Compute, &spirv)).unwrap();
        assert_eq!(resource_names(&reflection), ["passed", "Floats", "Untouched"]);
        assert_eq!(written(&reflection), [0, 1]);
    }
}

#[test]
fn only_a_store_through_an_address_counts_as_one() {
    let with = |statement: &str| {
        let body = format!(
            "#extension GL_EXT_buffer_reference : require
            layout(buffer_reference) buffer Node;
            layout(buffer_reference) buffer Node {{ Node next; uint value; }};
            layout(binding = 0) buffer Root {{ Node root; }};
            shared uint scratch;
            void main() {{ Node node = root; node = node.next; {statement}; }}"
        );
        let reflection = reflected(Stage::Compute, &body);
        assert!(
            written(&reflection).is_empty()
                && !reflection.writes_unknown
                && !reflection.uses_unknown
        );
        reflection.writes_through_address
    };
    assert!(!with("scratch = node.value"));
    assert!(with("node.value = 1"));
    assert!(with("atomicAdd(node.next.value, 1)"));
}

#[test]
fn a_cooperative_matrix_store_counts_and_its_load_does_not() {
    let body = "
        #extension GL_NV_cooperative_matrix : require
        #extension GL_KHR_memory_scope_semantics : require
        layout(binding = 0) buffer A { float from[]; };
        layout(binding = 1) buffer B { float to[]; };
        void main() {
            fcoopmatNV<32, gl_ScopeSubgroup, 8, 8> tile;
            coopMatLoadNV(tile, from, 0, 8, false);
            coopMatStoreNV(tile, to, 0, 8, false);
        }";
    assert_eq!(written(&reflected(Stage::Compute, body)), [1]);
}

/// Buffers `%a` to `%d` at bindings 0 to 3, and `%loose` at none.
fn with_pointers(code_text: &str) -> Reflection {
    let spirv = assemble(&format!(
        r#"OpCapability Shader
        OpCapability VariablePointers
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %a %b %c %d %loose %held
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %a Binding 0
        OpDecorate %b Binding 1
        OpDecorate %c Binding 2
        OpDecorate %group Binding 3
        %group = OpDecorationGroup
        OpGroupDecorate %group %d
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %maybe = OpSpecConstantTrue %bool
        %Block = OpTypeStruct %uint
        %to_block = OpTypePointer StorageBuffer %Block
        %to_uint = OpTypePointer StorageBuffer %uint
        %to_pointer = OpTypePointer Private %to_block
        %plain = OpTypeFunction %void
        %picker = OpTypeFunction %to_block %to_block
        %a = OpVariable %to_block StorageBuffer
        %b = OpVariable %to_block StorageBuffer
        %c = OpVariable %to_block StorageBuffer
        %d = OpVariable %to_block StorageBuffer
        %loose = OpVariable %to_block StorageBuffer
        %held = OpVariable %to_pointer Private
        %same = OpFunction %to_block None %picker
        %given = OpFunctionParameter %to_block
        %body = OpLabel
        OpReturnValue %given
        OpFunctionEnd
        %main = OpFunction %void None %plain
        %start = OpLabel
        {code_text}
        OpReturn
        OpFunctionEnd"#
    ));
    reflect(&code(Stage::Compute, &spirv)).unwrap()
}

#[test]
fn variable_pointers_are_followed_through_selects_memory_and_returns() {
    let reflection = with_pointers(
        "%either = OpSelect %to_block %maybe %a %d
        OpStore %held %either
        %loaded = OpLoad %to_block %held
        %returned = OpFunctionCall %to_block %same %loaded
        %member = OpAccessChain %to_uint %returned %zero
        %source = OpAccessChain %to_uint %b %zero
        OpCopyMemory %member %source",
    );
    assert_eq!((reflection.resources.len(), written(&reflection)), (3, vec![0, 3]));
    assert!(!reflection.writes_unknown);
}

#[test]
fn a_store_to_something_without_a_binding_is_unknown() {
    let reflection =
        with_pointers("%member = OpAccessChain %to_uint %loose %zero\nOpStore %member %zero");
    assert!(reflection.writes_unknown && reflection.statistics.writes_storage);
}
