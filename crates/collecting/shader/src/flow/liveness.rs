//! Which instructions of a fragment shader still matter once its colours do not.
//!
//! Marking starts at the effects to keep and follows values, memory and control backwards. Memory
//! is followed in execution order, since compilers that do not optimise keep a colour in one
//! variable from the alpha test to the end of the lighting.

use rspirv::spirv::StorageClass;
use rustc_hash::{FxHashMap, FxHashSet};

use super::structure::Structure;
use super::{Origins, Place, is_discard, is_storage, read_operands, written_operands};
use crate::ir::{Id, Instruction, Op, Operands, Program};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keep {
    /// Discards, and writes of depth, stencil and the sample mask.
    Coverage,
    /// Those, with storage writes and whatever else the outside can notice.
    AllEffects,
}

/// An instruction, by the positions of its function in the program, its block and itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub function: usize,
    pub block: usize,
    pub index: usize,
}

pub(crate) struct Liveness {
    functions: Vec<FunctionState>,
    kept: FxHashSet<Site>,
}

struct FunctionState {
    structure: Structure,
    live_constructs: Vec<bool>,
    is_result_used: bool,
    /// Returns from inside constructs that are not kept yet, with their ranks.
    early_returns: Vec<(usize, Site)>,
    kept_calls: Vec<Site>,
    /// Memory that it reads before writing, so that its callers must provide it.
    needs: Vec<Place>,
    /// The instructions in it that may write each variable, calls included.
    writers: FxHashMap<Id, Vec<(Site, Place)>>,
}

enum Task {
    Keep(Site),
    Value(Id),
    Construct {
        function: usize,
        construct: usize,
    },
    /// What the place holds just before the site is read.
    Memory(Place, Site),
}

impl Liveness {
    /// `at_exit` is memory that is read after the entry point returns.
    pub fn mark(program: &Program, origins: &Origins, keep: Keep, at_exit: &[Place]) -> Self {
        let mut marker = Marker {
            program,
            origins,
            live: Self { functions: Vec::new(), kept: FxHashSet::default() },
            sites: FxHashMap::default(),
            tasks: Vec::new(),
            values: FxHashSet::default(),
            searched: FxHashSet::default(),
            provided: FxHashSet::default(),
        };
        let mut has_effects = Vec::new();
        for function in 0..program.functions.len() {
            has_effects.push(marker.survey(function, keep, &has_effects));
        }
        let entry = program.functions.len() - 1;
        marker.tasks.push(Task::Construct { function: entry, construct: 0 });
        for site in marker.sites_with(entry, Op::Return) {
            marker.tasks.extend(at_exit.iter().map(|place| Task::Memory(*place, site)));
        }
        marker.run();
        marker.live
    }

    pub fn keeps(&self, site: Site) -> bool {
        self.kept.contains(&site)
    }

    pub fn keeps_block(&self, function: usize, block: usize) -> bool {
        let state = &self.functions[function];
        state.structure.nesting[block].is_some_and(|it| state.live_constructs[it.outer])
    }

    pub fn is_outermost(&self, function: usize, block: usize) -> bool {
        self.functions[function].structure.nesting[block].is_some_and(|it| it.outer == 0)
    }

    pub fn is_result_used(&self, function: usize) -> bool {
        self.functions[function].is_result_used
    }

    pub fn kept_instructions<'m>(
        &self,
        program: &Program<'m>,
    ) -> impl Iterator<Item = &'m Instruction> {
        self.kept.iter().map(|site| instruction_at(program, *site))
    }
}

fn instruction_at<'m>(program: &Program<'m>, site: Site) -> &'m Instruction {
    &program.functions[site.function].blocks[site.block].instructions[site.index]
}

struct Marker<'a, 'm> {
    program: &'a Program<'m>,
    origins: &'a Origins,
    live: Liveness,
    sites: FxHashMap<Id, Site>,
    tasks: Vec<Task>,
    values: FxHashSet<Id>,
    searched: FxHashSet<(Place, Site)>,
    /// The functions whose writers of a place are all kept.
    provided: FxHashSet<(Place, usize)>,
}

