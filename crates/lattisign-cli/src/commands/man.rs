//! `man`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Command;
use clap_mangen::Man;
use lattisign_formats::words::{cannot_write, counted, shown, unwritable};

use crate::io::staging;
use crate::ui::report::Outcome;
use crate::ui::terminal::print;

pub const HELP: &str = "\
Example:
  lattisign man ~/.local/share/man/man1
  man lattisign-log-verify";

#[derive(clap::Args)]
pub struct Args {
    /// The folder, which is made if need be. Older pages of lattisign in it are replaced
    dir: PathBuf,
}

pub fn run(Args { dir }: &Args, program: Command) -> Result<Outcome> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    std::fs::create_dir_all(dir).with_context(|| cannot_write(dir))?;
    let mut staged = Vec::new();
    let mut waiting = vec![&program];
    while let Some(command) = waiting.pop() {
        waiting.extend(command.get_subcommands());
        let page =
            Man::new(command.clone()).source(concat!("lattisign ", env!("CARGO_PKG_VERSION")));
        let mut text = Vec::new();
        page.render(&mut text)?;
        staged.push(staging::write(&dir.join(page.get_filename()), &text)?);
    }
    lattisign_files::commit(&staged, true).map_err(unwritable)?;
    print(&format!("Wrote {} to {}\n", counted(staged.len(), "man page"), shown(dir)))?;
    Ok(Outcome::Success)
}
