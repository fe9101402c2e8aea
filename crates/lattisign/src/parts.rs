//! Buffers that hold equal parts end to end. Unlike `chunks`, these take no division.

/// The part at `index`, where each has `len` items.
pub(crate) fn part<T>(buffer: &[T], index: usize, len: usize) -> &[T] {
    &buffer[index * len..][..len]
}

/// As [`part`].
pub(crate) fn part_mut<T>(buffer: &mut [T], index: usize, len: usize) -> &mut [T] {
    &mut buffer[index * len..][..len]
}
