//! MLWR's own kernels.

pub(crate) mod digits;
