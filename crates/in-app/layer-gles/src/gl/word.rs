//! Any argument or result as 64 bits, so that one function can handle every command.

pub trait Word: Sized {
    fn to_word(self) -> u64;
    fn from_word(word: u64) -> Self;
    fn show(word: u64) -> String;
}

macro_rules! words {
    ($($type:ty: $to:expr, $from:expr;)*) => {$(
        impl Word for $type {
            #[inline(always)]
            fn to_word(self) -> u64 {
                $to(self)
            }
            #[inline(always)]
            fn from_word(word: u64) -> Self {
                $from(word)
            }
            fn show(word: u64) -> String {
                format!("{:?}", Self::from_word(word))
            }
        }
    )*};
    ($($type:ty),*) => {
        words!($($type: |it| it as u64, |word| word as $type;)*);
    };
}

words! {
    (): |()| 0, |_| ();
    f32: |it: f32| it.to_bits().into(), |word| f32::from_bits(word as u32);
    f64: f64::to_bits, f64::from_bits;
}
words!(u8, u16, u32, i32, i64, u64, isize, usize);

macro_rules! pointers {
    ($($type:ty),*) => {$(
        impl<T> Word for $type {
            #[inline(always)]
            fn to_word(self) -> u64 {
                self as usize as u64
            }
            #[inline(always)]
            fn from_word(word: u64) -> Self {
                word as usize as Self
            }
            /// A small pointer is an offset into a buffer. An address differs from run to run.
            fn show(word: u64) -> String {
                if word < 1 << 28 { word.to_string() } else { "(memory)".to_owned() }
            }
        }
    )*};
}

pointers!(*const T, *mut T);
