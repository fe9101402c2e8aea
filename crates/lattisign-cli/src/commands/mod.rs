//! One module for each command or mode.

mod compact;
mod demo;
mod files;
mod folder;
mod jws;
mod key;
mod keygen;
mod mlwr;
mod mu;
mod records;
mod serve;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::CommandFactory;
use serde_json::Value;

use crate::args::jws::Jws;
use crate::args::key::Key;
use crate::args::mlwr::Mlwr;
use crate::args::{Cli, Command, Common};
use crate::output::{Output, print};
use crate::overwrite::{protect, require_signatures};
use crate::report::Report;
use crate::staging::Access;
use crate::terminal::{note, shown};
use crate::{Outcome, input};

pub fn run(command: Command) -> Result<Outcome> {
    lattisign::backend()?;
    match command {
        Command::Demo(args) => demo::run(&args),
        Command::Keygen(args) => keygen::run(&args),
        Command::Sign(args) => {
            input::at_most_one_dash(inputs(&args.common, &args.paths))?;
            match (&args.manifest, args.lines) {
                (Some(list), _) => {
                    folder::sign(&args, list, only(&args.paths, "--manifest takes one folder")?)
                }
                (None, true) => records::sign(&args, only(&args.paths, "--lines takes one file")?),
                (None, false) => files::sign(&args),
            }
        }
        Command::Verify(args) => {
            input::at_most_one_dash(
                inputs(&args.common, &args.paths).chain(&args.signature).chain(&args.manifest),
            )?;
            match (&args.manifest, &args.signature) {
                (Some(list), _) => folder::verify(&args, list),
                (None, Some(list)) if args.lines => {
                    records::verify(&args, list, only(&args.paths, "--lines takes one file")?)
                }
                (None, _) => files::verify(&args),
            }
        }
        Command::Mu(args) => mu::run(&args),
        Command::Jws(Jws::Sign(args)) => jws::sign(&args),
        Command::Jws(Jws::Verify(args)) => jws::verify(&args),
        Command::Key(Key::Inspect(args)) => key::inspect(&args),
        Command::Key(Key::Convert(args)) => key::convert(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Mlwr(Mlwr::Keygen(args)) => mlwr::keygen(&args),
        Command::Mlwr(Mlwr::Encrypt(args)) => mlwr::encrypt(&args),
        Command::Mlwr(Mlwr::Decrypt(args)) => mlwr::decrypt(&args),
        Command::Compact(command) => compact::run(&command),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "lattisign", &mut script);
            print(&String::from_utf8_lossy(&script)).map(|()| Outcome::Success)
        }
    }
}

fn only<'a>(paths: &'a [PathBuf], rule: &str) -> Result<&'a Path> {
    match paths {
        [path] => Ok(path),
        _ => bail!("{rule}, not {}", paths.len()),
    }
}

/// Every file that a command reads.
fn inputs<'a>(common: &'a Common, paths: &'a [PathBuf]) -> impl Iterator<Item = &'a PathBuf> {
    paths.iter().chain(&common.keys).chain(&common.hints.passphrase_file)
}

/// The output of a command that reads `paths`. Standard output cannot hold both it and JSON.
fn create_output(
    target: Option<&Path>,
    common: &Common,
    paths: &[PathBuf],
    force: bool,
) -> Result<Output> {
    let named = target.unwrap_or(Path::new("-"));
    protect(named, inputs(common, paths), force)?;
    require_signatures(named, force)?;
    let output = Output::create(target, Access::Shared)?;
    ensure!(
        !common.json || output.path().is_some(),
        "--json needs standard output for itself: add -o OUT"
    );
    Ok(output)
}

/// Finishes the output and sums up, on standard error if standard output held the data.
fn conclude(output: Output, json: bool, line: &str, mut summary: Value) -> Result<Outcome> {
    let path = output.path().map(Path::to_path_buf);
    output.finish()?;
    let Some(path) = path else {
        note(line);
        return Ok(Outcome::Success);
    };
    summary["output"] = path.to_string_lossy().into();
    Report::new(json).finish(Outcome::Success, &format!("{line}: wrote {}", shown(&path)), summary)
}

impl Outcome {
    fn of(failures: usize) -> Self {
        if failures == 0 { Self::Success } else { Self::Invalid }
    }
}

/// The last line of a verification.
fn verdict(failed: usize, total: usize, noun: &str, description: &str) -> String {
    let total = crate::terminal::counted(total, noun);
    match failed {
        0 => format!("Verified {total} ({description})"),
        _ => format!("FAILED: {failed} of {total} ({description})"),
    }
}
