//! What the generated lists expand to.

macro_rules! commands {
    ($($linkage:ident [$($safety:tt)?] $name:ident as $twin:ident
        ($($argument:ident: $type:ty $(= $group:literal)?),*) -> $result:ty;)*) => {
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Id { $($name,)* }

        pub static COMMANDS: [Command; [$(Id::$name,)*].len()] = [$(Command {
            id: Id::$name,
            twin: Id::$twin,
            name: concat!(stringify!($name), "\0"),
            parameters: &[$(text::Parameter {
                name: stringify!($argument),
                group: group!($($group)?),
                show: <$type as Word>::show,
            },)*],
            hooks: [Hook(hooks::$name::<0> as *const ()), Hook(hooks::$name::<1> as *const ())],
            invoke: invokers::$name,
        },)*];

        #[allow(non_snake_case, clippy::too_many_arguments, clippy::unused_unit)]
        mod hooks {
            use super::*;
            $(pub unsafe extern "C" fn $name<const GL: usize>($($argument: $type),*) -> $result {
                let arguments = [$($argument.to_word()),*];
                // SAFETY: these are the arguments that the app gave this command.
                Word::from_word(unsafe { crate::calls::intercept(Gl(GL), Id::$name, &arguments) })
            })*
        }

        #[allow(non_snake_case, clippy::unused_unit)]
        mod invokers {
            use super::*;
            $(pub unsafe fn $name(address: usize, words: &[u64]) -> u64 {
                let &[$($argument),*] = words else { return 0 };
                type Function = unsafe extern "C" fn($($type),*) -> $result;
                // SAFETY: the caller gives this command's address and arguments.
                unsafe {
                    let function = std::mem::transmute::<usize, Function>(address);
                    Word::to_word(function($(Word::from_word($argument)),*))
                }
            })*
        }

        #[allow(non_snake_case, dead_code, clippy::too_many_arguments, clippy::unused_unit)]
        impl Gl {
            $(pub $($safety)? fn $name(self, $($argument: $type),*) -> $result {
                // SAFETY: a command that follows pointers is marked unsafe in the list.
                Word::from_word(unsafe { self.invoke(Id::$name, &[$($argument.to_word()),*]) })
            })*
        }

        $(export!($linkage $name ($($argument: $type),*) -> $result);)*
    };
}

macro_rules! group {
    () => {
        None
    };
    ($group:literal) => {
        Some($group)
    };
}

/// Preloaded, these take the place of the symbols that an app links.
macro_rules! export {
    (extension $($rest:tt)*) => {};
    (core $name:ident ($($argument:ident: $type:ty),*) -> $result:ty) => {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        #[unsafe(no_mangle)]
        #[allow(non_snake_case, clippy::unused_unit)]
        unsafe extern "C" fn $name($($argument: $type),*) -> $result {
            let arguments = [$($argument.to_word()),*];
            // SAFETY: these are the arguments that the app gave this command.
            Word::from_word(crate::entry::linked(Id::$name).map_or(0, |address| unsafe {
                invokers::$name(address, &arguments)
            }))
        }
    };
}

macro_rules! enumerants {
    ($($name:ident $value:literal $groups:literal;)*) => {
        /// Without their `GL_` prefix.
        #[allow(dead_code, non_upper_case_globals)]
        pub mod names {
            $(pub const $name: u32 = $value;)*
        }

        /// Each value, its name, and the groups that it belongs to.
        static ENUMERANTS: &[(u32, &str, &str)] = &[$(($value, stringify!($name), $groups),)*];
    };
}
