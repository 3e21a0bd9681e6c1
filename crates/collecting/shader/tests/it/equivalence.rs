//! Random programs, run on a driver: stripping a shader must change none of its effects.

use std::cell::Cell;

use drawscope_capture::Stage;
use drawscope_shader::{Alpha, counting_shader, flat_shader};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::driver::{Driver, SIDE};
use crate::support::*;

/// Locals, a parameter or its stand-in, globals, and the output read back.
const PLACES: &[&str] =
    &["a", "b", "p", "g", "v.x", "v.y", "list[0]", "list[b & 1u]", "color.x", "color.y"];

fn value() -> impl Strategy<Value = String> + Clone {
    (select(PLACES), 1..99u32).prop_map(|(place, more)| format!("({place} * 7u + {more}u)"))
}

fn condition() -> impl Strategy<Value = String> + Clone {
    (value(), value(), 0..4u32).prop_map(|(first, second, bit)| match bit {
        0 => format!("{first} % 3u == 0u || ({second} & 2u) == 0u"),
        _ => format!("({first} >> {bit} & 1u) == 0u"),
    })
}

/// `@` stands for a return, and `callee` names the function that it may call, if any.
fn block(callee: Option<&'static str>, depth: u32, is_in_loop: bool) -> BoxedStrategy<String> {
    let jumps: &[_] = if is_in_loop { &["break;", "continue;", "@"] } else { &["@"] };
    let simple = prop_oneof![
        8 => (select(PLACES), value()).prop_map(|(place, value)| format!("{place} = {value};")),
        1 => value().prop_map(|value| format!("v = uvec2({value}, 3u);")),
        1 => value().prop_map(|value| format!("NOTE({value});")),
        1 => value().prop_map(|value| format!("if ({value} % 11u == 0u) discard;")),
        2 => (condition(), select(jumps)).prop_map(|(test, jump)| format!("if ({test}) {{ {jump} }}")),
        3 => (select(PLACES), select(&["a", "b", "v.y"][..])).prop_map(move |(place, argument)| {
            callee.map_or(String::new(), |callee| format!("{place} = {callee}({argument});"))
        }),
    ];
    let Some(depth) = depth.checked_sub(1) else {
        return vec(simple, 1..4).prop_map(|lines| lines.join("\n")).boxed();
    };
    let (inner, body) = (block(callee, depth, is_in_loop), block(callee, depth, true));
    let statement = prop_oneof![
        5 => simple,
        2 => (condition(), inner.clone(), inner.clone())
            .prop_map(|(test, yes, no)| format!("if ({test}) {{ {yes} }} else {{ {no} }}")),
        2 => body.prop_map(|body| format!("for (uint i = 0u; i < 3u; i++) {{ {body} }}")),
        1 => (value(), inner.clone(), inner).prop_map(|(value, first, second)| {
            format!("switch ({value} % 3u) {{ case 0u: {{ {first} }} case 1u: {{ {second} }} break; default: break; }}")
        }),
    ];
    vec(statement, 2..5).prop_map(|lines| lines.join("\n")).boxed()
}

fn program() -> impl Strategy<Value = String> {
    let locals = "uint a = PIXEL, b = PIXEL * 5u; uvec2 v = uvec2(1u, PIXEL);";
    let bodies =
        (block(None, 1, false), block(Some("inner"), 1, false), block(Some("outer"), 2, false));
    (bodies, value()).prop_map(move |((inner, outer, main), last)| {
        let function = |name, body: String| {
            let body = body.replace('@', "return b;");
            format!("uint {name}(inout uint p) {{ {locals} {body} return a; }}")
        };
        let (inner, outer, main) = (function("inner", inner), function("outer", outer), main.replace('@', "return;"));
        format!(
            "#define PIXEL (uint(gl_FragCoord.x) + {SIDE}u * uint(gl_FragCoord.y))
            #define NOTE(value) notes[PIXEL] = notes[PIXEL] * 31u + value
            layout(binding = 0) buffer Notes {{ uint notes[]; }};
            layout(location = 0) out uvec2 color;
            uint g = 2u, list[2] = uint[](3u, 4u);
            {inner}
            {outer}
            void main() {{ {locals} uint p = PIXEL / 3u; color = v; NOTE(1u); {main} NOTE({last}); }}"
        )
    })
}

#[test]
fn flat_and_counting_shaders_discard_and_store_what_the_original_does() {
    let (driver, removed) = (Driver::new(), Cell::new(0));
    let check = |body: String| {
        let plain = compile(Stage::Fragment, &body);
        let optimised = optimise(&plain);
        let (original, optimised) =
            (code(Stage::Fragment, &plain), code(Stage::Fragment, &optimised));
        let flat = flat_shader(&original, Alpha::Constant).unwrap();
        let counting = counting_shader(&optimised).unwrap();
        validate(&counting);
        removed.set(removed.get() + left_in(&plain).alu - left_in(&flat).alu);
        let expected = driver.run(&plain);
        prop_assert!(!expected.contains(&0));
        prop_assert_eq!(driver.run(&flat), expected);
        prop_assert_eq!(driver.run(&counting), driver.run(optimised.spirv));
        Ok(())
    };
    let config = Config {
        cases: 16,
        max_shrink_iters: 50,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    TestRunner::new(config).run(&program(), check).unwrap();
    assert!(removed.get() > 0);
}
