//! `sign --lines` and `verify --lines`.

mod sign;
mod verify;

pub use sign::sign;
pub use verify::verify;
