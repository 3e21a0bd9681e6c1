//! A replay's report. Its first lines keep the layout of vksp's runner, which scripts read.

use drawscope_service::shader::{
    Comparison, Equality, Match, Report, Section, Summary, Times, Verdict,
};

use crate::terminal::clean;
use crate::terminal::numbers::{count, counted};

struct Lines {
    text: String,
    /// Of the labels.
    width: usize,
}

impl Lines {
    fn rule(&mut self) {
        self.text += &format!("{}\n", "-".repeat(self.width + 21));
    }

    fn add(&mut self, tag: &str, label: &str, value: &str) {
        self.text += &format!("[{tag:>6}] {:>width$}: {value}\n", clean(label), width = self.width);
    }

    fn median(&mut self, tag: &str, times: &Times) {
        let interval = times.median_ns_low.zip(times.median_ns_high).map(|(low, high)| {
            format!("95%: {} to {}, ", time(low).trim_start(), time(high).trim_start())
        });
        let runs = counted(times.hot_runs, "run", "runs");
        self.add(
            tag,
            "Median",
            &format!("{} ({}{runs})", time(times.median_ns), interval.unwrap_or_default()),
        );
    }

    fn sections(&mut self, tag: &str, sections: &[Section]) {
        for Section { name, share, .. } in sections {
            let share = share.map(|share| format!("{:5.1}%", 100.0 * share));
            self.add(
                tag,
                name,
                share.as_deref().unwrap_or("unknown: the shader clock stood still"),
            );
        }
    }

    fn equality(&mut self, tag: &str, equality: &Equality) {
        let result = match equality.result {
            Match::Exact => "equal, bit for bit",
            Match::WithinTolerance => "equal within the tolerance",
            Match::Different => "DIFFERENT",
        };
        self.add(tag, "Outputs", result);
        for it in equality.bindings.iter().filter(|it| it.result != Match::Exact) {
            let [differing, elements] = [it.differing, it.elements].map(|it| count(it as u64));
            let mut text = format!("{differing} of {elements} elements differ");
            text.extend(it.max_difference.map(|most| format!(", by at most {most:.3e}")));
            if it.outside_tolerance > 0 && it.outside_tolerance < it.differing {
                text +=
                    &format!(", {} by more than the tolerance", count(it.outside_tolerance as u64));
            }
            text.extend(it.first_offset.map(|offset| format!(", the first at byte {offset}")));
            self.add(tag, &it.binding, &text);
        }
    }

    fn comparison(&mut self, it: &Comparison) {
        it.gpu.iter().for_each(|times| self.median("OTHER", times));
        self.sections("OTHER", &it.sections);
        let verdict = match it.verdict {
            Verdict::Faster => "the other is faster",
            Verdict::Slower => "the other is slower",
            Verdict::NoClearDifference => "no clear difference",
            Verdict::Unknown => "too few runs to tell",
        };
        let mut text = it.speed_up.map_or("unknown".to_owned(), |ratio| format!("{ratio:7.3}x"));
        text.extend(
            it.speed_up_low
                .zip(it.speed_up_high)
                .map(|(low, high)| format!(" (95%: {low:.3}x to {high:.3}x)")),
        );
        self.add("OTHER", "Speed-up", &format!("{text}: {verdict}"));
        self.equality("OTHER", &it.outputs);
    }
}

pub fn text(report: &Report) -> String {
    let Some(gpu) = &report.gpu else { return String::new() };
    let sections =
        report.sections.iter().chain(report.comparison.iter().flat_map(|it| &it.sections));
    let width = sections.map(|it| it.name.chars().count()).fold(8, usize::max).min(200);
    let mut lines = Lines { text: format!("{}\n", clean(&report.dispatch.title)), width };
    lines.rule();
    lines.add("HOST", "Submit", &time(report.submit_ns));
    lines.add("HOST", "WaitIdle", &time(report.wait_ns));
    lines.add("HOST", "Total", &time(report.submit_ns + report.wait_ns));
    lines.rule();
    lines.add("GPU", "Total", &time(gpu.cold_ns + gpu.hot_ns));
    lines.add("GPU", "Cold", &time(gpu.cold_ns));
    lines.add("GPU", "Hot", &time(gpu.hot_ns));
    if gpu.hot_runs > 1 {
        lines.add("GPU", "Hot avg", &time(gpu.mean_ns));
        lines.median("GPU", gpu);
    }
    lines.add("GPU", "Device", &clean(&report.device));
    if !report.sections.is_empty() {
        lines.rule();
        lines.sections("SHADER", &report.sections);
    }
    if let Some(expected) = &report.expected {
        lines.rule();
        lines.equality("EXPECT", expected);
    }
    if let Some(comparison) = &report.comparison {
        lines.rule();
        lines.comparison(comparison);
    }
    lines.text
}

/// In the largest unit that it exceeds, with three decimals that are cut off and not rounded.
fn time(ns: f64) -> String {
    let ns = ns as u64;
    let units = [(1_000_000_000, "s"), (1_000_000, "ms"), (1_000, "us")];
    match units.into_iter().find(|(size, _)| ns > *size) {
        Some((size, unit)) => format!("{:3}.{:03} {unit}", ns / size, ns % size / (size / 1000)),
        None => format!("{ns:7} ns"),
    }
}

fn line(label: &str, values: impl IntoIterator<Item = String>) -> String {
    let values: Vec<String> = values.into_iter().collect();
    format!(
        "  {label}: {}\n",
        if values.is_empty() { "none".into() } else { clean(&values.join(", ")) }
    )
}

/// What a module describes.
pub fn details(dispatch: &Summary) -> String {
    let digits: String = dispatch.push_constants.iter().map(|byte| format!("{byte:02x}")).collect();
    let mut text = line("the app's extensions", dispatch.app_extensions.clone())
        + &line(
            "specialization",
            dispatch.specialization.iter().map(|(id, bits)| format!("{id} = {bits:#x}")),
        )
        + &line("push constants", Some(digits).filter(|it| !it.is_empty()));
    for it in &dispatch.bindings {
        let elements = (it.elements > 1).then(|| format!("{} elements", it.elements));
        let parts = [
            Some(it.kind.clone()),
            elements,
            it.image.clone(),
            Some(format!("{} bytes", count(it.bytes))),
        ];
        text += &line(&format!("binding {}", it.binding), parts.into_iter().flatten());
    }
    text
}

/// That, and how it was replayed.
pub fn setting(report: &Report) -> String {
    let sizes = report.workgroup_size.map(|size| size.into_iter().chain(report.dispatch.groups));
    let invocations = sizes.map(|sizes| count(sizes.map(u64::from).fold(1, u64::saturating_mul)));
    format!("dispatch {}\n", report.dispatch.dispatch_id)
        + &details(&report.dispatch)
        + &line("invocations", invocations)
        + &line("enabled extensions", report.extensions.clone())
        + &line("enabled features", report.features.clone())
        + "\n"
}

#[cfg(test)]
mod tests {
    #[test]
    fn times_read_as_in_vksps_report() {
        for (ns, expected) in [
            (0.0, "      0 ns"),
            (1000.0, "   1000 ns"),
            (92_892.9, " 92.892 us"),
            (3_765_999.0, "  3.765 ms"),
            (2_000_000_001.0, "  2.000 s"),
        ] {
            assert_eq!(super::time(ns), expected);
        }
    }
}
