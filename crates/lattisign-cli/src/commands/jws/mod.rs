//! `jws sign` and `jws verify`.

mod sign;
mod verify;

use std::path::Path;

use anyhow::Result;

use crate::input;
pub use sign::sign;
pub use verify::verify;

/// All of a file, as the payload of a detached token. It is held in memory, with its base64.
fn read_detached(path: &Path) -> Result<Vec<u8>> {
    input::read_whole(path, 256 << 20, "a detached payload")
}
