//! A parallel Keccak and SHAKE (FIPS 202), which every scheme shares.

pub(crate) mod shake;
pub(crate) mod states;
