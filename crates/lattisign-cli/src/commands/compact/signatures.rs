//! `compact sign`, `extend` and `verify`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use lattisign_compact::{Algorithm, Error, Fingerprint};
use serde_json::json;

use super::keys::Loaded;
use crate::args::compact::{Extend, Sign, Signed, Verify};
use crate::commands::conclude;
use crate::output::Output;
use crate::overwrite::{is_same_file, protect, require_vacant};
use crate::report::Report;
use crate::staging::Access;
use crate::terminal::shown;
use crate::{Outcome, input};

/// These schemes hash the whole message again for each attempt, so it is held in memory.
const MAX_MESSAGE: usize = 1 << 30;
/// More than any signature, with its extra data.
const MAX_SIGNATURE: usize = 1 << 16;

fn read_message(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let too_large = || anyhow!("{}: it is over 1 GiB, the limit for these schemes", shown(path));
    ensure!(input::len(path).is_none_or(|len| len <= limit as u64), too_large());
    Some(input::read_up_to(path, limit)?)
        .filter(|message| message.len() <= limit)
        .ok_or_else(too_large)
}

fn create_output<'a>(
    target: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    force: bool,
    json: bool,
) -> Result<Output> {
    protect(target, inputs, force)?;
    require_vacant(
        target,
        force || input::is_signature_path(target) || input::len(target) == Some(0),
    )?;
    let output = Output::create(Some(target), Access::Shared)?;
    ensure!(!output.is_terminal(), "a binary signature is not written to a terminal: add -o OUT");
    ensure!(
        !json || output.path().is_some(),
        "--json needs standard output for itself: add -o OUT"
    );
    Ok(output)
}

pub fn sign(args: &Sign) -> Result<Outcome> {
    input::at_most_one_dash([&args.key, &args.file])?;
    let key = Loaded::read(&args.key, args.expected.algorithm)?.private_key()?;
    let beside = || input::with_suffix(&args.file, if args.attached { ".sm" } else { ".sig" });
    let target = args
        .output
        .clone()
        .unwrap_or_else(|| if input::is_dash(&args.file) { "-".into() } else { beside() });
    let mut output = create_output(&target, [&args.key, &args.file], args.force, args.json)?;

    let algorithm = key.algorithm();
    let message = read_message(&args.file, MAX_MESSAGE)?;
    let signature = key.sign(&message)?;
    let signature = if args.bare { algorithm.without_extra_data(&signature) } else { &signature };
    write(&mut output, algorithm, args.attached.then_some(&message), signature)?;
    conclude(
        output,
        args.json,
        &format!("Signed {} ({algorithm})", shown(&args.file)),
        json!({ "algorithm": algorithm.name() }),
    )
}

fn write(
    output: &mut Output,
    algorithm: Algorithm,
    attached: Option<&[u8]>,
    signature: &[u8],
) -> Result<()> {
    match attached {
        Some(message) => output.write(&algorithm.attach(message, signature)?),
        None => output.write(signature),
    }
}

/// The files of a [`Signed`], in memory.
struct Pair {
    file: Vec<u8>,
    /// Nothing if it is attached.
    signature: Option<Vec<u8>>,
}

impl Signed {
    fn signature_path(&self) -> Option<PathBuf> {
        (!self.attached)
            .then(|| self.signature.clone().unwrap_or_else(|| input::signature_path(&self.file)))
    }

    /// Or else why there is no signature.
    fn read(&self, key: &PathBuf) -> Result<Result<Pair, String>> {
        let path = self.signature_path();
        input::at_most_one_dash([key, &self.file].into_iter().chain(&path))?;
        ensure!(
            self.attached || self.signature.is_some() || !input::is_dash(&self.file),
            "standard input needs -s SIG or --attached"
        );
        let file =
            read_message(&self.file, MAX_MESSAGE + if self.attached { MAX_SIGNATURE } else { 0 })?;
        if let Some(path) = path
            .as_ref()
            .filter(|path| !input::is_dash(path) && matches!(path.try_exists(), Ok(false)))
        {
            return Ok(Err(format!(
                "there is no signature {}; a signed message needs --attached",
                shown(path)
            )));
        }
        Ok(Ok(Pair {
            file,
            signature: path.map(|path| input::read_up_to(&path, MAX_SIGNATURE)).transpose()?,
        }))
    }
}

impl Pair {
    fn split(&self, algorithm: Algorithm) -> Result<(&[u8], Vec<u8>), Error> {
        self.signature.clone().map_or_else(
            || algorithm.detach(&self.file),
            |signature| Ok((&self.file[..], signature)),
        )
    }

