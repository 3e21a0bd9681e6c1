use super::*;

#[track_caller]
fn assert_refused(lab: &Lab, arguments: &[&str], cause: &str) {
    let said = lab.fails(&[&["shader"], arguments].concat());
    assert!(said.contains(cause), "no {cause:?} in: {said}");
}

#[test]
fn a_bad_buffers_file_is_refused_with_its_cause() {
    let lab = Lab::new(ADD);
    let good = lab.read("m.buffers");
    let with_word =
        |at: usize, word: u32| [&good[..4 * at], &word.to_le_bytes(), &good[4 * at + 4..]].concat();
    for (bytes, cause) in [
        (Vec::new(), "cut off in its header"),
        (good[..100].to_vec(), "cut off: binding 0.0 has 76 of 16384 bytes"),
        (good[..good.len() - 12].to_vec(), "cut off before its end mark"),
        (with_word(0, 1), "its magic number is 0x00000001"),
        (with_word(1, 2), "its version is 2"),
        (with_word(2, 8), "its dispatchId is 8, but the module's is 7"),
        (with_word(4, 9), "no buffer or image at binding 0.9"),
        (with_word(5, 16), "binding 0.0 has 16 bytes, but the module says 16384"),
        (with_word(5, 0xffff_fff0), "cut off"),
    ] {
        lab.write("bad", bytes);
        assert_refused(&lab, &["run", "-i", "m", "-b", "bad"], cause);
    }
    assert_refused(&lab, &["run", "-i", "m", "-b", "absent"], "cannot read absent: No such file");

    assert_refused(&lab, &["merge-buffers", "m"], "there is no file m.buffers.SET.BINDING");
    lab.write("m.buffers.0.0", "short");
    assert_refused(&lab, &["merge-buffers", "m"], "binding 0.0 has 5 bytes");
    assert_eq!(lab.read("m.buffers"), good);
}

#[test]
fn outputs_are_never_called_equal_without_being_compared() {
    let lab = Lab::new(ADD);
    let whole = lab.read("m.buffers");
    for kept in [12, 24 + 4 * COUNT as usize] {
        lab.write("part", [&whole[..kept], &[0xff; 12]].concat());
        assert_refused(
            &lab,
            &["run", "-i", "m", "--expect", "part"],
            "lack what the shader writes: 0.1",
        );
    }
    let idle = Lab::new("");
    assert_refused(&idle, &["run", "-i", "m", "--compare", "m.comp"], "no outputs to compare");
}

#[test]
fn a_bad_module_is_refused_with_its_cause() {
    let lab = Lab::new(ADD);
    let (binary, text) = (lab.read("m"), lab.assembly());
    let edited = |from: &str, to: &str| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to).into_bytes()
    };
    for (bytes, cause) in [
        (Vec::new(), "it is empty"),
        (binary[..binary.len() / 2 + 1].to_vec(), "invalid SPIR-V: it is cut off"),
        (binary[..binary.len() - 4].to_vec(), "invalid SPIR-V"),
        ([b"\0", &binary[1..]].concat(), "does not begin with SPIR-V's magic number"),
        (b"void main() {}".to_vec(), "invalid SPIR-V"),
        (lab.read("plain.spv"), "it describes no dispatch"),
        (edited("OpFMul", "OpIMul"), "invalid SPIR-V"),
        (edited("Binding 1", "Binding 5"), "uses binding 0.5, which the dispatch does not have"),
        (edited("Reflection.4", "Reflection.3"), "only version 4 can be read"),
        (edited("\"00004040\"", "\"0000\""), "push constants are not 4 bytes"),
        (
            edited("OpString \"main\"", "OpString \"other\""),
            "no compute entry point named \"other\"",
        ),
        (
            edited("LocalSize 64 1 1", "LocalSize 64 1 1\nOpExecutionMode %main OriginUpperLeft"),
            "invalid SPIR-V",
        ),
    ] {
        lab.write("bad", bytes);
        assert_refused(&lab, &["run", "-i", "bad"], cause);
    }
    assert_refused(&lab, &["run", "-i", "absent"], "cannot read absent");
    assert_refused(
        &lab,
        &["run", "-i", "m", "-o", "3.3"],
        "no buffer or image at binding 3.3, only: 0.0, 0.1",
    );
    assert_refused(
        &lab,
        &["run", "-i", "m", "--device", "no such"],
        "there is no device \"no such\", only 0 (",
    );
}

#[test]
fn a_shader_that_cannot_stand_in_is_refused() {
    let lab = Lab::new(ADD);
    let compare = ["run", "-i", "m", "--compare", "other.comp"];
    for (other, cause) in [
        (source("oops"), "other.comp does not compile"),
        (
            source(ADD)
                .replace("readonly buffer In { float given[];", "uniform In { float given[9];"),
            "takes it for a uniform buffer",
        ),
        (
            source(ADD).replace("local_size_x = 64", "local_size_x = 1024, local_size_y = 1024"),
            "over the limit of",
        ),
    ] {
        lab.write("other.comp", other);
        assert_refused(&lab, &compare, cause);
    }
}

/// Address 16 is never mapped. Only on a software driver is that a crash, and harmless to try.
#[test]
fn a_crash_or_a_hang_ends_only_the_runner() {
    let lab = Lab::new(ADD);
    assert_refused(
        &lab,
        &["run", "-i", "m", "-n", "10000000", "--timeout", "0.3"],
        "within the timeout of 0.3 s",
    );
    if lab.json(&["shader", "run", "-i", "m"])["is_software"] == true {
        let pointer = "#version 450
            #extension GL_EXT_buffer_reference : require
            #extension GL_EXT_buffer_reference_uvec2 : require
            layout(buffer_reference) buffer Wild { uint value; };";
        lab.write(
            "wild.comp",
            source("Wild wild = Wild(uvec2(16, 0)); wild.value = at;")
                .replace("#version 450", pointer),
        );
        assert_refused(
            &lab,
            &["run", "-i", "m", "--compare", "wild.comp"],
            "the driver crashed on the shader",
        );
    }
}

#[test]
fn extracting_from_what_holds_no_such_dispatch_is_refused() {
    let lab = Lab::new(ADD);
    assert_refused(&lab, &["extract", "-i", "m.comp", "-d", "0", "-o", "x"], "m.comp");
    assert_refused(&lab, &["extract", "-i", "absent", "-d", "0", "-o", "x"], "absent");
    assert_refused(&lab, &["extract", "-d", "0", "-o", "x", "--", "true"], "the app ended");
    assert_refused(
        &lab,
        &["extract", "-d", "0", "-o", "no/x", "--", "true"],
        "its folder does not exist",
    );
    assert!(!lab.scratch().join("x").exists());
}
