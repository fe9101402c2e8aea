//! `jwt sign`.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use lattisign::Error;
use lattisign::jwt::Signer;
use lattisign_formats::lines::Lines;
use lattisign_formats::words::shown;
use serde_json::Value;

use super::duration;
use crate::commands::tokens::Files;
use crate::io::input;
use crate::keys::bound::Manner;
use crate::ui::report::Outcome;
use crate::ui::terminal::note;

#[derive(clap::Args)]
pub struct Args {
    /// Add this issuer
    #[arg(long, value_name = "TEXT")]
    iss: Option<String>,
    /// Add this audience. Repeat it for several
    #[arg(long, value_name = "TEXT")]
    aud: Vec<String>,
    /// Add exp, this long from now, such as 90s, 15m, 12h or 30d
    #[arg(long, value_name = "TIME", value_parser = duration)]
    expires_in: Option<Duration>,
    /// The header's "typ", such as at+jwt [default: JWT]
    #[arg(long, value_name = "TEXT")]
    typ: Option<String>,
    #[command(flatten)]
    manner: Manner,
    #[command(flatten)]
    files: Files,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let files = &args.files;
    input::at_most_one_dash(files.inputs())?;
    let holder = files.common.holder()?;
    let signer = Signer::new(files.signer(&holder, args.typ.as_deref(), args.manner)?);
    let signer = args.iss.iter().fold(signer, Signer::issuer);
    let signer = args.aud.iter().fold(signer, Signer::audience);
    let signer = args.expires_in.into_iter().fold(signer, Signer::expires_in);

    let lines = Lines::text(shown(&files.file), input::open(&files.file)?)?;
    let mut output = files.create_output()?;
    let mut is_warned = args.expires_in.is_some();
    let total = files.sign_lines(lines, &mut output, |batch, first| {
        let filled = batch.iter().zip(first..).filter(|(line, _)| !line.trim_ascii().is_empty());
        let (objects, numbers): (Vec<&[u8]>, Vec<usize>) = filled.unzip();
        let tokens = signer.sign_batch(&objects).map_err(|error| match error {
            Error::Claims { index, reason } => {
                let is_json = serde_json::from_slice::<Value>(objects[index]).is_ok();
                let advice = if is_json { "" } else { "; `jq -c .` puts each on a line" };
                anyhow!("{}: {reason}{advice}", files.place(numbers[index]))
            }
            other => other.into(),
        })?;
        if !is_warned && let Some(index) = objects.iter().position(|object| lacks_expiry(object)) {
            let place = files.place(numbers[index]);
            note(format_args!(
                "lattisign: warning: {place}: its token never expires: add --expires-in"
            ));
            is_warned = true;
        }
        Ok(tokens)
    })?;
    ensure!(total > 0, "{} holds no claims: give one JSON object to a line", shown(&files.file));
    files.conclude(output, &holder, total)
}

fn lacks_expiry(object: &[u8]) -> bool {
    serde_json::from_slice::<Value>(object).is_ok_and(|claims| claims["exp"].is_null())
}
