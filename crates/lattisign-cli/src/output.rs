//! Where a command's data goes, and what it must never replace.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use lattisign::keyfile::{KeyFileError, MAX_FILE_LEN, Reader};
use lattisign::{Algorithm, Signature};
use same_file::Handle;

use crate::input::{self, is_dash};
use crate::progress;
use crate::staging::{self, Access, Staged};
use crate::terminal::shown;

/// Standard output, a device or pipe, or a file that appears only when it is finished.
pub struct Output {
    writer: BufWriter<Box<dyn Write>>,
    staged: Option<Staged>,
    /// Nothing for standard output.
    path: Option<PathBuf>,
}

impl Output {
    pub fn create(path: Option<&Path>, access: Access) -> Result<Self> {
        let path = path.filter(|path| {
            !is_dash(path) && !["/dev/stdout", "/dev/fd/1"].map(Path::new).contains(path)
        });
        let (writer, staged): (Box<dyn Write>, _) = match path {
            None => (Box::new(io::stdout()), None),
            Some(path) if is_stream(path) => (
                Box::new(
                    File::options()
                        .append(true)
                        .open(path)
                        .with_context(|| staging::cannot_write(path))?,
                ),
                None,
            ),
            Some(path) => {
                // A link is followed, as a shell's redirection would follow it.
                let target = if path.is_symlink() {
                    path.canonicalize().unwrap_or(path.into())
                } else {
                    path.into()
                };
                let (staged, file) = Staged::create(&target, access)?;
                (Box::new(file), Some(staged))
            }
        };
        // A buffer would keep a copy of a secret.
        let capacity = if access == Access::Private { 0 } else { 256 * 1024 };
        Ok(Self {
            writer: BufWriter::with_capacity(capacity, writer),
            staged,
            path: path.map(Into::into),
        })
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn is_terminal(&self) -> bool {
        self.path.is_none() && io::stdout().is_terminal()
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer.write_all(bytes).with_context(|| self.cannot_write())
    }

    pub fn write_line(&mut self, bytes: &[u8]) -> Result<()> {
        self.write(bytes)?;
        self.write(b"\n")
    }

    /// Passes on what has been written, for a reader at the end of a pipe.
    pub fn flush(&mut self) -> Result<()> {
        progress::aside(|| self.writer.flush()).with_context(|| self.cannot_write())
    }

    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        staging::commit(self.staged.as_slice(), true)
    }

    /// For a key: it is on the disk before it gets its name, and replaces a file only if asked.
    pub fn finish_durably(mut self, replace: bool) -> Result<()> {
        self.flush()?;
        self.staged.iter().try_for_each(Staged::sync)?;
        staging::commit(self.staged.as_slice(), replace)
    }

    fn cannot_write(&self) -> String {
        self.path().map_or("cannot write to standard output".into(), staging::cannot_write)
    }
}

/// Whether `path` is a device, a pipe, or a descriptor that is already open.
fn is_stream(path: &Path) -> bool {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"]
        .iter()
        .any(|name| path.starts_with(name));
    is_descriptor || path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Whether writing to `target` would change the regular file `input`. Either may be `-`.
pub fn is_same_file(input: &Path, target: &Path) -> bool {
    let handle = |path: &Path, standard: fn() -> io::Result<Handle>| match is_dash(path) {
        true => standard()
            .ok()
            .filter(|handle| handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file())),
        false => path.is_file().then(|| Handle::from_path(path).ok())?,
    };
    handle(target, Handle::stdout)
        .is_some_and(|target| Some(target) == handle(input, Handle::stdin))
}

/// Refuses a target that is one of the command's inputs, or without `force`, a key file.
pub fn protect<'a>(
    target: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    force: bool,
) -> Result<()> {
    if let Some(input) = inputs.into_iter().find(|input| is_same_file(input, target)) {
        bail!("{} is an input of this command: write the output elsewhere", shown(input));
    }
    let is_key = || {
        !is_stream(target)
            && input::len(target).is_some_and(|len| len <= MAX_FILE_LEN as u64)
            && holds_key(target)
    };
    ensure!(
        force || !is_key(),
        "{} looks like a key file: add --force to replace it",
        shown(target)
    );
    Ok(())
}

/// Without `force`, signatures replace only older ones, so that a slip of the arguments costs no data.
pub fn require_signatures(target: &Path, force: bool) -> Result<()> {
    if force
        || is_stream(target)
        || input::len(target).is_none_or(|len| len == 0)
        || input::is_signature_path(target)
    {
        return Ok(());
    }
    let start = input::read_up_to(target, MAX_FILE_LEN)?;
    let first_line = start.split(|&c| c == b'\n').next().unwrap_or_default();
    let after_last_dot = first_line.rsplit(|&c| c == b'.').next().unwrap_or_default();
    let mut algorithms = Algorithm::ML_DSA.into_iter().chain(Algorithm::DILITHIUM);
    let is_raw = Signature::try_from(&start[..]).is_ok() && str::from_utf8(&start).is_err();
    let is_text = |algorithm: Algorithm| {
        after_last_dot.len() > algorithm.signature_len()
            && Signature::load(algorithm, after_last_dot).is_ok()
    };
    ensure!(
        is_raw || algorithms.any(is_text),
        "{} exists, and holds no signatures: add --force to replace it",
        shown(target)
    );
    Ok(())
}

fn holds_key(path: &Path) -> bool {
    use KeyFileError::{
        AlgorithmNeeded, Ambiguous, KeyIdNeeded, PassphraseNeeded, TooCostly, Unsupported,
    };

    input::read_secret(path, MAX_FILE_LEN).is_ok_and(|bytes| match Reader::new().read(&*bytes) {
        Ok(_) | Err(lattisign::Error::DamagedKey(_)) => true,
        Err(lattisign::Error::KeyFile(
            AlgorithmNeeded(_)
            | Ambiguous(_)
            | KeyIdNeeded(_)
            | PassphraseNeeded
            | TooCostly(_)
            | Unsupported { .. },
        )) => true,
        Err(_) => memchr::memmem::find(&bytes, b"PRIVATE KEY-----").is_some(),
    })
}

/// For a new key file: without `force`, it replaces no file at all.
pub fn require_vacant(target: &Path, force: bool) -> Result<()> {
    let taken = !is_dash(target) && target.symlink_metadata().is_ok() && !is_stream(target);
    ensure!(force || !taken, "{} exists: add --force to replace it", shown(target));
    Ok(())
}

/// Prints text, with an error in place of `println!`'s panic.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    progress::aside(|| stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
        .context("cannot write to standard output")
}
