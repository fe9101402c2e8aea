//! `mu`.

use std::path::Path;

use anyhow::{Context, Result};

use crate::args::Mu;
use crate::context::{self, Bound};
use crate::output::Output;
use crate::overwrite::{protect, require_vacant};
use crate::progress::Progress;
use crate::staging::Access;
use crate::terminal::{note, shown};
use crate::{Outcome, input, keys};

pub fn run(args: &Mu) -> Result<Outcome> {
    let inputs = || [&args.file, &args.key].into_iter().chain(&args.hints.passphrase_file);
    input::at_most_one_dash(inputs())?;
    let key = keys::load(&args.key, &args.hints)?.verifying_key();
    let bound =
        Bound::for_keys([key.clone()].into_iter().collect(), &args.binding, context::FILES, 1)?;
    let target = args.output.as_deref().unwrap_or(Path::new("-"));
    protect(target, inputs(), args.force)?;
    require_vacant(target, args.force || holds_mu(target))?;
    let mut output = Output::create(args.output.as_deref(), Access::Shared)?;

    let mut hasher = bound.verifier_under(&key)?.hasher();
    Progress::new(input::len(&args.file))
        .drain(input::open(&args.file)?, |piece| hasher.update(piece))
        .with_context(|| input::cannot_read(&args.file))?;
    let mu = hasher.finish();
    match output.is_terminal() {
        true => output.write_line(hex::encode(mu.as_bytes()).as_bytes())?,
        false => output.write(mu.as_bytes())?,
    }
    output.finish()?;
    note(format_args!("Computed μ of {} ({})", shown(&args.file), bound.description()));
    Ok(Outcome::Success)
}

/// Whether a file is empty, or is 64 bytes that are no text.
fn holds_mu(path: &Path) -> bool {
    let is_binary =
        || input::read_up_to(path, 64).is_ok_and(|bytes| str::from_utf8(&bytes).is_err());
    input::len(path).is_some_and(|len| len == 0 || (len == 64 && is_binary()))
}
