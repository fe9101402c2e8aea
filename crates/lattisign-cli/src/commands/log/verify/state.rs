//! `log verify --state`: the largest checkpoint seen.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use lattisign_files::{Access, lock_folder, parent, with_suffix};
use lattisign_formats::words::{cannot_write, shown};
use lattisign_log::{Checkpoint, Policy, Reader};

use crate::commands::log::place::Place;
use crate::io::input::is_dash;
use crate::io::staging;
use crate::keys::log::read_text;

pub struct State<'a> {
    path: &'a Path,
    earlier: Option<Checkpoint>,
    /// Or two runs could move it backwards.
    _lock: File,
}

impl<'a> State<'a> {
    pub fn open(path: &'a Path, place: &Place, policy: &Policy) -> Result<Self> {
        ensure!(!is_dash(path), "--state needs a file, which it reads and replaces");
        place.require_outside(path)?;
        let lock = lock_folder(parent(path)).with_context(|| cannot_write(path))?;
        let text = path.symlink_metadata().is_ok().then(|| read_text(path)).transpose()?;
        // A new policy may name witnesses that the old checkpoint never met.
        let earlier = text.map(|text| policy.without_witnesses().verify(&*text)).transpose();
        // This is no verdict on the log, so it is no error of the log's kind.
        let earlier =
            earlier.map_err(|why| anyhow!("{} is not this log's state: {why}", shown(path)))?;
        Ok(Self { path, earlier, _lock: lock })
    }

    /// Stores the reader's checkpoint if it extends the earlier one, whose size it returns.
    pub fn advance(self, reader: &mut Reader) -> Result<Option<u64>> {
        let text = reader.checkpoint().to_string();
        let store = |path: &Path| {
            let target = path.canonicalize().unwrap_or(path.into());
            staging::write_together(&[(&target, text.as_bytes(), Access::Shared)], true)
        };
        if let Some(earlier) = &self.earlier
            && let Err(error) = reader.verify_extends(earlier)
        {
            // Named for its tree, so that no conflict, real or not, takes the place of another.
            let checkpoint = reader.checkpoint();
            let root = hex::encode(&checkpoint.root()[..8]);
            let evidence =
                with_suffix(self.path, &format!(".conflict-{}-{root}", checkpoint.size()));
            let kept = evidence.exists() || store(&evidence).is_ok();
            let files = if kept { format!(" and {}", shown(&evidence)) } else { String::new() };
            return Err(error).context(format!("keep {}{files} as evidence", shown(self.path)));
        }
        store(self.path)?;
        Ok(self.earlier.as_ref().map(Checkpoint::size))
    }
}
