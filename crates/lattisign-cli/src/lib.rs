//! The `lattisign` command line, as a library, so that other packages can ship it.

#![forbid(unsafe_code)]

mod args;
mod commands;
mod context;
mod input;
mod keys;
mod lines;
mod manifest;
mod output;
mod progress;
mod report;
mod signature_list;
mod staging;
mod terminal;
mod walk;

use std::ffi::OsString;

use clap::Parser;

use crate::args::Cli;
use crate::terminal::note;

/// How a command turned out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Success = 0,
    /// A signature is invalid or missing, or a folder differs from its manifest.
    Invalid = 1,
    /// Something could not be done, such as reading one of the files.
    Error = 2,
}

/// Runs the program, whose name is the first argument, and returns its exit code:
/// 0 for success, 1 if verification failed, and 2 for any other error.
pub fn run(arguments: impl IntoIterator<Item: Into<OsString> + Clone>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) => return if terminal::print_usage(usage) { 0 } else { Outcome::Error as u8 },
    };
    match commands::run(cli.command) {
        Ok(outcome) => outcome as u8,
        Err(error) => {
            note(format_args!("lattisign: {error:#}"));
            Outcome::Error as u8
        }
    }
}
