//! Whether two runs left the same outputs.

use drawscope_runner::Job;
use drawscope_vksp::Slot;
use drawscope_vksp::buffers::Records;
use drawscope_vksp::spirv::Module;
use serde::Serialize;

use super::Element;

/// Two numbers agree if they differ by at most `absolute + relative * |reference|`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance {
    pub absolute: Option<f64>,
    pub relative: Option<f64>,
    /// How to read buffers whose kind of number is not known.
    pub mixed_as: Option<Element>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Match {
    Exact,
    WithinTolerance,
    Different,
}

#[derive(Clone, Debug, Serialize)]
pub struct Equality {
    /// Of all bindings together.
    pub result: Match,
    /// The reference changed no byte of its inputs, so a shader that does nothing matches it too.
    pub is_vacuous: bool,
    pub bindings: Vec<BindingEquality>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BindingEquality {
    pub binding: String,
    pub result: Match,
    pub element: Element,
    pub elements: usize,
    /// In any bit, and by more than the tolerance.
    pub differing: usize,
    pub outside_tolerance: usize,
    /// The byte at which the first element outside the tolerance starts.
    pub first_offset: Option<usize>,
    /// Among those that are finite on both sides.
    pub max_difference: Option<f64>,
}

pub(super) struct Judge<'a> {
    job: &'a Job,
    module: &'a Module,
    tolerance: Tolerance,
}

impl<'a> Judge<'a> {
    pub fn new(job: &'a Job, module: &'a Module, tolerance: Tolerance) -> Self {
        Self { job, module, tolerance }
    }

    pub fn equality<'s>(
        &self,
        reference: &Records,
        other: &Records,
        slots: impl IntoIterator<Item = &'s Slot>,
        notes: &mut Vec<String>,
    ) -> Equality {
        let (mut bindings, mut is_vacuous) = (Vec::new(), true);
        for slot in slots {
            let (Some(reference), Some(other)) = (reference.get(slot), other.get(slot)) else {
                continue;
            };
            is_vacuous &= match self.job.records.get(slot) {
                Some(before) => before == reference,
                None => reference.iter().all(|byte| *byte == 0),
            };
            let binding = compare(*slot, self.element(*slot), [reference, other], self.tolerance);
            if binding.element == Element::Mixed
                && binding.differing > 0
                && self.tolerance.is_given()
            {
                notes.push(format!("binding {slot} holds numbers of no one kind, so it is compared exactly (see --as)"));
            }
            bindings.push(binding);
        }
        if is_vacuous {
            notes.push("the dispatch changes no byte, so equal outputs prove nothing".to_owned());
        }
        let result = bindings.iter().map(|it| it.result).max().unwrap_or(Match::Exact);
        Equality { result, is_vacuous, bindings }
    }

    fn element(&self, slot: Slot) -> Element {
        let stored = self
            .job
            .dispatch
            .descriptors
            .iter()
            .filter(|it| it.slot == slot && it.stored_bytes() > 0);
        let elements = stored.map(|it| Element::of(it, self.module));
        let common = elements.reduce(|a, b| if a == b { a } else { Element::Mixed });
        common
            .filter(|it| *it != Element::Mixed)
            .or(self.tolerance.mixed_as)
            .unwrap_or(Element::Mixed)
    }
}

impl Tolerance {
    fn is_given(&self) -> bool {
        self.absolute.or(self.relative).is_some()
    }

    fn allows(&self, reference: f64, other: f64) -> bool {
        let allowed = self.absolute.unwrap_or(0.0) + self.relative.unwrap_or(0.0) * reference.abs();
        let is_close = reference.is_finite() && (reference - other).abs() <= allowed;
        self.is_given() && (is_close || reference.is_nan() && other.is_nan())
    }
}

fn compare(
    slot: Slot,
    element: Element,
    [reference, other]: [&[u8]; 2],
    tolerance: Tolerance,
) -> BindingEquality {
    let size = element.bytes();
    let mut found = BindingEquality {
        binding: slot.to_string(),
        result: Match::Exact,
        element,
        elements: reference.len().div_ceil(size),
        differing: 0,
        outside_tolerance: 0,
        first_offset: None,
        max_difference: None,
    };
    if reference == other {
        return found;
    }
    let pairs = reference.chunks(size).zip(other.chunks(size)).enumerate();
    for (at, (reference, other)) in pairs.filter(|(_, (a, b))| a != b) {
        let values = element.value(reference).zip(element.value(other));
        if let Some(difference) = values.map(|(a, b)| (a - b).abs()).filter(|it| it.is_finite()) {
            found.max_difference = Some(difference.max(found.max_difference.unwrap_or(0.0)));
        }
        found.differing += 1;
        if !values.is_some_and(|(a, b)| tolerance.allows(a, b)) {
            found.outside_tolerance += 1;
            found.first_offset.get_or_insert(at * size);
        }
    }
    found.result =
        if found.outside_tolerance == 0 { Match::WithinTolerance } else { Match::Different };
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn result(
        element: Element,
        pair: [f32; 2],
        absolute: Option<f64>,
        relative: Option<f64>,
    ) -> Match {
        let [a, b] = pair.map(f32::to_le_bytes);
        let tolerance = Tolerance { absolute, relative, mixed_as: None };
        compare(Slot { set: 0, binding: 0 }, element, [&a, &b], tolerance).result
    }

    #[test]
    fn a_tolerance_covers_close_floats_and_nothing_else() {
        use Match::*;
        const INFINITY: f32 = f32::INFINITY;
        for (pair, absolute, relative, expected) in [
            ([1.0, 1.0], None, None, Exact),
            ([0.0, -0.0], None, None, Different),
            ([0.0, -0.0], Some(0.0), None, WithinTolerance),
            ([1.0, 1.25], Some(0.25), None, WithinTolerance),
            ([1.0, 1.26], Some(0.25), None, Different),
            ([100.0, 101.0], None, Some(0.01), WithinTolerance),
            ([1.0, 2.0], None, Some(0.01), Different),
            ([f32::NAN, -f32::NAN], Some(0.0), None, WithinTolerance),
            ([1.0, f32::NAN], Some(1e9), None, Different),
            ([INFINITY, 1.0], None, Some(0.5), Different),
            ([INFINITY, -INFINITY], Some(1.0), Some(1.0), Different),
        ] {
            assert_eq!(result(Element::F32, pair, absolute, relative), expected, "{pair:?}");
        }
        // Small integers would pass for floats that are nearly 0.
        let integers = [1, 2].map(f32::from_bits);
        assert_eq!(result(Element::Integer, integers, Some(1.0), None), Different);
        assert_eq!(result(Element::Mixed, integers, Some(1.0), None), Different);
    }
}
