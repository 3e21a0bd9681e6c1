//! Finds each pass and draw of one frame in another.
//!
//! Rounds run from the strictest likeness to the loosest, each over what is still unpaired.

use rustc_hash::FxHashMap;

use super::identity::{DrawMarks, Known, PassMarks, hash};

/// The most steps spent on choosing among look-alikes. A larger crowd is paired in order.
const MOST_ALIGNMENT_STEPS: usize = 4_000_000;
/// In choosing among look-alikes, a hundredth more or fewer pixels counts as one place further off.
const PLACES_FOR_COVERAGE: f64 = 100.0;

pub struct Pairing {
    /// Each side has one more than the frame has passes: see [`Known::slot_of`].
    pub passes: Pairs,
    pub draws: Pairs,
}

/// For each thing of the base side and of the new side, its partner on the other.
pub struct Pairs {
    pub partners: [Vec<Option<usize>>; 2],
}

type Likeness = fn(&DrawMarks) -> Option<u64>;

const SAME: Likeness = |it| Some(hash((it.label, it.shaders, it.mesh, it.textures, it.values)));
const RENAMED: Likeness = |it| Some(hash((it.shaders, it.mesh, it.textures, it.values)));
const OTHER_VALUES: Likeness = |it| Some(hash((it.label, it.shaders, it.mesh, it.textures)));
const NAMESAKE: Likeness = |it| it.has_own_label.then_some(it.label);
const EDITED: [Likeness; 8] = [
    |it| Some(hash((it.label, it.mesh, it.values))),
    |it| Some(hash((it.label, it.shaders, it.textures, it.values))),
    OTHER_VALUES,
    |it| Some(hash((it.label, it.mesh, it.textures))),
    |it| Some(hash((it.label, it.shaders, it.textures))),
    |it| Some(hash((it.label, it.mesh))),
    |it| Some(hash((it.label, it.shaders))),
    NAMESAKE,
];

impl Pairing {
    pub fn of(base: &Known<'_>, new: &Known<'_>) -> Self {
        let passes = pair_passes([base, new]);
        let draws = pair_draws([base, new], &passes);
        Self { passes, draws }
    }

    /// By base draw: the fewest that must have moved for the others to have kept their order.
    pub fn moved_draws(&self) -> Vec<bool> {
        let partners = &self.draws.partners[0];
        // The longest rising subsequence: `ends[n]` is where the best one of length n + 1 ends.
        let (mut ends, mut before) = (Vec::<usize>::new(), vec![None; partners.len()]);
        for (at, partner) in partners.iter().enumerate().filter(|(_, it)| it.is_some()) {
            let length = ends.partition_point(|end| partners[*end] < *partner);
            before[at] = length.checked_sub(1).map(|shorter| ends[shorter]);
            match ends.get_mut(length) {
                Some(end) => *end = at,
                None => ends.push(at),
            }
        }
        let mut moved: Vec<bool> = partners.iter().map(Option::is_some).collect();
        std::iter::successors(ends.last().copied(), |at| before[*at])
            .for_each(|at| moved[at] = false);
        moved
    }
}

