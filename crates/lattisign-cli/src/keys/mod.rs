//! Loading and writing keys, and what their signatures are bound to.

pub mod bound;
pub mod certificates;
pub mod compact;
pub mod judge;
pub mod listing;
pub mod load;
pub mod log;
pub mod mlwr;
pub mod origin;
pub mod pair;
pub mod passphrase;
