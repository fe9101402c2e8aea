//! ML-DSA's own kernels. The compact scheme that is modelled on it uses them too.

pub(crate) mod challenge;
pub(crate) mod rounding;