impl Marker<'_, '_> {
    /// Indexes a function, queues its effects, and says whether it has any.
    fn survey(&mut self, function: usize, keep: Keep, has_effects: &[bool]) -> bool {
        let (program, queued) = (self.program, self.tasks.len());
        let structure = Structure::of(program.functions[function]);
        let mut writers = FxHashMap::<Id, Vec<(Site, Place)>>::default();
        let mut early_returns = Vec::new();
        for (block, contents) in program.functions[function].blocks.iter().enumerate() {
            let Some(nesting) = structure.nesting[block] else { continue };
            for (index, instruction) in contents.instructions.iter().enumerate() {
                let site = Site { function, block, index };
                self.sites.extend(instruction.result_id.map(|id| (id, site)));
                let written = written_operands(program, instruction);
                let mut places: FxHashSet<Place> =
                    written.iter().flat_map(|id| self.origins.of(*id)).collect();
                let is_effect = match program.callee(instruction) {
                    Some(callee) => {
                        let theirs = self.live.functions[callee].writers.values().flatten();
                        let is_shared = |place: &Place| {
                            self.sites.get(&place.variable).is_none_or(|it| it.function != callee)
                        };
                        places.extend(theirs.map(|(_, place)| *place).filter(is_shared));
                        has_effects[callee]
                    }
                    None => self.is_effect(instruction, &written, keep),
                };
                for place in places {
                    writers.entry(place.variable).or_default().push((site, place));
                }
                if is_effect {
                    self.tasks.push(Task::Keep(site));
                }
                if matches!(instruction.op(), Op::Return | Op::ReturnValue) && nesting.inner != 0 {
                    early_returns.push((nesting.rank(nesting.inner), site));
                }
            }
        }
        early_returns.sort_by_key(|(rank, _)| std::cmp::Reverse(*rank));
        self.live.functions.push(FunctionState {
            live_constructs: vec![false; structure.constructs.len()],
            structure,
            is_result_used: false,
            early_returns,
            kept_calls: Vec::new(),
            needs: Vec::new(),
            writers,
        });
        self.tasks.len() > queued
    }

    fn is_effect(&self, instruction: &Instruction, written: &[Id], keep: Keep) -> bool {
        let program = self.program;
        let is_built_in_output = |place: Place| {
            program.class_of(place.variable) == Some(StorageClass::Output)
                && !program.has(place.variable, None, rspirv::spirv::Decoration::Location)
        };
        let op = instruction.op();
        let is_coverage = is_discard(op)
            || written.iter().flat_map(|id| self.origins.of(*id)).any(is_built_in_output);
        // Barriers and interlocks have neither a result nor a target.
        let is_bare = instruction.result_id.is_none() && written.is_empty() && !only_steers(op);
        let is_noticed = is_bare || written.iter().any(|id| is_storage(program, *id));
        is_coverage || keep == Keep::AllEffects && is_noticed
    }

