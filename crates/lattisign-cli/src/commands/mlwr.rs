//! `mlwr keygen`, `encrypt` and `decrypt`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use lattisign_mlwr::age::{self, Format, Identity, MAX_HEADER_LEN, MAX_KEYS};

use crate::args::mlwr::{Decrypt, Encrypt, Files, Keygen, WARNING};
use crate::commands::key::Description;
use crate::family::{Family, has_private_key};
use crate::key_pair::KeyPairFiles;
use crate::output::Output;
use crate::overwrite::{protect, require_vacant};
use crate::progress::Progress;
use crate::staging::Access;
use crate::terminal::{escaped_lines, note, shown};
use crate::{Outcome, input};

pub fn keygen(args: &Keygen) -> Result<Outcome> {
    let identity = Identity::generate(args.set)?;
    let files = KeyPairFiles::check(&args.files, &None)?;
    let name = format!("MLWR {} with X25519", args.set);
    let public = format!("{}\n", identity.recipient());
    let outcome = files.write(&name, identity.to_key_file().as_bytes(), public.as_bytes(), None)?;
    note(WARNING);
    Ok(outcome)
}

pub fn describe(file: &[u8]) -> Result<Description> {
    let keys = age::read_recipients(file)?;
    let is_secret = has_private_key(file);
    let holds = match (is_secret, keys.len()) {
        (true, 1) => "private key",
        (false, 1) => "public key",
        (true, _) => "private key, and other keys",
        (false, _) => "public key, and other keys",
    };
    let algorithm = format!("MLWR {} with X25519", keys[0].parameter_set());
    Ok(Description { algorithm, holds, is_secret, fingerprints: vec![], command: "lattisign mlwr" })
}

/// The public key of each key in a file, one to a line.
pub fn public_keys(path: &Path, file: &[u8]) -> Result<String> {
    let keys = age::read_recipients(file).with_context(|| shown(path))?;
    Ok(keys.iter().map(|key| format!("{key}\n")).collect())
}

pub fn encrypt(args: &Encrypt) -> Result<Outcome> {
    let recipients = load(&args.recipients, &args.files, age::read_recipients)?;
    let mut output = create_output(&args.files, &args.recipients, Access::Shared)?;
    ensure!(
        args.armor || !output.is_terminal(),
        "binary ciphertext is not written to a terminal: add -o OUT, or --armor"
    );
    let format = if args.armor { Format::Armor } else { Format::Binary };
    let path = &args.files.file;
    let progress = progress(&args.files, &output);
    let result =
        age::encrypt(&recipients, format, progress.watch(input::open(path)?), output.writer());
    conclude(result, path, output)
}

pub fn decrypt(args: &Decrypt) -> Result<Outcome> {
    let identities = load(&args.keys, &args.files, age::read_identities)?;
    let mut output = create_output(&args.files, &args.keys, Access::Private)?;
    let path = &args.files.file;
    let progress = progress(&args.files, &output);
    let input = progress.watch(input::open_text(path)?);
    let result = match output.is_terminal() {
        true => age::decrypt(&identities, input, AsText(output.writer())),
        false => age::decrypt(&identities, input, output.writer()),
    };
    conclude(result, path, output)
}

fn load<K>(
    sources: &[PathBuf],
    files: &Files,
    read: fn(&[u8]) -> Result<Vec<K>, age::Error>,
) -> Result<Vec<K>> {
    input::at_most_one_dash(sources.iter().chain([&files.file]))?;
    let mut keys = Vec::new();
    for source in sources {
        let typed = source.as_os_str().as_encoded_bytes();
        if typed.trim_ascii_start().to_ascii_lowercase().starts_with(b"age1") && !source.exists() {
            keys.extend(read(typed).context("the key on the command line")?);
        } else {
            let file = input::read_secret_text(source, MAX_HEADER_LEN)?;
            let refuse =
                |error| Family::Mlwr.refuse(source, &file, anyhow!("{}: {error}", shown(source)));
            keys.extend(read(&file).map_err(refuse)?);
        }
        ensure!(keys.len() <= MAX_KEYS, "there are over {MAX_KEYS} keys, which is the limit");
    }
    Ok(keys)
}

/// The old file may be the only copy of its data, so only an empty one is replaced unasked.
fn create_output(files: &Files, keys: &[PathBuf], access: Access) -> Result<Output> {
    let target = files.output.as_deref().unwrap_or(Path::new("-"));
    protect(target, keys.iter().chain([&files.file]), files.force)?;
    require_vacant(target, files.force || input::len(target) == Some(0))?;
    Output::create(files.output.as_deref(), access)
}

/// A bar would be drawn through text that goes to the same terminal.
fn progress(files: &Files, output: &Output) -> Progress {
    if output.is_terminal() { Progress::hidden() } else { Progress::new(input::len(&files.file)) }
}

fn conclude(result: Result<(), age::Error>, input: &Path, output: Output) -> Result<Outcome> {
    match result {
        Ok(()) => output.finish().map(|()| Outcome::Success),
        Err(refused @ age::Error::Refused(_)) => {
            note(format_args!("lattisign: {}: {refused}", shown(input)));
            Ok(Outcome::Invalid)
        }
        Err(age::Error::Read(cause)) => Err(cause).context(input::cannot_read(input)),
        Err(age::Error::Write(cause)) => Err(cause).context(output.cannot_write()),
        Err(other) => Err(other.into()),
    }
}

/// Anyone can encrypt to a public key, so a plaintext must not steer the terminal.
struct AsText<W>(W);

impl<W: Write> Write for AsText<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(escaped_lines(bytes).as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
