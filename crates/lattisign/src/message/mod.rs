//! From bytes, streams, digests and contexts down to μ, the only form that signing and verifying know.

pub(crate) mod framing;
pub(crate) mod mu;
