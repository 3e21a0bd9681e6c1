//! The shapes that generated lines expand to.

macro_rules! handle {
    ($name:ident: $raw:ty = $object_type:ident) => {
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub $raw);

        impl $name {
            pub const NULL: Self = Self(0);
        }

        impl Handle for $name {
            const OBJECT_TYPE: ObjectType = ObjectType::$object_type;

            #[inline]
            fn raw(self) -> u64 {
                self.0 as u64
            }

            #[inline]
            fn from_raw(raw: u64) -> Self {
                Self(raw as $raw)
            }
        }

        impl Show for $name {
            #[inline]
            unsafe fn show(&self, text: &mut Text) {
                text.handle(Self::OBJECT_TYPE, self.raw());
            }
        }

        plain!($name, |it| it.0 as u64);
    };
}

/// What enums and flags share: a number with named values.
macro_rules! named_number {
    ($name:ident: $raw:ty, $write:path, { $($value:ident = $number:expr),* }) => {
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub $raw);

        impl $name {
            $(pub const $value: Self = Self($number);)*
        }

        impl std::fmt::Display for $name {
            #[inline]
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                const NAMES: &[($raw, &str)] = &[$(($number, stringify!($value))),*];
                $write(out, self.0, NAMES)
            }
        }

        show_as_displayed!($name);
        plain!($name, |it| it.0 as u64);
    };
}

macro_rules! enumeration {
    ($name:ident $values:tt) => {
        named_number!($name: i32, crate::text::write_enum, $values);
    };
}

