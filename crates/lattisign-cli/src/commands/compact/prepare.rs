//! `compact prepare`.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use lattisign_compact::{Algorithm, State};
use serde_json::json;

use super::keys::{Loaded, algorithm_of, explain};
use crate::args::compact::Prepare;
use crate::output::{Output, is_stream, print};
use crate::overwrite::{protect, require_vacant};
use crate::staging::{self, Access};
use crate::terminal::{self, counted, shown};
use crate::{Outcome, input};

/// Enough of a file to tell a key of another kind.
const START_LEN: u64 = 32 * 1024;

pub fn run(args: &Prepare) -> Result<Outcome> {
    let target = &args.output;
    input::at_most_one_dash(&args.keys)?;
    ensure!(
        !input::is_dash(target) && !is_stream(target),
        "a state is secret: give -o a file's name"
    );
    let replace = args.force || args.add;
    require_vacant(target, replace)?;
    protect(target, &args.keys, replace)?;

    let _turn = args.add.then(|| take_turn(target)).transpose()?;
    let mut state =
        args.add.then(|| Loaded::read(target, args.expected.algorithm)?.state()).transpose()?;
    for path in &args.keys {
        let expected = state.as_ref().map(State::algorithm).or(args.expected.algorithm);
        state = Some(add_key(state, path, expected, args.bits)?);
    }
    let state = state.context("there is no key")?;
    let mut output = Output::create(Some(target), Access::Private)?;
    let bytes = state.to_bytes();
    output.write(&bytes)?;
    output.finish_durably(replace)?;
    report(args, &state, bytes.len())
}

/// Keeps two additions from losing one another's keys. The lock is on the folder, since the file is
/// replaced. Where a folder cannot be locked, as on Windows, a file in it stands in.
fn take_turn(target: &Path) -> Result<File> {
    let target = target.canonicalize().with_context(|| input::cannot_read(target))?;
    let folder = staging::parent(&target);
    let lock = |file: File| file.lock().map(|()| file);
    let stand_in = |_| File::create(folder.join(".lattisign.lock")).and_then(lock);
    File::open(folder).and_then(lock).or_else(stand_in).context("cannot lock the state's folder")
}

fn add_key(
    state: Option<State>,
    path: &Path,
    expected: Option<Algorithm>,
    bits: u32,
) -> Result<State> {
    let mut rest = BufReader::new(input::open(path)?);
    let mut start = Vec::new();
    rest.by_ref()
        .take(START_LEN)
        .read_to_end(&mut start)
        .with_context(|| input::cannot_read(path))?;
    let algorithm = algorithm_of(path, &start, input::len(path), expected)?;
    let key = start.chain(rest);
    let state = match state {
        Some(mut state) => state.add_key(key).map(|_| state),
        None => State::prepare(algorithm, bits, key),
    };
    let state = state.map_err(|error| explain(path, &start, error))?;
    let is_new =
        state.fingerprints().split_last().is_some_and(|(last, others)| !others.contains(last));
    ensure!(is_new, "{}: the state has this key already", shown(path));
    Ok(state)
}

fn report(args: &Prepare, state: &State, state_len: usize) -> Result<Outcome> {
    let algorithm = state.algorithm();
    let plan = state.plan();
    let keys = state.fingerprints();
    let key_len = keys.len() * algorithm.public_key_len();
    let bits = (plan.soundness_bits() * 10.0).floor() / 10.0;
    let fingerprints: Vec<_> = keys.iter().map(ToString::to_string).collect();
    print(&match args.json {
        true => {
            let fields = json!({
                "algorithm": algorithm.name(), "output": args.output.to_string_lossy(), "public_key_bytes": key_len,
                "state_bytes": state_len, "rows": plan.rows(), "soundness_bits": bits, "fingerprints": fingerprints,
            });
            terminal::json(&fields) + "\n"
        }
        false => format!(
            "Stands for   {key_len} bytes: {} of {algorithm}\n\
             State        {state_len} bytes, {:.1} times smaller: {} (keep it secret)\n\
             Soundness    {bits:.1} bits, proved for one attempt, from {} rows\n\
             Fingerprint  {}\n",
            counted(keys.len(), "public key"),
            key_len as f64 / state_len as f64,
            shown(&args.output),
            plan.rows(),
            fingerprints.join("\n             "),
        ),
    })?;
    Ok(Outcome::Success)
}
