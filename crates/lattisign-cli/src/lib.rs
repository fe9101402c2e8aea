//! The `lattisign` command line, as a library, so that other packages can ship it.

#![forbid(unsafe_code)]

mod args;
mod commands;
mod context;
mod family;
mod input;
mod interrupt;
mod key_pair;
mod keys;
mod lines;
mod manifest;
mod output;
mod overwrite;
mod passphrase;
mod plugin;
mod progress;
mod report;
mod signature_list;
mod staging;
mod terminal;
mod walk;

use std::ffi::OsString;

use clap::Parser;

use crate::args::Cli;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use crate::manifest::Manifest;
#[doc(hidden)]
pub use crate::passphrase::Passphrase;
use crate::terminal::note;

/// How a command turned out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Success = 0,
    /// A signature is invalid or missing, a folder differs from its manifest, or a file does not decrypt.
    Invalid = 1,
    /// Something could not be done, such as reading one of the files.
    Error = 2,
}

/// Runs the program, whose name is the first argument, and returns its exit code:
/// 0 for success, 1 if verification failed, and 2 for any other error.
pub fn run(arguments: impl IntoIterator<Item: Into<OsString> + Clone>) -> u8 {
    parse_and_run(arguments, |cli: Cli| commands::run(cli.command))
}

/// As [`run`], for `age-plugin-lattisign`.
pub fn run_age_plugin(arguments: impl IntoIterator<Item: Into<OsString> + Clone>) -> u8 {
    parse_and_run(arguments, plugin::run)
}

fn parse_and_run<C: Parser>(
    arguments: impl IntoIterator<Item: Into<OsString> + Clone>,
    run: fn(C) -> anyhow::Result<Outcome>,
) -> u8 {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    // Any error about such an argument would quote it.
    if arguments.iter().any(|argument| family::has_private_key(argument.as_encoded_bytes())) {
        note("lattisign: a private key is never an argument: give the name of its file");
        return Outcome::Error as u8;
    }
    let cli = match C::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) => return if terminal::print_usage(usage) { 0 } else { Outcome::Error as u8 },
    };
    match run(cli) {
        Ok(outcome) => outcome as u8,
        Err(error) => {
            note(format_args!("lattisign: {error:#}"));
            Outcome::Error as u8
        }
    }
}