macro_rules! flags {
    ($name:ident: $raw:ty { $($bits:tt)* }) => {
        named_number!($name: $raw, crate::text::write_flags, { $($bits)* });

        impl $name {
            #[inline]
            pub fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            #[inline]
            pub fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }

            #[inline]
            pub fn without(self, other: Self) -> Self {
                Self(self.0 & !other.0)
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;

            #[inline]
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    };
}

/// A value with nothing behind it to copy.
macro_rules! plain {
    ($name:ty, |$it:ident| $number:expr) => {
        impl Own for $name {}

        impl Selector for $name {
            #[inline]
            fn number(self) -> u64 {
                let $it = self;
                $number
            }
        }
    };
}

macro_rules! show_as_displayed {
    ($($name:ty),*) => {$(
        impl Show for $name {
            #[inline]
            unsafe fn show(&self, text: &mut Text) {
                text.value(self);
            }
        }
    )*};
}

macro_rules! structure {
    ($keyword:ident $name:ident $(= $tag:ident)? { $($field:ident: $kind:ty),* }) => {
        #[repr(C)]
        #[derive(Clone, Copy)]
        pub $keyword $name {
            $(pub $field: $kind),*
        }

        impl Default for $name {
            #[inline]
            fn default() -> Self {
                // SAFETY: every member is a number or a nullable pointer.
                let zeroed = unsafe { std::mem::zeroed() };
                $(let zeroed = Self { s_type: StructureType::$tag, ..zeroed };)?
                zeroed
            }
        }

        $(impl Chained for $name {
            const TYPE: StructureType = StructureType::$tag;
        })?
    };
}

macro_rules! structure_sizes {
    ($($name:ident),*) => {
        pub(crate) const STRUCTURE_SIZES: &[(StructureType, usize)] =
            &[$((<$name as Chained>::TYPE, size_of::<$name>())),*];
    };
}

macro_rules! own {
    ($name:ty, |$it:ident, $arena:ident| $body:block) => {
        impl Own for $name {
            #[inline]
            #[allow(unused_variables, unused_unsafe)]
            unsafe fn own(&mut self, $arena: &Arena) {
                let $it = self;
                // SAFETY: the caller vouches for the pointers, and the body follows only those
                // that Vulkan requires to be valid.
                unsafe { $body }
            }
        }
    };
}

macro_rules! show {
    ($name:ty, |$it:ident, $text:ident| $body:block) => {
        impl Show for $name {
            #[allow(unused_variables, unused_unsafe)]
            unsafe fn show(&self, text: &mut Text) {
                let $it = self;
                // SAFETY: the caller vouches that every pointer is valid or null.
                text.braces(|$text| unsafe { $body });
            }
        }
    };
}

macro_rules! chain_links {
    ($($name:ident),*) => {
        /// Copies a chain from `link` on, or returns `None` if `link` itself cannot be copied.
        pub(crate) unsafe fn copy_link(arena: &Arena, link: *const Link) -> Option<*const c_void> {
            // SAFETY: the caller passes a valid link, whose tag says what it is.
            unsafe {
                match (*link).s_type {
                    $(<$name as Chained>::TYPE => Some(arena.one(link.cast::<$name>()).cast()),)*
                    _ => None,
                }
            }
        }
    };
}

macro_rules! table {
    ($table:ident $($name:ident [$($c_name:literal),+] ($($parameter:ident: $kind:ty),*) -> $returns:ty;)*) => {
        /// The next layer's functions. Each method calls one, under that function's own rules, and
        /// panics if the next layer lacks it.
        pub struct $table {
            $(pub $name: Option<unsafe extern "system" fn($($kind),*) -> $returns>,)*
        }

        impl $table {
            /// `lookup` must return, for each name, that Vulkan function or nothing.
            pub unsafe fn load(lookup: &dyn Fn(&CStr) -> VoidFunction) -> Self {
                // An extension's name is tried first: drivers hand out core names that the app's
                // Vulkan version does not allow, but never those of a disabled extension.
                let find = |names: &[&CStr]| names.iter().rev().find_map(|name| lookup(name));
                // SAFETY: each function has the type that the registry gives its name.
                unsafe { Self { $($name: std::mem::transmute(find(&[$($c_name),+])),)* } }
            }

            $(
                #[inline]
                pub unsafe fn $name(&self, $($parameter: $kind),*) -> $returns {
                    let function = self.$name.expect(concat!("the driver lacks ", stringify!($name)));
                    // SAFETY: passed on to the caller.
                    unsafe { function($($parameter),*) }
                }
            )*
        }
    };
}

macro_rules! commands {
    ($($name:ident $function:ident [$c_name:literal $(, $alias:literal)*] is_state: $is_state:literal,
       selectors: [$($selector:ident),*], ($($parameter:ident: $kind:ty),*);)*) => {
        /// Each command's arguments, without the command buffer.
        pub mod cmd {
            use crate::prelude::*;

            $(
                #[derive(Clone, Copy)]
                pub struct $name {
                    $(pub $parameter: $kind),*
                }

                impl Arguments for $name {
                    #[inline]
                    fn command(&self) -> Command<'_> {
                        Command::$name(self)
                    }

                    #[inline]
                    unsafe fn call(&self, table: &DeviceTable, buffer: CommandBuffer) {
                        // SAFETY: passed on to the caller.
                        unsafe { table.$function(buffer, $(self.$parameter),*) }
                    }
                }
            )*
        }

        #[derive(Clone, Copy)]
        pub enum Command<'a> {
            $($name(&'a cmd::$name),)*
        }

        impl Command<'_> {
            /// The core name, whichever alias the app called.
            pub fn name(self) -> &'static str {
                let name = match self {
                    $(Self::$name(_) => $c_name,)*
                };
                name.to_str().unwrap_or_default()
            }

            /// The registry says that it only sets state.
            #[inline]
            pub fn is_state(self) -> bool {
                match self {
                    $(Self::$name(_) => $is_state,)*
                }
            }

            /// Equal for two state commands that set the same piece of state, as far as their
            /// arguments show without following pointers.
            pub fn state_slot(self) -> u64 {
                match self {
                    $(Self::$name(_it) => crate::command::slot($c_name, &[$(_it.$selector.number()),*]),)*
                }
            }

            /// Records the command into `buffer`, under that command's own rules.
            pub unsafe fn replay(self, table: &DeviceTable, buffer: CommandBuffer) {
                match self {
                    // SAFETY: passed on to the caller.
                    $(Self::$name(it) => unsafe { it.call(table, buffer) },)*
                }
            }

            /// The arguments as text. The command must be a copy in an arena.
            pub unsafe fn parameters(self, namer: &Namer) -> String {
                let arguments: &dyn Show = match self {
                    $(Self::$name(it) => it,)*
                };
                // SAFETY: in an arena's copy every pointer is valid or null.
                unsafe { Text::of(arguments, namer) }
            }
        }

        /// An entry point for the named command that hands its arguments to `R`.
        pub fn recording_entry<R: Recorder>(name: &CStr) -> VoidFunction {
            $(if name == $c_name $(|| name == $alias)* {
                unsafe extern "system" fn entry<R: Recorder>(buffer: CommandBuffer, $($parameter: $kind),*) {
                    // SAFETY: these are the app's own arguments.
                    unsafe { R::record(buffer, cmd::$name { $($parameter),* }) }
                }
                // SAFETY: the loader casts it back to the type of this name.
                return unsafe { std::mem::transmute(entry::<R> as *const ()) };
            })*
            None
        }
    };
}
