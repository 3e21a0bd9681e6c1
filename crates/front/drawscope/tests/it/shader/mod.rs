//! The shader lab. Extraction from apps is tested with the zoo.

mod bad_input;
mod replay;
mod vksp_samples;

use std::fs;
use std::process::Command;

use drawscope_vksp::buffers::{self, Records};
use drawscope_vksp::spirv::Module;
use drawscope_vksp::*;

use crate::project::Project;

const COUNT: u32 = 4096;

/// A shader over 4,096 floats in and as many in and out, with `gain` pushed as 3.
fn source(body: &str) -> String {
    format!(
        "#version 450
        layout(local_size_x = 64) in;
        layout(binding = 0) readonly buffer In {{ float given[]; }};
        layout(binding = 1) buffer Out {{ float sums[]; }};
        layout(push_constant) uniform Push {{ float gain; }};
        void main() {{ uint at = gl_GlobalInvocationID.x; {body} }}"
    )
}

const ADD: &str = "sums[at] += gain * given[at];";

struct Lab(Project);

impl std::ops::Deref for Lab {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

impl Lab {
    /// With the module "m" of dispatch 7, and its buffers: 0, 1, 2 ... in, and all 1 out.
    fn new(body: &str) -> Self {
        let lab = Self(Project::new());
        lab.write("m.comp", source(body));
        lab.tool("glslangValidator", &["-V", "m.comp", "-o", "plain.spv"]);
        let buffer = |binding| Descriptor {
            slot: Slot { set: 0, binding },
            element: 0,
            kind: Kind::StorageBuffer,
            resource: Resource::Buffer(
                Buffer::of_window(Kind::StorageBuffer, 4 * u64::from(COUNT)).unwrap(),
            ),
        };
        let gain =
            PushConstants { offset: 0, bytes: 3f32.to_le_bytes().into(), stages: COMPUTE_STAGE };
        let launch = Launch {
            entry_point: "main".into(),
            groups: [COUNT / 64, 1, 1],
            push_constants: vec![gain],
            ..Launch::default()
        };
        let (shader_name, descriptors) = ("adder".into(), vec![buffer(0), buffer(1)]);
        let extensions = vec!["VK_NV_no_driver_has_this".into()];
        let dispatch =
            Dispatch { id: 7, shader_name, extensions, launch, descriptors, ..Dispatch::default() };
        let mut module = Module::parse(&lab.read("plain.spv")).unwrap();
        annotate(&mut module, &dispatch);
        lab.write("m", module.to_bytes());
        let record = |binding, value: fn(u32) -> f32| {
            let bytes: Vec<u8> = (0..COUNT).flat_map(|at| value(at).to_le_bytes()).collect();
            (Slot { set: 0, binding }, bytes.into())
        };
        let records = Records::from([record(0, |at| at as f32), record(1, |_| 1.0)]);
        buffers::write(&lab.scratch().join("m.buffers"), 7, &records).unwrap();
        lab
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.scratch().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.scratch().join(name)).unwrap()
    }

    #[track_caller]
    fn tool(&self, program: &str, arguments: &[&str]) -> String {
        let output =
            Command::new(program).args(arguments).current_dir(self.scratch()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The module as the text that `shader run -v` prints first.
    fn assembly(&self) -> String {
        let printed = self.ok(&["shader", "run", "-i", "m", "-n", "0", "-v"]);
        printed.split_once("\ndispatch 7").unwrap().0.to_owned()
    }
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}
