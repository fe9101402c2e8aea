//! Reruns the papers behind lattisign. `docs/papers.md` discusses the results.

#![forbid(unsafe_code)]

mod batch;
mod lab;
mod plot;
mod sampling;
mod stats;
mod table;
mod trial;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::lab::{Lab, Options};

/// Reruns Türe and Cenk's batch signing and Ravi's Early-Eval and Improved-Sampling
///
/// Each experiment prints the paper's figure beside ours, and writes CSV tables and SVG plots.
/// A measurement comes with its 95% interval.
#[derive(Parser)]
#[command(name = "lattisign-lab", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Every experiment below, but for `trial`
    All,
    /// Table 3: the waiting list, round by round
    Schedule,
    /// Tables 5 and 6, Figures 1 to 3: the chance that an attempt passes
    Probability,
    /// Tables 7 to 11, Figures 4 to 9: multiplications, counted by running the products
    Counts,
    /// Table 12: the time of each product strategy
    Products,
    /// Table 13: the time of signing, and what its gain consists of
    Signing,
    /// Ravi: Early-Eval's gain, and the time under each sampler with and without it
    Speedups,
    /// Ravi: attempts under each sampler, and the signatures that reveal its leak
    Sampling,
    /// Sign with one plan of your choice, and report its attempts and time
    Trial(trial::Trial),
}

fn run(cli: &Cli) -> Result<()> {
    let lab = Lab::new(&cli.options);
    let experiment = |command: &Command| match command {
        Command::All => Ok(()),
        Command::Schedule => batch::schedule::run(&lab),
        Command::Probability => batch::probability::run(&lab),
        Command::Counts => batch::counts::run(&lab),
        Command::Products => batch::products::run(&lab),
        Command::Signing => batch::signing::run(&lab),
        Command::Speedups => sampling::speedups::run(&lab),
        Command::Sampling => sampling::run(&lab),
        Command::Trial(trial) => trial.run(&lab),
    };
    match &cli.command {
        Command::All => {
            use Command::{Counts, Probability, Products, Sampling, Schedule, Signing, Speedups};
            [Schedule, Probability, Counts, Products, Signing, Speedups, Sampling]
                .iter()
                .try_for_each(experiment)
        }
        one => experiment(one),
    }
}

fn main() -> ExitCode {
    let Err(error) = run(&Cli::parse()) else { return ExitCode::SUCCESS };
    let _ = writeln!(std::io::stderr(), "lattisign-lab: {error:#}");
    ExitCode::from(2)
}
