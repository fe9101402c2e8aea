//! `cose sign`.

use std::path::{Path, PathBuf};
use std::slice::from_ref;

use anyhow::{Result, ensure};
use lattisign::cose::{MESSAGE_START, Signer};
use serde_json::json;

use super::MAX_PAYLOAD_LEN;
use crate::commands::common::{Common, conclude, create_new_output, inputs};
use crate::io::input;
use crate::keys::bound::Manner;
use crate::ui::report::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// The payload, up to 256 MiB, or - for standard input
    file: PathBuf,
    /// Leave the payload out of the message
    #[arg(long)]
    detached: bool,
    /// Where the message goes [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Let OUT replace a file that holds no COSE message
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    manner: Manner,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let read = from_ref(&args.file);
    input::at_most_one_dash(inputs(&args.common, read))?;
    let target = args.output.as_deref();
    let replaces = args.force || target.is_some_and(holds_message);
    let mut output = create_new_output(target, &args.common, read, replaces)?;
    ensure!(!output.is_terminal(), "a COSE message is not for a terminal: add -o FILE");

    let holder = args.common.holder()?;
    let signer = Signer::new(args.manner.apply(lattisign::Signer::new(&*holder.key)))?;
    let signer = args.common.hints.kid.iter().fold(signer, Signer::kid);
    let signer = if args.detached { signer.detached() } else { signer };
    output.write(&signer.sign(input::read_whole(&args.file, MAX_PAYLOAD_LEN, "a payload")?)?)?;
    let algorithm = holder.key.verifying_key().algorithm().name();
    let summary = json!({ "algorithm": algorithm, "signed": 1 });
    conclude(output, args.common.json, &format!("Signed 1 message ({algorithm})"), summary)
}

fn holds_message(path: &Path) -> bool {
    input::len(path).is_some()
        && input::read_up_to(path, 1).is_ok_and(|start| start == MESSAGE_START)
}
