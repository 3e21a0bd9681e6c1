//! A description survives being written and read, and no input makes the readers panic.

use drawscope_vksp::spirv::text::{with_names, with_numbers};
use drawscope_vksp::spirv::{Module, Op};
use drawscope_vksp::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn at(binding: u32, element: u32, kind: Kind, resource: Resource) -> Descriptor {
    Descriptor { slot: Slot { set: 1, binding }, element, kind, resource }
}

fn window(bytes: u64) -> Resource {
    Resource::Buffer(Buffer::of_window(Kind::StorageBuffer, bytes).unwrap())
}

fn full_dispatch() -> Dispatch {
    let plain = Buffer::of_window(Kind::StorageBuffer, 64).unwrap();
    let buffer = Buffer { shared: Some((0, 16)), address: Some(7 << 32 | 9), ..plain };
    let image =
        Image { width: 4, swizzle_r: 3, memory_size: 64, is_packed: true, ..Image::default() };
    let sampler = Sampler { max_lod: 1e9f32.to_bits(), reduction: 2, ..Sampler::default() };
    let launch = Launch {
        entry_point: "a \"quoted\" name".into(),
        groups: [1, 2, 3],
        first_group: [4, 5, 6],
        specialization_data: vec![1, 0, 0, 0],
        specialization: vec![MapEntry { id: 9, offset: 0, size: 4 }],
        push_constants: vec![PushConstants { offset: 4, bytes: vec![0xab; 4], stages: 32 }],
        stage_flags: 2,
        subgroup_size: Some(32),
    };
    let descriptors = vec![
        at(0, 0, Kind::StorageBuffer, Resource::Buffer(buffer)),
        at(0, 2, Kind::StorageBuffer, window(8)),
        at(1, 0, Kind::CombinedImageSampler, Resource::Image(image)),
        at(1, 0, Kind::CombinedImageSampler, Resource::Sampler(sampler)),
    ];
    let (shader_name, extensions) = ("s".into(), vec!["VK_A".into(), "VK_B".into()]);
    Dispatch { id: 5, shader_name, extensions, robustness: Robustness::Zero, launch, descriptors }
}

fn annotated(dispatch: &Dispatch) -> Module {
    let mut module = Module::empty();
    annotate(&mut module, dispatch);
    module
}

#[test]
fn a_description_comes_back_whole_and_replaces_an_earlier_one() {
    let mut module = annotated(&Dispatch::default());
    annotate(&mut module, &full_dispatch());
    assert_eq!(describe(&Module::parse(&module.to_bytes()).unwrap()).unwrap(), full_dispatch());
    module.strip();
    assert_eq!(module.all(Op::String).chain(module.all(Op::ExtInst)).count(), 0);
}

#[test]
fn the_floats_that_vksps_extractor_garbles_are_repaired() {
    let mut dispatch = full_dispatch();
    let garbled = (16f32.to_bits() as f32).to_bits();
    dispatch.descriptors = vec![at(
        0,
        0,
        Kind::Sampler,
        Resource::Sampler(Sampler { max_lod: garbled, ..Sampler::default() }),
    )];
    let mut module = annotated(&dispatch);
    let own = module.imports(|name| name != VKSP_SET);
    module.instructions.retain(|it| !it.is_extended() || !own.contains(&it.word(2)));
    let repaired = Sampler { max_lod: 16f32.to_bits(), ..Sampler::default() };
    assert_eq!(describe(&module).unwrap().descriptors[0].resource, Resource::Sampler(repaired));
}

#[test]
fn the_newest_push_wins_where_two_overlap() {
    let push = |offset, bytes: &[u8]| PushConstants { offset, bytes: bytes.into(), stages: 32 };
    let launch =
        Launch { push_constants: vec![push(2, &[9, 9]), push(1, &[1, 1])], ..Launch::default() };
    assert_eq!(launch.push_bytes(), [0, 1, 9, 9]);
}

#[test]
fn only_windows_that_overlap_in_one_memory_are_shared() {
    let places = [(0, 512..1024), (0, 300..513), (0, 1024..1100), (1, 300..600), (0, 600..700)];
    let mut descriptors: Vec<_> =
        (0..5).map(|binding| at(binding, 0, Kind::StorageBuffer, window(4))).collect();
    let windows = places.into_iter().enumerate().map(|(at, (memory, range))| (at, memory, range));
    mark_overlaps(&mut descriptors, windows.collect()).unwrap();
    let shared = descriptors.iter().map(|it| match &it.resource {
        Resource::Buffer(buffer) => buffer.shared,
        _ => None,
    });
    assert_eq!(
        shared.collect::<Vec<_>>(),
        [Some((0, 256)), Some((0, 44)), None, None, Some((0, 344))]
    );
}

#[test]
fn only_vksps_instructions_are_renamed() {
    let text = |name: &str| {
        format!(
            "%a = OpExtInstImport \"NonSemantic.VkspReflection.4\" %b = OpExtInstImport \"other\"
             ; OpExtInst %v %a StartCounter
             %s = OpString \"OpExtInst %v %a \\\" StartCounter\"
             %1 = OpExtInst %v %a {name} %s %2 = OpExtInst %v %b 2 %3 = OpExtInst %v %b StartCounter"
        )
    };
    assert_eq!(with_numbers(&text("StartCounter")), text("2"));
    assert_eq!(with_names(&text("2")), text("StartCounter"));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_module_is_read_or_refused(at: prop::sample::Index, word in prop_oneof![0..64u32, any::<u32>(), Just(!0)]) {
        let mut words = annotated(&full_dispatch()).to_words();
        *at.get_mut(&mut words) = word;
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        if let Ok(dispatch) = Module::parse(&bytes).and_then(|module| describe(&module)) {
            prop_assert!(dispatch.launch.push_bytes().len() <= 1 << 16);
            prop_assert!(dispatch.record_sizes().values().all(|size| *size <= MAX_RECORD_BYTES));
        }
    }

    #[test]
    fn text_with_no_description_is_refused(text in "(%a|=|OpExtInst|OpString|OpConstant|\"|\\\\|;|é| |\n){0,24}") {
        prop_assert!(describe_text(&text).is_err());
        prop_assert_eq!(with_numbers(&text), text);
    }
}
