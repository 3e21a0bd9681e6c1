use drawscope_analysis::{Language, Picture, Pictures, Report, Rule, Shows};

use crate::experiments::{with_costly_shader, with_overdraw};
use crate::frames::*;

/// The HTML page and the Markdown.
fn render(scene: &Scene, name: &str, language: Language, pictures: &Pictures) -> [String; 2] {
    let report = Report {
        name,
        frame: &scene.frame,
        analysis: &scene.try_analyze(),
        language,
        narrative: None,
    };
    [report.html(pictures).unwrap(), report.markdown().unwrap()]
}

#[test]
fn both_forms_give_the_saving_and_the_advice_in_each_language() {
    let scene = with_costly_shader();
    for (language, words) in [
        (Language::English, ["Costly fragment shader", "Lake (draw 4)", "shorten loops"]),
        (Language::Chinese, ["片元着色器开销过高", "Lake（绘制 4）", "缩短循环"]),
    ] {
        for text in render(&scene, "run", language, &Pictures::default()) {
            for expected in words.iter().chain(&["2.80 ms", "2.76 – 2.84 ms", "28%"]) {
                assert!(text.contains(expected), "no {expected:?} in {text}");
            }
        }
    }
}

#[test]
fn every_rule_is_worded_in_both_languages() {
    let mut finding = with_costly_shader().only(Rule::CostlyShader);
    for &rule in Rule::ALL {
        finding.rule = rule;
        let (english, chinese) =
            (finding.wording(Language::English), finding.wording(Language::Chinese));
        assert!(english.title.is_ascii() && english.advice.ends_with('.'), "{rule}");
        assert!(!chinese.title.is_ascii() && chinese.advice.ends_with('。'), "{rule}");
    }
}

#[test]
fn names_stay_text() {
    let name = "<script>\"x\"</script> | [a](http://b) *c* {{ 7 * 7 }}\n# d\u{202e}";
    let mut scene = with_costly_shader();
    scene.frame.draws[3].markers = vec![name.to_owned()];
    scene.frame.draws[3].label =
        Some(drawscope_capture::Label { category: name.into(), ..Default::default() });
    scene.frame.notes.push(name.to_owned());
    scene.frame.source.device.gpu = Some(name.to_owned());
    let [html, markdown] = render(&scene, name, Language::English, &Pictures::default());

    let in_html =
        "&lt;script&gt;&quot;x&quot;&lt;/script&gt; | [a](http://b) *c* {{ 7 * 7 }} # d\u{fffd}";
    let in_markdown = r#"\<script\>"x"\</script\> \| \[a\](http\://b) \*c\* {{ 7 \* 7 }} \# d"#;
    for (text, escaped) in [(html, in_html), (markdown, in_markdown)] {
        assert!(text.matches(escaped).count() >= 8, "{text}");
        assert!(!text.replace(escaped, "").contains("script"), "{text}");
    }
}

#[test]
fn the_page_holds_its_pictures() {
    let picture = |png: &[u8], shows| Picture { png: png.to_vec(), shows };
    let pictures = Pictures {
        screenshot: Some(picture(b"one", Shows::Screenshot)),
        findings: [(1, picture(&[255; 3], Shows::Layers))].into(),
        problems: Vec::new(),
    };
    let [html, _] = render(&with_overdraw(), "run", Language::English, &pictures);
    let sources: Vec<_> =
        html.split("src=\"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert_eq!(sources, ["data:image/png;base64,b25l", "data:image/png;base64,////"]);
    assert!(
        !html.contains("url(")
            && !html.contains("<link")
            && html.contains("<svg class=\"timeline\"")
    );
}

#[test]
fn a_failed_analysis_is_not_shown_as_a_healthy_frame() {
    let mut scene = with_overdraw();
    scene.blobs.clear();
    for text in render(&scene, "run", Language::English, &Pictures::default()) {
        assert!(text.contains("These stages failed") && text.contains("the coverage of draw 4"));
        assert!(!text.contains("Nothing stands out"));
    }
}

#[test]
fn experiments_that_did_not_run_are_counted() {
    let mut scene = with_costly_shader();
    scene.frame.experiments[3].saving = None;
    let lake_fragment = scene.frame.shaders.last_mut().unwrap();
    lake_fragment.statistics.as_mut().unwrap().texture_samples = 1;
    for text in render(&scene, "run", Language::English, &Pictures::default()) {
        assert!(
            text.contains("did not run: 1 / 4") && text.contains("includes its texture fetches")
        );
    }
}

#[test]
fn an_empty_frame_has_a_report() {
    for text in render(&Scene::default(), "run", Language::English, &Pictures::default()) {
        assert!(text.contains("not measured") && text.contains("neither experiments nor counters"));
    }
}

#[test]
fn clocks_alone_give_no_all_clear_and_short_totals_are_marked() {
    let mut scene = Scene::new();
    scene.pass(&[1, 2]);
    scene.draw().elements(300).counters(&[("clocks", 90_000.0)]);
    scene.repeat().with(|draw| (draw.arguments, draw.counters) = Default::default());
    scene.frame.counters.retain(|counter| counter.key == "clocks");
    scene.frame.draws[0].counters = vec![Some(90_000.0)];
    for text in render(&scene, "run", Language::English, &Pictures::default()) {
        for expected in ["only its structure was checked", "≈ 90,000 clk", "≥ 100"] {
            assert!(text.contains(expected), "no {expected:?} in {text}");
        }
    }
}
