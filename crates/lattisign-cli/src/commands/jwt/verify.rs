//! `jwt verify`.

use std::time::Duration;

use anyhow::Result;
use lattisign::Error;
use lattisign::jws::Verifier;
use lattisign::jwt::{Refusal, Rules};
use lattisign_transit::PublishedKeys;

use super::duration;
use crate::commands::tokens::Files;
use crate::commands::tokens::verifying::Verdict;
use crate::io::input;
use crate::keys::load;
use crate::keys::origin::{self, Origin};
use crate::ui::report::Outcome;
use crate::ui::terminal::note;

const CHECKED: &str = "claims checked";

#[derive(clap::Args)]
pub struct Args {
    /// Require this issuer. Repeat it to accept any of several
    #[arg(long, value_name = "TEXT")]
    iss: Vec<String>,
    /// Require this audience, or any of several. Without it, a token that has an audience fails
    #[arg(long, value_name = "TEXT")]
    aud: Vec<String>,
    /// Require this "typ" in the header, such as at+jwt
    #[arg(long, value_name = "TEXT")]
    typ: Option<String>,
    /// Allow for clocks that differ by this much, such as 60s [default: none]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    leeway: Option<Duration>,
    /// Accept tokens that have no exp
    #[arg(long)]
    allow_no_expiry: bool,
    #[command(flatten)]
    files: Files,
}

impl Args {
    fn rules(&self) -> Rules {
        let rules = Rules::new().leeway(self.leeway.unwrap_or_default());
        let rules = self.iss.iter().fold(rules, Rules::issuer);
        let rules = self.aud.iter().fold(rules, Rules::audience);
        let rules = self.typ.iter().fold(rules, Rules::typ);
        if self.allow_no_expiry { rules.allow_no_expiry() } else { rules }
    }
}

pub fn run(args: &Args) -> Result<Outcome> {
    let files = &args.files;
    input::at_most_one_dash(files.inputs())?;
    if let [only] = &files.common.keys[..]
        && let Origin::Url(url) = Origin::of(only)
        && files.common.hints.kid.is_none()
    {
        return follow(args, &origin::published(url)?);
    }
    let keys = load::key_set(&files.common.keys, &files.common.hints)?;
    let verifier = Verifier::with_keys(&keys)?.threads(files.common.threads());
    let rules = args.rules();
    files.verify_lines(&keys, CHECKED, |tokens| verdicts(rules.verify_batch(&verifier, tokens)))
}

/// The keys may be rotated during a long run.
fn follow(args: &Args, published: &PublishedKeys) -> Result<Outcome> {
    let rules = args.rules();
    let mut said = None;
    args.files.verify_lines(&published.keys(), CHECKED, |tokens| {
        let results = published.verify_batch(&rules, tokens, args.files.common.threads());
        let failure = published.failure();
        if let Some(why) = failure.as_ref().filter(|_| failure != said) {
            note(format_args!("lattisign: warning: cannot fetch the keys again: {why}"));
        }
        said = failure;
        verdicts(results)
    })
}

fn verdicts(results: Vec<Result<String, Error>>) -> Vec<Verdict> {
    let explain = |why: Error| match why {
        Error::Jwt(Refusal::NoExpiry) => format!("{why}; to accept that, add --allow-no-expiry"),
        Error::Jwt(Refusal::UncheckedAudience) => format!("{why}; say who you are with --aud"),
        _ => why.to_string(),
    };
    let verdict =
        |result: Result<String, _>| result.map(|claims| Some(claims.into())).map_err(explain);
    results.into_iter().map(verdict).collect()
}
