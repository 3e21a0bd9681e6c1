//! One batch of a submit as a single run of commands, with secondary buffers folded in.

mod effects;
mod live_state;
mod targets;
mod units;

use rustc_hash::FxHashMap;

pub use effects::{Account, apply_layouts, each_lasting, push_label, transitions};
pub use live_state::LiveState;
pub use targets::{Target, Targets};
pub use units::Span;

use crate::tape::{Tape, Tapes};
use crate::track::{Objects, PipelineLayout, Shared, Template};
use crate::vk::{self, Command};

pub struct Stream<'a> {
    pub items: Vec<Item<'a>>,
    pub units: Vec<Span>,
    pub layouts: FxHashMap<vk::PipelineLayout, Shared<PipelineLayout>>,
    pub templates: FxHashMap<vk::DescriptorUpdateTemplate, Shared<Template>>,
}

pub enum Item<'a> {
    Command(Command<'a>),
    /// A command buffer begins or a secondary ends, so no state is set.
    Fresh,
    Opaque(Box<Opaque<'a>>),
}

/// The app's own buffers, submitted as they are.
pub struct Opaque<'a> {
    pub buffers: Vec<vk::CommandBuffer>,
    pub cause: String,
    /// As much as the tapes did record.
    pub commands: Vec<Command<'a>>,
}

impl<'a> Item<'a> {
    pub fn command(&self) -> Option<Command<'a>> {
        match self {
            Self::Command(command) => Some(*command),
            _ => None,
        }
    }

    /// Every command that we know it to run.
    pub fn commands(&self) -> &[Command<'a>] {
        match self {
            Self::Command(command) => std::slice::from_ref(command),
            Self::Fresh => &[],
            Self::Opaque(opaque) => &opaque.commands,
        }
    }
}

impl<'a> Stream<'a> {
    /// With a `cause`, the whole batch is opaque.
    ///
    /// # Safety
    /// The app must be submitting `buffers`, and the driver must not get the batch's signals or
    /// fence before `'a` ends.
    pub unsafe fn new(
        objects: &Objects,
        buffers: &[vk::CommandBuffer],
        cause: Option<String>,
    ) -> Self {
        let mut stream = Self {
            items: Vec::new(),
            units: Vec::new(),
            layouts: FxHashMap::default(),
            templates: FxHashMap::default(),
        };
        let mut first_cause = cause.clone();
        for &buffer in buffers {
            let (start, mut cause) = (stream.items.len(), None);
            // SAFETY: passed on to the caller.
            unsafe { stream.append(buffer, &mut cause) };
            if let Some(cause) = cause {
                first_cause.get_or_insert_with(|| cause.clone());
                stream.seal(start, vec![buffer], cause);
            }
        }
        // Nothing may come between the halves of a suspended pass, not even a timestamp.
        let suspends =
            stream.items.iter().flat_map(Item::commands).any(|command| is_suspending(*command));
        if let Some(cause) = first_cause.filter(|_| suspends || cause.is_some()) {
            stream.seal(0, buffers.to_vec(), cause);
        }
        stream.units = units::split(objects, &stream.items);
        stream
    }

    unsafe fn append(&mut self, buffer: vk::CommandBuffer, cause: &mut Option<String>) {
        // SAFETY: it is being submitted, as a primary or inside one.
        let Some(tape): Option<&'a Tape> = (unsafe { Tapes::submitted(buffer) }) else {
            cause.get_or_insert_with(|| "the layer did not see it being allocated".to_owned());
            return;
        };
        *cause = cause.take().or_else(|| tape.opaque_cause());
        self.layouts.extend(tape.layouts.objects.clone());
        self.templates.extend(tape.templates.objects.clone());
        self.items.push(Item::Fresh);
        for &command in tape.commands() {
            if let Command::ExecuteCommands(_) = command {
                // SAFETY: as above.
                secondaries(command)
                    .iter()
                    .for_each(|secondary| unsafe { self.append(*secondary, cause) });
                self.items.push(Item::Fresh);
            } else {
                self.items.push(Item::Command(command));
            }
        }
    }

    fn seal(&mut self, start: usize, buffers: Vec<vk::CommandBuffer>, cause: String) {
        let commands = self.items[start..].iter().flat_map(Item::commands).copied().collect();
        self.items.truncate(start);
        self.items.push(Item::Opaque(Box::new(Opaque { buffers, cause, commands })));
    }
}

pub fn secondaries(command: Command<'_>) -> &[vk::CommandBuffer] {
    match command {
        // SAFETY: the command is on a tape.
        Command::ExecuteCommands(it) => unsafe {
            vk::slice(it.p_command_buffers, it.command_buffer_count)
        },
        _ => &[],
    }
}

fn is_suspending(command: Command) -> bool {
    // SAFETY: the command is on a tape, and the info is required.
    matches!(command, Command::BeginRendering(it) if unsafe { *it.p_rendering_info }.flags.contains(vk::RenderingFlags::SUSPENDING))
}
