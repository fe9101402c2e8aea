//! Buffers that hold equal parts end to end. Unlike `chunks`, these take no division, so a scan
//! of the compiled code can insist that whatever handles secrets has none.

use core::iter::from_fn;

/// The part at `index`, where each has `len` items.
pub fn part<T>(buffer: &[T], index: usize, len: usize) -> &[T] {
    &buffer[index * len..][..len]
}

/// As [`part`].
pub fn part_mut<T>(buffer: &mut [T], index: usize, len: usize) -> &mut [T] {
    &mut buffer[index * len..][..len]
}

/// Each part in turn. The last may be short.
pub fn parts<T>(mut buffer: &[T], len: usize) -> impl Iterator<Item = &[T]> {
    from_fn(move || buffer.split_off(..len.min(buffer.len())).filter(|part| !part.is_empty()))
}

/// As [`parts`].
pub fn parts_mut<T>(mut buffer: &mut [T], len: usize) -> impl Iterator<Item = &mut [T]> {
    from_fn(move || buffer.split_off_mut(..len.min(buffer.len())).filter(|part| !part.is_empty()))
}