fn pair_passes(frames: [&Known<'_>; 2]) -> Pairs {
    let likenesses: [fn(&PassMarks) -> Option<u64>; 7] = [
        |it| Some(hash((it.label, it.formats, it.size, it.contents))),
        |it| it.has_label.then(|| hash((it.label, it.formats, it.size))),
        |it| Some(hash((it.label, it.contents))),
        |it| it.has_label.then_some(it.label),
        |it| Some(hash((it.formats, it.size, it.contents))),
        |it| (!it.has_label).then(|| hash((it.formats, it.size))),
        |it| (!it.has_label).then_some(it.formats),
    ];
    let marks = frames.map(|known| {
        known.view.frame.passes.iter().map(|pass| known.pass_marks(pass)).collect::<Vec<_>>()
    });
    let mut pairs = Pairs::none([marks[0].len() + 1, marks[1].len() + 1]);
    pairs.join(marks[0].len(), marks[1].len());
    let size = |side: usize, at: usize| Some(frames[side].view.pass_draws[at].len() as f64);
    for likeness in likenesses {
        let key = |side: usize, at: usize| {
            let marks = marks[side].get(at)?;
            Some(hash((marks.kind, likeness(marks)?)))
        };
        pairs.join_unique(key);
        pairs.join_in_order(key, size);
    }
    pairs
}

fn pair_draws(frames: [&Known<'_>; 2], passes: &Pairs) -> Pairs {
    let mut pairs = Pairs::none(frames.map(|known| known.draws.len()));
    let in_pass = |likeness: Likeness| {
        move |side: usize, at: usize| {
            let slot = frames[side].slot_of(at);
            let pass = if side == 0 { passes.partners[0][slot]? } else { slot };
            Some(hash((pass, likeness(&frames[side].draws[at])?)))
        }
    };
    let pixels = |side: usize, at: usize| {
        let view = &frames[side].view;
        view.pixels(view.draw(at))
    };
    pairs.join_unique(in_pass(SAME));
    pairs.join_in_order(in_pass(SAME), pixels);
    pairs.join_unique(in_pass(RENAMED));
    // Where values mostly held still, a look-alike elsewhere with other values is another object.
    let paired = pairs.partners[0].iter().flatten().count();
    let is_animated = 2 * paired < frames[0].draws.len().min(frames[1].draws.len());
    EDITED.into_iter().for_each(|likeness| pairs.join_unique(in_pass(likeness)));
    if is_animated {
        let with_pixels =
            |side, at| Some(hash((in_pass(OTHER_VALUES)(side, at)?, pixels(side, at)?.to_bits())));
        pairs.join_unique(with_pixels);
        pairs.join_in_order(in_pass(OTHER_VALUES), pixels);
    }
    // A draw may have gone to another pass, or its pass may have changed past recognition.
    pairs.join_unique(|side, at| SAME(&frames[side].draws[at]));
    for likeness in EDITED {
        for is_backwards in [false, true] {
            let neighbours = pairs.neighbours(is_backwards);
            let in_place =
                |side: usize, at| Some(hash((in_pass(likeness)(side, at)?, neighbours[side][at])));
            pairs.join_in_order(in_place, pixels);
        }
    }
    if is_animated {
        EDITED[3..].iter().for_each(|likeness| pairs.join_in_order(in_pass(*likeness), pixels));
        pairs.join_unique(|side, at| OTHER_VALUES(&frames[side].draws[at]));
    }
    pairs
}

impl Pairs {
    fn none(counts: [usize; 2]) -> Self {
        Self { partners: counts.map(|count| vec![None; count]) }
    }

    /// The new side in order, and then what only the base side has.
    pub fn rows(&self) -> impl Iterator<Item = (Option<usize>, Option<usize>)> {
        let kept = self.partners[1].iter().enumerate().map(|(new, base)| (*base, Some(new)));
        let removed = self.partners[0].iter().enumerate().filter(|(_, new)| new.is_none());
        kept.chain(removed.map(|(base, _)| (Some(base), None)))
    }

    fn join(&mut self, base: usize, new: usize) {
        (self.partners[0][base], self.partners[1][new]) = (Some(new), Some(base));
    }

    fn is_complete(&self) -> bool {
        self.partners.iter().any(|side| side.iter().all(Option::is_some))
    }

    /// Pairs the things whose key nothing else on either side has, paired or not.
    fn join_unique(&mut self, key: impl Fn(usize, usize) -> Option<u64>) {
        for group in self.groups(key, true) {
            if let (&[base], &[new]) = (&group[0][..], &group[1][..])
                && self.partners[0][base].or(self.partners[1][new]).is_none()
            {
                self.join(base, new);
            }
        }
    }

    /// Pairs the unpaired things of each key in order. Where one side has more of them, those that
    /// are left over are the ones that fit worst by place and by `size`.
    fn join_in_order(
        &mut self,
        key: impl Fn(usize, usize) -> Option<u64>,
        size: impl Fn(usize, usize) -> Option<f64>,
    ) {
        let expected = self.expected_places();
        let distance = |base: usize, new: usize| {
            let sizes = size(0, base).zip(size(1, new));
            let ratio = sizes.map_or(0.0, |(a, b)| ((a + 1.0) / (b + 1.0)).ln().abs());
            (expected[base].abs_diff(new) as f64 + PLACES_FOR_COVERAGE * ratio).sqrt()
        };
        for [base, new] in self.groups(key, false) {
            if base.len() <= new.len() {
                align(&base, &new, distance).for_each(|(base, new)| self.join(base, new));
            } else {
                align(&new, &base, |new, base| distance(base, new))
                    .for_each(|(new, base)| self.join(base, new));
            }
        }
    }

    fn groups(
        &self,
        key: impl Fn(usize, usize) -> Option<u64>,
        with_paired: bool,
    ) -> Vec<[Vec<usize>; 2]> {
        if self.is_complete() {
            return Vec::new();
        }
        let mut groups: FxHashMap<u64, [Vec<usize>; 2]> = FxHashMap::default();
        for (side, partners) in self.partners.iter().enumerate() {
            for at in (0..partners.len()).filter(|at| partners[*at].is_none()) {
                key(side, at)
                    .into_iter()
                    .for_each(|key| groups.entry(key).or_default()[side].push(at));
            }
        }
        groups.retain(|_, group| group.iter().all(|side| !side.is_empty()));
        for (side, partners) in self.partners.iter().enumerate().filter(|_| with_paired) {
            for at in (0..partners.len()).filter(|at| partners[*at].is_some()) {
                if let Some(group) = key(side, at).and_then(|key| groups.get_mut(&key)) {
                    group[side].push(at);
                }
            }
        }
        groups.into_values().collect()
    }

    /// For each thing, the nearest pair before it, or after it, named by its place on the new side.
    fn neighbours(&self, is_backwards: bool) -> [Vec<Option<usize>>; 2] {
        [0, 1].map(|side| {
            let partners = &self.partners[side];
            let (mut nearest, mut all) = (None, vec![None; partners.len()]);
            for step in 0..partners.len() {
                let at = if is_backwards { partners.len() - 1 - step } else { step };
                all[at] = nearest;
                nearest = partners[at].map(|partner| [partner, at][side]).or(nearest);
            }
            all
        })
    }

    /// Where each base thing would be on the new side, going by the last pair before it.
    fn expected_places(&self) -> Vec<usize> {
        let mut next = 0;
        let place = |partner: &Option<usize>| {
            next = partner.unwrap_or(next) + 1;
            next - 1
        };
        self.partners[0].iter().map(place).collect()
    }
}

/// Gives each of `few` one of `many`, keeping the order of both, at the least total distance.
fn align<'a>(
    few: &'a [usize],
    many: &'a [usize],
    distance: impl Fn(usize, usize) -> f64,
) -> impl Iterator<Item = (usize, usize)> + 'a {
    let width = many.len() - few.len() + 1;
    // How many of `many` are passed over before each of `few`.
    let mut skipped = vec![0; few.len()];
    if width > 1 && few.len() * width <= MOST_ALIGNMENT_STEPS {
        let (mut least, mut is_taken) = (vec![0.0; width], vec![false; few.len() * width]);
        for (row, one) in few.iter().enumerate() {
            let mut best = f64::INFINITY;
            for skips in 0..width {
                let total = least[skips] + distance(*one, many[row + skips]);
                is_taken[row * width + skips] = total < best;
                best = best.min(total);
                least[skips] = best;
            }
        }
        let mut skips = width - 1;
        for row in (0..few.len()).rev() {
            skips = (0..=skips).rfind(|skips| is_taken[row * width + skips]).unwrap_or(0);
            skipped[row] = skips;
        }
    }
    few.iter().zip(skipped).enumerate().map(|(row, (one, skips))| (*one, many[row + skips]))
}
