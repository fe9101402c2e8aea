//! `key inspect` and `key convert`.

mod convert;
mod inspect;

pub use convert::convert;
pub use inspect::{Description, inspect};
