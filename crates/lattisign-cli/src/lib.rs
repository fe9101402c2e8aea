//! The `lattisign` command line, as a library, so that other packages can ship it.

#![forbid(unsafe_code)]

// Each module uses only those above it.
mod ui;

mod io;

mod keys;

mod commands;
mod plugin;

use std::ffi::OsString;

use clap::Parser;

use crate::io::family;
use crate::ui::report::Outcome;
use crate::ui::terminal::{self, note};

/// Runs the program, whose name is the first argument, and returns its exit code:
/// 0 for success, 1 if verification failed, and 2 for any other error.
pub fn run(arguments: impl IntoIterator<Item: Into<OsString> + Clone>) -> u8 {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    match arguments.get(1) {
        Some(first) if commands::git::is_calling(first) => {
            parse_and_run(arguments, commands::git::run)
        }
        _ => parse_and_run(arguments, commands::run),
    }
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
    if arguments.iter().any(|argument| family::is_token(argument.as_encoded_bytes())) {
        note("lattisign: a token is never an argument: give the name of its file, or pipe it to -");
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
