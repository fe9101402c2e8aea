//! Asking for memory before it is needed.

/// Starts loading `bytes` into the cache. Does nothing on CPUs where we have not measured a gain.
#[inline]
pub fn prefetch(bytes: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    for line in bytes.chunks(64) {
        use core::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        #[allow(unsafe_code)]
        // SAFETY: every x86-64 CPU has this instruction, and it reads nothing that a program can see.
        unsafe {
            _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast())
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = bytes;
}