    /// What `judge` makes of the message and the signature, or else why the signature is invalid.
    fn judge<T>(
        &self,
        algorithm: Algorithm,
        judge: impl FnOnce(&[u8], &[u8]) -> Result<T, Error>,
    ) -> Result<Result<T, String>> {
        let fits = |algorithm: Algorithm| {
            self.split(algorithm).is_ok_and(|(_, signature)| algorithm.is_well_formed(&signature))
        };
        let error =
            match self.split(algorithm).and_then(|(message, signature)| judge(message, &signature))
            {
                Ok(result) => return Ok(Ok(result)),
                Err(error) => error,
            };
        match (error, Algorithm::all().find(|&other| !fits(algorithm) && fits(other))) {
            (_, Some(other)) => Ok(Err(format!(
                "the signature is of another scheme, {other}, and this key or state is for {algorithm}"
            ))),
            (invalid @ Error::InvalidSignature, _) => Ok(Err(invalid.to_string())),
            (Error::MissingExtraData, _) => bail!(
                "the signature lacks the extra data that a state needs: anyone with the public key can add it with `lattisign compact extend`"
            ),
            (other, _) => Err(other.into()),
        }
    }
}

fn report_invalid(file: &Path, why: &str, json: bool) -> Result<Outcome> {
    Report::new(json).finish(
        Outcome::Invalid,
        &format!("FAILED: {}: {why}", shown(file)),
        json!({ "reason": why }),
    )
}

pub fn extend(args: &Extend) -> Result<Outcome> {
    let signed = &args.signed;
    let public = Loaded::read(&args.key, args.expected.algorithm)?.public_key()?;
    let algorithm = public.algorithm();
    let signature_path = signed.signature_path();
    // The file that holds the signature may be extended in place, since it loses nothing.
    let holder = signature_path.as_ref().unwrap_or(&signed.file);
    let in_place = !input::is_dash(&args.output) && is_same_file(holder, &args.output);
    let inputs = [&args.key]
        .into_iter()
        .chain(signature_path.as_ref().map(|_| &signed.file))
        .chain((!in_place).then_some(holder));
    let mut output = create_output(&args.output, inputs, args.force || in_place, args.json)?;
    let extend = |message: &[u8], signature: &[u8]| {
        let extended = public.extend(message, signature)?;
        Ok(write(&mut output, algorithm, signed.attached.then_some(message), &extended))
    };
    match signed
        .read(&args.key)?
        .map_or_else(|why| Ok(Err(why)), |pair| pair.judge(algorithm, extend))?
    {
        Ok(written) => written?,
        // Standard output is for the signature.
        Err(why) if output.path().is_none() => {
            crate::terminal::note(format_args!("FAILED: {}: {why}", shown(&signed.file)));
            return Ok(Outcome::Invalid);
        }
        Err(why) => return report_invalid(&signed.file, &why, args.json),
    }
    let line = format!("Extended the signature of {} ({algorithm})", shown(&signed.file));
    conclude(output, args.json, &line, json!({ "algorithm": algorithm.name() }))
}

/// The index of the key that `--signer` names.
fn choose(keys: &[Fingerprint], signer: Option<&str>) -> Result<usize> {
    // An unset variable in a script must not pass for any key.
    ensure!(
        signer.is_none_or(|signer| signer.len() >= 8),
        "--signer needs at least 8 digits of the fingerprint"
    );
    let start = signer.unwrap_or_default().to_ascii_lowercase();
    let fitting: Vec<_> =
        (0..keys.len()).filter(|&index| keys[index].to_string().starts_with(&start)).collect();
    let problem = match (&fitting[..], signer) {
        (&[index], _) => return Ok(index),
        ([], _) => "--signer fits no key here",
        (_, Some(_)) => "--signer fits several keys",
        (_, None) => "the state holds several keys: choose one with --signer",
    };
    let listed: Vec<_> = keys.iter().take(8).map(ToString::to_string).collect();
    bail!("{problem} ({}{})", listed.join(", "), if keys.len() > 8 { ", …" } else { "" })
}

pub fn verify(args: &Verify) -> Result<Outcome> {
    let loaded = Loaded::read(&args.key, args.expected.algorithm)?;
    let signer = args.signer.as_deref();
    if loaded.is_state() {
        let state = loaded.state()?;
        let index = choose(state.fingerprints(), signer)?;
        verify_with(args, state.algorithm(), state.fingerprints()[index], |message, signature| {
            state.key(index)?.verify(message, signature)
        })
    } else {
        let public = loaded.public_key()?;
        choose(&[public.fingerprint()], signer)?;
        verify_with(args, public.algorithm(), public.fingerprint(), |message, signature| {
            public.verify(message, signature)
        })
    }
}

fn verify_with(
    args: &Verify,
    algorithm: Algorithm,
    key: Fingerprint,
    verify: impl FnOnce(&[u8], &[u8]) -> Result<(), Error>,
) -> Result<Outcome> {
    let file = &args.signed.file;
    if let Err(why) = args
        .signed
        .read(&args.key)?
        .map_or_else(|why| Ok(Err(why)), |pair| pair.judge(algorithm, verify))?
    {
        return report_invalid(file, &why, args.json);
    }
    let fields = json!({ "algorithm": algorithm.name(), "fingerprint": key.to_string() });
    Report::new(args.json).finish(
        Outcome::Success,
        &format!("Verified {} ({algorithm}, key {key})", shown(file)),
        fields,
    )
}
