//! How one function's selections and loops nest.

use rustc_hash::FxHashMap;

use crate::ir::{Function, Id, Op, Operands};

/// A selection or a loop; construct 0 is the function's body. Blocks are named by position.
#[derive(Default)]
pub(super) struct Construct {
    pub parent: usize,
    header: Option<usize>,
    merge: Option<usize>,
    /// The blocks whose terminators steer it: its own, and breaks and continues from deeper down.
    pub steering: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Nesting {
    /// The construct that the block lies in; for a header, the one around its own.
    pub outer: usize,
    /// The construct that its terminator belongs to.
    pub inner: usize,
    /// The construct that its other instructions belong to: a loop's header repeats.
    pub body: usize,
    /// How many of the function's outermost blocks come before it.
    step: usize,
}

impl Nesting {
    /// Whatever has a lower rank is over before anything of a higher rank begins.
    pub fn rank(self, construct: usize) -> usize {
        2 * self.step + usize::from(construct != 0)
    }
}

pub(super) struct Structure {
    pub constructs: Vec<Construct>,
    /// `None` for a block that nothing leads to.
    pub nesting: Vec<Option<Nesting>>,
    pub predecessors: Vec<Vec<usize>>,
    pub positions: FxHashMap<Id, usize>,
}

impl Structure {
    pub fn of(function: &Function) -> Self {
        let blocks = &function.blocks;
        let mut structure = Self {
            constructs: vec![Construct::default()],
            nesting: vec![None; blocks.len()],
            predecessors: vec![Vec::new(); blocks.len()],
            positions: blocks.iter().enumerate().map(|(at, block)| (block.label, at)).collect(),
        };
        let mut pending = Vec::new();
        structure.claim(blocks[0].label, 0, 0, &mut pending);
        while let Some((at, mut nesting)) = pending.pop() {
            let step_in = |construct| nesting.step + usize::from(construct == 0);
            if let Some(merge) = blocks[at].merge() {
                nesting.inner = structure.constructs.len();
                structure.constructs.push(Construct {
                    parent: nesting.outer,
                    header: Some(at),
                    merge: structure.positions.get(&merge.id(0)).copied(),
                    steering: Vec::new(),
                });
                // Claimed before anything inside can claim them by breaking or continuing.
                structure.claim(merge.id(0), nesting.outer, step_in(nesting.outer), &mut pending);
                if merge.op() == Op::LoopMerge {
                    nesting.body = nesting.inner;
                    structure.claim(merge.id(1), nesting.inner, nesting.step, &mut pending);
                }
            }
            structure.nesting[at] = Some(nesting);
            structure.constructs[nesting.inner].steering.push(at);
            for label in blocks[at].successors() {
                structure.claim(label, nesting.inner, step_in(nesting.inner), &mut pending);
                structure.add_edge(at, nesting.inner, label);
            }
        }
        structure
    }

    fn claim(&mut self, label: Id, outer: usize, step: usize, pending: &mut Vec<(usize, Nesting)>) {
        if let Some(&at) = self.positions.get(&label)
            && self.nesting[at].is_none()
        {
            let nesting = Nesting { outer, inner: outer, body: outer, step };
            self.nesting[at] = Some(nesting);
            pending.push((at, nesting));
        }
    }

    fn add_edge(&mut self, from: usize, own: usize, label: Id) {
        let Some(&to) = self.positions.get(&label) else { return };
        self.predecessors[to].push(from);
        let mut steered = own;
        while steered != 0 {
            let construct = &self.constructs[steered];
            let is_inside = self.nesting[to].is_some_and(|nesting| nesting.outer == steered);
            if is_inside || [construct.header, construct.merge].contains(&Some(to)) {
                break;
            }
            steered = construct.parent;
        }
        if steered != own {
            self.constructs[steered].steering.push(from);
        }
    }
}
