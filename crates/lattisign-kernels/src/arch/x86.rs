//! What the two x86-64 back ends share.

/// Implements binary operators, each by one intrinsic.
macro_rules! operators {
    ($vector:ident: $($operator:ident :: $method:ident = $intrinsic:ident),+) => {$(
        impl core::ops::$operator for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: `self` proves the CPU feature, and these intrinsics touch no memory.
                Self(unsafe { $intrinsic(self.0, other.0) })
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
                // SAFETY: `self` proves the CPU feature, and these intrinsics touch no memory.
                Self(unsafe { $intrinsic(self.0, _mm_cvtsi32_si128(count as i32)) })
            }
        }
    )+};
}
