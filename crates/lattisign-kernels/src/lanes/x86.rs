//! What the two x86-64 back ends share.

#![allow(unsafe_code)]

/// Declares a token that exists only if the CPU has all the features named.
macro_rules! token {
    ($(#[$doc:meta])* $name:ident: $($feature:tt),+) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) struct $name(());

        impl $name {
            pub(crate) fn detect() -> Option<Self> {
                #[cfg(feature = "std")]
                let present = $(std::is_x86_feature_detected!($feature))&&+;
                #[cfg(not(feature = "std"))]
                let present = cfg!(all($(target_feature = $feature),+));
                present.then_some(Self(()))
            }

            /// Runs `kernel`, compiled with these features.
            #[inline(always)]
            pub(crate) fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
                $(#[target_feature(enable = $feature)])+
                fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
                    kernel()
                }
                // SAFETY: `self` came from `detect`, which found each of these features.
                unsafe { enabled(kernel) }
            }
        }
    };
}

/// Evaluates intrinsics that touch no memory, in a method of a token or of one of its vectors.
macro_rules! registers {
    ($intrinsics:expr) => {
        // SAFETY: such intrinsics need only their CPU feature, which the token or vector proves.
        unsafe { $intrinsics }
    };
}

/// Implements binary operators, each by one intrinsic.
macro_rules! operators {
    ($vector:ident: $($operator:ident :: $method:ident = $intrinsic:ident),+) => {$(
        impl core::ops::$operator for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(registers!($intrinsic(self.0, other.0)))
            }
        }
    )+};
}

/// Implements shifts of all lanes by one count. A constant count compiles to an immediate.
macro_rules! shifts {
    ($vector:ident: $($operator:ident :: $method:ident = $intrinsic:ident),+) => {$(
        impl core::ops::$operator<u32> for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, count: u32) -> Self {
                Self(registers!($intrinsic(self.0, _mm_cvtsi32_si128(count as i32))))
            }
        }
    )+};
}

/// Types without padding, in which every bit pattern is a value.
pub(super) trait Plain: Copy {}

impl Plain for u8 {}
impl Plain for i32 {}
impl Plain for u64 {}
impl Plain for core::arch::x86_64::__m256i {}
impl Plain for core::arch::x86_64::__m512i {}

/// Reads a register from the front of `source`.
#[inline(always)]
pub(super) fn read<Register: Plain, T: Plain>(source: &[T]) -> Register {
    assert!(size_of_val(source) >= size_of::<Register>());
    // SAFETY: the slice is long enough, the read needs no alignment, and both types are plain.
    unsafe { source.as_ptr().cast::<Register>().read_unaligned() }
}

/// Writes a register to the front of `target`.
#[inline(always)]
pub(super) fn write<Register: Plain, T: Plain>(register: Register, target: &mut [T]) {
    assert!(size_of_val(target) >= size_of::<Register>());
    // SAFETY: the slice is long enough, the write needs no alignment, and both types are plain.
    unsafe { target.as_mut_ptr().cast::<Register>().write_unaligned(register) }
}