    fn run(&mut self) {
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Keep(site) if self.live.kept.insert(site) => self.keep(site),
                Task::Value(id) if self.values.insert(id) => self.use_value(id),
                Task::Memory(place, site) if self.searched.insert((place, site)) => {
                    self.search(place, site);
                }
                Task::Construct { function, construct } => self.keep_construct(function, construct),
                _ => {}
            }
        }
    }

    fn keep(&mut self, site: Site) {
        let (program, function) = (self.program, site.function);
        let instruction = instruction_at(program, site);
        let state = &mut self.live.functions[function];
        let Some(nesting) = state.structure.nesting[site.block] else { return };
        let is_last = site == terminator_of(program, function, site.block);
        let construct = if is_last { nesting.inner } else { nesting.body };
        self.tasks.push(Task::Construct { function, construct });
        if !only_steers(instruction.op()) {
            // A return that comes earlier decides whether this runs.
            let is_earlier = |(rank, _): &mut (usize, Site)| *rank <= nesting.rank(construct);
            while let Some((_, early)) = state.early_returns.pop_if(is_earlier) {
                self.tasks.push(Task::Keep(early));
            }
        }
        match instruction.op() {
            Op::ReturnValue => {}
            Op::Phi => {
                for pair in (0..instruction.operands.len()).step_by(2) {
                    let from = state.structure.positions.get(&instruction.id(pair + 1));
                    if let Some(&block) = from.filter(|at| state.structure.nesting[**at].is_some())
                    {
                        self.tasks.push(Task::Keep(terminator_of(program, function, block)));
                        self.tasks.push(Task::Value(instruction.id(pair)));
                    }
                }
            }
            _ => self.tasks.extend(instruction.ids().map(Task::Value)),
        }
        for pointer in read_operands(program, instruction) {
            let is_own = |place: &Place| !is_storage(program, place.variable);
            let places = self.origins.of(pointer).filter(is_own);
            self.tasks.extend(places.map(|place| Task::Memory(place, site)));
        }
        if let Some(callee) = program.callee(instruction) {
            let state = &mut self.live.functions[callee];
            state.kept_calls.push(site);
            self.tasks.extend(state.needs.iter().map(|place| Task::Memory(*place, site)));
            self.tasks.push(Task::Construct { function: callee, construct: 0 });
        }
    }

    fn use_value(&mut self, id: Id) {
        let Some(&site) = self.sites.get(&id) else { return };
        self.tasks.push(Task::Keep(site));
        if let Some(callee) = self.program.callee(instruction_at(self.program, site))
            && !std::mem::replace(&mut self.live.functions[callee].is_result_used, true)
        {
            for site in self.sites_with(callee, Op::ReturnValue) {
                let value = instruction_at(self.program, site).id(0);
                self.tasks.extend([Task::Keep(site), Task::Value(value)]);
            }
        }
    }

    fn keep_construct(&mut self, function: usize, construct: usize) {
        let state = &mut self.live.functions[function];
        if !std::mem::replace(&mut state.live_constructs[construct], true) {
            let construct = &state.structure.constructs[construct];
            self.tasks.push(Task::Construct { function, construct: construct.parent });
            let terminator = |block: &usize| terminator_of(self.program, function, *block);
            self.tasks.extend(construct.steering.iter().map(terminator).map(Task::Keep));
        }
    }

    /// Keeps the writes to `place` that can reach `site`: those in its block, then further back.
    fn search(&mut self, place: Place, site: Site) {
        let (program, function) = (self.program, site.function);
        let writers = self.live.functions[function].writers.get(&place.variable);
        let earlier = writers.into_iter().flatten().rev().filter(|(writer, written)| {
            writer.block == site.block && writer.index < site.index && written.overlaps(place)
        });
        for writer in earlier.map(|(writer, _)| *writer).collect::<Vec<_>>() {
            self.keep_writer(place, writer);
            let instruction = instruction_at(program, writer);
            if instruction.op() == Op::Store && instruction.id(0) == place.variable {
                return;
            }
        }
        let state = &mut self.live.functions[function];
        let ends = state.structure.predecessors[site.block].iter();
        let ends = ends.map(|block| terminator_of(program, function, *block));
        self.tasks.extend(ends.map(|end| Task::Memory(place, end)));
        let is_local = self.sites.get(&place.variable).is_some_and(|it| it.function == function);
        if site.block == 0 && !is_local && !state.needs.contains(&place) {
            state.needs.push(place);
            self.tasks.extend(state.kept_calls.iter().map(|call| Task::Memory(place, *call)));
        }
    }

    fn keep_writer(&mut self, place: Place, writer: Site) {
        let mut pending = vec![writer];
        while let Some(writer) = pending.pop() {
            self.tasks.push(Task::Keep(writer));
            if let Some(callee) = self.program.callee(instruction_at(self.program, writer))
                && self.provided.insert((place, callee))
            {
                let theirs = self.live.functions[callee].writers.get(&place.variable);
                let theirs = theirs.into_iter().flatten().filter(|(_, it)| it.overlaps(place));
                pending.extend(theirs.map(|(site, _)| *site));
            }
        }
    }

    /// The terminators of one kind in a function's reachable blocks.
    fn sites_with(&self, function: usize, op: Op) -> Vec<Site> {
        let nesting = &self.live.functions[function].structure.nesting;
        let blocks = (0..nesting.len()).filter(|block| nesting[*block].is_some());
        let ends = blocks.map(|block| terminator_of(self.program, function, block));
        ends.filter(|site| instruction_at(self.program, *site).op() == op).collect()
    }
}

fn terminator_of(program: &Program, function: usize, block: usize) -> Site {
    let index = program.functions[function].blocks[block].instructions.len() - 1;
    Site { function, block, index }
}

fn only_steers(op: Op) -> bool {
    matches!(
        op,
        Op::Branch
            | Op::BranchConditional
            | Op::Switch
            | Op::Return
            | Op::ReturnValue
            | Op::Unreachable
            | Op::SelectionMerge
            | Op::LoopMerge
    )
}
