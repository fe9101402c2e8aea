//! Text files as records, one to a line: appending them, following them, and comparing them with a log.
//!
//! This is the program's, and has no stable API.

mod append;
mod compare;
mod entries;
mod follow;
mod record;
mod search;

pub use append::append;
pub use compare::{Change, Comparison, Fault, Start, compare, count_before_log};
pub use follow::{Follower, rotated_forms};
pub use record::Record;
