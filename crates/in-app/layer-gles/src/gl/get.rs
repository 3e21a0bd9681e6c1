//! Queries and object names, without their pointers.

use std::ffi::{CStr, CString};

use super::names::*;
use super::{Gl, Id, Word};

/// A kind of object. Each has names of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Buffer,
    Texture,
    Renderbuffer,
    Framebuffer,
    VertexArray,
    Sampler,
    Program,
    ProgramPipeline,
}

impl Gl {
    /// Runs a query whose last parameter takes up to 16 values of 32 bits. It gives zeros if the
    /// driver refuses.
    pub fn values(self, query: Id, arguments: &[u32]) -> [u32; 16] {
        #[repr(align(8))]
        struct Aligned([u32; 16]);
        let (mut values, mut words) = (Aligned([0; 16]), [0; 6]);
        words.iter_mut().zip(arguments).for_each(|(word, it)| *word = u64::from(*it));
        words[arguments.len()] = values.0.as_mut_ptr().to_word();
        // SAFETY: only queries come here, and none that the layer makes writes more than a matrix.
        unsafe { self.invoke(query, &words[..=arguments.len()]) };
        values.0
    }

    pub fn value(self, query: Id, arguments: &[u32]) -> u32 {
        self.values(query, arguments)[0]
    }

    /// For a query that gives 64 bits.
    pub fn wide_value(self, query: Id, arguments: &[u32]) -> u64 {
        let [low, high, ..] = self.values(query, arguments);
        u64::from(low) | u64::from(high) << 32
    }

    pub fn integer(self, name: u32) -> u32 {
        self.value(Id::glGetIntegerv, &[name])
    }

    pub fn string(self, name: u32) -> String {
        let text = self.glGetString(name);
        if text.is_null() {
            return String::new();
        }
        // SAFETY: the driver gives a C string that lasts as long as the context.
        unsafe { CStr::from_ptr(text.cast()) }.to_string_lossy().into_owned()
    }

    /// Runs a query whose last parameters are a size, a length and the room for text.
    pub fn text(self, query: Id, arguments: &[u32], most_bytes: u32) -> String {
        let (mut bytes, mut length) = (vec![0u8; most_bytes as usize + 1], 0i32);
        let mut words: Vec<u64> = arguments.iter().map(|it| u64::from(*it)).collect();
        words.extend([
            bytes.len() as u64,
            (&raw mut length).to_word(),
            bytes.as_mut_ptr().to_word(),
        ]);
        // SAFETY: the driver writes no more than the size that it is given.
        unsafe { self.invoke(query, &words) };
        bytes.truncate(length.max(0) as usize);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Runs a command whose last parameter points to 32-bit values, as many as it reads.
    pub fn give(self, command: Id, arguments: &[u32], values: &[u32]) {
        let mut words = [0; 6];
        words.iter_mut().zip(arguments).for_each(|(word, it)| *word = u64::from(*it));
        words[arguments.len()] = values.as_ptr().to_word();
        // SAFETY: each caller passes as many values as its arguments tell the driver to read.
        unsafe { self.invoke(command, &words[..=arguments.len()]) };
    }

    /// Runs a query for the location or index of a name in a program.
    pub fn find(self, query: Id, program: u32, name: &str) -> Option<u32> {
        let name = CString::new(name).ok()?;
        // SAFETY: these queries take a program and a C string.
        let found = unsafe { self.invoke(query, &[program.into(), name.as_ptr().to_word()]) };
        Some(found as u32).filter(|it| *it != u32::MAX)
    }

    pub fn create(self, kind: Kind) -> u32 {
        let command = match kind {
            Kind::Program => return self.glCreateProgram(),
            Kind::Buffer => Id::glGenBuffers,
            Kind::Texture => Id::glGenTextures,
            Kind::Renderbuffer => Id::glGenRenderbuffers,
            Kind::Framebuffer => Id::glGenFramebuffers,
            Kind::VertexArray => Id::glGenVertexArrays,
            Kind::Sampler => Id::glGenSamplers,
            Kind::ProgramPipeline => Id::glGenProgramPipelines,
        };
        self.value(command, &[1])
    }

    pub fn delete(self, kind: Kind, name: u32) {
        match kind {
            Kind::Program => self.glDeleteProgram(name),
            _ => self.give(kind.deletion(), &[1], &[name]),
        }
    }

    /// Clears the error flags, and gives those that were set.
    pub fn take_errors(self) -> Vec<u32> {
        // A lost context reports that for ever.
        const MOST: usize = 8;
        (0..MOST).map_while(|_| Some(self.glGetError()).filter(|it| *it != NO_ERROR)).collect()
    }

    /// Fails if the layer's own calls have raised an error.
    pub fn check(self, what: &str) -> Result<(), String> {
        self.take_errors().first().map_or(Ok(()), |&error| {
            let name = super::enumerant_name(error, "ErrorCode").unwrap_or("an error");
            Err(format!("the driver refused {what} ({name})"))
        })
    }
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Buffer,
        Self::Texture,
        Self::Renderbuffer,
        Self::Framebuffer,
        Self::VertexArray,
        Self::Sampler,
        Self::Program,
        Self::ProgramPipeline,
    ];

    pub fn deletion(self) -> Id {
        match self {
            Self::Buffer => Id::glDeleteBuffers,
            Self::Texture => Id::glDeleteTextures,
            Self::Renderbuffer => Id::glDeleteRenderbuffers,
            Self::Framebuffer => Id::glDeleteFramebuffers,
            Self::VertexArray => Id::glDeleteVertexArrays,
            Self::Sampler => Id::glDeleteSamplers,
            Self::Program => Id::glDeleteProgram,
            Self::ProgramPipeline => Id::glDeleteProgramPipelines,
        }
    }

    /// As `KHR_debug` or `EXT_debug_label` names it.
    pub fn labelled_as(identifier: u32) -> Option<Self> {
        Some(match identifier {
            BUFFER | BUFFER_OBJECT_EXT => Self::Buffer,
            TEXTURE => Self::Texture,
            RENDERBUFFER => Self::Renderbuffer,
            FRAMEBUFFER => Self::Framebuffer,
            SAMPLER => Self::Sampler,
            PROGRAM | PROGRAM_OBJECT_EXT => Self::Program,
            PROGRAM_PIPELINE | PROGRAM_PIPELINE_OBJECT_EXT => Self::ProgramPipeline,
            _ => return None,
        })
    }
}
