//! Variants that leave draws out.

use std::ops::Range;

use drawscope_protocol::Variant;

/// The pass without `draws`, which may come in any order.
pub fn without(draws: &[u32]) -> Variant {
    let mut sorted = draws.to_vec();
    sorted.sort_unstable();
    sorted.dedup();
    let runs = sorted.chunk_by(|before, after| before + 1 == *after);
    Variant { skipped: runs.map(|run| run[0]..run[run.len() - 1] + 1).collect(), swaps: Vec::new() }
}

/// A variant with `draws` left out too.
pub(crate) fn also_without(variant: &Variant, draws: &[u32]) -> Variant {
    let skipped: Vec<u32> =
        variant.skipped.iter().cloned().flatten().chain(draws.iter().copied()).collect();
    Variant { swaps: variant.swaps.clone(), ..without(&skipped) }
}

/// A pass of `count` draws with nothing but `draws`.
pub fn only(draws: &[u32], count: u32) -> Variant {
    let mut skipped: Vec<Range<u32>> = Vec::new();
    let mut start = 0;
    for kept in without(draws).skipped {
        skipped.push(start..kept.start);
        start = kept.end;
    }
    skipped.push(start..count);
    skipped.retain(|range| !range.is_empty());
    Variant { skipped, swaps: Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_are_the_fewest_ranges() {
        assert_eq!(without(&[7, 2, 3, 3, 0]).skipped, [0..1, 2..4, 7..8]);
        assert_eq!(only(&[7, 2, 3, 0], 8).skipped, [1..2, 4..7]);
        assert_eq!(only(&[], 3), without(&[0, 1, 2]));
        assert_eq!(only(&[0], 1), Variant::default());
    }
}
